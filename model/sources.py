"""A user's file held by content, so that it travels to workers and into saved results."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from ..agents.errors import InputError
from . import limits


@dataclass(frozen=True)
class Source:
    """The name and bytes of an input file or an upload."""

    name: str
    content: bytes = field(repr=False)

    @classmethod
    def read(cls, path: str | Path) -> Self:
        path = Path(path)
        try:
            limits.require(f"The size of {path.name} in bytes", path.stat().st_size, limits.BYTES)
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()
