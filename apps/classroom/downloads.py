"""The files that a visitor can take away."""

import io
import zipfile
from typing import TYPE_CHECKING

import numpy as np

from ...agents.errors import InputError
from ...model.experiments.saving import to_files
from ...model.running.results import Result
from . import jobs
from .visit import Visit

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 100_000


def download(visit: Visit, kind: str) -> tuple[str, bytes]:
    """The name and content of the "experiment", the "series" or the "figure"."""
    from ...model.files import csv_bytes

    run, name = visit.run, visit.lesson.name
    played = run.round or visit.lesson.experiment.rounds
    events = [event for event in run.experiment.events if event.round <= played]
    every = 1 if played <= _MOST_ROWS else None
    experiment = run.experiment.updated({"rounds": played, "events": events, "record_every": every})
    if kind == "experiment":
        return _bundle(name, to_files(experiment))
    if not run.round:
        raise InputError("Play a few rounds first.")
    series = _series(visit)
    if kind == "series":
        return f"{name}-series.csv", csv_bytes(series)
    series = series.assign(**{f"{measure}_se": np.nan for measure in run.history.measures[1:]})
    result = Result(experiment, series, series.head(0), {}, [])
    return f"{name}.png", visit.staff.theorist.submit(jobs.draw_figure, result, name).result()


def _series(visit: Visit) -> "pd.DataFrame":
    import pandas as pd

    history = visit.run.history
    columns = {name: history.column(name) for name in history.measures}
    table = pd.DataFrame({k: v for k, v in columns.items() if not np.isnan(v).all()})
    return table.astype({"round": int})


def _bundle(name: str, files: dict[str, bytes]) -> tuple[str, bytes]:
    """An experiment that reads a network file comes with it, as a zip."""
    if len(files) == 1:
        return f"{name}.toml", files["experiment.toml"]
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as folder:
        for path, content in files.items():
            folder.writestr(path, content)
    return f"{name}.zip", archive.getvalue()
