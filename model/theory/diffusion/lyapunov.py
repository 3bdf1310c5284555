"""The Lyapunov equation P = B P Bᵀ + Y, factored once and solved for many Y."""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack, schur

_BLOCK = 48  # LAPACK's solver works entry by entry, so larger problems are split into products


class Lyapunov:
    """Bartels and Stewart's method, for Y = L blkdiag(N_k) Lᵀ.

    It takes O(n³) time and O(n²) memory, and B need not have a full set of eigenvectors. Solutions
    are given in the Schur basis: P = `basis` X `basis`ᵀ.
    """

    def __init__(self, triangle: np.ndarray, basis: np.ndarray, gain: np.ndarray) -> None:
        self.triangle, self.basis, self.gain = triangle, basis, gain

    @classmethod
    def of(cls, transition: np.ndarray, gain: np.ndarray) -> "Lyapunov":
        triangle, basis = schur(transition)[:2]
        return cls(triangle, basis, gain)

    def discounted(self, rate: float) -> "Lyapunov":
        """The equation rate · P = B P Bᵀ + Y."""
        return Lyapunov(self.triangle / rate**0.5, self.basis, self.gain / rate**0.5)

    @cached_property
    def radius(self) -> float:
        """ρ(B). A complex pair of eigenvalues is a block [[a, b], [c, a]] on the diagonal."""
        above, below = (np.sqrt(np.abs(np.diag(self.triangle, side))) for side in (1, -1))
        return float(np.hypot(np.diag(self.triangle), np.append(above * below, 0)).max())

    def solve(self, blocks: np.ndarray) -> np.ndarray:
        """X for symmetric blocks N_k, of shape (K, M, M). It needs ρ(B) < 1."""
        generator, gain = self._continuous
        solution = -2 * spread(gain, blocks)
        _symmetric(generator, solution)
        return solution

    @cached_property
    def _continuous(self) -> tuple[np.ndarray, np.ndarray]:
        """Cayley's transform gives A X + X Aᵀ = −2 Y′, which is the form that LAPACK solves."""
        identity = np.eye(len(self.triangle))
        inverse = np.linalg.inv(self.triangle + identity)
        return identity - 2 * inverse, inverse @ (self.basis.T @ self.gain)


def spread(gain: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """L blkdiag(N_k) Lᵀ: what the agents' separate noises add to the network's covariance."""
    by_agent = gain.T.reshape(len(blocks), -1, len(gain))
    return gain @ (blocks @ by_agent).reshape(-1, len(gain))


def diagonal_blocks(views: np.ndarray, matrix: np.ndarray, agents: int) -> np.ndarray:
    """The blocks C_k P C_kᵀ on the diagonal of C P Cᵀ: each agent's share of a covariance."""
    shape = agents, -1, len(matrix)
    return (views @ matrix).reshape(shape) @ views.reshape(shape).transpose(0, 2, 1)


def _symmetric(matrix: np.ndarray, known: np.ndarray) -> None:
    """`_sylvester(matrix, matrix, known)` for a symmetric `known`, in half the time."""
    if len(known) <= _BLOCK:
        _sylvester(matrix, matrix, known)
        return
    top, rest = _halves(matrix)
    _symmetric(matrix[rest, rest], known[rest, rest])
    known[top, rest] -= matrix[top, rest] @ known[rest, rest]
    _sylvester(matrix[top, top], matrix[rest, rest], known[top, rest])
    known[rest, top] = known[top, rest].T
    crossed = matrix[top, rest] @ known[rest, top]
    known[top, top] -= crossed + crossed.T
    _symmetric(matrix[top, top], known[top, top])


def _sylvester(left: np.ndarray, right: np.ndarray, known: np.ndarray) -> None:
    """Overwrite `known` with the X of left X + X rightᵀ = known. Both are quasi-triangular."""
    if max(known.shape) <= _BLOCK:
        solution, scale, _ = lapack.dtrsyl(left, right, known, tranb="T")  # pyright: ignore
        known[:] = solution / scale
    elif len(left) < len(right):
        _sylvester(right, left, known.T)
    else:
        top, rest = _halves(left)
        _sylvester(left[rest, rest], right, known[rest])
        known[top] -= left[top, rest] @ known[rest]
        _sylvester(left[top, top], right, known[top])


def _halves(triangle: np.ndarray) -> tuple[slice, slice]:
    half = len(triangle) // 2
    half += int(triangle[half, half - 1] != 0)  # a 2 × 2 block stays whole
    return slice(half), slice(half, None)
