"""z*, at which every team's weighted gradient is zero: F(z*) = 0 in equation (5)."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from .world import World

type Map = Callable[[np.ndarray], np.ndarray]


def solve(world: "World") -> np.ndarray | None:
    """The equilibrium, or None if there is no single one. Of several, the one that play nears."""
    if world.risks.equilibrium is not None:
        return world.risks.equilibrium

    def field(z: np.ndarray) -> np.ndarray:
        return world.weights @ world.gradients(z)

    def jacobian(z: np.ndarray) -> np.ndarray:
        return np.tensordot(world.weights, world.jacobians(z), 1)

    z = np.zeros(len(world.owner))
    with np.errstate(all="ignore"):
        if world.affine:
            slopes = jacobian(z)
            return np.linalg.solve(slopes, -field(z)) + 0.0 if _is_regular(slopes) else None
        z = _settled(field, jacobian, world.start.mean(axis=0), world.team_steps[world.owner])
        if z is None or not _is_regular(slopes := jacobian(z)):
            return None
        # Play that starts on top of a hill stays there without noise, but a run falls off.
        return z if _is_convex(slopes, world.owner) else None


def _settled(field: Map, jacobian: Map, z: np.ndarray, steps: np.ndarray) -> np.ndarray | None:
    """Follow play without noise by implicit steps, which lengthen until they are Newton's."""
    force, length = field(z), 1.0
    for _ in range(400):
        slopes = jacobian(z)
        if not (np.isfinite(slopes).all() and np.isfinite(force).all()):
            return None
        # A step longer than this would be drawn to a point that play moves away from.
        growth = -np.real(np.linalg.eigvals(steps[:, None] * slopes)).min()
        length = min(length, 0.5 / growth) if growth > 0 else length
        for _ in range(60):
            move = np.linalg.lstsq(np.diag(1 / (length * steps)) + slopes, force)[0]
            after = field(z - move)
            if np.linalg.norm(after - force + slopes @ move) <= 0.5 * np.linalg.norm(force):
                break
            length /= 4
        z, force, length = z - move, after, 4 * length  # pyright: ignore[reportPossiblyUnboundVariable]
        if np.abs(force).max() <= 1e-12 * np.abs(slopes).max() * (1 + np.abs(z).max()):
            return z
    return None


def _is_convex(slopes: np.ndarray, owner: np.ndarray) -> bool:
    """Whether no team's cost curves downwards in its own action."""
    hessians = (slopes + slopes.T) * (owner[:, None] == owner)
    return bool(np.linalg.eigvalsh(hessians)[0] >= -1e-9 * np.abs(hessians).max())


def _is_regular(matrix: np.ndarray) -> bool:
    sizes = np.abs(matrix).max(axis=1, keepdims=True)
    return bool(np.isfinite(sizes).all() and sizes.all() and np.linalg.cond(matrix / sizes) < 1e12)
