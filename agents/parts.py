"""Parts: the typed, checked pieces that an experiment is made of.

Each table of an experiment file is a `Part`. Parts that stand in for one another, such as the
games, subclass one `Family` and differ in `kind`. Defining a subclass is all that registers it.
"""

import difflib
import inspect
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from .compiled import Record, record_class
from .errors import InputError

_TYPE_NAME = re.compile(r"\[|^(str|int|float)$")


def suggest(word: object, known: Iterable[str]) -> str:
    """The fix for a misspelt word: the nearest known one, or else all of them."""
    known = list(known)
    if close := difflib.get_close_matches(str(word).lower(), known, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"Choose from: {', '.join(known[:40])}."


def explained(error: ValidationError) -> InputError:
    """Pydantic's first complaint, as one sentence that begins with the dotted key."""
    first = error.errors()[0]
    # A union adds the name of each type that it tried, which is no key.
    key = ".".join(str(step) for step in first["loc"] if not _TYPE_NAME.search(str(step)))
    given = " ".join(str(first["input"])[:60].split())
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        problem = str(cause)
    elif first["type"] == "missing":
        problem = "this key is required."
    elif first["type"] == "model_type":
        problem = f"it must be a table of settings, and is {given}."
    elif first["type"] == "list_type" and isinstance(first["input"], Mapping):
        problem = f"it must be a list of tables. In a file, head each one [[{key}]]."
    else:
        need = first["msg"].replace("Input should", "it must").replace(" after validation", "")
        problem = f"{need[0].lower()}{need[1:]}, and is {given}."
    return InputError(f"{key}: {problem}" if key else problem[0].upper() + problem[1:])


def _numbers(value: Any) -> np.ndarray:
    try:
        array = np.array(value, order="C")
    except ValueError:
        raise InputError("its rows must all have the same length.") from None
    if array.dtype.kind not in "iufb" or array.size == 0:
        raise InputError("it must be a number or a list of numbers.")
    if np.isnan(array).any():
        raise InputError("NaN is not allowed. Give a number.")
    return array.astype(float, copy=False)


def _values(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if hasattr(value, "iloc") and list(value.index) != list(range(len(value))):  # pandas, with ids
        value = dict(zip(value.index, value.to_numpy(), strict=True))
    if isinstance(value, list | tuple) and value and all(isinstance(v, str) for v in value):
        return list(value)
    if isinstance(value, Mapping):
        return {str(player): _numbers(entry).tolist() for player, entry in value.items()}
    array = _numbers(value)
    return array if array.ndim else float(array)


Numbers = Annotated[Any, PlainValidator(_numbers)]
"""A number or nested lists of numbers, held as an array."""

Values = Annotated[Any, PlainValidator(_values)]
"""A per-player value: one for all, a list, a table by id, or a player-table column's name.

`Roster.values` turns it into an array. Inside an equation it is the player's own entry.
"""


class Part(BaseModel):
    """Settings that are checked when they are given, and never change afterwards."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        defer_build=True,
    )
    __iter__ = None  # pyright: ignore  # or mesa.batch_run would sweep over the fields

    if not TYPE_CHECKING:  # which takes the keywords from the fields

        def __init__(self, /, **settings: Any) -> None:
            try:
                super().__init__(**settings)
            except ValidationError as error:
                raise explained(error) from None

        __init__.__pydantic_base_init__ = True  # so that nested parts are not built through it

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, settings: Any) -> Any:
        for key in settings if isinstance(settings, Mapping) else ():
            if key not in cls.model_fields:
                raise InputError(f'unknown key "{key}". {suggest(key, cls.model_fields)}')
        return settings

    @field_validator("*", mode="before")
    @classmethod
    def _plain_numbers(cls, value: Any) -> Any:
        return value.item() if isinstance(value, np.generic) else value

    def given(self) -> dict[str, Any]:
        """The settings that were stated, as opposed to left at their defaults."""
        return {name: getattr(self, name) for name in self.model_fields_set}

    def settings(self) -> dict[str, Any]:
        """Every setting, as it is saved."""
        return {name: getattr(self, name) for name in type(self).model_fields}

    def record(self, **fields: Any) -> Record:
        """A record of `fields` that has this part's `@equation` methods."""
        return _record_class(type(self), tuple(fields))(**fields)


@cache
def _record_class(part: type[Part], fields: tuple[str, ...]) -> Any:
    found = {name: member for base in part.__mro__[::-1] for name, member in vars(base).items()}
    methods = {
        name: member
        for name, member in found.items()
        if inspect.isfunction(member) and hasattr(member, "is_equation")
    }
    ours = part.__module__.startswith("netgames.")
    return record_class(part.__name__, fields, methods, part.__module__ if ours else None)


class Edited(dict[str, Any]):
    """Settings that know which of their keys are left from before dotted keys were set."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.inherited = set(getattr(settings, "inherited", settings))
        self.switched: bool = getattr(settings, "switched", False)
        """Whether the kind was changed."""
        self.origin: Part | None = getattr(settings, "origin", None)
        """The part that they were taken from, which knows the defaults."""

    def copy(self) -> "Edited":
        return Edited(self)


class Family(Part):
    """Parts that stand in for one another, told apart by `kind`."""

    default_kind: ClassVar[str] = ""
    displaces: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """For a key that is set afterwards, the earlier keys that would overrule it or clash."""
    kind: str = ""

    @classmethod
    def kinds(cls) -> dict[str, type[Self]]:
        """Every member of the family that has been defined, by kind."""
        found = {}
        for member in cls.__subclasses__():
            if "kind" in inspect.get_annotations(member):
                found[member.model_fields["kind"].default] = member
            found |= member.kinds()
        return found

    @classmethod
    def adopt(cls, value: Any) -> Any:
        """The settings that a shorthand stands for. A word alone is a kind."""
        return {"kind": value} if isinstance(value, str) else value

    @classmethod
    def member(cls, settings: Mapping[str, Any]) -> type[Self]:
        """The member that `settings` describe."""
        kinds, kind = cls.kinds(), settings.get("kind", cls.default_kind)
        if not isinstance(kind, str) or kind not in kinds:
            raise InputError(f'unknown kind "{kind}". {suggest(kind, kinds)}')
        return kinds[kind]

    @classmethod
    def _current(cls, settings: Mapping[str, Any]) -> dict[str, Any]:
        """`settings` without the inherited keys that a new kind lacks, or a new key displaces."""
        stale = set()
        if isinstance(settings, Edited):
            changed = settings.keys() - settings.inherited
            stale = {key for new in changed for key in cls.displaces.get(new, ())}
            if settings.switched:
                stale |= settings.keys() - cls.model_fields.keys()
            stale &= settings.inherited
        return {key: entry for key, entry in settings.items() if key not in stale}

    @classmethod
    def _refuse_keys_of_others(cls, member: type[Self], keys: Iterable[str]) -> None:
        for key in keys:
            if key not in member.model_fields and (
                owners := [
                    f'"{k}"' for k, other in cls.kinds().items() if key in other.model_fields
                ]
            ):
                raise InputError(
                    f'the kind "{member.model_fields["kind"].default}" has no key "{key}". '
                    f"Set kind to {' or '.join(owners)}, or use: {', '.join(member.model_fields)}."
                )

    @classmethod
    def chosen(cls) -> BeforeValidator:
        """Use as `Annotated[Game, Game.chosen()]`, for a field that takes any member."""

        def choose(value: Any, info: ValidationInfo) -> Any:
            value = cls.adopt(value)
            if not isinstance(value, Mapping):
                return value
            member = cls.member(value)
            settings = member._current(value)
            cls._refuse_keys_of_others(member, settings)
            return member.model_validate(settings, context=info.context)

        return BeforeValidator(choose)
