"""Projected gradient play, the paper's rule."""

from typing import Any

from .rule import Rule
from .turn import Turn


class Gradient(Rule):
    """Equation (7): s_i ← Π[s_i − τ ∇J_i(s_i, z_i)]."""

    kind: str = "gradient"

    def update(self, turn: Turn) -> Any:
        return turn.project(turn.strategy - turn.step * turn.gradient())
