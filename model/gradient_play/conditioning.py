"""How steep and how monotone the expected game is, which sets the default step sizes."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .equilibrium import least_monotonicity
from .expected.game import ExpectedGame
from .expected.jacobian import Jacobian

if TYPE_CHECKING:
    from .world import World


class _Pace(NamedTuple):
    step: float
    slowest: float
    steepest: float


class Conditioning:
    """Each number is worked out only if it is asked for."""

    def __init__(self, game: ExpectedGame, centre: np.ndarray | None) -> None:
        """`centre` is the equilibrium, which a game that is not linear is examined around."""
        self._game, self._centre = game, centre

    @cached_property
    def monotonicity(self) -> float:
        """μ of Assumption 3, over the players who learn. It is not positive if that fails.

        Unless the game is linear-quadratic, it is the least value at the profiles that were tried.
        """
        if self._game.linear is not None:
            return self._jacobian.monotonicity
        count = int(np.clip(20_000 / (self._game.start.size + self._game.entries / 200), 2, 32))
        with np.errstate(all="ignore"):
            return least_monotonicity(self._game, self._at, count)

    @property
    def safe_step(self) -> float:
        """A constant step with which gradient play neither overshoots nor is unstable in noise."""
        return self._pace.step

    @property
    def bold_step(self) -> float:
        """The same for a rule that damps rotation, which only the steepness limits."""
        return max(1 / self._pace.steepest, self.safe_step)

    @property
    def curvature(self) -> float:
        """The largest second derivative of a player's cost in its own strategy."""
        return float(self._jacobian.curvature.max())

    @cached_property
    def slowest_rate(self) -> float:
        """How fast the slowest error dies away, per unit of step, or 0 if it does not.

        It is μ itself where that is cheap to know and not needlessly gloomy.
        """
        slowest, jacobian = self._pace.slowest, self._jacobian
        if self._game.linear is not None and jacobian.small and 4 * self.monotonicity > slowest > 0:
            return self.monotonicity
        return slowest

    @cached_property
    def _at(self) -> np.ndarray:
        game = self._game
        if self._centre is not None:
            return np.atleast_2d(self._centre.T)[:, : len(game.learners)]
        return np.mean([game.start, *game.landmarks(2, game.start)], axis=0)

    @cached_property
    def _jacobian(self) -> Jacobian:
        if self._game.linear is not None:
            return self._game.constant_jacobian
        with np.errstate(all="ignore"):
            return self._game.jacobian(self._at)

    @cached_property
    def _pace(self) -> _Pace:
        game, jacobian = self._game, self._jacobian
        # An error in s_j feeds noise into others' gradients. This bounds how much comes back.
        squares, variance = jacobian.slope**2, game.network.variance
        noise = float((squares * variance.times(1.0 * game.learners)).max())
        if noise > 0.1 * self.curvature**2:
            noise = min(noise, float((variance.transposed(squares) * game.learners).max()))
        if game.linear is not None and (game.spill <= 0.75 * jacobian.curvature).all():
            # Gershgorin's discs hold the spectrum closely enough.
            slowest = float((jacobian.curvature - game.spill).min())
            steepest = float((jacobian.curvature + game.spill).max()) + noise / slowest
            return _Pace(1 / steepest, slowest, steepest)
        values = jacobian.eigenvalues
        sizes, rates = np.abs(values), np.real(values)
        slowest = float(rates.min())
        steepest = max(float(sizes.max()), self.curvature, noise**0.5) or 1.0
        if slowest <= 1e-9 * steepest:
            pace = _Pace(0.5 / steepest, 0.0, steepest)
        else:
            # |1 − τ λ| is least at τ = Re λ / |λ|².
            turning = max(float((sizes**2 / rates).max()), self.curvature)
            pace = _Pace(1 / (turning + noise * float(np.mean(1 / rates))), slowest, steepest)
        if game.linear is not None:
            return pace
        with np.errstate(all="ignore"):
            return self._from_afar(pace)

    def _from_afar(self, near: _Pace) -> _Pace:
        """Allow for a cost that is flatter or steeper on the way in than at the equilibrium."""
        game, step, slowest = self._game, near.step, near.slowest
        way = game.start - self._at
        secant = np.vdot(game.field(game.start) - game.field(self._at), way) / np.vdot(way, way)
        if secant < slowest:
            slowest = max(float(secant), slowest / 8)
        for _ in range(40):
            if not _zigzags(game, step):
                shrunk = step / near.step
                return _Pace(step, slowest, near.steepest / shrunk)
            step /= 2
        return near


def _zigzags(game: ExpectedGame, step: float) -> bool:
    """Whether play without noise is still overshooting after a few rounds."""
    path = [game.start]
    for _ in range(12):
        path = [*path[-2:], game.project(path[-1] - step * game.field(path[-1]))]
    first, second = np.diff(path, axis=0)
    settled = np.abs(second).max() <= 1e-3 * np.abs(path[-1] - game.start).max()
    return not (np.isfinite(second).all() and (settled or np.vdot(first, second) >= 0))


def condition(world: "World") -> Conditioning:
    game = world.expected
    return Conditioning(game, None if game.linear is not None else world.equilibrium.strategies)
