"""Signs that the error grows, in a network that is too large for its moments to be solved.

Iteration shows quick growth, and the eigenvalues of B next to 1 show the slow growth of a lag.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from .recursion import operators

if TYPE_CHECKING:
    from ...diffusion.world import World

_COPIES = 4
_ITERATING, _FACTORING = 3e8, 2e10  # multiplications, which take a few tenths of a second


def grows_quickly(world: "World") -> bool:
    """Whether the mean square is seen to grow a thousandfold while the round number doubles.

    A few random errors follow the recursion (18) without its constant terms, which is the power
    method for the map T of the second moment. In the regression game their noise has the covariance
    R Q R + Tr(R Q) R, but lighter tails than a run's, so no rare path carries the moment.
    """
    assert world.equilibrium is not None
    random, (agents, dimension), data = np.random.default_rng(0), world.own.shape, world.regression
    shape = agents, dimension, _COPIES if data else 1
    work = dimension * shape[2] * (2 * len(world.wiring.sources) + agents * (dimension + 30))
    if (rounds := min(world.experiment.rounds, int(_ITERATING / (work + 50_000)))) < 4:
        return False
    mixing, gain, views = operators(world)
    hessians = data.covariance if data else world.jacobians(world.equilibrium)
    roots = data and _roots(hessians)

    def gradients(seen: np.ndarray) -> np.ndarray:
        pull = hessians @ seen
        if not data:
            return pull
        power = np.abs(np.einsum("kmc,kmc->k", pull, seen))[:, None, None] / _COPIES
        doubled, signs = (2.0 * random.integers(2, size=s) for s in ((agents, 1, _COPIES), shape))
        return doubled * pull + np.sqrt(power) * (roots @ (signs - 1))

    # Half is common to all agents, since averaging would wipe out the rest.
    error = (random.standard_normal(shape) + random.standard_normal(shape[1:])).reshape(
        -1, shape[2]
    )
    peaks = [np.vdot(error, error)]
    with np.errstate(all="ignore"):
        for round in range(1, rounds + 1):
            felt = gradients((views @ error).reshape(shape))
            error = mixing @ error - gain @ felt.reshape(error.shape)
            if (square := np.vdot(error, error)) < 1e-15 * peaks[0]:
                break
            peaks.append(max(square, peaks[-1]))
            if not square < 1e3 * peaks[(round + 1) // 2]:
                return True
    return False


def grows_slowly(world: "World") -> bool:
    """Whether one of the eigenvalues of B that are nearest to 1 lies outside the unit circle."""
    from scipy.sparse.linalg import ArpackNoConvergence, eigs

    assert world.equilibrium is not None
    wiring, size, dimension = world.wiring, world.own.size, world.own.shape[1]
    if (len(wiring.sources) + 10 * wiring.size) * dimension**2 > 1e6:
        return False
    place = np.argsort(reverse_cuthill_mckee(wiring.matrix(np.ones(len(wiring.sources)))))
    band = float(np.abs(place[wiring.listeners] - place[wiring.sources]).max())
    if size * (band * dimension) ** 2 > _FACTORING:
        return False
    mixing, gain, views = operators(world)
    rows = np.arange(wiring.size + 1)
    hessians = sparse.bsr_array((world.jacobians(world.equilibrium), rows[:-1], rows))
    transition = sparse.csc_array(mixing - gain @ hessians @ views)
    count, start = min(2 * dimension + 4, 20, size - 2), np.random.default_rng(0).random(size)
    options: Any = {"sigma": 1 + 1e-9, "v0": start, "maxiter": 3, "tol": 1e-8}
    try:
        values: Any = eigs(transition, count, return_eigenvectors=False, **options)
    except ArpackNoConvergence as unfinished:
        values = unfinished.eigenvalues
    return bool((np.abs(values) > 1 + 1e-11).any())


def _roots(covariances: np.ndarray) -> np.ndarray:
    """Cholesky factors, with a nudge that lets a singular covariance through."""
    sizes = np.abs(covariances).max(axis=(1, 2), keepdims=True)
    return np.linalg.cholesky(covariances + (1e-6 * sizes + 1e-300) * np.eye(covariances.shape[1]))
