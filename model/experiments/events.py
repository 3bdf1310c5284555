"""Events: changes that land on an exact round, and the situation that they leave behind."""

from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from ...agents.errors import InputError
from ...agents.parts import Numbers, Part
from .inputs import opened
from .keys import flatten

if TYPE_CHECKING:
    from .experiment import Experiment

_FIXED = {"model", "format", "rounds", "replicas", "seed", "record_every", "start", "events"}

Id = Annotated[str, BeforeValidator(str)]
Ids = Annotated[list[Id], BeforeValidator(lambda ids: [ids] if isinstance(ids, str | int) else ids)]


class Event(Part):
    """A change made after `round` updates, and again `every` so many rounds up to `until`."""

    round: int = Field(ge=0)
    every: int | None = Field(default=None, ge=1)
    until: int | None = Field(default=None, ge=0)
    label: str = ""
    set: dict[str, Any] = Field(default={})
    leave: Ids = Field(default=[])
    rejoin: Ids = Field(default=[])
    cut: list[tuple[Id, Id]] = Field(default=[])
    add: list[tuple[Id, Id]] = Field(default=[])
    weight: float = 1.0
    hold: dict[Id, Numbers] = Field(default={})
    release: Ids = Field(default=[])
    restart_steps: bool = False

    @field_validator("set")
    @classmethod
    def _dotted(cls, changes: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        changes = flatten(changes)
        if fixed := [key for key in changes if key.split(".")[0] in _FIXED]:
            raise InputError(f'"{fixed[0]}" cannot change during a run.')
        return {k: opened(v, info) if k.endswith(".path") else v for k, v in changes.items()}

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if loops := [first for first, second in self.add if first == second]:
            raise InputError(f'a player cannot be linked to itself, as "{loops[0]}" would be.')
        if self.until is not None and self.every is None:
            raise InputError("until needs every. To undo a change, add a second event.")
        if self.until is not None and self.until < self.round:
            raise InputError(f"until must be at least the event's round, {self.round}.")
        return self

    def next_round(self, earliest: int) -> int | None:
        """The first round from `earliest` on at which this event happens, if there is one."""
        if earliest <= self.round:
            return self.round
        if self.every is None:
            return None
        due = earliest + (self.round - earliest) % self.every
        return due if self.until is None or due <= self.until else None

    def describe(self) -> str:
        """A few words for a chart."""
        words = [
            f"{key} = {value}" if isinstance(value, int | float | str) else key
            for key, value in self.set.items()
        ]
        actions = ("leave", "rejoin", "cut", "add", "hold", "release", "restart_steps")
        words += [action.replace("_", " ") for action in actions if getattr(self, action)]
        return self.label or ", ".join(words)


def next_round(events: Sequence[Event], earliest: int) -> int | None:
    """The first round from `earliest` on at which any event happens."""
    rounds = (event.next_round(earliest) for event in events)
    return min((round for round in rounds if round is not None), default=None)


@dataclass(frozen=True)
class Situation:
    """The settings in force, and what events have done that no setting expresses."""

    experiment: "Experiment"
    away: frozenset[str] = frozenset()
    held: Mapping[str, Any] = field(default_factory=dict)
    """The strategy of each agent that is kept from learning."""
    links: Mapping[tuple[str, str], float] = field(default_factory=OrderedDict)
    """Links cut (weight 0) or added for certain, oldest first: u–v can undo an earlier v–u."""
    restarted: int = 0
    """The round from which the step sizes count."""
    happened: int = 0
    """How many events there have been."""

    def rehearse(self, check: Callable[[Self, Event], None] = lambda *_: None) -> None:
        """Refuse a bad event now, not hours into the run. `check` sees what each one leaves."""
        situation = self
        for number, event in sorted(enumerate(self.experiment.events), key=lambda e: e[1].round):
            try:
                situation = situation.after(event, event.round)
                check(situation, event)
            except InputError as error:
                raise InputError(f"events.{number}, at round {event.round}: {error}") from None

    def after(self, event: Event, round: int) -> Self:
        edits = dict.fromkeys(event.cut, 0.0) | dict.fromkeys(event.add, event.weight)
        kept = {pair: weight for pair, weight in self.links.items() if pair not in edits}
        return replace(
            self,
            experiment=self.experiment.updated(event.set),
            away=self.away.union(event.leave).difference(event.rejoin),
            held={
                id: s for id, s in {**self.held, **event.hold}.items() if id not in event.release
            },
            links=OrderedDict(kept | edits),
            restarted=round if event.restart_steps else self.restarted,
            happened=self.happened + 1,
        )
