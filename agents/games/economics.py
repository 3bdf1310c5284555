"""Linear-quadratic games in the words of their own fields. Each cost is minus the payoff."""

from typing import ClassVar

import numpy as np

from ..parts import Values
from ..roster import Roster
from .game import Game
from .linear_quadratic import LinearQuadraticCost


class Complements(Game):
    """Effort s that pays more when neighbours exert it too.

    Payoff: (productivity + synergy z) s − effort_cost s² / 2.
    """

    kind: str = "complements"
    floor: ClassVar[float] = 0.0
    productivity: Values = 1.0
    synergy: Values = 0.5
    effort_cost: Values = 1.0

    def bind(self, roster: Roster) -> LinearQuadraticCost:
        return LinearQuadraticCost(
            roster.values("game.effort_cost", self.effort_cost, positive=True),
            -roster.values("game.synergy", self.synergy, low=0),
            roster.vectors("game.productivity", self.productivity),
        )


class Cournot(Game):
    """Firms choose a quantity s, and the price falls with their own and their rivals' output.

    Profit: (demand_intercept − demand_slope (s + substitutability z) − marginal_cost) s.
    """

    kind: str = "cournot"
    floor: ClassVar[float] = 0.0
    demand_intercept: Values = 10.0
    demand_slope: Values = 1.0
    substitutability: Values = 1.0
    marginal_cost: Values = 1.0

    def bind(self, roster: Roster) -> LinearQuadraticCost:
        slope = roster.values("game.demand_slope", self.demand_slope, positive=True)
        return LinearQuadraticCost(
            2 * slope,
            slope * roster.values("game.substitutability", self.substitutability),
            roster.vectors("game.demand_intercept", self.demand_intercept)
            - roster.vectors("game.marginal_cost", self.marginal_cost),
        )


class PriceCompetition(Game):
    """Firms choose a price s, and sell more when their rivals charge more.

    Revenue: (base_demand − price_sensitivity s + cross_sensitivity z) s. Production is free, so
    read s as the margin over a constant unit cost.
    """

    kind: str = "price-competition"
    floor: ClassVar[float] = 0.0
    base_demand: Values = 10.0
    price_sensitivity: Values = 1.0
    cross_sensitivity: Values = 0.5

    def bind(self, roster: Roster) -> LinearQuadraticCost:
        return LinearQuadraticCost(
            2 * roster.values("game.price_sensitivity", self.price_sensitivity, positive=True),
            -roster.values("game.cross_sensitivity", self.cross_sensitivity),
            roster.vectors("game.base_demand", self.base_demand),
        )


class PublicGoods(Game):
    """A contribution s to a local public good, which neighbours' contributions replace.

    With x = s + spillover z, the payoff is value x − satiation x² / 2 − contribution_cost s. The
    cost leaves out the terms in z alone, which no choice of s affects.
    """

    kind: str = "public-goods"
    floor: ClassVar[float] = 0.0
    value: Values = 2.0
    contribution_cost: Values = 1.0
    spillover: Values = 0.5
    satiation: Values = 1.0

    def bind(self, roster: Roster) -> LinearQuadraticCost:
        satiation = roster.values("game.satiation", self.satiation, positive=True)
        return LinearQuadraticCost(
            satiation,
            satiation * roster.values("game.spillover", self.spillover, low=0),
            roster.vectors("game.value", self.value)
            - roster.vectors("game.contribution_cost", self.contribution_cost),
        )

    def omitted_cost(self, roster: Roster) -> tuple[np.ndarray, np.ndarray]:
        """The slope at z = 0 and the curvature of the terms in z alone, which welfare needs."""
        spillover = roster.values("game.spillover", self.spillover)
        slope = -(spillover * roster.vectors("game.value", self.value).T).T
        return slope, roster.values("game.satiation", self.satiation) * spillover**2
