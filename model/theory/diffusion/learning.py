"""The exact learning curve: the moments of the error after any number of updates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .lyapunov import diagonal_blocks, spread
from .moments import Steady
from .recursion import Recursion

_AGREEMENT = 1e-6
_CHECK_EVERY = 24


class Learning(NamedTuple):
    """Named as the columns of the series. NaN marks a round that was out of reach."""

    squared_deviation: np.ndarray
    fourth_moment: np.ndarray
    """Of a Gaussian error with the exact mean and covariance."""
    mean_error: np.ndarray


def learning_curve(
    recursion: Recursion, rounds: np.ndarray, steady: Steady | None, most_updates: int = 400
) -> Learning:
    """The moments after each of the increasing `rounds`.

    With a 1 appended to the error, its second moment Z moves linearly: Z ↦ T(Z). Arnoldi's method
    finds a small matrix that acts as T does on the start. Powers of that matrix reach any round,
    so a million rounds cost about as much as a hundred. It is exact for as many rounds as T has
    been applied, and later rounds are kept where two sizes of the matrix agree.
    """
    transition, update = _lifted(recursion)
    start, limit = np.append(recursion.start, 1), np.zeros_like(transition)
    if steady:  # what is left then dies out, and its rounding errors with it
        limit = np.outer(*[np.append(steady.mean, 1)] * 2)
        limit[:-1, :-1] += steady.covariance
    with np.errstate(all="ignore"):  # an unstable curve may overflow
        means = np.linalg.norm(_orbit(transition, start, rounds)[:, :-1], axis=1)
        traces, squares = _second_moments(
            update, np.outer(start, start), limit, rounds, most_updates
        )
        # Z also holds the mean, twice, and the 1.
        fourth = traces**2 + 2 * (squares - 2 * means**2 - 1) - 2 * means**4
        return Learning(*(np.where(np.isfinite(v), v, np.nan) for v in (traces, fourth, means)))


def _lifted(recursion: Recursion) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """The matrix that moves the mean of (z̃, 1), and the map T that moves its second moment."""
    size, agents = recursion.size, len(recursion.owned)
    transition = np.eye(size + 1)
    transition[:size] = np.column_stack([recursion.transition, recursion.drift])
    gain = np.pad(recursion.gain, [(0, 1), (0, 0)])
    views = np.column_stack([recursion.views, recursion.misfits.ravel()])
    floor = spread(gain, recursion.noise_floor)

    def update(second: np.ndarray) -> np.ndarray:
        moved = transition @ second @ transition.T + second[-1, -1] * floor
        if recursion.regressors is not None:
            moved += spread(gain, recursion.scatter(diagonal_blocks(views, second, agents)))
        return moved

    return transition, update


def _second_moments(
    update: Callable[[np.ndarray], np.ndarray],
    start: np.ndarray,
    limit: np.ndarray,
    rounds: np.ndarray,
    most_updates: int,
) -> np.ndarray:
    """E‖z̃‖² and Tr Z² at each round."""
    # A symmetric matrix is stored as its upper half, weighted so that dot products are kept.
    upper = np.triu_indices(len(start))
    weights = np.where(upper[0] == upper[1], 1, 2**0.5)
    place = np.zeros(start.shape, int)
    place[upper] = place.T[upper] = np.arange(len(weights))
    resting, errors = limit[upper] * weights, np.diag(place)[:-1]

    basis = np.zeros((most_updates + 1, len(weights)))
    small = np.zeros((most_updates + 1, most_updates))
    basis[0] = (start - limit)[upper] * weights
    length = np.linalg.norm(basis[0])
    basis[0] /= length or 1

    def estimate(order: int) -> np.ndarray:
        path = _orbit(small[:order, :order], length * np.eye(order)[0], rounds)
        traces = resting[errors].sum() + path @ basis[:order, errors].sum(axis=1)
        overlap = path @ (basis[:order] @ resting)
        return np.array([traces, resting @ resting + 2 * overlap + np.sum(path**2, axis=1)])

    earlier = kept = np.full((2, len(rounds)), np.nan)
    for order in range(1, most_updates + 1):
        fresh = update((basis[order - 1] / weights)[place])[upper] * weights
        for _ in range(2):  # once is not enough to stay orthogonal
            shares = basis[:order] @ fresh
            fresh -= shares @ basis[:order]
            small[:order, order - 1] += shares
        small[order, order - 1] = np.linalg.norm(fresh)
        if small[order, order - 1] <= 1e-14 * np.abs(small[:order, order - 1]).max():
            return estimate(order)  # T leads nowhere new
        basis[order] = fresh / small[order, order - 1]
        if order % _CHECK_EVERY == 0 or order == most_updates:
            latest = estimate(order)
            agreed = np.abs(latest[0] - earlier[0]) <= _AGREEMENT * latest[0]
            sound = np.logical_and.accumulate(agreed | (rounds < order))
            earlier, kept = latest, np.where(sound, latest, kept)
            if sound.all():
                break
    return kept


def _orbit(matrix: np.ndarray, start: np.ndarray, rounds: np.ndarray) -> np.ndarray:
    """A row matrixⁱ · start for each round i, by repeated squaring."""
    rows, power = np.tile(start, (len(rounds), 1)), matrix.T
    for bit in range(int(rounds.max(initial=0)).bit_length()):
        chosen = (rounds >> bit) & 1 == 1
        rows[chosen] = rows[chosen] @ power
        power = power @ power
        power[np.abs(power) < 1e-150] = 0  # arithmetic on denormal numbers is very slow
    return rows
