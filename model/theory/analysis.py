"""Theory for an experiment of either model."""

import importlib
from typing import Any

import numpy as np

from ...agents.errors import InputError
from ..experiments.events import Situation
from ..experiments.experiment import Experiment
from ..experiments.loading import Described, load
from .findings import Assumption, Curve, plain

_MODULES = {"gradient-play": ".gradient_play", "competing-diffusion": ".diffusion"}


def analyse(
    experiment: Described = None, *, budget: float | None = None, **settings: Any
) -> dict[str, Any]:
    """Everything that theory says of an experiment, as `netgames theory --json` prints it.

    `budget` is what a planner may spend on incentives in gradient play, and is 1 by default.
    """
    loaded = load(experiment, settings).seeded()
    if budget is not None and loaded.model != "gradient-play":
        raise InputError("budget: only gradient play has policy questions. Leave it out.")
    options = {} if budget is None else {"budget": budget}
    Situation(loaded).rehearse()
    with np.errstate(all="ignore"):  # a number that overflows is reported as None
        found = _theory(loaded).report(loaded, **options)
    return {"model": loaded.model, "seed": loaded.seed} | plain(found)


def assumptions(experiment: Experiment) -> list[Assumption]:
    """The paper's assumptions, each with its verdict."""
    return _theory(experiment).assumptions(experiment)


def curves(experiment: Experiment, rounds: np.ndarray) -> list[Curve]:
    """What to draw beside a run's series. Whatever would keep a run waiting is left out."""
    return _theory(experiment).curves(experiment, rounds)


def predictions(experiment: Experiment, world: Any = None) -> dict[str, float]:
    """The few numbers that a study sets beside each point, such as `squared_deviation`.

    `world` is `experiment.world()`, if a run has already built it and found its equilibrium.
    """
    return _theory(experiment).predictions(world or experiment.world())


def _theory(experiment: Experiment) -> Any:
    return importlib.import_module(_MODULES[experiment.model], __package__)
