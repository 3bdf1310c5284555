"""The parts of an experiment that name a user's file."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import PlainValidator, ValidationInfo, model_validator

from ...agents.errors import InputError
from ...agents.parts import Part
from ..sources import Source

if TYPE_CHECKING:
    from collections.abc import Sequence

    import pandas as pd


def opened(value: Any, info: ValidationInfo) -> Source:
    """The file that a setting names, through the opener that the experiment is checked with."""
    if isinstance(value, Source):
        return value
    if not isinstance(value, str | Path):
        raise InputError("it must be the path of a file.")
    return (info.context or {}).get("opener", Source.read)(value)


InputFile = Annotated[Source, PlainValidator(opened)]
"""A path, which is read at once, so that the experiment holds everything that it needs."""


class PlayerTable(Part):
    """A table with a row for each player. A per-player value given as text names a column."""

    path: InputFile
    id: str | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"

    @model_validator(mode="before")
    @classmethod
    def _adopt(cls, value: Any) -> Any:
        """A path or a DataFrame alone stands for the table."""
        if isinstance(value, int):
            raise InputError("it names a table of players. For their number, set network.players.")
        if hasattr(value, "to_csv"):
            named = {"id"} & {str(name).lower() for name in value.columns}
            text = value.to_csv(index=not named, index_label="id")
            return {"path": Source("players.csv", text.encode())}
        return {"path": value} if isinstance(value, str | Path | Source) else value

    @cached_property
    def table(self) -> "pd.DataFrame":
        from ..files import read_players

        return read_players(
            self.path, self.id, self.sheet, decimal=self.decimal, encoding=self.encoding
        )

    def column(self, name: str, ids: "Sequence[str]") -> np.ndarray:
        from ..files import player_column

        return player_column(self.table, name, ids)
