"""Theory for an experiment of either model."""

import importlib
from typing import Any

import numpy as np

from ..experiments.experiment import Experiment
from ..experiments.loading import Described, load
from .findings import Assumption, Curve

_MODULES = {"gradient-play": ".gradient_play", "competing-diffusion": ".diffusion"}


def analyse(experiment: Described = None, **settings: Any) -> dict[str, Any]:
    """Everything that theory says of an experiment, as `netgames theory --json` prints it."""
    loaded = load(experiment, settings).seeded()
    return _theory(loaded).report(loaded)


def assumptions(experiment: Experiment) -> list[Assumption]:
    """The paper's assumptions, each with its verdict."""
    return _theory(experiment).assumptions(experiment)


def curves(experiment: Experiment, rounds: np.ndarray) -> list[Curve]:
    """What to draw beside a run's series. Whatever would keep a run waiting is left out."""
    return _theory(experiment).curves(experiment, rounds)


def predictions(experiment: Experiment) -> dict[str, float]:
    """The few numbers that a study sets beside each point, such as `squared_deviation`."""
    return _theory(experiment).predictions(experiment)


def _theory(experiment: Experiment) -> Any:
    return importlib.import_module(_MODULES[experiment.model], __package__)
