"""Learning from one's own cost alone."""

from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from ..vectors import component
from .rule import Rule, Setting
from .turn import Turn

_OFFSET, _PROBE, _BASELINE = range(3)


class Bandit(Rule):
    """Play x + δ u for random signs u, and move x by −τ (J − baseline) u / δ.

    The player sees only the cost J that it paid. The baseline is a running mean of earlier costs,
    which removes most of the variance and adds no bias. δ = exploration (τ^k / τ^0)^¼, and no move
    is longer than δ, which tames the first estimates and stops mattering as the steps shrink.
    """

    kind: str = "bandit"
    slots: ClassVar[int] = 3
    step_exponent: ClassVar[float] = 0.85
    exploration: float = Field(default=0.2, gt=0)

    def update(self, turn: Turn) -> Any:
        paid, radius = turn.paid(), self.exploration * np.sqrt(np.sqrt(turn.decay))
        surprise = (paid - component(turn.recall(_BASELINE), 0)) * min(turn.updates, 1)
        turn.remember(_BASELINE, paid - 0.5 * surprise)
        move = min(max(turn.step * surprise / radius, -radius), radius) * turn.recall(_PROBE)
        centre = turn.project(turn.strategy - turn.recall(_OFFSET) - move)
        probe = np.sign(turn.random(_PROBE) - 0.5)
        played = turn.project(centre + radius * probe)
        turn.remember(_PROBE, probe)
        turn.remember(_OFFSET, played - centre)
        return played

    def step_factor(self, setting: Setting) -> float:
        return 0.3 / setting.roster.dimension
