"""A player's turn: all that it knows when it moves."""

from typing import Any, NamedTuple

import numpy as np

from ..compiled import Record, equation
from ..draws import Key, derive, uniform
from ..vectors import dimension, put, row


@equation
def regret(cost: Record, region: Record, s: Any, z: Any) -> float:
    """Equation (26): what s costs beyond the best response to the same aggregate."""
    excess = cost.value(s, z) - cost.value(cost.best_response(s, z, region), z)
    return 0.0 if excess < 0 else excess  # rounding can dip below zero, and NaN must get through


class Turn(NamedTuple):
    """What a rule's `update` is given. Vectors are floats in one dimension."""

    strategy: Any
    """s_i^k."""
    aggregate: Any
    """z_i, as sensed in this round."""
    step: float
    """τ^k."""
    decay: float
    """τ^k / τ^0."""
    updates: int
    """How many times this player has moved under this rule."""
    cost: Record
    region: Record
    memory: np.ndarray
    key: Key
    player: int
    form: Any

    @equation
    def gradient(self) -> Any:
        """∇_s J_i(s_i, z_i)."""
        return self.cost.gradient(self.strategy, self.aggregate)

    @equation
    def paid(self) -> float:
        """J_i(s_i, z_i)."""
        return self.cost.value(self.strategy, self.aggregate)

    @equation
    def best_response(self) -> Any:
        return self.cost.best_response(self.strategy, self.aggregate, self.region)

    @equation
    def project(self, s: Any) -> Any:
        """Π_{S_i}[s]."""
        return self.region.project(s)

    @equation
    def recall(self, slot: int) -> Any:
        """The vector last remembered in a slot, or zero."""
        return 1.0 * row(self.memory, slot, self.form)  # a copy, which `remember` leaves alone

    @equation
    def remember(self, slot: int, value: Any) -> None:
        put(self.memory, slot, value + 0.0 * self.strategy)

    @equation
    def random(self, slot: int) -> Any:
        """A vector of fresh uniform numbers in [0, 1), which is also left in a memory slot."""
        key, size = derive(derive(self.key, self.player), slot), dimension(self.strategy)
        for part in range(size):
            self.memory.ravel()[slot * size + part] = uniform(derive(key, part))
        return self.recall(slot)
