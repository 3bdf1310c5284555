"""Policy questions for a linear-quadratic game, asked of its expected network."""

from functools import cached_property
from typing import Any

import numpy as np

from ....agents.errors import InputError
from ...gradient_play.world import World
from .incentives import Plan, best_plan
from .removal import intercentrality
from .welfare import Optimum, Welfare, spillover

MOST_PLAYERS = 2_000
"""For the key player and the budget, which need the whole inverse of the Jacobian."""
_WORK = 2e8  # removals that are solved afresh, times the entries that a product goes through


def why_no_policy(world: World) -> str:
    if world.expected.linear is None:
        return "Policy questions need a linear-quadratic game."
    if world.equilibrium.strategies is None or not world.learners.any():
        return "Policy questions need a single equilibrium, and players who attend."
    return ""


def require_budget(budget: float) -> None:
    if not 0 <= budget <= 1e100:
        raise InputError(f"budget: it must be a finite number, 0 or more, and is {budget:g}.")


class Policy:
    """Each answer is worked out when it is asked for. One that is None leaves a line in `notes`.

    Profiles have a row for each player, like `World.start`.
    """

    def __init__(self, world: World) -> None:
        if reason := why_no_policy(world):
            raise InputError(reason)
        self.world, self.notes, self._game = world, list[str](), world.unreduced
        if world.equilibrium.uniqueness != "proved":
            self._note("Policy answers follow one equilibrium, and there may be others.")
        profile: Any = world.equilibrium.strategies
        self._s = np.atleast_2d(profile.T)

    @property
    def activity(self) -> float:
        """Σ s̄_i over the players who ever attend."""
        return float((self._s * self.world.learners).sum())

    @property
    def welfare(self) -> float | None:
        """Minus the sum of the expected costs, at the equilibrium."""
        return self._welfare and self._welfare(self._s)

    @property
    def social_optimum(self) -> np.ndarray | None:
        return self._optimum and self._game.profile(self._optimum.strategies)

    @property
    def optimal_welfare(self) -> float | None:
        return self._welfare and self._optimum and self._welfare(self._optimum.strategies)

    @property
    def price_of_anarchy(self) -> float | None:
        """The best welfare over the equilibrium's, or the inverse if both are net costs."""
        actual, best = self.welfare, self.optimal_welfare
        if actual is None or best is None:
            return None
        if actual * best <= 0:
            return self._note("Welfare is zero or changes sign, so there is no price of anarchy.")
        return max(best / actual, actual / best)

    @cached_property
    def intercentrality(self) -> np.ndarray | None:
        """The fall in total activity when each player is removed, with the normaliser fixed."""
        if self._inverse is None:
            return None
        law = self.world.law
        most = int(_WORK / (len(self._s) * (law.entries + 30 * law.size)))
        if (falls := intercentrality(self._game, self._s, self._inverse, most)) is None:
            self._note(
                f"Constraints bind after more than {most:,} of the removals, which on a network "
                "of this size is past the limit for finding the key player."
            )
        return falls

    @property
    def key_player(self) -> Any:
        """The id of the player with the largest intercentrality, and the first of any who tie."""
        if (falls := self.intercentrality) is None or np.isnan(falls).all():
            return None
        tied = np.isclose(falls, np.nanmax(falls), rtol=1e-9, atol=0)
        return self.world.roster.ids[int(tied.argmax())]

    def spend(self, budget: float) -> Plan | None:
        """The changes x to the benefits, with Σ ‖x_i‖² ≤ budget, that raise welfare most."""
        require_budget(budget)
        if self._welfare is None or self._inverse is None:
            return None
        plan, profile = best_plan(self._welfare, self._s, self._inverse, budget), self._game.profile
        if not plan.proved:
            self._note("Constraints may bind within the budget, so its plan is the best one found.")
        return Plan(profile(plan.incentives), profile(plan.strategies), *plan[2:])

    def summary(self, budget: float = 1.0) -> dict[str, Any]:
        """Every answer but `intercentrality`, by its name in the report."""
        plan = self.spend(budget)
        return {
            "total_activity": self.activity,
            "key_player": self.key_player,
            "welfare": self.welfare,
            "optimal_welfare": self.optimal_welfare,
            "price_of_anarchy": self.price_of_anarchy,
            "social_optimum": self.social_optimum,
            "budget": budget,
            "incentives": plan and plan.incentives,
            "welfare_with_incentives": plan and plan.welfare,
        }

    @cached_property
    def _welfare(self) -> Welfare | None:
        if (terms := spillover(self.world)) is None:
            return self._note("The cost's terms in z alone are not quadratic, so welfare is not.")
        return Welfare(self.world, terms)

    @cached_property
    def _optimum(self) -> Optimum | None:
        if self._welfare is None:
            return None
        if (found := self._welfare.optimum(self._s)) is None:
            self._note("Welfare can grow without bound, so there is no social optimum.")
        elif not found.proved:
            self._note("Welfare is not clearly concave, so the optimum is the best one found.")
        return found

    @cached_property
    def _inverse(self) -> np.ndarray | None:
        if self.world.law.size > MOST_PLAYERS:
            return self._note(f"The key player and the budget stop at {MOST_PLAYERS:,} players.")
        try:
            return np.linalg.inv(self._game.constant_jacobian.matrix)
        except np.linalg.LinAlgError:
            return self._note("The Jacobian is singular, so there is no key player or budget plan.")

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)
