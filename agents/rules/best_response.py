"""Damped best response."""

from typing import Any

from pydantic import Field

from ..compiled import Record
from .rule import Rule, Setting
from .turn import Turn


class BestResponse(Rule):
    """s ← s + δ_k (BR(z) − s), with δ_k = damping τ^k / τ^0, so that it shrinks as the steps do.

    `damping = 1` with constant steps is plain best response. The default does not overshoot.
    """

    kind: str = "best-response"
    damping: float | None = Field(default=None, gt=0, le=1)

    def update(self, turn: Turn) -> Any:
        share: Any = self.damping
        return turn.project(
            turn.strategy + share * turn.decay * (turn.best_response() - turn.strategy)
        )

    def bind(self, setting: Setting) -> Record:
        return self.record(damping=self.damping or setting.safe_damping)
