"""A team game given by a user's own stochastic gradient."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError
from pydantic import Field

from ..compiled import Record, equation, record_class
from ..errors import InputError
from ..parts import Numbers
from ..vectors import row
from .game import Lineup, Risks, TeamGame

_SAMPLES = 2048


class StochasticGradient(TeamGame):
    """`gradient(x, y, k, noise)` is agent k's noisy gradient in its own team's action x.

    y stacks its estimates of the other teams' actions, and `noise` holds `draws` fresh standard
    normal variates. All but k are arrays. The equilibrium is estimated unless it is given.
    """

    kind: str = "stochastic-gradient"
    gradient: Callable[..., Any]
    draws: int = Field(default=1, ge=0, le=1000)
    equilibrium: Numbers = None

    def bind(self, lineup: Lineup, seed: int) -> "SampledRisks":
        size = len(lineup.owner)
        if self.equilibrium is not None and self.equilibrium.shape != (size,):
            raise InputError(f"game.equilibrium: it must stack the teams' actions, {size} numbers.")
        for team, dimension in enumerate(lineup.dimensions):
            self._try(int(np.argmax(lineup.team_of == team)), dimension, size - dimension)
        return SampledRisks(self, lineup)

    def _try(self, agent: int, own: int, others: int) -> None:
        first, second = (
            self.gradient(np.ones(own), np.ones(others), agent, np.ones(self.draws))
            for _ in range(2)
        )
        if np.shape(first) != (own,) and not (own == 1 and np.ndim(first) == 0):
            raise InputError(
                f"game.gradient: it must give {own} numbers for agent {agent}, one for each "
                f"component of x, and gives the shape {np.shape(first)}."
            )
        if not np.array_equal(first, second, equal_nan=True):
            raise InputError(
                "game.gradient: it gives different answers to the same arguments, so no seed could "
                "repeat the run. Take all randomness from its `noise` argument."
            )


class SampledRisks(Risks):
    """Means and covariances come from one fixed, evenly spread set of noise."""

    def __init__(self, game: StochasticGradient, lineup: Lineup) -> None:
        made, self._samples, self.interpreted = _prepared(game.gradient)
        ends = np.cumsum([0, *lineup.dimensions])
        self.record = made(ends[lineup.team_of], ends[lineup.team_of + 1])
        self.draws, self.equilibrium = game.draws, game.equilibrium
        if game.equilibrium is None and game.draws:
            self.note = f"The equilibrium is estimated from {_SAMPLES:,} samples of each gradient."

    def gradients(self, z: np.ndarray) -> np.ndarray:
        return np.array([self._at(z, k).mean(axis=0) for k in range(len(self.record.first))])

    def jacobians(self, z: np.ndarray) -> np.ndarray:
        nudges = np.diag(1e-5 * (1 + np.abs(z)))
        slopes = [(self.gradients(z + h) - self.gradients(z - h)) / (2 * h.max()) for h in nudges]
        return np.stack(slopes, axis=-1)

    def noise(self, z: np.ndarray) -> np.ndarray:
        agents = range(len(self.record.first))
        return np.array([np.cov(self._at(z, k), rowvar=False, bias=True) for k in agents])

    def _at(self, z: np.ndarray, agent: int) -> np.ndarray:
        first, last = self.record.first[agent], self.record.last[agent]
        return self._samples(z.copy(), first, last, agent, _spread_noise(self.draws))


@lru_cache(maxsize=32)
def _prepared(function: Callable[..., Any]) -> tuple[Any, Callable[..., np.ndarray], bool]:
    """The record class, a function that takes many samples, and whether they must run as Python."""
    gradient = function if numba.extending.is_jitted(function) else _as_equation(function)

    @equation
    def samples(z: np.ndarray, first: int, last: int, k: int, noise: np.ndarray) -> np.ndarray:
        result, own = np.zeros((len(noise), len(z))), np.empty(len(z))
        for index in range(len(noise)):
            own[first:last] = gradient(
                z[first:last].copy(), np.concatenate((z[:first], z[last:])), k, noise[index].copy()
            )
            for component in range(first, last):
                result[index, component] = own[component]
        return result

    def sample(self: Record, views: np.ndarray, normals: np.ndarray, k: int, form: Any) -> Any:
        found = samples(views[k], self.first[k], self.last[k], np.int64(k), normals[k:][:1])
        return row(found, 0, form)

    made = record_class("StochasticGradient", ("first", "last"), {"sample": sample})
    try:
        signature = "f8[:, ::1](f8[::1], i8, i8, i8, f8[:, ::1])"
        return made, numba.njit(signature, error_model="numpy")(samples), False
    except (NumbaError, numba.core.errors.UnsupportedBytecodeError):
        return made, samples, True


def _as_equation(function: Callable[..., Any]) -> Callable[..., Any]:
    plain = hasattr(function, "__code__") and not hasattr(function, "__self__")
    return equation(function) if plain else function


@cache
def _spread_noise(draws: int) -> np.ndarray:
    """Sobol points and their mirror images, scaled so that moments up to the third are exact."""
    if draws == 0:
        return np.zeros((1, 0))
    from scipy.stats import norm, qmc

    half = norm.ppf(qmc.Sobol(draws, rng=np.random.default_rng(0)).random(_SAMPLES // 2))
    half = np.linalg.solve(np.linalg.cholesky(half.T @ half / len(half)), half.T).T
    return np.ascontiguousarray(np.concatenate([half, -half]))
