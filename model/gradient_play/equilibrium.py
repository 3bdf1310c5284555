"""The equilibrium s̄ of the expected game, from which deviation is measured."""

from contextlib import suppress
from copy import copy
from itertools import chain, combinations
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from ..running.threads import one_thread
from .expected.game import ExpectedGame
from .expected.newton import residual, root
from .expected.scenarios import BATCHES

if TYPE_CHECKING:
    from .world import World

_NO_DEVIATION = "so there is no deviation to measure. Regret is still reported."


class Equilibrium(NamedTuple):
    strategies: np.ndarray | None
    """s̄, shaped like `World.start`, or None if there is no single one to measure from."""
    residual: float
    """max |s̄ − Π[s̄ − F̃(s̄)]|."""
    note: str = ""
    """What a user should be told about it, if anything."""
    uniqueness: Literal["proved", "estimated", "unknown", "several", "none found"] = "proved"
    """It is "estimated" if the game was strongly monotone at every profile that was tried."""
    error: float = 0.0
    """The standard error of s̄ in the Euclidean norm, if the expectation was not exact."""


@one_thread()
def solve(world: "World") -> Equilibrium:
    game = world.expected
    if not game.learners.any():
        return Equilibrium(world.start, 0.0, "No player ever moves, so the deviation is 0.")
    with np.errstate(all="ignore"):  # trial points may overflow, or leave a formula's domain
        s = _found(game)
        if s is None:
            note = f"No equilibrium of the expected game was found, {_NO_DEVIATION}"
            return Equilibrium(None, np.inf, note, "none found")
        uniqueness, left, error = _uniqueness(game, s), residual(game, s), _error(game, s)
    notes = []
    if uniqueness == "several":
        note = f"The expected game has more than one equilibrium, {_NO_DEVIATION}"
        return Equilibrium(None, left, note, uniqueness)
    if game.approximate and not error <= 0.02 * np.linalg.norm(s):
        note = f"The game is too large to sample and too curved in z to average, {_NO_DEVIATION}"
        return Equilibrium(None, np.inf, note, "none found")
    if uniqueness == "unknown":
        notes.append(
            "The game is not strongly monotone. Deviation is measured from the only equilibrium "
            "that was found, and there may be others."
        )
    if error:
        source = "the mean network" if game.approximate else "sampled networks"
        notes.append(
            f"The equilibrium was estimated from {source}, so a deviation below about "
            f"{error:.2g} cannot be resolved."
        )
    return Equilibrium(game.profile(s), left, " ".join(notes), uniqueness, error)


def _found(game: ExpectedGame) -> np.ndarray | None:
    if game.linear is not None and game.constant_jacobian.small:
        with suppress(np.linalg.LinAlgError):  # most equilibria are interior, and need one solve
            step = np.linalg.solve(game.constant_jacobian.matrix, game.field(game.start).T).T
            s = game.project(inside := game.start - step)
            if np.array_equal(s, inside) and np.abs(game.start).max() <= 100 * np.abs(s).max():
                return s
    others = game.landmarks(game.affordable(4), game.start)
    starts = (s for s in chain([game.start], others) if np.isfinite(game.field(s)).all())
    return next((s for start in starts if (s := _nash(game, start)) is not None), None)


def _nash(game: ExpectedGame, start: np.ndarray) -> np.ndarray | None:
    """A solution of (5) is an equilibrium only if the costs are at their least there."""
    s = root(game, start)
    return None if s is None or game.improvable(s) else s


def _uniqueness(
    game: ExpectedGame, s: np.ndarray
) -> Literal["proved", "estimated", "unknown", "several"]:
    if game.linear is not None and _provably_unique(game):
        return "proved"
    if game.linear is None and least_monotonicity(game, s, game.affordable(6)) > 0:
        return "estimated"
    step = 0.5 / (np.abs(game.jacobian(s).eigenvalues).max() or 1.0)
    for start in game.landmarks(game.affordable(10), s):
        other = _nash(game, _played(game, start, step))
        if other is not None and np.abs(other - s).max() > 1e-4 * (np.abs([s, start]).max()):
            return "several"
    return "unknown"


def _played(game: ExpectedGame, start: np.ndarray, step: float) -> np.ndarray:
    """Where play without noise leads. Unlike Newton's method, it leaves an unstable equilibrium."""
    s = start
    for _ in range(10 * game.affordable(10)):
        s = game.project(s - step * game.field(s))
    return s if np.abs(s).max() < 1e3 * (1 + np.abs(start).max()) else start


def least_monotonicity(game: ExpectedGame, s: np.ndarray, count: int) -> float:
    """The least local μ at s, at the start and at `count` other profiles where F̃ is defined."""
    profiles = chain([s, game.start], game.landmarks(count, s))
    defined = (at for at in profiles if np.isfinite(game.field(at)).all())
    return min((game.jacobian(at).monotonicity for at in defined), default=0.0)


def _provably_unique(game: ExpectedGame) -> bool:
    """Sufficient conditions for a linear-quadratic game, the cheapest first."""
    jacobian, network = game.constant_jacobian, game.network
    q, slope = jacobian.curvature, jacobian.slope
    if (game.spill < (1 - 1e-12) * q).all() or (jacobian.small and jacobian.monotonicity > 0):
        return True
    weights = np.ones(len(q))
    for _ in range(40):  # best responses contract in some weighted maximum norm
        following = slope / q * network.magnitude.times(weights * game.learners)
        if (following < (1 - 1e-12) * weights).all():
            return True
        if (following >= weights)[game.learners].all():
            break
        weights = 1 + following
    if jacobian.monotonicity > 0:
        return True
    if not game.paired and (slope > 0)[game.learners].all():
        # These weights make the Jacobian of an undirected network symmetric.
        weights = np.where(game.learners, network.presence / (slope * network.scale), np.nan)
        if jacobian.weighted_monotonicity(np.nan_to_num(weights, nan=np.nanmax(weights))) > 0:
            return True
    if not jacobian.small or not hasattr(game.region, "low"):
        return False
    matrix = jacobian.matrix / q[:, None]
    if np.isinf(game.region.extent()).all():
        return np.linalg.matrix_rank(matrix) == len(q)
    # On a box it is enough that every principal minor is positive.
    return len(q) <= 10 and all(
        (np.linalg.det(matrix[rows[:, :, None], rows[:, None]]) > 1e-12).all()
        for size in range(2, len(q) + 1)
        for rows in [np.array(list(combinations(range(len(q)), size)))]
    )


def _error(game: ExpectedGame, s: np.ndarray) -> float:
    if game.approximate:  # what the second-order term in z would move each player by
        z, spread = game.network.mean.times(s), np.sqrt(game.network.variance.times(s**2))
        bias = (game.gradient(s, z + spread) + game.gradient(s, z - spread)) / 2 - game.field(s)
        curvature = np.where(game.learners, game.jacobian(s).curvature, 1)
        return float(np.linalg.norm(bias / curvature))
    if game.scenarios is None or not game.scenarios.sampled:
        return 0.0
    part, squares = copy(game), 0.0
    for number in range(BATCHES):
        part.scenarios = game.scenarios.batch(number)
        other = root(part, s)
        squares += np.inf if other is None else ((other - s) ** 2).sum()
    return float(np.sqrt(squares / (BATCHES * (BATCHES - 1))))
