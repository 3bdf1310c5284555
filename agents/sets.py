"""Strategy sets S_i, each with its exact Euclidean projection Π."""

from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from .compiled import Record, equation
from .errors import InputError
from .parts import Family, Values
from .roster import Roster
from .vectors import dimension, dot, largest, total


class StrategySet(Family):
    """A closed convex set of strategies for each player."""

    default_kind: ClassVar[str] = "box"
    dimension: int = Field(default=1, ge=1, le=256)

    def bind(self, roster: Roster, floor: float) -> Record:
        """Every player's set, as a record with `project(s)` and `extent()`.

        `floor` is the least strategy that has a meaning in the game.
        """
        raise NotImplementedError


class Box(StrategySet):
    """low ≤ s ≤ high in every component. `low` defaults to the game's own floor."""

    kind: str = "box"
    low: Values = None
    high: Values = np.inf

    def bind(self, roster: Roster, floor: float) -> Record:
        stated = floor if self.low is None else self.low
        low = roster.vectors("strategies.low", stated, infinite=True)
        high = roster.vectors("strategies.high", self.high, infinite=True)
        if ((low > high) | (low == np.inf) | (high == -np.inf)).any():
            raise InputError("strategies.low: it must not be above strategies.high.")
        return self.record(low=low, high=high)

    @equation
    def project(self, s: Any) -> Any:
        return np.minimum(np.maximum(s, self.low), self.high)

    @equation
    def extent(self) -> tuple[Any, Any]:
        """The lower and upper corners of the smallest box around the set."""
        return self.low, self.high


class Ball(StrategySet):
    """‖s − center‖ ≤ radius."""

    kind: str = "ball"
    center: Values = 0.0
    radius: Values = 1.0

    def bind(self, roster: Roster, floor: float) -> Record:
        return self.record(
            center=roster.vectors("strategies.center", self.center),
            radius=roster.values("strategies.radius", self.radius, positive=True),
        )

    @equation
    def project(self, s: Any) -> Any:
        offset = s - self.center
        distance = np.sqrt(dot(offset, offset))
        return self.center + offset * (self.radius / np.maximum(distance, self.radius))

    @equation
    def extent(self) -> tuple[Any, Any]:
        return self.center - self.radius, self.center + self.radius


class Simplex(StrategySet):
    """s ≥ 0 with components that sum to `total`: a mixed strategy, or a budget to split."""

    kind: str = "simplex"
    dimension: int = Field(default=2, ge=2, le=256)
    total: Values = 1.0

    def bind(self, roster: Roster, floor: float) -> Record:
        budget = roster.values("strategies.total", self.total, positive=True)
        return self.record(total=budget, zero=roster.vectors("strategies", 0.0))

    @equation
    def project(self, s: Any) -> Any:
        """max(s − θ, 0), with θ from Newton's method, which is exact within n steps (Michelot)."""
        s = s - largest(s)  # the projection ignores a common shift, and rounding does not
        shift = np.maximum((total(s) - self.total) / dimension(s), -self.total)
        for _ in range(dimension(s)):
            kept = np.maximum(s - shift, 0.0)
            change = (total(kept) - self.total) / total(np.sign(kept))
            shift = shift + change
            if largest(change / self.total) <= 1e-15:
                break
        return np.maximum(s - shift, 0.0)

    @equation
    def extent(self) -> tuple[Any, Any]:
        return self.zero, self.zero + self.total  # pyright: ignore[reportAttributeAccessIssue]
