"""The settings that every experiment has, whichever model it runs."""

import secrets
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, ValidationError, field_validator

from ...agents.errors import InputError
from ...agents.parts import Part, Values
from .. import limits
from ..sources import Source
from .events import Event
from .inputs import PlayerTable
from .keys import assign

if TYPE_CHECKING:
    from ..running.engine import Engine

FORMAT = 1

type Opener = Callable[[Any], Source]
"""Reads the file that a setting names, or refuses to."""


class Experiment(Part):
    """Everything that fixes a run. Each model adds its own parts."""

    format: int = FORMAT
    model: str
    description: str = ""
    rounds: int = Field(default=1000, ge=1, le=limits.ROUNDS)
    replicas: int = Field(default=1, ge=1, le=limits.REPLICAS)
    seed: int | None = Field(default=None, ge=0, lt=2**63)
    record_every: int | None = Field(default=None, ge=1)
    start: Values = 0.0
    players: PlayerTable | None = None
    events: list[Event] = Field(default=[])

    @field_validator("format")
    @classmethod
    def _known_format(cls, version: int) -> int:
        if version != FORMAT:
            raise InputError(f"this netgames reads format {FORMAT}, not {version}. Upgrade it.")
        return version

    @classmethod
    def checked(cls, settings: Mapping[str, Any], opener: Opener = Source.read) -> Self:
        """The experiment with these settings, or one error that names the key and the fix."""
        try:
            return cls.model_validate(settings, context={"opener": opener})
        except ValidationError as error:
            raise explained(error) from None

    def updated(self, changes: Mapping[str, Any], opener: Opener | None = None) -> Self:
        """A copy with dotted keys set. It reads no file unless it is given an opener."""
        return self.checked(assign(self, changes), opener or refuse_files) if changes else self

    def seeded(self) -> Self:
        """This experiment, with a fresh seed if it has none."""
        return self.updated({"seed": secrets.randbits(32)}) if self.seed is None else self

    def engine(self, threads: int = 1) -> "Engine":
        """The compiled driver, with every replica at round 0."""
        raise NotImplementedError


def refuse_files(path: Any) -> Source:
    raise InputError(f'the file "{path}" cannot be read from here.')


def explained(error: ValidationError) -> InputError:
    """Pydantic's first complaint, as one sentence that begins with the dotted key."""
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"]))
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        problem = str(cause)
    elif first["type"] == "missing":
        problem = "this key is required."
    else:
        need = first["msg"].replace("Input should", "it must")
        problem = f"{need[0].lower()}{need[1:]}, and is {str(first['input'])[:60]}."
    return InputError(f"{key}: {problem}" if key else problem[0].upper() + problem[1:])
