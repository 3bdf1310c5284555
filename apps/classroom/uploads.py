"""A visitor's own network, put in place of a lesson's."""

import tomllib
from typing import Any

from ...agents.errors import InputError
from ...agents.parts import suggest
from ...model.experiments.experiment import Experiment
from ...model.files import ReadOptions
from ...model.sources import Source
from .controls import resized

NOTE = (
    "Each player senses its neighbours' average. To sense their total, divide the sum by nothing."
)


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
    """The events and the player table go, since they name the old players."""
    if experiment.model != "gradient-play":
        raise InputError("Open a gradient-play lesson to play on your own network.")
    network = {"kind": "file", "path": upload, "normalize": "expected-degree", **options}
    moved = experiment.updated({"network": network, "events": [], "players": None})
    before, after = (
        len(each.network.populate(each.seed, each.players).ids)  # pyright: ignore
        for each in (experiment, moved)
    )
    return resized(moved, before, after)
