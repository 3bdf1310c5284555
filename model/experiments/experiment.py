"""The settings that every experiment has, whichever model it runs."""

import secrets
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import Field, ValidationError

from ...agents.errors import InputError
from ...agents.parts import Part, Values, explained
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

    @classmethod
    def checked(cls, settings: Mapping[str, Any], opener: Opener = Source.read) -> Self:
        """The experiment with these settings, or one error that names the key and the fix."""
        if (version := settings.get("format", FORMAT)) != FORMAT:  # before its keys are judged
            raise InputError(
                f"format: this netgames reads format {FORMAT}, not {version}. Upgrade it."
            )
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

    def world(self) -> Any:
        """The experiment as arrays, before any event. It must have a seed."""
        raise NotImplementedError

    def engine(self, threads: int = 1) -> "Engine":
        """The compiled driver, with every replica at round 0."""
        raise NotImplementedError


def seed_from(rng: Any) -> int:
    """An integer is the seed itself. Anything else that Mesa takes as `rng` is drawn from."""
    if isinstance(rng, int | np.integer):
        return int(rng)
    try:
        return int(np.random.default_rng(rng).integers(2**63))
    except (TypeError, ValueError):
        raise InputError(
            f"rng: it must be a whole number or a Generator, and is {rng!r}."
        ) from None


def refuse_files(path: Any) -> Source:
    raise InputError(f'the file "{path}" cannot be read from here.')
