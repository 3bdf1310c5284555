"""A visitor's own network, put in place of a lesson's."""

import tomllib
from typing import Any

import numpy as np

from ...agents.errors import InputError
from ...agents.parts import suggest
from ...model.experiments.experiment import Experiment
from ...model.files import ReadOptions
from ...model.sources import Source


def read_options(text: str) -> dict[str, Any]:
    """The options typed beside an upload, such as `sheet = "2020", directed = true`."""
    try:
        options = tomllib.loads(f"options = {{ {text} }}")["options"]
    except (tomllib.TOMLDecodeError, RecursionError):
        raise InputError(
            'Reading options: write them as sheet = "2020", directed = true.'
        ) from None
    for name in options.keys() - ReadOptions.model_fields.keys():
        hint = suggest(name, ReadOptions.model_fields)
        raise InputError(f'Reading options: there is no option "{name}". {hint}')
    return options


def played_on(experiment: Experiment, upload: Source, options: dict[str, Any]) -> Experiment:
    """Whatever belonged to the old players goes: events, the table, and per-player values."""
    if experiment.model != "gradient-play":
        raise InputError("Open a gradient-play lesson to play on your own network.")
    network = {"kind": "file", "path": upload, "normalize": "expected-degree", **options}
    changes: dict[str, Any] = {"network": network, "events": [], "players": None}
    for name in "game", "participation":
        settings = getattr(experiment, name).given().items()
        changes |= {f"{name}.{k}": v.mean() for k, v in settings if isinstance(v, np.ndarray)}
    if isinstance(experiment.start, np.ndarray):
        changes["start"] = experiment.start.mean()
    return experiment.updated(changes)
