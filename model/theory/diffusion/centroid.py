"""The game between the teams' weighted averages, which is all that small steps see."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.linalg import solve_continuous_lyapunov

if TYPE_CHECKING:
    from ...diffusion.world import World


def team_jacobian(world: "World", point: np.ndarray) -> np.ndarray:
    """H, the Jacobian of the gradient map F of (5)."""
    return np.tensordot(world.weights, world.jacobians(point), 1)


def restoring_rate(world: "World", jacobian: np.ndarray) -> float:
    """The least real part of an eigenvalue of D H. Small steps are stable if it is positive."""
    return float(np.real(np.linalg.eigvals(world.team_steps[world.owner, None] * jacobian)).min())


def leading_order(world: "World") -> np.ndarray | None:
    """Each coordinate's mean-square error as the steps shrink, the same in every agent's copy.

    It is the diagonal of the Π in (D H) Π + Π (D H)ᵀ = D (Σ p_k² S_k) D, with the steps in D.
    """
    point, steps = world.equilibrium, world.team_steps[world.owner, None]
    assert point is not None
    jacobian = team_jacobian(world, point)
    if restoring_rate(world, jacobian) <= 1e-12 * np.abs(steps * jacobian).max():
        return None
    noise = np.tensordot(world.weights**2, world.noise(point), 1)
    return np.diag(solve_continuous_lyapunov(steps * jacobian, steps * noise * steps.T))


class Curvature(NamedTuple):
    """The quantities of (8) and (9), at their worst over some points."""

    convexity: np.ndarray
    """ν of each team: the smallest eigenvalue of its Hessian, where the paper prints a norm."""
    coupling: np.ndarray
    """δ: row t holds how strongly each rival moves team t's gradient."""
    monotonicity: float
    """The smallest eigenvalue of (H + Hᵀ)/2."""

    @classmethod
    def over(cls, world: "World", jacobians: np.ndarray) -> "Curvature":
        blocks = [np.flatnonzero(world.owner == team) for team in range(len(world.team_steps))]
        symmetric = (jacobians + jacobians.transpose(0, 2, 1)) / 2
        convexity = [np.linalg.eigvalsh(symmetric[:, own[:, None], own]).min() for own in blocks]
        coupling = [
            [
                0.0 if rival is own else _largest_norm(jacobians[:, own[:, None], rival])
                for rival in blocks
            ]
            for own in blocks
        ]
        monotonicity = float(np.linalg.eigvalsh(symmetric).min())
        return cls(np.array(convexity), np.array(coupling), monotonicity)

    def comparison(self, steps: np.ndarray) -> np.ndarray:
        """The matrix that condition (7) asks to be positive definite, for any number of teams.

        With two teams, four times its determinant is the left side of (7).
        """
        scaled = (steps / steps[0])[:, None] * (np.diag(self.convexity) - self.coupling)
        return (scaled + scaled.T) / 2


def _largest_norm(matrices: np.ndarray) -> float:
    return float(np.linalg.matrix_norm(matrices, ord=2).max())
