"""The largest step under which the mean-square error stays bounded, and the warning past it."""

from typing import TYPE_CHECKING

import numpy as np

from ...running.threads import one_thread
from . import graphs, sizes
from .centroid import team_jacobian
from .growth import grows_quickly, grows_slowly
from .moments import Moments
from .recursion import Recursion

if TYPE_CHECKING:
    from ...diffusion.world import World

_STRIDE = 2**0.5  # an unstable range of steps that is narrower than this may be passed over
_NEGLIGIBLE = 1e-11  # a step that moves the error by less than this is lost in rounding
_MOST_EVENTS = 10  # a check after each recurrence of an event would take longer than the run
_MOST_NOISE_ENTRIES = 250_000  # K · M², for the check of a large centralised team


def largest_stable_step(world: "World") -> float:
    """How far the largest team step can grow from zero, with all steps in the same ratio.

    It is 0 if small steps are already unstable.
    """
    with one_thread():
        return first_unstable_factor(Recursion.of(world)) * float(world.team_steps.max())


def first_unstable_factor(recursion: Recursion) -> float:
    """The least multiple of the steps at which ρ(T) reaches 1.

    Rivals seen with a lag can make middling steps unstable and larger ones stable again. So the
    search climbs from small steps, and bisects only within its last stride.
    """
    from scipy.optimize import brentq

    def at(factor: float) -> Moments:
        return Moments(recursion.scaled(factor))

    strength = np.abs(recursion.response).sum(axis=1).max()
    if strength == 0:
        return 0.0
    factor = _gentle(recursion, strength)
    while not at(factor).stable:
        factor /= 16
        if factor * strength < _NEGLIGIBLE:
            return 0.0
    while at(factor * _STRIDE).stable:
        factor *= _STRIDE
    found = brentq(lambda f: at(f).margin, factor, factor * _STRIDE, xtol=1e-7 * factor)
    return float(found)  # pyright: ignore


def _gentle(recursion: Recursion, strength: float) -> float:
    """A multiple of the steps that is well under h / (g² τ), where a lag τ starts to do harm."""
    moduli = np.abs(np.linalg.eigvals(recursion.mixing))
    gap = 1 - moduli[moduli < 1 - 1e-9].max(initial=0)
    probe = 1e-3 * gap / strength
    damping = (1 - Moments(recursion.scaled(probe)).lyapunov.radius) / probe
    return float(np.clip(damping / strength, 1e-4, 1) * gap / (20 * strength))


def lost_in_rounding(world: "World") -> bool:
    """Whether some team moves so little in a round that ρ(B) cannot be told from 1."""
    assert world.equilibrium is not None
    pulls = np.abs(team_jacobian(world, world.equilibrium)).max(axis=1)
    return not (world.team_steps[world.owner] * pulls).min() > _NEGLIGIBLE


def seen_unstable(world: "World") -> bool:
    """The quick checks of a large network. One that passes them may still be unstable."""
    dimension = world.own.shape[1]
    with one_thread():
        if world.experiment.algorithm != "centralised":
            return grows_quickly(world) or grows_slowly(world)
        small = world.own.size * dimension <= _MOST_NOISE_ENTRIES
        return (
            small
            and dimension <= sizes.QUICK_SEARCH
            and not Moments(Recursion.agreed(world)).stable
        )


def step_warning(world: "World") -> str:
    """What to tell a user before a run whose steps are not stable, or else nothing."""
    size = world.own.size
    if world.situation.happened > _MOST_EVENTS:
        return ""
    if world.equilibrium is None or not graphs.fixed_weights(world) or graphs.why_no_news(world):
        return ""  # no step would help, and the world's own notes say why
    if lost_in_rounding(world):
        return ""
    where = "" if world.affine else " near the equilibrium"
    if size > sizes.QUICK_STEADY:
        if not seen_unstable(world):
            return ""
    else:
        with one_thread():
            if Moments(Recursion.of(world)).stable:
                return ""
    advice = "Lower teams.step. `netgames theory` says more."
    if size <= sizes.QUICK_SEARCH:
        largest = largest_stable_step(world)
        advice = (
            f"The largest stable step is {largest:.4g}, and teams.step reaches "
            f"{world.team_steps.max():.4g}."
            if largest
            else "Nor are very small ones: `netgames theory` shows which assumption fails."
        )
    return f"These steps are not mean-square stable{where}, so expect the error to grow. {advice}"
