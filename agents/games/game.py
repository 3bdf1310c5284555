"""What gradient play needs from a game."""

from typing import Any, ClassVar

import numpy as np

from ..compiled import Record
from ..parts import Family
from ..roster import Roster


class Game(Family):
    """A cost J_i(s_i, z_i) for each player, in its own strategy s and the aggregate z it senses."""

    default_kind: ClassVar[str] = "linear-quadratic"
    floor: ClassVar[float] = -np.inf
    """The least strategy that has a meaning, such as 0 for a quantity."""

    @classmethod
    def adopt(cls, value: Any) -> Any:
        """A function alone is a custom cost."""
        if callable(value) and not isinstance(value, type):
            return {"kind": "custom", "cost": value}
        return super().adopt(value)

    def bind(self, roster: Roster) -> Record:
        """Every player's cost: a record of per-player arrays, with these equations.

        - `value(s, z)` is J_i.
        - `gradient(s, z)` is ∇_s J_i.
        - `best_response(s, z, region)` minimises J_i(·, z) over a strategy set, and may start at s.

        The record's class may set `affine = True` if the gradient is affine in z, so that the mean
        network gives the expected game; `needs_arrays = True` if its equations cannot take a
        `Vector`; and `interpreted = True` if Numba cannot compile them at all.
        """
        raise NotImplementedError
