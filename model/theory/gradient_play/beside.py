"""What is set beside a run or a study. All of it is quick, and the rest is left out."""

import numpy as np

from ...gradient_play.expected.costs import linear_quadratic
from ...gradient_play.expected.krylov import one_thread
from ...gradient_play.experiment import PlayExperiment
from ...gradient_play.world import World
from ..findings import Curve
from . import scope
from .bounds import Bounds
from .moments import Moments, why_no_moments
from .stage import regret_floor

_EFFORT = 0.7
_MOST_FOR_MOMENTS = 250
_MOST_FOR_BOUNDS = 2_000


def curves(experiment: PlayExperiment, rounds: np.ndarray) -> list[Curve]:
    """For linear-quadratic games, up to the first event."""
    world, last = experiment.world(), scope.horizon(experiment)
    if linear_quadratic(world.cost) is None or not last:
        return []
    found = _sharp(world, rounds)
    if world.law.size <= _MOST_FOR_BOUNDS or world.expected.paired:
        bound = Bounds(world).distance(rounds) ** 2
        found.append(Curve("squared_deviation", "bound, Theorem 4.4", "bound", bound))
    cut = (c._replace(values=np.where(rounds <= last, c.values, np.nan)) for c in found)
    return [curve for curve in cut if (curve.values[rounds > 0] > 0).any()]


def predictions(experiment: PlayExperiment) -> dict[str, float]:
    """The expected `squared_deviation` and `regret` of the last round: exact, or else the limit."""
    world = experiment.world()
    if linear_quadratic(world.cost) is None or scope.horizon(experiment) < experiment.rounds:
        return {}
    found = reversed(_sharp(world, np.array([experiment.rounds])))
    return {c.measure: float(c.values[0]) for c in found if np.isfinite(c.values[0])}


@one_thread()
def _sharp(world: World, rounds: np.ndarray) -> list[Curve]:
    """The exact curves first, and then the limits."""
    found = []
    if not why_no_moments(world, _MOST_FOR_MOMENTS):
        moments, wanted = Moments(world), rounds[rounds <= scope.horizon(world.experiment)]
        reach = wanted[wanted <= moments.affordable(_EFFORT)].max(initial=0)
        path = moments.path(int(reach))
        if len(path.regret) > 2 or not path.stopped:
            for measure in ("squared_deviation", "regret"):
                values = np.append(getattr(path, measure), np.nan)
                values = values[np.minimum(rounds, len(values) - 1)]
                found.append(Curve(measure, "exact", "exact", values))
        _, offset, exponent = world.schedule
        # With a constant step the limit is only a first-order one, and assumes that noise is small.
        if exponent > 0 or (reach < wanted.max(initial=0) and not path.stopped):
            limit = moments.scaled_limit() / np.maximum(rounds + offset, 1.0) ** exponent
            label = "asymptote" if exponent else "small-step limit"
            found.append(Curve("squared_deviation", label, "limit", limit))
    if floor := regret_floor(world):
        level = np.full(len(rounds), floor.all_rounds)
        found.append(Curve("regret", "floor, at equilibrium", "limit", level))
    return found
