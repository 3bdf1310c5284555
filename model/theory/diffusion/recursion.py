"""The error recursion (18), for any number of teams and for each algorithm."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy import sparse

if TYPE_CHECKING:
    from ...diffusion.world import World


@dataclass(frozen=True, eq=False)
class Recursion:
    """z̃ ← Θ z̃ − L (b + H C z̃ + s), linearised at the equilibrium.

    The error z̃ is what is stored less z*, agent after agent. An agent reads its view C_k z̃ and
    measures a gradient there, with mean b_k + H_k C_k z̃ and noise s_k. The algorithms differ only
    in Θ, L and C.
    """

    mixing: np.ndarray
    """Θ: what combination and inference alone do to the error."""
    gain: np.ndarray
    """L: how each agent's gradient moves each stored number."""
    views: np.ndarray
    """C: where each agent measures its gradient."""
    start: np.ndarray
    owned: np.ndarray
    """(K, M): the coordinates that each agent's team controls."""
    gradients: np.ndarray
    """b_k. They cancel only in a team's weighted sum, which is what causes a bias."""
    jacobians: np.ndarray
    """H_k."""
    noise_floor: np.ndarray
    """The part of the noise covariance that is the same at every point."""
    regressors: np.ndarray | None
    """R_k in the regression game, whose noise grows with the error. Otherwise None."""
    misfits: np.ndarray
    """z* − z_k* in the regression game."""

    @classmethod
    def of(cls, world: "World") -> Self:
        """The whole network, which stores K · M numbers."""
        mixing, gain, views = (operator.toarray() for operator in operators(world))
        return cls._in(world, mixing, gain, views, (world.start - world.equilibrium).ravel())

    @classmethod
    def agreed(cls, world: "World") -> Self:
        """The M numbers that are left if teammates agree at once and see their rivals at once."""
        agents, dimension = world.own.shape
        shares = world.weights[:, None] * world.own
        pull = shares * world.team_steps[world.owner]
        views = np.tile(np.eye(dimension), (agents, 1))
        start = np.sum(shares * world.start, axis=0) - world.equilibrium
        return cls._in(world, np.eye(dimension), views.T * pull.ravel(), views, start)

    @classmethod
    def _in(
        cls,
        world: "World",
        mixing: np.ndarray,
        gain: np.ndarray,
        views: np.ndarray,
        start: np.ndarray,
    ) -> Self:
        point, data = world.equilibrium, world.regression
        assert point is not None
        if data is None:
            floor, regressors, misfits = world.noise(point), None, np.zeros(world.own.shape)
        else:
            regressors, misfits = data.covariance, point - data.target
            floor = data.noise_variance[:, None, None] * regressors
        game = world.gradients(point), world.jacobians(point), floor, regressors, misfits
        return cls(mixing, gain, views, start, world.own, *game)

    def scaled(self, factor: float) -> Self:
        """The recursion with every step multiplied by `factor`."""
        return replace(self, gain=factor * self.gain)

    @property
    def size(self) -> int:
        return len(self.start)

    @cached_property
    def response(self) -> np.ndarray:
        """L H C: what the gradients do to the error."""
        felt = self.jacobians @ self.views.reshape(*self.owned.shape, -1)
        return sparse.csr_array(self.gain) @ felt.reshape(-1, self.size)

    @property
    def transition(self) -> np.ndarray:
        """B of (23b)."""
        return self.mixing - self.response

    @property
    def drift(self) -> np.ndarray:
        return -self.gain @ self.gradients.ravel()

    def noise_at(self, error: np.ndarray) -> np.ndarray:
        """Each agent's noise covariance S_k when the error is `error`."""
        if self.regressors is None:
            return self.noise_floor
        misfits = (self.views @ error).reshape(self.owned.shape) + self.misfits
        return self.noise_floor + self.scatter(misfits[:, :, None] * misfits[:, None])

    def scatter(self, squares: np.ndarray) -> np.ndarray:
        """R Q R + Tr(R Q) R: the noise of Gaussian regressors, by Isserlis' theorem.

        Q_k is the second moment of the distance between agent k's view and its own target.
        """
        regressors = self.regressors
        assert regressors is not None
        weighted = regressors @ squares
        traces = np.trace(weighted, axis1=1, axis2=2)[:, None, None]
        own_block = self.owned[:, :, None] & self.owned[:, None]
        return (weighted @ regressors + traces * regressors) * own_block


def operators(world: "World") -> tuple[Any, Any, Any]:
    """Θ, L and C of the whole network, as sparse matrices."""
    own, algorithm = 1.0 * world.own.ravel(), world.experiment.algorithm
    agents, dimension = world.own.shape
    mine, others = sparse.diags_array(own), sparse.diags_array(1 - own)

    def on_each_coordinate(weights: Any) -> Any:
        return sparse.kron(weights, sparse.eye_array(dimension), "csr")

    alone = algorithm == "no-cooperation"
    combine = mine @ on_each_coordinate(sparse.eye_array(agents) if alone else world.combination)
    mixing, views = combine + others @ on_each_coordinate(world.inference), mine + others
    if algorithm == "centralised":
        mixing = combine = on_each_coordinate(np.tile(world.weights, (agents, 1))) @ mine
    elif algorithm == "combine-then-adapt":
        combine, views = views, combine + others
    steps = sparse.diags_array(np.repeat(step_sizes(world), dimension) * own)
    return mixing, combine @ steps, views


def step_sizes(world: "World") -> np.ndarray:
    """Each agent's step. A centralised team applies the weights itself, so it rescales none."""
    if world.experiment.algorithm == "centralised":
        return world.team_steps[world.team_of]
    return world.steps
