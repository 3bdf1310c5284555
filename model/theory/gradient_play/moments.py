"""Exact moments of gradient play in a linear-quadratic game, while no constraint binds.

With e = s − s̄, Jacobian A and Γ the covariance of one round's update,

    E e⁺ = (I − τ P̄ A) E e,     E e⁺e⁺ᵀ = (I − τ P̄ A) E eeᵀ (I − τ P̄ A)ᵀ + τ² E Γ(s).

Γ is quadratic in s, so the two moments are all that it needs. Products are summed over components.
"""

from typing import Any, NamedTuple

import numpy as np

from ...gradient_play.expected.network import same_for_all, written_out
from ...gradient_play.world import World
from . import scope
from .envelope import room

SIGMAS = 3.0
"""A constraint counts as slack while it lies this many standard deviations away."""


class Path(NamedTuple):
    """By round, from 0 for as long as the recursion went."""

    squared_deviation: np.ndarray
    regret: np.ndarray
    """The mean player's, in the round that has just been played."""
    stopped: str
    """What made it end early, if something went wrong."""
    settled: bool
    """Whether it ended at the steady state of a constant step."""

    def at(self, measure: str, rounds: Any) -> Any:
        """A measure at any rounds, and NaN beyond what is known."""
        values = getattr(self, measure)
        values = values if self.settled else np.append(values, np.nan)
        return values[np.minimum(rounds, len(values) - 1)]


def why_no_moments(world: World, most_players: int) -> str:
    game = world.expected
    if game.linear is None:
        return "The game is not linear-quadratic."
    if reason := scope.other_dynamics(world):
        return reason
    if world.law.size > most_players and not _lumped(world):
        return f"There are more than {most_players:,} players, who are not all alike."
    if (target := world.equilibrium.strategies) is None:
        return "There is no single equilibrium."
    inside = room(game.region, np.atleast_2d(target.T)[:, : len(game.learners)]) > 0
    return "" if inside.all() else "A constraint binds at the equilibrium."


def _lumped(world: World) -> bool:
    return world.expected.paired and same_for_all(world.start)


class Moments:
    """Ask `why_no_moments` first.

    Where all players are alike, every matrix has one value on its diagonal and one off it, so its
    2 × 2 corner stands for it at any N.
    """

    def __init__(self, world: World) -> None:
        self.world, law, lumped = world, world.law, _lumped(world)
        game = world.expected if lumped else world.unreduced
        size = len(game.learners)
        self._game, self._hidden, self._share = game, law.size - size, law.size / size
        linear: Any = game.linear
        target: Any = world.equilibrium.strategies
        self._target = np.atleast_2d(target.T)[:, :size].T
        self._q, self._p = linear.curvature, world.attendance.presence[:size]
        if lumped:
            table: Any = law.table  # pyright: ignore[reportAttributeAccessIssue]
            first = second = table[0, 0] * (1 - np.eye(2))
        else:
            first, second = written_out(law, 1, 1), written_out(law, 1, 2)
        first, second = first * law.weight_moment(1), second * law.weight_moment(2)
        gain, p = (linear.coupling * world.scale[:size])[:, None], self._p
        self._links = gain * first
        self._jacobian = np.diag(self._q) + self._links * p
        self._spread = gain**2 * (second * p - (first * p) ** 2)
        # Two players' updates are correlated by each other's presence, and by a link they share.
        self._missed = self._links * (1 - p)
        shared = 0 if law.directed else gain * gain.T * (second - first**2)
        self._mutual, self._both = self._missed * self._missed.T + shared, np.outer(p, p)
        # On a simplex, only the part of a strategy that sums to zero moves anyone.
        self._centre = game.tangent(self._target.T).T

    def path(self, rounds: int) -> Path:
        """The exact expectations of two columns of the series."""
        p, jacobian, schedule = self._p[:, None], self._jacobian, self.world.schedule
        mean = np.atleast_2d(self.world.start.T)[:, : len(p)].T - self._target
        square, stopped, check = mean @ mean.T, "", 0
        deviations, regrets, earlier, settled = [square.trace()], [np.nan], np.inf, False
        for k in range(rounds):
            step, drift = schedule.size(k), self._apply(jacobian, mean)
            pulled = self._product(jacobian, square)
            forces = self._product(pulled, jacobian.T)
            noise, shaken = self._noise(mean, square, drift, pulled, forces)
            if k == check:
                check = k + 1 + k // 8
                if stopped := self._obstacle(step, mean, square, drift, pulled, forces, shaken):
                    break
                change, earlier = np.abs(square - earlier).max(), square
                small = 1e-9 * min(step * (self._p * self._q).min(), 1) * square.max()
                if settled := bool(schedule.exponent == 0 and k > 8 and change <= small):
                    break
            regrets.append((forces.diagonal() + shaken) @ (0.5 / self._q) / len(p))
            pulled *= step * p
            square = square - (pulled + pulled.T) + step**2 * (self._both * forces + noise)
            square = (square + square.T) / 2  # or rounding would grow in the skew part
            mean = mean - step * p * drift
            deviations.append(square.trace())
            if not deviations[-1] < 1e100:
                stopped = "The mean-square deviation grows without bound."
                break
        return Path(self._share * np.array(deviations), np.array(regrets), stopped, settled)

    def covariance(self) -> np.ndarray | None:
        """W = lim k^α Cov s^k for steps B/k^α, or None if the error has no such limit.

        It solves (B P̄ A − h I) W + W (B P̄ A − h I)ᵀ = B² Γ(s̄), where h is 1/2 if α = 1 and
        otherwise 0. For a constant step it is the steady covariance, to first order in the step.
        """
        scale, _, exponent = self.world.schedule
        nothing, identity = np.zeros_like(self._jacobian), np.eye(len(self._p))
        forcing = scale**2 * self._noise(0 * self._centre, nothing, 0, nothing, nothing)[0]
        drift = scale * self._p[:, None] * self._jacobian - (exponent == 1) / 2 * identity
        if self._hidden:  # one eigenvector where all move together, and N − 1 where they move apart
            modes = np.array([[1, self._hidden + 1], [1, -1]])
            rates = modes @ drift[0]
        else:
            modes, rates = None, np.linalg.eigvals(drift)
        # A constant step must also be small enough not to overshoot.
        overshoots = exponent == 0 and (np.abs(1 - rates) >= 1).any()
        if exponent > 1 or np.real(rates).min() <= 0 or overshoots:
            return None
        if modes is not None:
            own, other = np.linalg.solve(modes, modes @ forcing[0] / (2 * rates))
            return np.array([[own, other], [other, own]])
        from scipy.linalg import solve_continuous_lyapunov

        return solve_continuous_lyapunov(drift, forcing)

    def scaled_limit(self) -> float:
        """Tr W, the limit of k^α E‖s^k − s̄‖², or NaN."""
        covariance = self.covariance()
        return np.nan if covariance is None else float(self._share * covariance.trace())

    def _noise(
        self, mean: np.ndarray, square: np.ndarray, drift: Any, pulled: np.ndarray, forces: Any
    ) -> tuple[np.ndarray, np.ndarray]:
        """E Γ(s), and the variance that the network adds to each player's gradient.

        With f = A e, the arguments are E e, E eeᵀ, E f, E feᵀ and E ffᵀ.
        """
        p, centre = self._p, self._centre
        cross = (mean + centre / 2) @ centre.T
        strategies = square + cross + cross.T
        sizes = strategies.diagonal()
        shaken = self._apply(self._spread, sizes)
        aligned = self._missed * (pulled.diagonal() + (drift * centre).sum(axis=1))
        common = self._product(self._missed * (p * sizes), self._links.T)
        noise = self._both * (aligned + aligned.T + self._mutual * strategies + common)
        np.fill_diagonal(noise, p * ((1 - p) * forces.diagonal() + shaken))
        return noise, shaken

    def _obstacle(self, step: float, mean: np.ndarray, square: np.ndarray, *forces: Any) -> str:
        """Whether a best response, or an update that overshoots it, is likely to leave the sets."""
        drift, pulled, products, shaken = forces
        best = 1 / self._q
        for reach in (best, np.maximum(step, best)) if step > best.min() else (best,):
            landing = mean - reach[:, None] * drift
            second = square.diagonal() - 2 * reach * pulled.diagonal()
            second += reach**2 * (products.diagonal() + shaken)
            spread = np.sqrt(np.maximum(second - (landing**2).sum(axis=1), 0))
            if (room(self._game.region, (self._target + landing).T) < SIGMAS * spread).any():
                return "A constraint is likely to bind on the way to the equilibrium."
        return ""

    def _product(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        product = left @ right
        return product + self._hidden * left[0, 1] * right[0, 1] if self._hidden else product

    def _apply(self, matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
        product = matrix @ vector
        return product + self._hidden * matrix[0, 1] * vector if self._hidden else product

    def affordable(self, effort: float) -> int:
        """How many rounds fit in an effort, where 1 is about a second. It is counted, not timed."""
        size = len(self._p)
        return int(effort / (6e-5 + 2e-8 * size**2 + 2e-10 * size**3))
