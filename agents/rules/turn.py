"""A player's turn: all that it knows when it moves."""

from typing import Any, NamedTuple

import numpy as np

from ..compiled import Record, equation
from ..draws import Key, derive, uniform
from ..errors import InputError
from ..vectors import dimension, put, row

_NO_SLOT = "rule: it uses a memory slot that it lacks. Declare `slots: ClassVar[int]` on its class."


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
    player: Any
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
        self.require_slot(slot)
        return 1.0 * row(self.memory, slot, self.form)  # a copy, which `remember` leaves alone

    @equation
    def remember(self, slot: int, value: Any) -> None:
        self.require_slot(slot)
        put(self.memory, slot, value + 0.0 * self.strategy)

    @equation
    def random(self, slot: int) -> Any:
        """A vector of fresh uniform numbers in [0, 1), which is also left in a memory slot."""
        self.require_slot(slot)
        key, size = derive(derive(self.key, self.player), slot), dimension(self.strategy)
        for part in range(size):
            self.memory.flat[slot * size + part] = uniform(derive(key, part))
        return self.recall(slot)

    @equation
    def require_slot(self, slot: int) -> None:
        """Compiled code would write past the end. Only our own rules run with a `form`."""
        if self.form is None and not 0 <= slot < len(self.memory):
            raise InputError(_NO_SLOT)
