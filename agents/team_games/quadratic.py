"""Quadratic games with gradient noise: the general one, zero-sum, and team Cournot."""

from typing import Any, NamedTuple

import numpy as np

from ..compiled import equation
from ..errors import InputError
from ..parts import Numbers, Values
from ..vectors import padded, padded_size, row, transform
from .game import Lineup, Risks, TeamGame


@equation
def additive_noise(spread: np.ndarray, normals: np.ndarray, k: int, form: Any) -> Any:
    return spread[k] * row(normals, k, form)


class Sampler(NamedTuple):
    columns: np.ndarray
    offset: np.ndarray
    spread: np.ndarray

    @equation
    def sample(self, views: np.ndarray, normals: np.ndarray, k: int, form: Any) -> Any:
        mean = transform(self.columns, views, k, form) - row(self.offset, k, form)
        return mean + additive_noise(self.spread, normals, k, form)


class AdditiveRisks(Risks):
    """Each component of a gradient has independent Gaussian noise added to it."""

    def __init__(self, variance: np.ndarray, dimension: int) -> None:
        self.variance, self.draws = variance, padded_size(dimension)

    def noise(self, z: np.ndarray) -> np.ndarray:
        return self.variance[:, None, None] * np.eye(len(z))


class QuadraticRisks(AdditiveRisks):
    affine = True

    def __init__(self, jacobian: np.ndarray, offset: np.ndarray, variance: np.ndarray) -> None:
        super().__init__(variance, offset.shape[1])
        self.jacobian, self.offset = jacobian, offset
        self.record = Sampler(padded(jacobian.mT, 2), padded(offset), np.sqrt(variance))

    def gradients(self, z: np.ndarray) -> np.ndarray:
        return self.jacobian @ z - self.offset

    def jacobians(self, z: np.ndarray) -> np.ndarray:
        return self.jacobian


class NoisyGame(TeamGame):
    noise_variance: Values = 0.1

    def variance(self, lineup: Lineup) -> np.ndarray:
        return lineup.roster.values("game.noise_variance", self.noise_variance, low=0)


class Quadratic(NoisyGame):
    """∇J_k(z) is the agent's own team's rows of `jacobian` z − `offset`."""

    kind: str = "quadratic"
    jacobian: Numbers
    offset: Values = 0.0

    def bind(self, lineup: Lineup, seed: int) -> QuadraticRisks:
        roster, size = lineup.roster, lineup.roster.dimension
        if self.jacobian.ndim < 2:
            raise InputError(f"game.jacobian: it must be a {size} × {size} matrix, or one each.")
        return QuadraticRisks(
            roster.arrays("game.jacobian", self.jacobian, (size, size)),
            roster.vectors("game.offset", self.offset),
            self.variance(lineup),
        )


class ZeroSum(NoisyGame):
    """One team minimises, and the other maximises, q‖x‖²/2 − b₁·x + xᵀC y − q‖y‖²/2 + b₂·y.

    `curvature` is q, `coupling` is C, and `benefit` stacks b₁ and b₂.
    """

    kind: str = "zero-sum"
    curvature: Values = 1.0
    coupling: Numbers = np.array(1.0)
    benefit: Values = 1.0

    def bind(self, lineup: Lineup, seed: int) -> QuadraticRisks:
        roster, shape = lineup.roster, lineup.dimensions
        if len(shape) != 2:
            raise InputError(f'game.kind: "zero-sum" is for two teams, and there are {len(shape)}.')
        if self.coupling.shape not in ((), shape) or np.isinf(self.coupling).any():
            raise InputError(
                f"game.coupling: it must be a finite number or {shape[0]} × {shape[1]} matrix."
            )
        rivalry, (x, y) = np.zeros((sum(shape), sum(shape))), map(lineup.block, (0, 1))
        rivalry[x, y] = self.coupling if self.coupling.ndim else self.coupling * np.eye(*shape)
        curvature = roster.values("game.curvature", self.curvature, low=0)
        return QuadraticRisks(
            curvature[:, None, None] * np.eye(sum(shape)) + rivalry - rivalry.T,
            roster.vectors("game.benefit", self.benefit),
            self.variance(lineup),
        )


class TeamCournot(NoisyGame):
    """Each team is a firm, whose action is its quantity in each market.

    A market's price is `demand_intercept` − `demand_slope` × its total quantity. An agent reckons
    the firm's cost as `marginal_cost` x + `cost_curvature` x² / 2, and its risk is the lost profit.
    """

    kind: str = "cournot"
    demand_intercept: Values = 10.0
    demand_slope: Values = 1.0
    marginal_cost: Values = 2.0
    cost_curvature: Values = 0.0

    def bind(self, lineup: Lineup, seed: int) -> QuadraticRisks:
        roster, teams, markets = lineup.roster, len(lineup.dimensions), lineup.dimensions[0]
        if set(lineup.dimensions) != {markets}:
            raise InputError(
                "teams.dimension: it is the number of markets, so make them all equal."
            )
        slope = roster.values("game.demand_slope", self.demand_slope, positive=True)[:, None, None]
        bend = roster.values("game.cost_curvature", self.cost_curvature, low=0)[:, None, None]
        intercept = roster.arrays("game.demand_intercept", self.demand_intercept, (markets,))
        cost = roster.arrays("game.marginal_cost", self.marginal_cost, (markets,))
        same_market = np.tile(np.eye(markets), (teams, teams))
        return QuadraticRisks(
            slope * same_market + (slope + bend) * np.eye(teams * markets),
            np.tile(intercept - cost, teams),
            self.variance(lineup),
        )
