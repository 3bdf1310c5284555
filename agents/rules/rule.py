"""The base of every learning rule."""

import inspect
from typing import Any, ClassVar, Protocol, get_args

from ..compiled import Record, equation
from ..parts import Family, Values
from ..roster import Roster
from .turn import Turn


class Setting(Protocol):
    """What a rule may ask of the experiment before the run."""

    @property
    def roster(self) -> Roster: ...
    @property
    def region(self) -> Record: ...
    @property
    def start(self) -> Any: ...
    @property
    def equilibrium(self) -> Any: ...
    @property
    def safe_damping(self) -> float:
        """A share of the way to the best response that does not overshoot the equilibrium."""
        ...


class Rule(Family):
    """A subclass states its `kind`, its settings as numbers, and `update`, which is compiled."""

    default_kind: ClassVar[str] = "gradient"
    slots: ClassVar[int] = 0
    """How many vectors each player remembers between its turns."""
    step_exponent: ClassVar[float] = 1.0
    """How fast the default step sizes shrink."""

    average: bool = False
    """Measure deviation at the running average of the iterates (Polyak), not at the last."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name, member in vars(cls).items():  # `update`, and any helper that it may call
            if inspect.isfunction(member) and (name == "update" or not hasattr(Rule, name)):
                equation(member)

    def update(self, turn: Turn) -> Any:
        """The player's next strategy."""
        raise NotImplementedError

    def members(self) -> list["Rule"]:
        """The plain rules that this one is made of."""
        return [self]

    def step_factor(self, setting: Setting) -> float:
        """The default first step, as a multiple of gradient play's."""
        return 1.0

    def bind(self, setting: Setting) -> Record:
        """The rule as a record, in which `self` has the settings that are numbers or `Values`."""
        numbers = {}
        for name, value in self.settings().items():
            if get_args(Values)[1] in type(self).model_fields[name].metadata:
                numbers[name] = setting.roster.values(f"rule.{name}", value)
            elif isinstance(value, int | float):
                numbers[name] = value
        return self.record(**numbers)
