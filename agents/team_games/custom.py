"""A team game given by a user's own stochastic gradient."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Self

import numba
import numpy as np
from numba.core.errors import NumbaWarning
from numba.extending import is_jitted
from numba.np.numpy_support import carray
from pydantic import Field

from ..compiled import equation
from ..errors import InputError
from ..formulas.runtime import compiled_as
from ..games.callee import ENTRY, INNER, jump
from ..parts import Numbers
from ..registers import load, scratch
from ..vectors import component
from .game import Lineup, Risks, TeamGame

_SAMPLES = 2048
_SLOPE_SAMPLES = 20_000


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
        for agent, team in enumerate(lineup.team_of.tolist()):
            self._try(agent, lineup.dimensions[team], size - lineup.dimensions[team])
        return SampledRisks(self, lineup)

    def _try(self, agent: int, own: int, others: int) -> None:
        def sample() -> np.ndarray:
            with np.errstate(all="ignore"):
                arguments = np.ones(own), np.ones(others), agent, np.ones(self.draws)
                return np.asarray(self.gradient(*arguments))

        try:
            first, second = sample(), sample()
        except Exception as error:
            raise InputError(
                f"game.gradient: called as gradient(x, y, k, noise) with k = {agent} and "
                f"draws = {self.draws}, it raised {error!r}."
            ) from error
        if first.dtype.kind not in "iuf" or first.shape not in ((own,), () if own == 1 else None):
            raise InputError(
                f"game.gradient: it must give {own} numbers for agent {agent}, one for each "
                f"component of x, and gives {first}."
            )
        if not np.array_equal(first, second, equal_nan=True):
            raise InputError(
                "game.gradient: it gives different answers to the same arguments, so no seed could "
                "repeat the run. Take all randomness from its `noise` argument."
            )


class Compiled(int):
    """A user's gradient. Kernels see its address, which is 0 if Numba cannot compile it.

    As with a player's own cost, one cached kernel then serves every function, and each run sees the
    present values of the function's global variables.
    """

    samples: Callable[..., np.ndarray]
    entry: Any

    def __new__(cls, function: Callable[..., Any], size: int, draws: int) -> Self:
        def samples(z: np.ndarray, place: np.ndarray, noise: np.ndarray) -> np.ndarray:
            """A gradient for each row of noise. `place` has the agent and its block's ends."""
            k, first, last = place[0], place[1], place[2]
            result = np.zeros((len(noise), len(z)))
            for index in range(len(noise)):
                x, y = z[first:last].copy(), np.concatenate((z[:first], z[last:size]))
                try:
                    found = gradient(x, y, k, noise[index].copy())
                    for part in range(last - first):
                        result[index, first + part] = component(found, part)
                except outside:  # it could not get past a kernel, which stops at a NaN
                    result[index, first:last] = np.nan
            return result

        def entry(task: int, count: int, place: Any, z: Any, noise: Any) -> None:
            view = carray(z, size)
            found = fast(view, carray(place, 3), carray(noise, (1, draws)))
            for part in range(size):
                view[part] = found[0, part]

        outside: Any = Exception
        try:
            gradient: Any = function if is_jitted(function) else numba.njit(**INNER)(function)
            fast: Any = numba.njit(**INNER | {"no_cpython_wrapper": False})(samples)
            with warnings.catch_warnings(action="ignore", category=NumbaWarning):
                compiled: Any = numba.cfunc(ENTRY)(entry)
        except Exception:  # Numba has many ways to turn a function down
            self, gradient = super().__new__(cls, 0), lambda *given: np.ravel(function(*given))
            self.samples, outside = samples, (ArithmeticError, ValueError)
        else:
            self = super().__new__(cls, compiled.address)
            self.samples, self.entry = fast, compiled
        return self


def _call_compiled(gradient: int, place: Any, view: Any, noise: Any, form: Any) -> Any:
    z = scratch(np.float64)
    for part in range(len(form)):
        z[part] = view[part]
    jump(gradient, 0, 1, place, z, noise)  # pyright: ignore[reportCallIssue]
    return load(z, 0, form)


@compiled_as(_call_compiled)
def _call(gradient: Compiled, place: Any, view: Any, noise: Any, form: Any) -> Any:
    return gradient.samples(view, place, noise[None])[0]


class Sampler(NamedTuple):
    gradient: Compiled
    places: np.ndarray

    @equation
    def sample(self, views: np.ndarray, normals: np.ndarray, k: int, form: Any) -> Any:
        return _call(self.gradient, self.places[k], views[k], normals[k], form)


class SampledRisks(Risks):
    """Means and covariances come from one fixed, evenly spread set of noise."""

    def __init__(self, game: StochasticGradient, lineup: Lineup) -> None:
        gradient, teams = Compiled(game.gradient, len(lineup.owner), game.draws), lineup.team_of
        ends = np.cumsum([0, *lineup.dimensions])
        places = np.column_stack([np.arange(len(teams)), ends[teams], ends[teams + 1]])
        self.record, self.interpreted = Sampler(gradient, places), not gradient
        self.draws, self.equilibrium = game.draws, game.equilibrium
        if game.equilibrium is None and game.draws:
            self.note = f"The equilibrium is estimated from {_SAMPLES:,} samples of each gradient."

    def gradients(self, z: np.ndarray, count: int = _SAMPLES) -> np.ndarray:
        agents = range(len(self.record.places))
        return np.array([self._at(z, k, count).mean(axis=0) for k in agents])

    def jacobians(self, z: np.ndarray) -> np.ndarray:
        nudges = np.diag(1e-5 * (1 + np.abs(z)))
        # Slopes do not move the equilibrium, so in a large game they get by on fewer samples.
        count = 2 * max(_SLOPE_SAMPLES // (len(self.record.places) * len(z)), 32)
        slopes = [
            (self.gradients(z + h, count) - self.gradients(z - h, count)) / (2 * h.max())
            for h in nudges
        ]
        return np.stack(slopes, axis=-1)

    def noise(self, z: np.ndarray) -> np.ndarray:
        agents = range(len(self.record.places))
        return np.array([np.cov(self._at(z, k), rowvar=False, bias=True) for k in agents])

    def _at(self, z: np.ndarray, agent: int, count: int = _SAMPLES) -> np.ndarray:
        gradient, places = self.record
        return gradient.samples(z.copy(), places[agent], _spread_noise(self.draws)[:count])


@cache
def _spread_noise(draws: int) -> np.ndarray:
    """Sobol points and their mirror images, scaled so that moments up to the third are exact."""
    if draws == 0:
        return np.zeros((1, 0))
    from scipy.stats import norm, qmc

    half = norm.ppf(qmc.Sobol(draws, rng=np.random.default_rng(0)).random(_SAMPLES // 2))
    half = np.linalg.solve(np.linalg.cholesky(half.T @ half / len(half)), half.T).T
    return np.ascontiguousarray(np.stack([half, -half], axis=1).reshape(-1, draws))
