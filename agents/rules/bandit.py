"""Learning from one's own cost alone."""

from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from ..compiled import Record
from ..vectors import component, everyone
from .rule import Rule, Setting
from .turn import Turn

_OFFSET, _PROBE, _BASELINE = range(3)


class Bandit(Rule):
    """Play x + δ u for random signs u, and move x by −τ (J − baseline) u / δ.

    The player sees only the cost J that it paid. The baseline is a running mean of earlier costs,
    which removes most of the variance and adds no bias. δ = exploration (τ^k / τ^0)^¼, and no move
    is longer than δ, which tames the first estimates and stops mattering as the steps shrink.

    `exploration` is in the units of a strategy, and defaults to 0.3 of a typical one.
    """

    kind: str = "bandit"
    slots: ClassVar[int] = 3
    step_exponent: ClassVar[float] = 0.85
    exploration: float | None = Field(default=None, gt=0)

    def update(self, turn: Turn) -> Any:
        exploration: Any = self.exploration
        paid, radius = turn.paid(), exploration * np.sqrt(np.sqrt(turn.decay))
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

    def bind(self, setting: Setting) -> Record:
        return self.record(exploration=self.exploration or 0.3 * _typical_size(setting))


def _typical_size(setting: Setting) -> float:
    """How large a strategy is at the start or the equilibrium, if its set leaves that much room."""
    profiles = [s for s in (setting.start, setting.equilibrium.strategies) if s is not None]
    size = max(np.sqrt(np.mean(np.square(profile))) for profile in profiles) or 1.0
    low, high = everyone(setting.region).extent()
    return float(min(size, np.mean(high - low) or size))
