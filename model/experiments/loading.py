"""From a name, a file or keyword arguments to a checked experiment."""

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ...agents.parts import suggest
from ..sources import Source
from .catalogue import locate, parse
from .experiment import Experiment, Opener
from .keys import assign

type Described = str | Path | Source | Mapping[str, Any] | Experiment | None
"""A bundled name, a path, a file's content, its tables, an experiment, or all the defaults."""

# Imported on use, so that one model never waits for the other's code.
_MODELS = {
    "gradient-play": ("..gradient_play.experiment", "PlayExperiment"),
    "competing-diffusion": ("..diffusion.experiment", "DiffusionExperiment"),
}
# A path written on Windows has backslashes, and in "data\ties.csv" TOML has read one as a tab.
_WINDOWS = str.maketrans({"\\": "/", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})


def load(
    experiment: Described = None,
    changes: Mapping[str, Any] | None = None,
    opener: Opener | None = None,
) -> Experiment:
    """The experiment, with dotted keys changed.

    A path inside a file is relative to that file, and one among the `changes` to the working
    folder. An `opener` takes over the reading of both.
    """
    changes, folder = changes or {}, Path()
    if isinstance(experiment, Experiment) and not changes:
        return experiment
    if isinstance(experiment, str | Path):
        path = locate(experiment)
        experiment, folder = Source.read(path), path.parent
    if isinstance(experiment, Source):
        experiment = parse(experiment)
    if not isinstance(experiment, Mapping | Experiment | None):
        raise InputError("experiment: it must be a bundled name, a path or a dict of settings.")
    base = experiment if isinstance(experiment, Experiment) else dict(experiment or {})
    settings = assign(base, changes)
    default = "competing-diffusion" if "teams" in settings else "gradient-play"
    model = settings.setdefault("model", getattr(base, "model", default))
    if not isinstance(model, str) or model not in _MODELS:
        raise InputError(f'model: unknown model "{model}". {suggest(model, _MODELS)}')
    typed = {str(value) for value in changes.values() if isinstance(value, str | Path)}

    def read(name: Any) -> Source:
        return Source.read(name if str(name) in typed else folder / str(name).translate(_WINDOWS))

    module, name = _MODELS[model]
    kind = getattr(importlib.import_module(module, __package__), name)
    return kind.checked(settings, opener or read)
