"""What a run gives, and the folder that keeps it."""

import json
import math
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ...agents.errors import InputError
from ..experiments.experiment import FORMAT, Experiment
from ..experiments.loading import load
from ..experiments.saving import to_files

if TYPE_CHECKING:
    import pandas as pd

_OPTIONAL = ("figure.png", "graph.graphml")
_OURS = ("experiment.toml", "summary.json", "series.csv", "agents.csv", "inputs", *_OPTIONAL)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A finished run. Values are means over replicas, and `_se` marks a standard error."""

    experiment: Experiment
    """The settings that repeat the run, seed included."""
    series: "pd.DataFrame"
    """A row for each recorded round."""
    agents: "pd.DataFrame"
    """A row for each agent, at the last round."""
    steady: dict[str, float]
    """Each measure's average over the recorded rounds of the run's last quarter."""
    notes: list[str]

    @property
    def seed(self) -> int:
        assert self.experiment.seed is not None
        return self.experiment.seed

    @property
    def rounds(self) -> int:
        """The rounds that were played, which are fewer than planned if the run was stopped."""
        return int(self.series["round"].iloc[-1])

    def __repr__(self) -> str:
        size = f"rounds={self.rounds}, replicas={self.experiment.replicas}"
        return f"Result({self.experiment.model}, {size}, seed={self.seed})"

    def save(
        self,
        folder: str | Path,
        overwrite: bool = False,
        extras: Mapping[str, Callable[[Path], None]] | None = None,
    ) -> None:
        """Write the result to a folder, all of it or none. `extras` write more files, by name."""
        from ..files import write_csv

        folder = Path(folder)
        require_room(folder, overwrite)
        steady = {name: None if math.isnan(value) else value for name, value in self.steady.items()}
        summary = {"format": FORMAT, "steady": steady, "notes": self.notes}
        files = to_files(self.experiment) | {"summary.json": json.dumps(summary, indent=2).encode()}
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=_nearest(folder)) as scratch:
            draft = Path(scratch, "result")
            for name, content in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)
            write_csv(self.series, draft / "series.csv")
            write_csv(self.agents, draft / "agents.csv")
            for name, write in (extras or {}).items():
                write(draft / name)
            _publish(draft, folder)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """A result that `save` or `netgames run` wrote."""
        folder = Path(folder)
        if not (folder / "summary.json").is_file():
            raise InputError(f"{folder} holds no saved result.")
        experiment = load(folder / "experiment.toml")  # which refuses a later format
        try:
            summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
            series, agents = _read(folder / "series.csv"), _read(folder / "agents.csv")
            steady = {key: float("nan" if v is None else v) for key, v in summary["steady"].items()}
            return cls(experiment, series, agents, steady, summary["notes"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"The result in {folder} is damaged: {error}") from None


def _read(path: Path) -> "pd.DataFrame":
    """A table as `write_csv` was given it: exact floats, and ids such as 007 and NA as text."""
    from pyarrow import csv

    frame = csv.read_csv(
        path,
        parse_options=csv.ParseOptions(newlines_in_values=True),
        convert_options=csv.ConvertOptions(
            column_types={"id": "string", "team": "string"}, null_values=[""]
        ),
    ).to_pandas()
    for name, column in frame.items():
        if column.isna().all():
            frame[name] = math.nan
        elif column.dtype.kind == "O":  # an apostrophe kept spreadsheets from calculating a label
            frame[name] = column.str.replace(r"^'(\s*[-=+@])", r"\1", regex=True)
    return frame


def require_room(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that cannot take a result, or in which one would replace something."""
    try:
        tempfile.TemporaryFile(dir=_nearest(folder)).close()
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    if not overwrite and (taken := [name for name in _OURS if (folder / name).exists()]):
        raise InputError(
            f"{folder} already holds {taken[0]}. Choose another folder, or overwrite with "
            "--overwrite (overwrite=True in Python)."
        )


def _nearest(folder: Path) -> Path:
    """The closest folder that exists. A draft made there can be renamed into place."""
    return next(path for path in (folder, *folder.absolute().parents) if path.exists())


def _publish(draft: Path, folder: Path) -> None:
    """A new folder appears whole. In one that exists, only our own files are replaced."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft.rename(folder)
        return
    for name in _OPTIONAL:  # they would show the earlier run
        (folder / name).unlink(missing_ok=True)
    for file in sorted(path for path in draft.rglob("*") if path.is_file()):
        target = folder / file.relative_to(draft)
        target.parent.mkdir(exist_ok=True)
        shutil.move(file, target)
