"""What is set beside a run or a study. All of it is quick, and the rest is left out."""

import numpy as np

from ...gradient_play.expected.costs import linear_quadratic
from ...gradient_play.experiment import PlayExperiment
from ...gradient_play.world import World
from ...running.threads import one_thread
from ..findings import Curve
from . import scope
from .bounds import Bounds
from .moments import Moments, why_no_moments
from .stage import regret_floor

_MEASURES = ("squared_deviation", "regret")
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


def predictions(world: World) -> dict[str, float]:
    """The last round's `squared_deviation` and `regret`, and the `regret_floor`, where known.

    Without an exact curve, the squared deviation is that of the asymptote.
    """
    experiment = world.experiment
    if linear_quadratic(world.cost) is None or scope.horizon(experiment) < experiment.rounds:
        return {}
    found = reversed(_sharp(world, np.array([experiment.rounds])))
    return {
        "regret_floor" if (measure, kind) == ("regret", "limit") else measure: float(value)
        for measure, _, kind, (value,) in found
        if np.isfinite(value)
    }


@one_thread()
def _sharp(world: World, rounds: np.ndarray) -> list[Curve]:
    """The exact curves first, and then the limits."""
    found = []
    if not why_no_moments(world, _MOST_FOR_MOMENTS):
        moments, (_, offset, exponent) = Moments(world), world.schedule
        wanted, most = (
            rounds[rounds <= scope.horizon(world.experiment)],
            moments.affordable(_EFFORT),
        )
        # A constant step may reach its steady state long before a round that is too far to follow.
        reach = wanted[wanted <= most] if exponent else np.minimum(wanted, most)
        path = moments.path(int(reach.max(initial=0)))
        if len(path.regret) > 2 or not path.stopped:
            found += [Curve(name, "exact", "exact", path.at(name, rounds)) for name in _MEASURES]
        unfinished = np.isnan(path.at("squared_deviation", wanted)).any()
        # With a constant step the limit is only a first-order one, and assumes that noise is small.
        if exponent > 0 or (unfinished and not path.stopped):
            limit = moments.scaled_limit() / np.maximum(rounds + offset, 1.0) ** exponent
            label = "asymptote" if exponent else "small-step limit"
            found.append(Curve("squared_deviation", label, "limit", limit))
    if floor := regret_floor(world):
        level = np.full(len(rounds), floor.all_rounds)
        found.append(Curve("regret", "floor, at equilibrium", "limit", level))
    return found
