"""Assumptions 1 to 4, each with its verdict and the number behind it."""

from ...gradient_play.experiment import PlayExperiment
from ...gradient_play.world import World
from ..findings import Assumption, Verdict
from . import scope
from .bounds import Bounds


def assumptions(experiment: PlayExperiment) -> list[Assumption]:
    return verdicts(Bounds(experiment.world()))


def verdicts(bounds: Bounds) -> list[Assumption]:
    world = bounds.world
    return [_compactness(bounds), _steps(world), _monotonicity(world), _smoothness(bounds)]


def _verdict(holds: bool, estimated: bool) -> Verdict:
    return "fails" if not holds else "estimated only" if estimated else "holds"


def _compactness(bounds: Bounds) -> Assumption:
    name, sizes = "Assumption 1: convex costs on compact sets", bounds.envelope
    problem = bounds.why_no_envelope
    if sizes.strategy == float("inf"):
        return Assumption(name, "fails", None, f"{problem} Set strategies.low and strategies.high.")
    detail = f"The largest strategy has norm s_max = {sizes.strategy:.4g}. {problem}".strip()
    if sizes.estimated and not problem:
        detail += " The cost was convex and finite at every point tried."
    return Assumption(name, _verdict(not problem, sizes.estimated), sizes.strategy, detail)


def _steps(world: World) -> Assumption:
    name, schedule = "Assumption 2: diminishing steps", scope.schedule(world)
    if schedule is None:
        return Assumption(name, "fails", None, "These steps need a positive μ, and there is none.")
    exponent = schedule.exponent
    detail = f"Steps shrink as 1/k^{exponent:g}, and the exponent must be above 1/2 and at most 1."
    if exponent == 0:
        detail = "The step is constant, so play settles only if the network is fixed, as in (6)."
    return Assumption(name, _verdict(0.5 < exponent <= 1, False), exponent, detail)


def _monotonicity(world: World) -> Assumption:
    mu, estimated = world.conditioning.monotonicity, world.expected.linear is None
    where = ", at the worst profile tried" if estimated else ""
    detail = f"The symmetric part of the Jacobian has the least eigenvalue μ = {mu:.4g}{where}."
    return Assumption("Assumption 3: strong monotonicity", _verdict(mu > 0, estimated), mu, detail)


def _smoothness(bounds: Bounds) -> Assumption:
    name, sizes = "Assumption 4: Lipschitz costs", bounds.envelope
    if (steepest := float(max(sizes.gradient, sizes.sensitivity))) == float("inf"):
        known = sizes.strategy < float("inf") or not sizes.estimated
        if known:
            return Assumption(name, "fails", None, "The cost's slope has no bound on the sets.")
        return Assumption(name, "fails", None, "No bound on the slope is known on unbounded sets.")
    detail = (
        f"On the strategy sets, the cost's slope is at most {sizes.gradient:.4g} in s and "
        f"{sizes.sensitivity:.4g} in z."
    )
    return Assumption(name, _verdict(True, sizes.estimated), steepest, detail)
