"""Mirror descent on the simplex, also known as exponential weights."""

from typing import Any, ClassVar

import numpy as np

from ..compiled import Record
from ..errors import InputError
from ..vectors import largest, total
from .rule import Rule, Setting
from .turn import Turn


class Mirror(Rule):
    """s_c ← s_c exp(−τ g_c), rescaled to the simplex."""

    kind: str = "mirror"
    step_exponent: ClassVar[float] = 0.75  # a small share moves slowly, so 1 / k would stall

    def update(self, turn: Turn) -> Any:
        gain = -turn.step * turn.gradient()
        # A share of exactly zero could never grow again.
        shares = np.maximum(turn.strategy, 1e-12 * turn.region.total) * np.exp(gain - largest(gain))
        return shares * (turn.region.total / total(shares))

    def step_factor(self, setting: Setting) -> float:
        return 2 / _largest_total(setting)

    def bind(self, setting: Setting) -> Record:
        _largest_total(setting)
        return super().bind(setting)


def _largest_total(setting: Setting) -> float:
    if not hasattr(setting.region, "total"):
        raise InputError('rule.kind: "mirror" needs [strategies] kind = "simplex".')
    return float(setting.region.total.max())
