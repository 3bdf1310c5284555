"""Optimistic gradient play."""

from typing import Any, ClassVar

from .rule import Rule, Setting
from .turn import Turn


class Optimistic(Rule):
    """s ← Π[s − τ (g + optimism (g − g′))], where g′ is the gradient of the player's last turn.

    Guessing that the gradient will keep changing as it just did damps the rotation that makes
    gradient play cycle in a zero-sum game.
    """

    kind: str = "optimistic"
    slots: ClassVar[int] = 1
    optimism: float = 1.0

    def update(self, turn: Turn) -> Any:
        gradient = turn.gradient()
        trend = (gradient - turn.recall(0)) * min(turn.updates, 1)
        turn.remember(0, gradient)
        return turn.project(turn.strategy - turn.step * (gradient + self.optimism * trend))

    def step_factor(self, setting: Setting) -> float:
        return 1 / (1 + 2 * abs(self.optimism))
