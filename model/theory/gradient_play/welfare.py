"""Welfare in a linear-quadratic game, and the profile that a planner would choose."""

from typing import Any, NamedTuple

import numpy as np

from ....agents.games.linear_quadratic import LinearQuadraticCost
from ...gradient_play.expected.costs import evaluate
from ...gradient_play.expected.jacobian import Jacobian
from ...gradient_play.expected.network import Linear
from ...gradient_play.world import World


class Spillover(NamedTuple):
    """The part of each cost that its player cannot affect: level + slope · z + bend ‖z‖² / 2."""

    level: Any = 0.0
    slope: Any = 0.0
    bend: Any = 0.0


class Optimum(NamedTuple):
    strategies: np.ndarray
    proved: bool
    """Whether welfare is concave and its summit was reached. If not, this is the best found."""


def spillover(world: World) -> Spillover | None:
    """None if that part is not such a quadratic. It moves no equilibrium, but counts in welfare."""
    if omitted := getattr(world.experiment.game, "omitted_cost", None):
        slope, bend = omitted(world.roster)
        return Spillover(0.0, np.atleast_2d(slope.T), bend)
    if isinstance(world.cost, LinearQuadraticCost):
        return Spillover()
    zero = np.zeros_like(np.atleast_2d(world.start.T))

    def at(z: np.ndarray) -> np.ndarray:
        return evaluate(world.cost, "value", zero, zero + z)

    with np.errstate(all="ignore"):
        units, level = np.eye(len(zero))[:, :, None], at(zero)
        slope = np.array([at(unit) - at(-unit) for unit in units]) / 2
        bend = at(units[0]) + at(-units[0]) - 2 * level
        for z in np.random.default_rng(0).normal(0, 3, (4, *zero.shape)):
            if not np.allclose(at(z), level + (z * (slope + bend * z / 2)).sum(axis=0), 1e-9):
                return None
    return Spillover(level, slope, bend)


class Welfare:
    """Minus the sum of the expected costs (8) of the players who ever attend.

    It is the quadratic g · s − sᵀ H s / 2, plus a constant.
    """

    def __init__(self, world: World, spillover: Spillover) -> None:
        self.game = game = world.unreduced
        linear: Any = game.linear
        self._q, self._a, benefit = (field * game.learners for field in linear)
        level, slope, self._bend = (field * game.learners for field in spillover)
        self._level = float(level.sum())
        self._gain = np.atleast_2d(benefit - game.network.mean.transposed(slope))
        self._curved = bool(self._bend.any())
        # A cost that is curved in z also charges for its variance.
        self._own = self._q + (game.network.variance.transposed(self._bend) if self._curved else 0)

    def __call__(self, s: np.ndarray) -> float:
        return float(np.vdot(s, self._gain - self.hessian(s) / 2)) - self._level

    def gradient(self, s: np.ndarray) -> np.ndarray:
        return self._gain - self.hessian(s)

    def hessian(self, s: np.ndarray) -> np.ndarray:
        """H s."""
        mean = self.game.network.mean
        z = mean.times(s)
        return self._own * s + self._a * z + mean.transposed(self._a * s + self._bend * z)

    def optimum(self, equilibrium: np.ndarray) -> Optimum | None:
        """None if welfare rose without end."""
        game, size = self.game, self.game.network.magnitude
        a, reach = np.abs(self._a), size.times(np.ones(len(self._a)))
        others = a * reach + size.transposed(a + np.abs(self._bend) * reach)
        steps = 1 / np.where(game.learners, np.abs(self._own) + others, 1)  # by Gershgorin

        def padded(v: np.ndarray) -> np.ndarray:
            return self.hessian(v) + ~game.learners * v

        concave = bool((self._own > others)[game.learners].all()) or (
            Jacobian(Linear(padded, padded), (1, len(a)), self._q, a).monotonicity > 0
        )
        tries = 0 if concave else int(np.clip(20_000 / equilibrium.size, 3, 40))
        best, bounded = equilibrium, np.isfinite(game.region.extent()).all()
        for start in (equilibrium, *game.landmarks(tries, equilibrium)):
            found, arrived = self._climb(start, steps)
            if not (arrived or concave or bounded):
                return None
            best = max(found, best, key=self)
            if not arrived:
                return Optimum(best, False)
        return Optimum(best, concave)

    def _climb(self, s: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, bool]:
        """Where accelerated projected gradient ascent ends, and whether that is a summit.

        Momentum is dropped whenever it points downhill.
        """
        ahead, age, far = s, 0, 1e9 * (np.abs(s).max() + np.abs(steps * self._gain).max())
        for _ in range(int(np.clip(1e8 / s.size, 300, 20_000))):
            following = self.game.project(ahead + steps * self.gradient(ahead))
            move, size = following - ahead, np.abs(following).max()
            if np.abs(move).max() <= 1e-13 * size:
                return following, True
            if size > far:
                break
            age = age + 1 if np.vdot(move / steps, following - s) > 0 else 0
            ahead, s = following + age / (age + 3) * (following - s), following
        return s, False
