"""The linear-quadratic game, on which the economic games are built."""

from typing import Any, NamedTuple

from ..compiled import Record, equation
from ..parts import Values
from ..roster import Roster
from ..vectors import dot
from .game import Game


class LinearQuadraticCost(NamedTuple):
    """J(s, z) = q ‖s‖² / 2 + (a z − b) · s, with curvature q, coupling a and benefit b."""

    curvature: Any
    coupling: Any
    benefit: Any

    affine = True  # pyright: ignore[reportGeneralTypeIssues]

    @equation
    def value(self, s: Any, z: Any) -> Any:
        return dot(s, 0.5 * self.curvature * s + self.coupling * z - self.benefit)

    @equation
    def gradient(self, s: Any, z: Any) -> Any:
        return self.curvature * s + self.coupling * z - self.benefit

    @equation
    def best_response(self, s: Any, z: Any, region: Record) -> Any:
        """The level sets are spheres, so the nearest feasible point is the best one."""
        return region.project((self.benefit - self.coupling * z) / self.curvature)

    def linear_quadratic(self) -> "LinearQuadraticCost":
        """Only costs with this gradient have this method, and theory is sharper for them."""
        return self


class LinearQuadratic(Game):
    """J = curvature ‖s‖² / 2 + (coupling z − benefit) · s.

    Positive coupling makes actions substitutes, and negative coupling makes them complements.
    """

    kind: str = "linear-quadratic"
    curvature: Values = 1.0
    coupling: Values = 0.5
    benefit: Values = 1.0

    def bind(self, roster: Roster) -> LinearQuadraticCost:
        return LinearQuadraticCost(
            roster.values("game.curvature", self.curvature, positive=True),
            roster.values("game.coupling", self.coupling),
            roster.vectors("game.benefit", self.benefit),
        )
