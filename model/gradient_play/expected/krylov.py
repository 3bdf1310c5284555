"""Solves and eigenvalues for a matrix that is known only by its products.

SciPy's versions cost more to import than most games cost to solve. These also stop as soon as
the Krylov space closes, which on a network of a few blocks is after a few products.
"""

from collections.abc import Iterator

import numpy as np

from .network import Map


def _arnoldi(times: Map, first: np.ndarray, most: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A growing orthonormal basis V, and the (k + 1) × k matrix H with A V_k = V_k+1 H."""
    basis, small = np.empty((most + 1, first.size)), np.zeros((most + 1, most))
    basis[0] = first.ravel() / np.linalg.norm(first)
    for k in range(1, most + 1):
        vector = times(basis[k - 1].reshape(first.shape)).ravel()
        whole = length = np.linalg.norm(vector)
        for _ in range(2):  # again only if cancellation has spoilt the first pass
            shares = basis[:k] @ vector
            vector = vector - shares @ basis[:k]
            small[:k, k - 1] += shares
            if (length := np.linalg.norm(vector)) > 0.01 * whole:
                break
        small[k, k - 1] = length
        yield basis[:k], small[: k + 1, :k]
        if not length > 1e-12 * whole:
            return
        np.divide(vector, length, out=basis[k])


def solve(times: Map, target: np.ndarray, tolerance: float) -> np.ndarray:
    """One cycle of GMRES for A x = target, to a relative tolerance or as far as memory allows."""
    size, orthogonal = float(np.linalg.norm(target)), np.ones(1)
    if not 0 < size < np.inf:
        return np.zeros_like(target)
    most = int(np.clip(4e6 / target.size, 20, 500))
    basis = small = np.empty((0, 0))
    for basis, small in _arnoldi(times, target, most):  # noqa: B007
        # The residual lies along the one direction that is orthogonal to the columns of H.
        last = -(orthogonal @ small[:-1, -1]) / max(small[-1, -1], 1e-100)
        orthogonal = np.append(orthogonal, last)
        if not np.linalg.norm(orthogonal) * tolerance < 1:
            break
    if not np.isfinite(small).all():
        return np.full_like(target, np.nan)
    shares = np.linalg.lstsq(small, size * np.eye(len(small))[0])[0]
    return (shares @ basis).reshape(target.shape)


def outer_eigenvalues(times: Map, shape: tuple[int, ...]) -> np.ndarray:
    """Ritz values, which trace the outline of the spectrum."""
    most = int(np.clip(2e5 / np.prod(shape), 12, 60))
    *_, (_, small) = _arnoldi(times, _probe(shape), most)
    return np.linalg.eigvals(small[:-1])


def least_eigenvalue(times: Map, shape: tuple[int, ...], tolerance: float) -> float:
    """Of a symmetric matrix, by Lanczos's recurrence, which keeps only two vectors."""
    from scipy.linalg import eigvalsh_tridiagonal

    vector, before = _probe(shape), np.zeros(shape)
    diagonal, beside, least, check = [], [0.0], np.inf, 10
    most = int(np.clip(1.5e8 / vector.size, 200, 20_000))
    while True:
        following = times(vector)
        diagonal.append(np.vdot(following, vector))
        following -= diagonal[-1] * vector
        following -= beside[-1] * before
        length, scale = float(np.linalg.norm(following)), abs(diagonal[0]) + max(beside)
        done = not length > 1e-12 * scale or len(diagonal) == most
        if done or len(diagonal) == check:
            found = eigvalsh_tridiagonal(diagonal, beside[1:], select="i", select_range=(0, 0))[0]
            if done or least - found <= tolerance * scale:
                return float(found)
            least, check = found, check + max(10, check // 4)
        beside.append(length)
        before, vector = vector, following / length


def _probe(shape: tuple[int, ...]) -> np.ndarray:
    """A fixed start with some of every direction, and much of the one where all move together."""
    vector = np.random.default_rng(0).random(shape)
    return vector / np.linalg.norm(vector)
