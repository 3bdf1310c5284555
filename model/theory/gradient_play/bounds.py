"""The paper's constants and bounds, from Proposition 3.3 to Corollary 4.9."""

from functools import cached_property
from typing import Any

import numpy as np

from ...gradient_play.world import World
from . import scope
from .envelope import envelope

DELTA = 0.1
"""The chance δ with which a bound may fail, unless another is asked for."""


class Bounds:
    """A constant or a bound is NaN where it does not apply, and a `why_no_...` then says why.

    Rounds count updates, so round k speaks of s^k. They may be arrays.
    """

    def __init__(self, world: World, delta: float = DELTA) -> None:
        self.world, self.delta = world, delta
        self.players, self.envelope = world.law.size, envelope(world)

    # What each result needs

    @property
    def why_no_envelope(self) -> str:
        sizes = self.envelope
        if sizes.strategy == np.inf:
            return "The strategy sets are unbounded."
        if not np.isfinite([sizes.cost, sizes.gradient, sizes.sensitivity]).all():
            return "The cost or its slope is not finite for some strategies and aggregates."
        return "" if sizes.convex else "The cost is not convex in the player's own strategy."

    @property
    def why_no_noise(self) -> str:
        return self.why_no_envelope or scope.memory(self.world)

    @property
    def why_no_gap(self) -> str:
        if reason := self.why_no_envelope or scope.absentees(self.world):
            return reason
        monotone = self.world.conditioning.monotonicity > 0
        return "" if monotone else "The game is not strongly monotone."

    @property
    def why_no_convergence(self) -> str:
        reason = self._why_no_descent
        if not reason and not 0.5 < self.world.schedule.exponent <= 1:
            return "The step sizes break Assumption 2."
        return reason

    @property
    def why_no_path_rate(self) -> str:
        if reason := self._why_no_descent:
            return reason
        scale, offset, exponent = self.world.schedule
        fits = scale == 1 and offset == 0 and 0.5 < exponent < 1
        return "" if fits else 'It needs the steps of (18): steps.kind = "almost-sure".'

    @property
    def why_no_rate(self) -> str:
        """The proof of (22) never uses square summability, so any exponent up to 1 will do."""
        if reason := self._why_no_descent:
            return reason
        scale, _, exponent = self.world.schedule
        if not 0 < exponent <= 1:
            return "It needs steps that shrink as B/k^α, with 0 < α ≤ 1."
        if (margin := scale * self.world.contraction) <= 1 + 1e-6:
            return f"It needs steps B/k^α with B C₂ > 1, and B C₂ is {margin:.3g}."
        return "" if np.log(margin) < 40 * exponent else "The steps shrink too slowly to reach K."

    @property
    def _why_no_descent(self) -> str:
        return scope.other_dynamics(self.world) or self.why_no_gap

    # The constants

    @cached_property
    def constants(self) -> dict[str, float]:
        """By their names in the paper. Ls and Lz are the Lipschitz constants in s and z."""
        presence, mu = self.world.attendance.presence, self.world.conditioning.monotonicity
        rarest = np.nan if scope.absentees(self.world) else presence.min()
        largest, cost, gradient, sensitivity = (
            size if np.isfinite(size) else np.nan for size in self.envelope[:4]
        )
        noise = gradient * (1 + 1 / rarest)
        found = {
            "mu": mu,
            "s_max": largest,
            "J1": cost,
            "J2": gradient,
            "Ls": gradient,
            "Lz": sensitivity,
            "M": noise,
            "C1": presence.max() * (gradient**2 + noise**2),
            "C2": 2 * mu * rarest if mu > 0 else np.nan,
            "C3": 4 * largest**2 / rarest,
            "C4": gradient + 2 * sensitivity * self._weights[2],
        }
        if self.why_no_rate:
            return found | dict.fromkeys(("B", "K", "D"), np.nan)
        scale, offset, exponent = self.world.schedule
        margin = scale * found["C2"]
        # Rounding must not push a K that is a whole number up to the next.
        first = max(int(np.ceil(margin ** (1 / exponent) * (1 - 1e-12) - offset)), 1)
        level = max(found["C3"] / self._decay(first), scale**2 * found["C1"] / (margin - 1))
        return found | {"B": scale, "K": first, "D": level}

    @cached_property
    def _weights(self) -> tuple[float, float, float]:
        """Bounds on a row of the normalised network: its sum, and its length for C_δ and for C₄.

        The paper's own values serve where it applies, with 1/N and weights of at most 1.
        """
        world = self.world
        heaviest = np.abs(getattr(getattr(world.law, "weights", None), "data", 1)).max(initial=0)
        if world.experiment.network.normalize == "population" and heaviest <= 1:
            return 1.0, self.players**-0.5, 1.0
        length = (world.scale * np.sqrt(world.law.row_sums(0, 2))).max()
        return (world.scale * world.law.row_sums(0, -1)).max(), length, length

    def _decay(self, rounds: Any) -> Any:
        """δ_k of (20)."""
        _, offset, exponent = self.world.schedule
        return np.maximum(rounds + offset, 1.0) ** -exponent

    # The results

    def noise(self) -> float:
        """Proposition 3.3: E‖w‖² ≤ M² N."""
        return np.nan if self.why_no_noise else self.constants["M"] ** 2 * self.players

    def distance(self, rounds: Any) -> Any:
        """(22) and (25): E‖s^k − s̄‖ ≤ √(N D δ_k) from round K on. Its square bounds E‖s^k − s̄‖²."""
        if self.why_no_rate:
            return np.nan * rounds
        bound = np.sqrt(self.players * self.constants["D"] * self._decay(rounds))
        return np.where(rounds >= self.constants["K"], bound, np.nan)[()]

    def aggregate(self, delta: float | None = None) -> float:
        """Lemma 4.6: ‖z_i − E z_i‖ ≤ C_δ, with probability at least 1 − δ/(2N)."""
        dimension = self.world.roster.dimension
        logarithm = np.log(4 * dimension * self.players / (delta or self.delta))
        return self.constants["s_max"] * self._weights[1] * np.sqrt(dimension * logarithm / 2)

    def nash_gap(self, delta: float | None = None) -> float:
        """Proposition 4.7: s̄ is ε̄-Nash in a stage game, with probability at least 1 − δ."""
        if self.why_no_gap:
            return np.nan
        share = (delta or self.delta) / self.players
        likely = 4 * self.envelope.sensitivity * self.aggregate(delta) * (2 - share / 2)
        return likely + share * self.worst_gap()

    def worst_gap(self) -> float:
        """The gap that holds in every stage game: 4 Lz s_max, under the paper's weights."""
        if self.why_no_gap:
            return np.nan
        return 4 * self.envelope.sensitivity * self.envelope.strategy * self._weights[0]

    def mean_gap(self, delta: float | None = None) -> float:
        """E ε of Proposition 4.7."""
        delta = delta or self.delta
        return (1 - delta) * self.nash_gap(delta) + delta * self.worst_gap()

    def path_regret(self, distance: Any) -> Any:
        """(29): regret ≤ C₄ ‖s^k − s̄‖ + ε̄, with probability at least 1 − δ. (33) is its average."""
        return self.constants["C4"] * distance + self.nash_gap()

    def regret(self, rounds: Any) -> Any:
        """Theorem 4.8, part 2: any player's expected regret at s^k."""
        return self.constants["C4"] * self.distance(rounds) + self.mean_gap()

    def average_regret(self, rounds: Any) -> Any:
        """Corollary 4.9, part 2: its average over s¹ to s^T, for which δ is 1/N.

        Each round before K is charged 2 J̄₁, and an integral bounds the sum of the rest.
        """
        if self.why_no_rate:
            return np.nan * rounds
        known, exponent = self.constants, self.world.schedule.exponent
        counted = np.where(rounds > known["K"], rounds, np.nan)[()]
        early = 2 * known["J1"] * (known["K"] - 1) / counted
        late = np.sqrt(self.players * known["D"] / counted**exponent) / (1 - exponent / 2)
        return early + known["C4"] * late + self.mean_gap(1 / self.players)
