"""Who takes part in a round: the participation matrix P^k."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from ...agents.compiled import equation
from ...agents.draws import ATTENDANCE, Key, derive, uniform
from ...agents.parts import Family, Values
from ...agents.roster import Roster
from ..spells import spell_chances


class Attendance(NamedTuple):
    chances: np.ndarray
    """The chance of joining, by the state in the round before (off, on, unknown) and by player."""
    clocks: np.ndarray
    """Running shares of the Poisson rates. It is empty if everyone present moves."""

    @property
    def presence(self) -> np.ndarray:
        """P̄_ii, the long-run share of rounds that each player attends."""
        return self.chances[2]

    @property
    def activity(self) -> np.ndarray:
        """The share of rounds in which each player moves."""
        return self.presence * (np.diff(self.clocks, prepend=0) if len(self.clocks) else 1)

    @equation
    def joins(self, key: Key, player: Any, before: Any) -> Any:
        return uniform(derive(derive(key, ATTENDANCE), player)) < self.chances[before, player]

    @equation
    def mover(self, key: Key) -> int:
        """The one player whose clock rings in this round, or -1 if there are no clocks."""
        if len(self.clocks) == 0:
            return -1
        draw, low, high = uniform(derive(derive(key, ATTENDANCE), -1)), 0, len(self.clocks) - 1
        while low < high:  # np.searchsorted would add a second to every kernel's compilation
            middle = (low + high) // 2
            low, high = (low, middle) if draw < self.clocks[middle] else (middle + 1, high)
        return low


class Participation(Family):
    default_kind: ClassVar[str] = "independent"
    probability: Values = 1.0

    @classmethod
    def adopt(cls, value: object) -> object:
        """A number or a list alone is the probability."""
        plain = isinstance(value, int | float | list | tuple) or hasattr(value, "shape")
        return {"probability": value} if plain else super().adopt(value)

    def bind(self, roster: Roster, away: np.ndarray) -> Attendance:
        return Attendance(np.tile(self._presence(roster, away), (3, 1)), np.empty(0))

    def _presence(self, roster: Roster, away: np.ndarray) -> np.ndarray:
        return roster.values("participation.probability", self.probability, 0, 1) * ~away


class Independent(Participation):
    """The paper's model: each player joins each round with its own `probability`, afresh."""

    kind: str = "independent"


class Markov(Participation):
    """Players attend a share `probability` of rounds. An absence averages `mean_absence` rounds."""

    kind: str = "markov"
    mean_absence: Values = 5.0

    def bind(self, roster: Roster, away: np.ndarray) -> Attendance:
        key = "participation.mean_absence"
        absence = roster.values(key, self.mean_absence, low=1)
        return Attendance(spell_chances(key, self._presence(roster, away), absence), np.empty(0))


class PoissonClocks(Participation):
    """Each player has a Poisson clock of its own `rate`, and a round is one ring of any of them.

    So players move one at a time, each seeing every earlier move. Those who are not moving still
    count in the aggregates. A round lasts 1 / Σ rate on average.
    """

    kind: str = "poisson"
    rate: Values = 1.0

    def bind(self, roster: Roster, away: np.ndarray) -> Attendance:
        rates = np.cumsum(roster.values("participation.rate", self.rate, positive=True))
        return super().bind(roster, away)._replace(clocks=rates / rates[-1])
