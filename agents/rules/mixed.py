"""A population in which players learn by different rules."""

from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from ..compiled import Record, equation
from ..errors import InputError
from ..parts import Values, suggest
from ..roster import Roster
from .rule import Rule, Setting
from .turn import Turn


class Either(NamedTuple):
    """One rule for the chosen players, and another for the rest."""

    chosen: Any
    theirs: Record
    others: Record

    @equation
    def update(self, turn: Turn) -> Any:
        return self.theirs.update(turn) if self.chosen else self.others.update(turn)


class Mixed(Rule):
    """`rules` in the given `shares` of the population, equal by default, or by `assignment`.

    Shares are handed out in the players' order. An assignment is a per-player value that holds a
    position in `rules`, or a player-table column of kinds.
    """

    kind: str = "mixed"
    displaces: ClassVar = {"shares": ("assignment",)}
    rules: list[Annotated[Rule, Rule.chosen()]] = Field(min_length=1, max_length=8)
    shares: list[Annotated[float, Field(ge=0)]] | None = None
    assignment: Values = None

    def members(self) -> list[Rule]:
        return [member for rule in self.rules for member in rule.members()]

    def bind(self, setting: Setting) -> Record:
        if any(rule.average for rule in self.rules):
            raise InputError("rule.rules: averaging is for all players or none. Set rule.average.")
        positions = self.positions(setting.roster)
        record = self.rules[0].bind(setting)
        for position, rule in enumerate(self.rules[1:], start=1):
            record = Either(positions == position, rule.bind(setting), record)
        return record

    def positions(self, roster: Roster) -> np.ndarray:
        """Which of `rules` each player follows."""
        if self.assignment is None:
            shares = np.array(self.shares or [1.0] * len(self.rules))
            if len(shares) != len(self.rules) or not shares.any():
                raise InputError("rule.shares: give a share for each rule, not all of them zero.")
            midpoints = (np.arange(len(roster)) + 0.5) / len(roster)
            return np.searchsorted(np.cumsum(shares) / shares.sum(), midpoints)
        names = self.assignment
        if isinstance(names, str):
            names = roster.read("rule.assignment", names).tolist()
        if isinstance(names, list) and isinstance(names[0], str):
            kinds = [rule.kind for rule in self.rules]
            if unknown := sorted({name.lower() for name in names} - set(kinds)):
                hint = suggest(unknown[0], kinds)
                raise InputError(f'rule.assignment: "{unknown[0]}" is not among the rules. {hint}')
            names = [kinds.index(name.lower()) for name in names]
        numbers = np.array(names) if isinstance(names, list) else names
        positions = roster.values("rule.assignment", numbers, 0, len(self.rules) - 1)
        if (positions % 1).any():
            raise InputError("rule.assignment: each entry must be a position in rule.rules.")
        return positions
