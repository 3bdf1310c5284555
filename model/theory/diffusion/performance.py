"""Which results apply to an experiment, and what they give."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from . import graphs, sizes
from .centroid import leading_order
from .moments import Moments, Steady
from .recursion import Recursion
from .stability import lost_in_rounding, seen_unstable

if TYPE_CHECKING:
    from ...diffusion.world import World


class Performance:
    """Each result is None where it does not apply, and `notes` says why."""

    def __init__(self, world: "World", most_numbers: int = sizes.STEADY) -> None:
        self.world, self.size, self.most_numbers = world, world.own.size, most_numbers

    @cached_property
    def obstacle(self) -> str:
        """Why no result applies, if that is so."""
        world = self.world
        if not graphs.fixed_weights(world):
            return (
                "Members or links come and go. The equilibrium is that of the weights that result, "
                "but Theorems 1 and 2, the exact moments and the largest stable step need fixed "
                "weights, and do not apply."
            )
        if world.equilibrium is None:
            return f"{world.why_no_equilibrium()}, so there is no error to predict."
        if reason := graphs.why_no_news(world):
            return f"{reason} Their copies stay where they start, so no result applies."
        if not all(
            np.isfinite(at(world.equilibrium)).all() for at in (world.jacobians, world.noise)
        ):
            return "The costs are not smooth at the equilibrium, so Theorem 2 does not apply."
        if lost_in_rounding(world):
            return (
                "A team's step, or its curvature at the equilibrium, is too small to tell from 0."
            )
        if self._strays and not world.affine:
            return (
                f"{self._disagreement} The agents may settle away from the equilibrium, so a "
                "theory that is linearised there does not apply."
            )
        return ""

    @cached_property
    def moments(self) -> Moments | None:
        if self.obstacle or self.size > self.most_numbers:
            return None
        return Moments(Recursion.of(self.world))

    @cached_property
    def stable(self) -> bool | None:
        """Whether the mean-square error has one limit from every start. None is unknown."""
        world = self.world
        adrift = world.affine and world.equilibrium is None
        if graphs.fixed_weights(world) and (adrift or graphs.why_no_news(world)):
            return False
        if not self.obstacle and self.size > self.most_numbers and seen_unstable(world):
            return False
        return self.moments and bool(self.moments.stable)

    @property
    def exact(self) -> Steady | None:
        return self.moments.exact if self.moments and self.stable and self.world.affine else None

    @property
    def small_step(self) -> Steady | None:
        """Theorem 2."""
        applies = self.moments and self.stable and not self._strays
        return self.moments.small_step if self.moments and applies else None

    @cached_property
    def squares(self) -> Mapping[str, np.ndarray | None]:
        """The steady mean-square error of each stored number, (K, M), from rough to exact."""
        shape, rough = self.world.own.shape, None
        if not self.obstacle and self.stable is not False and not self._disagreement:
            rough = leading_order(self.world)
        finer = {"small_step": self.small_step, "exact": self.exact}
        return {"leading_order": None if rough is None else np.broadcast_to(rough, shape)} | {
            name: steady and steady.squares.reshape(shape) for name, steady in finer.items()
        }

    def notes(self) -> list[str]:
        """What is left out or is only approximate, in sentences."""
        if self.obstacle:
            return [self.obstacle]
        notes = []
        if self.size > self.most_numbers:
            notes.append(
                f"The agents store {self.size:,} numbers. Past {self.most_numbers:,}, stability is "
                "not proved, and only the leading order in the step is given."
            )
        elif self.size > sizes.SEARCH:
            notes.append(
                f"The agents store {self.size:,} numbers. Past {sizes.SEARCH:,}, the largest "
                "stable step and the exact rate are left out."
            )
        if self.stable is False:
            notes.append("The steps are not mean-square stable, so there is no steady state.")
        if not self.world.affine:
            notes.append(
                "The game is not quadratic with constant or regression noise, so there are no "
                "exact moments. Stability and the rate are those of the mean near the equilibrium."
            )
        if self._strays:
            notes.append(
                f"{self._disagreement} The error need not vanish with the step, so Theorems 1 and "
                "2 do not apply. The exact moments do."
            )
        return notes

    @cached_property
    def _strays(self) -> bool:
        """Whether agents who do not reach agreement are pulled away from the equilibrium."""
        world = self.world
        if not self._disagreement or world.equilibrium is None:
            return False
        scale = np.abs(world.jacobians(world.equilibrium)).max() * (
            1 + abs(world.equilibrium).max()
        )
        return bool(np.abs(world.gradients(world.equilibrium)).max() > 1e-9 * scale)

    @cached_property
    def _disagreement(self) -> str:
        return graphs.why_no_agreement(self.world)
