"""The Jacobian of F̃ at one profile, and what its spectrum says."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...running.threads import one_thread
from . import krylov
from .network import DENSE, Linear, Map


@dataclass(frozen=True, eq=False)
class Jacobian:
    """∂F̃/∂s within the directions in which players can move.

    Any other direction is an eigenvector with an eigenvalue from inside the spectrum, so that it
    changes neither end.
    """

    map: Linear
    shape: tuple[int, int]
    """Of the profiles that it acts on. One row stands for all if it treats components alike."""
    curvature: np.ndarray
    """Each player's largest second derivative in its own strategy."""
    slope: np.ndarray
    """The size of ∂g_i/∂z_i for each player, where g_i is its gradient."""
    tolerance: float = 1e-11
    """To which μ is worked out, relative to the size of the entries."""

    @property
    def small(self) -> bool:
        return self.shape[0] * self.shape[1] <= DENSE

    @cached_property
    def matrix(self) -> np.ndarray:
        return matrix_of(self.map.times, self.shape)

    @cached_property
    def monotonicity(self) -> float:
        """The least eigenvalue of the symmetric part."""
        return self.weighted_monotonicity(1.0)

    @one_thread()
    def weighted_monotonicity(self, weights: float | np.ndarray) -> float:
        """The same with each player's cost multiplied by a weight, which moves no equilibrium."""
        if self.small:
            matrix = (weights * np.ones(self.shape)).reshape(-1, 1) * self.matrix
            least = float(np.linalg.eigvalsh(matrix + matrix.T)[0]) / 2
        else:
            times, transposed = self.map
            doubled = lambda v: weights * times(v) + transposed(weights * v)  # noqa: E731
            least = krylov.least_eigenvalue(doubled, self.shape, self.tolerance) / 2
        rounding = 1e-12 * np.max(weights * np.maximum(self.curvature, self.slope))
        return least if abs(least) > rounding else 0.0

    @cached_property
    @one_thread()
    def eigenvalues(self) -> np.ndarray:
        """All of them, or for a large game those that outline the rest."""
        if not self.small:
            return krylov.outer_eigenvalues(self.map.times, self.shape)
        symmetric = np.array_equal(self.matrix, self.matrix.T)
        return (np.linalg.eigvalsh if symmetric else np.linalg.eigvals)(self.matrix)


def matrix_of(times: Map, shape: tuple[int, ...]) -> np.ndarray:
    size = shape[0] * shape[1]
    return times(np.eye(size).reshape(size, *shape)).reshape(size, size).T


def solve_linear(times: Map, target: np.ndarray, tolerance: float) -> np.ndarray:
    """x with times(x) = target, to at least a relative tolerance if possible. NaN if singular."""
    if target.size > DENSE:
        return krylov.solve(times, target, tolerance)
    try:
        return np.linalg.solve(matrix_of(times, target.shape), target.ravel()).reshape(target.shape)
    except np.linalg.LinAlgError:
        return np.full_like(target, np.nan)


def by_blocks(blocks: np.ndarray) -> Linear:
    """The map that multiplies each player's vector by its own n × n block, of shape (n, n, N)."""
    return Linear(
        lambda v: np.einsum("cdi,...di->...ci", blocks, v),
        lambda v: np.einsum("dci,...di->...ci", blocks, v),
    )


def differences(function: Map, x: np.ndarray) -> np.ndarray:
    """∂f_c/∂x_d for each column, shape (n, n, N). One-sided where f is undefined on one side."""
    sizes = np.abs(x)
    steps, slopes = 4e-6 * (sizes + (0.01 * sizes.max() or 1.0)), []
    for along in np.eye(len(x))[:, :, None]:
        step = (steps * along).sum(axis=0)
        above, below = function(x + step * along), function(x - step * along)
        slope = (above - below) / (2 * step)
        if not np.isfinite(slope).all():
            here = function(x)
            sided = np.where(np.isfinite(above), above - here, here - below) / step
            slope = np.where(np.isfinite(slope), slope, np.where(np.isfinite(sided), sided, 0))
        slopes.append(slope)
    return np.stack(slopes, axis=1)
