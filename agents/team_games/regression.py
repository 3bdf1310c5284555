"""The regression game of equation (26)."""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from ..compiled import equation
from ..draws import generator
from ..errors import InputError
from ..parts import Values
from ..roster import Roster
from ..vectors import dot, padded, padded_size, row, transform
from .game import Lineup, Risks, TeamGame


class Regression(TeamGame):
    """J_k = E (d − uᵀz)² / 2, for regressors u ~ N(0, R_k) and data d = uᵀz_k* + v.

    What is not given is drawn. The targets z_k* lie `target_spread` apart around a common one, and
    each covariance R_k has its eigenvalues within `correlation` of 1.
    """

    kind: str = "regression"
    target: Values = None
    covariance: Values = None
    noise_variance: Values = 0.1
    target_spread: float = Field(default=0.3, ge=0, le=1e100)
    correlation: float = Field(default=0.5, ge=0, lt=1)
    seed: int | None = Field(default=None, ge=0)
    """Keeps the game the same while the experiment's seed varies."""

    def bind(self, lineup: Lineup, seed: int) -> "RegressionRisks":
        roster, seed = lineup.roster, seed if self.seed is None else self.seed
        return RegressionRisks(
            self._covariance(roster, seed),
            self._target(roster, seed),
            roster.values("game.noise_variance", self.noise_variance, low=0),
        )

    def _target(self, roster: Roster, seed: int) -> np.ndarray:
        if self.target is not None:
            return roster.vectors("game.target", self.target)
        drawn = generator(seed, "targets").standard_normal((len(roster) + 1, roster.dimension))
        return drawn[0] + self.target_spread * drawn[1:]

    def _covariance(self, roster: Roster, seed: int) -> np.ndarray:
        key, size = "game.covariance", roster.dimension
        if self.covariance is None:
            drawn = generator(seed, "covariances").standard_normal((len(roster), size, size))
            drawn += drawn.mT.copy()
            widest = np.abs(np.linalg.eigvalsh(drawn)).max(axis=1)
            return np.eye(size) + drawn * (self.correlation / widest)[:, None, None]
        if np.ndim(self.covariance) < 2:
            return roster.values(key, self.covariance, low=0)[:, None, None] * np.eye(size)
        matrices = roster.arrays(key, self.covariance, (size, size))
        slack = 1e-9 * np.abs(matrices).max(axis=(1, 2))
        uneven = np.abs(matrices - matrices.mT).max(axis=(1, 2)) > slack
        if (bad := uneven | (np.linalg.eigvalsh(matrices)[:, 0] < -slack)).any():
            raise InputError(
                f"{key}: it must be symmetric with no negative eigenvalue, and is not for agent "
                f"{roster.ids[int(bad.argmax())]}."
            )
        return matrices


class Sampler(NamedTuple):
    root: np.ndarray
    """Each agent's √R_k, or only its diagonal if every one is diagonal."""
    target: np.ndarray
    spread: np.ndarray

    @equation
    def sample(self, views: np.ndarray, normals: np.ndarray, k: int, form: Any) -> Any:
        """−u (d − uᵀz), the gradient of one squared error."""
        u = transform(self.root, normals, k, form)
        v = self.spread[k] * normals[k, -1]
        return u * (dot(u, row(views, k, form) - row(self.target, k, form)) - v)


class RegressionRisks(Risks):
    affine = True

    def __init__(
        self, covariance: np.ndarray, target: np.ndarray, noise_variance: np.ndarray
    ) -> None:
        self.covariance, self.target, self.noise_variance = covariance, target, noise_variance
        self.regression, self.draws = self, max(target.shape[1] + 1, padded_size(target.shape[1]))
        diagonal = np.einsum("kii->ki", covariance)
        if np.count_nonzero(covariance) == np.count_nonzero(diagonal):
            root = np.sqrt(np.maximum(diagonal, 0))
        else:
            values, axes = np.linalg.eigh(covariance)
            root = (axes * np.sqrt(np.maximum(values, 0))[:, None]) @ axes.mT
        self.record = Sampler(padded(root, root.ndim - 1), padded(target), np.sqrt(noise_variance))

    def gradients(self, z: np.ndarray) -> np.ndarray:
        return np.einsum("kij,kj->ki", self.covariance, z - self.target)

    def jacobians(self, z: np.ndarray) -> np.ndarray:
        return self.covariance

    def noise(self, z: np.ndarray) -> np.ndarray:
        """(σ² + wᵀR w) R + R w wᵀR with w = z − z_k*, by Isserlis' theorem."""
        pull = self.gradients(z)
        power = self.noise_variance + np.einsum("ki,ki->k", pull, z - self.target)
        return power[:, None, None] * self.covariance + pull[:, :, None] * pull[:, None]
