"""Regret at the equilibrium itself, which no amount of learning removes."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ....agents.errors import InputError
from ....agents.games.search import SAMPLES
from ...gradient_play.expected.costs import evaluate, one_by_one, select
from ...gradient_play.expected.scenarios import stage_networks
from ...gradient_play.world import World
from .bounds import DELTA, Bounds
from .envelope import room
from .moments import SIGMAS

SIZES = (10, 30, 100, 300)
_FEWEST_DRAWS = 20


class Floor(NamedTuple):
    """The mean player's regret at s̄."""

    all_rounds: float
    """As in (26), which charges an absent player what it would have lost."""
    attended_rounds: float
    absent_as_zero: float

    @classmethod
    def of(cls, world: World, regrets: np.ndarray) -> "Floor":
        """A player's presence is independent of its regret, so it only weights the mean."""
        presence = world.attendance.presence[: len(regrets)]
        charged = float(np.mean(presence * regrets))
        return cls(float(regrets.mean()), charged / (presence.mean() or np.nan), charged)


def regret_floor(world: World) -> Floor | None:
    """a² Var z_i / (2q), in a linear-quadratic game whose best responses stay inside the sets."""
    game = world.expected
    if game.linear is None or not world.learners.all() or world.equilibrium.strategies is None:
        return None
    s = np.atleast_2d(world.equilibrium.strategies.T)[:, : len(game.learners)]
    q, a, _ = game.linear
    variance = (a / q) ** 2 * game.network.variance.times(game.tangent(s) ** 2).sum(axis=0)
    if (room(game.region, s) < SIGMAS * np.sqrt(variance)).any():
        return None
    return Floor.of(world, q * variance / 2)


def stage_regrets(world: World, draws: int) -> np.ndarray:
    """Equation (26) at s̄, with a row for each of some fixed draws of a round."""
    profile: Any = world.equilibrium.strategies
    players = np.tile(np.arange(world.law.size), draws)
    sensed = np.concatenate([network @ profile for network in stage_networks(world, draws)])
    s, z = np.atleast_2d(profile[players].T), np.atleast_2d(sensed.T)
    cost, region = select(world.cost, players), select(world.region, players)
    with np.errstate(all="ignore"):
        if _scannable(world):
            least = _least_on_intervals(cost, z, *region.extent())
        else:
            least = evaluate(cost, "value", evaluate(cost, "best_response", s, z, region), z)
        excess = evaluate(cost, "value", s, z) - least
    return np.maximum(excess, 0).reshape(draws, -1)


def _scannable(world: World) -> bool:
    bounded = world.start.ndim == 1 and np.isfinite(world.region.extent()).all()
    return bool(bounded) and world.expected.linear is None and not one_by_one(world.cost)


def _least_on_intervals(cost: Any, z: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Ever finer grids, for all players and draws at once, since a search for each is too slow."""
    least, best = np.full(len(low), np.inf), low
    for cells in (SAMPLES, *[8] * 9):
        for s in np.linspace(low, high, cells + 1):
            value = evaluate(cost, "value", s[None], z)
            best, least = np.where(value < least, s, best), np.fmin(value, least)
        width = (high - low) / cells
        low, high = np.maximum(best - width, low), np.minimum(best + width, high)
    return least


def affordable_regrets(world: World) -> np.ndarray | None:
    """`stage_regrets` for up to 400 draws, or None if too few are quick to make."""
    if world.equilibrium.strategies is None:
        return None
    each = 5 if world.expected.linear is not None else 100 if _scannable(world) else 10_000
    draws = int(min(4e6 / (world.law.expected_links + each * world.start.size), 400))
    return stage_regrets(world, draws) if draws >= _FEWEST_DRAWS else None


def nash_gap(bounds: Bounds, regrets: np.ndarray) -> dict[str, float]:
    """The most that any player could gain in a round, which is exceeded with probability δ."""
    return {
        "players": bounds.players,
        "draws": len(regrets),
        "mean_regret": float(regrets.mean()),
        "gap": float(np.quantile(regrets.max(axis=1), 1 - DELTA)),
        "bound": bounds.nash_gap(),
    }


def gaps_at_other_sizes(world: World) -> list[dict[str, float]]:
    """The same experiment with other numbers of players, where it can be resized."""
    experiment, rows = world.experiment, []
    if experiment.network.normalize == "none":  # more players would be another game
        return rows
    for size in SIZES:
        with suppress(InputError):  # a network or a list of values may fix the number of players
            other = experiment.updated({"network.players": size}).world()
            resized = other.law.size == size != world.law.size
            if resized and (regrets := affordable_regrets(other)) is not None:
                rows.append(nash_gap(Bounds(other), regrets))
    return rows
