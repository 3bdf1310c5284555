"""How steep and how monotone the expected game is, which sets the default step sizes."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from .world import World


class Conditioning(NamedTuple):
    monotonicity: float
    """μ of Assumption 3, over the players who learn. It is not positive if that fails."""
    safe_step: float
    """A constant step with which gradient play neither overshoots nor is unstable in the noise."""
    curvature: float
    """The largest second derivative of a player's cost in its own strategy."""


def condition(world: "World") -> Conditioning:
    cost = world.cost
    q, a = getattr(cost, "curvature", np.ones(1)), getattr(cost, "coupling", 0.0)
    spill = np.abs(a) * world.scale * world.law.product(1, -1)(world.attendance.presence)
    return Conditioning(float((q - spill).min()), float(1 / (q + spill).max()), float(q.max()))
