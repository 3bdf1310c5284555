"""Assumptions 1 to 5, each with a verdict and the number behind it."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..findings import Assumption, Verdict
from . import graphs
from .centroid import Curvature, restoring_rate, team_jacobian

if TYPE_CHECKING:
    from ...diffusion.world import World

_SAMPLES = 32
_ZERO = 1e-12  # relative to the largest entry, an eigenvalue this small is rounding


class Conditions:
    """An affine game is judged exactly. Any other is sampled around its equilibrium."""

    def __init__(self, world: "World") -> None:
        self.world = world
        self.centre = world.start.mean(axis=0) if world.equilibrium is None else world.equilibrium
        self.passed: Verdict = "holds" if world.affine else "estimated only"

    def all(self) -> list[Assumption]:
        world = self.world
        with np.errstate(all="ignore"):  # a sample may fall where a formula has no value
            found = [graphs.agreement(world), graphs.inference(world), self._step_condition()]
            found += [self._smoothness(), self._noise(), self._noise_covariance()]
        if not graphs.fixed_weights(world):
            detail = "Members or links come and go, so the weights change from round to round."
            found.insert(0, Assumption("Assumption 1: fixed weights", "fails", None, detail))
        return found

    def condition_7(self) -> dict[str, Any] | None:
        """The terms of (7), and two weaker conditions that serve as well for small steps."""
        if self._curvature is None:
            return None
        curvature, comparison = self._curvature, self._curvature.comparison(self.world.team_steps)
        smallest = float(np.linalg.eigvalsh(comparison).min())
        return {
            "holds": bool(smallest > _ZERO * np.abs(comparison).max()),
            "left_side": float(4 * np.linalg.det(comparison)) if len(comparison) == 2 else None,
            "smallest_eigenvalue": smallest,
            "nu": curvature.convexity.tolist(),
            "delta": curvature.coupling.tolist(),
            "monotonicity": curvature.monotonicity,
            "restoring_rate": restoring_rate(self.world, self._jacobians[0]),
        }

    @cached_property
    def _points(self) -> np.ndarray:
        """The centre, and then points of the costs' domain, as far away as the start."""
        if self.world.affine:
            return self.centre[None]
        reach = max(np.abs(self.world.start - self.centre).max(), 1)
        offsets = np.random.default_rng(0).uniform(-1, 1, (_SAMPLES, len(self.centre)))
        offsets *= reach * np.geomspace(0.01, 1, _SAMPLES)[:, None]
        with np.errstate(all="ignore"):
            inside = [np.isfinite(self.world.gradients(self.centre + o)).all() for o in offsets]
        return np.vstack([self.centre, self.centre + offsets[inside]])

    @cached_property
    def _jacobians(self) -> np.ndarray:
        with np.errstate(all="ignore"):
            jacobians = np.array([team_jacobian(self.world, point) for point in self._points])
        return jacobians[np.isfinite(jacobians).all(axis=(1, 2))]

    @cached_property
    def _curvature(self) -> Curvature | None:
        return Curvature.over(self.world, self._jacobians) if len(self._jacobians) else None

    def _step_condition(self) -> Assumption:
        name, terms = "Assumption 2: the step-size condition (7)", self.condition_7()
        if terms is None:
            return Assumption(name, "fails", None, "The costs have no second derivatives here.")
        if min(terms["nu"]) <= 0:
            detail = "The smallest eigenvalue of a team's Hessian, which (8) needs to be positive."
            return Assumption(name, "fails", min(terms["nu"]), detail)
        value, detail = terms["left_side"], "The left side of (7), with ν a smallest eigenvalue"
        if value is None:
            value, detail = terms["smallest_eigenvalue"], "The smallest eigenvalue of (7)'s matrix"
        if terms["holds"]:
            return Assumption(name, self.passed, value, f"{detail}.")
        if terms["restoring_rate"] > 0:
            detail += "; small steps are stable all the same, since (7) is only sufficient"
        return Assumption(name, "fails", value, f"{detail}.")

    def _smoothness(self) -> Assumption:
        name, largest = "Assumption 3: smooth costs", 0.0
        for point in self._points:
            jacobians = self.world.jacobians(point)
            if not np.isfinite(jacobians).all():
                return Assumption(name, "fails", None, "A cost has no Hessian at some points.")
            largest = max(largest, float(np.linalg.matrix_norm(jacobians, ord=2).max()))
        where = "" if self.world.affine else ", over points around the equilibrium"
        detail = f"The largest Lipschitz constant δ of an agent's gradient{where}."
        return Assumption(name, self.passed, largest, detail)

    def _noise(self) -> Assumption:
        name = "Assumption 4: unbiased, independent gradient noise"
        power = float(np.trace(self.world.noise(self.centre), axis1=1, axis2=2).max())
        if not np.isfinite(power):
            return Assumption(name, "fails", None, "The noise has no finite variance.")
        where = "start" if self.world.equilibrium is None else "equilibrium"
        detail = f"The largest noise power Tr S of an agent, at the {where}."
        return Assumption(name, self.passed, power, detail)

    def _noise_covariance(self) -> Assumption:
        name = "Assumption 5: a smooth noise covariance"
        here, shift = self.world.noise(self.centre), 1e-4 * max(np.abs(self.centre).max(), 1)
        axes = np.eye(len(self.centre))[:_SAMPLES]
        changes = [np.abs(self.world.noise(self.centre + shift * a) - here).max() for a in axes]
        if not np.isfinite(changes).all():
            return Assumption(name, "fails", None, "The noise has no finite variance nearby.")
        detail = "The steepest slope found in an entry of S, which (17) needs to be finite."
        return Assumption(name, self.passed, float(max(changes) / shift), detail)
