"""An experiment as the files that repeat it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from ...agents.errors import InputError
from ...agents.parts import Part
from ..sources import Source
from .events import Event
from .experiment import Experiment

type StandIn = Callable[[Any], str]
"""Text to write in place of a Python function, which is otherwise refused."""


def to_settings(
    experiment: Experiment, stand_in: StandIn | None = None
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Every setting as plain data, defaults too, and the input files under the names it gives."""
    inputs: dict[str, bytes] = {}

    def plain(value: Any, key: str) -> Any:
        if isinstance(value, Event):
            value = {name: value.given()[name] for name in sorted(value.given())}
        elif isinstance(value, Part):
            value = value.settings()
        if isinstance(value, Mapping):
            entries = ((name, entry) for name, entry in value.items() if entry is not None)
            return {str(name): plain(entry, f"{key}.{name}") for name, entry in entries}
        if isinstance(value, Source):
            name = Path(value.name).name
            if inputs.setdefault(f"inputs/{name}", value.content) != value.content:
                name = f"{value.digest[:8]}-{name}"
                inputs[f"inputs/{name}"] = value.content
            return f"inputs/{name}"
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, list | tuple):
            return [plain(entry, key) for entry in value]
        if stand_in and callable(value):
            return stand_in(value)
        if not isinstance(value, str | int | float):
            raise InputError(f"{key[1:]} is a Python object, which a file cannot hold.")
        return value

    settings = plain(experiment, "")
    return {name: value for name, value in settings.items() if value not in ([], "")}, inputs


def to_files(experiment: Experiment, stand_in: StandIn | None = None) -> dict[str, bytes]:
    """`experiment.toml` and the input files beside it, by relative path."""
    settings, inputs = to_settings(experiment, stand_in)
    return {"experiment.toml": tomli_w.dumps(settings).encode(), **inputs}
