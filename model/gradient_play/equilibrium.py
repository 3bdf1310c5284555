"""The equilibrium s̄ of the expected game, from which deviation is measured."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...agents.vectors import everyone

if TYPE_CHECKING:
    from .world import World


class Equilibrium(NamedTuple):
    strategies: np.ndarray | None
    """s̄, shaped like `World.start`, or None if there is no single one to measure from."""
    residual: float
    note: str = ""
    """What a user should be told about it, if anything."""


def solve(world: "World") -> Equilibrium:
    mean, cost = world.law.product(1, 1), everyone(world.cost)
    scale, presence = world.scale * world.law.weight_moment(1), world.attendance.presence
    s, step = world.start, world.conditioning.safe_step
    residual = np.inf
    for _ in range(10_000):
        columns = np.atleast_2d(s.T)
        z = np.array([scale * mean(presence * column) for column in columns])
        move = (cost.gradient(columns, z) * world.learners).T.reshape(s.shape)
        s, before = world.project(s - step * move), s
        if (residual := float(np.abs(s - before).max())) <= 1e-14 * np.abs(s).max():
            return Equilibrium(s, residual)
    return Equilibrium(None, residual, "No equilibrium was found, so there is no deviation.")
