"""Where the moments of the error settle, and whether they do."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from .lyapunov import Lyapunov, diagonal_blocks
from .recursion import Recursion

ROUNDING = 1e-13
"""A spectral radius this close to 1 cannot be told from it."""


class Steady(NamedTuple):
    """The limits of m = E z̃ and P = Cov z̃."""

    mean: np.ndarray
    covariance: np.ndarray

    @property
    def squares(self) -> np.ndarray:
        """The mean square error of each stored number."""
        return np.diag(self.covariance) + self.mean**2

    @property
    def fourth_moment(self) -> float:
        """E‖z̃‖⁴ of a Gaussian z̃, which the error approaches as the steps shrink."""
        mean, covariance = self
        spread = 2 * np.vdot(covariance, covariance) + 4 * mean @ covariance @ mean
        return float(self.squares.sum() ** 2 + spread)


class Moments:
    """The second moment moves by P ↦ T(P) + constant, with T(P) = B P Bᵀ + L noise(P) Lᵀ.

    T has n⁴ entries, so it is never formed. The unknowns are the agents' noise covariances
    instead: noise causes error, by a Lyapunov equation, and error causes more noise.
    """

    def __init__(self, recursion: Recursion, lyapunov: Lyapunov | None = None) -> None:
        self.recursion = recursion
        self.lyapunov = lyapunov or Lyapunov.of(recursion.transition, recursion.gain)

    @property
    def mean_stable(self) -> bool:
        return self.lyapunov.radius < 1 - ROUNDING

    @cached_property
    def stable(self) -> bool:
        """Whether ρ(T) < 1, which is mean-square stability."""
        if not self.mean_stable or self.recursion.regressors is None:
            return self.mean_stable
        # One solve settles most cases: unit noise that comes back smaller dies out.
        return float(np.linalg.eigvalsh(self._echo(self._unit)).max()) < 1 or self.margin > 0

    @cached_property
    def margin(self) -> float:
        """Positive if and only if ρ(T) < 1, and smooth where it crosses zero.

        T preserves covariances, so ρ(T) < 1 just when unit noise and all its echoes add up to a
        positive definite total. That total has a pole at the threshold.
        """
        if not self.mean_stable or self.recursion.regressors is None:
            return 1 - ROUNDING - self.lyapunov.radius
        eigenvalues = np.linalg.eigvalsh(self._with_echoes(self._unit))
        return float(np.sign(eigenvalues.min()) / np.abs(eigenvalues).max())

    @cached_property
    def small_step(self) -> Steady:
        """Theorem 2: P = B P Bᵀ + Y, with the noise that there is at the equilibrium."""
        still = np.zeros(self.recursion.size)
        return Steady(still, self._covariance(self.recursion.noise_at(still)))

    @cached_property
    def bias(self) -> np.ndarray:
        """The limit of E z̃, which is (I − B)⁻¹ L b up to its sign."""
        recursion = self.recursion
        return np.linalg.solve(np.eye(recursion.size) - recursion.transition, recursion.drift)

    @cached_property
    def exact(self) -> Steady:
        """With the bias, and the noise that the error itself causes. It needs `stable`."""
        if self.recursion.regressors is None:
            return Steady(self.bias, self.small_step.covariance)
        noise = self._with_echoes(self.recursion.noise_at(self.bias))
        return Steady(self.bias, self._covariance(noise))

    def rate(self) -> float:
        """ρ(T), the factor by which E‖z̃‖² nears its limit in a round. It needs `stable`."""
        from scipy.optimize import brentq

        def margin(rate: float) -> float:
            return Moments(self.recursion, self.lyapunov.discounted(rate)).margin

        least = self.lyapunov.radius**2
        lowest = least + 1e-7 * (1 - least)
        if self.recursion.regressors is None or margin(lowest) >= 0:
            return least
        return float(brentq(margin, lowest, 1, xtol=1e-8 * (1 - least)))  # pyright: ignore

    def _covariance(self, noise: np.ndarray) -> np.ndarray:
        return self.lyapunov.basis @ self.lyapunov.solve(noise) @ self.lyapunov.basis.T

    def _echo(self, noise: np.ndarray) -> np.ndarray:
        """The further noise that the steady error under `noise` causes."""
        seen = diagonal_blocks(self._views, self.lyapunov.solve(noise), len(noise))
        return self.recursion.scatter((seen + seen.transpose(0, 2, 1)) / 2)

    def _with_echoes(self, noise: np.ndarray) -> np.ndarray:
        """The N of N = noise + echo(N)."""
        from scipy.sparse.linalg import LinearOperator, gmres

        def less_echo(flat: np.ndarray) -> np.ndarray:
            return flat - self._echo(flat.reshape(noise.shape)).ravel()

        operator = LinearOperator((noise.size, noise.size), less_echo, dtype=float)  # pyright: ignore
        total, _ = gmres(operator, noise.ravel(), rtol=1e-10, restart=100, maxiter=2)
        return total.reshape(noise.shape)

    @cached_property
    def _views(self) -> np.ndarray:
        return self.recursion.views @ self.lyapunov.basis

    @property
    def _unit(self) -> np.ndarray:
        agents, dimension = self.recursion.owned.shape
        return np.tile(np.eye(dimension), (agents, 1, 1))
