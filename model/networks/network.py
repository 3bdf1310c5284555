"""What every kind of network has in common."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from ...agents.errors import InputError
from ...agents.parts import Family
from ...agents.roster import Roster
from .. import limits
from ..experiments.inputs import PlayerTable
from ..sources import Source
from .laws import Law

if TYPE_CHECKING:
    import pandas as pd

Probability = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=limits.PLAYERS)]


@dataclass(frozen=True, eq=False)
class Population:
    """A network made concrete: its players, and the law of the links between them."""

    ids: Sequence[Hashable]
    law: Law
    groups: np.ndarray | None = None
    """Each player's community, if the network has them."""
    attributes: "pd.DataFrame | None" = None
    notes: tuple[str, ...] = ()

    def roster(self, table: PlayerTable | None, dimension: int = 1) -> Roster:
        """Columns come from the player table or, without one, from the nodes' own attributes."""
        if table is None and self.attributes is not None:
            from ..files import player_column

            return Roster(self.ids, dimension, partial(player_column, self.attributes))
        return Roster(self.ids, dimension, table and table.column)


class Network(Family):
    """The random network G^k. In every matrix, row i says whom player i senses."""

    default_kind: ClassVar[str] = "erdos-renyi"
    normalize: Literal["population", "none", "expected-degree"] = "population"
    weights: Literal["fixed", "uniform"] = "fixed"
    mean_outage: float | None = Field(default=None, ge=1)

    @classmethod
    def kinds(cls) -> dict[str, Any]:
        from . import generated, given, random  # noqa: F401  # they subclass this one

        return super().kinds()

    @classmethod
    def adopt(cls, value: Any) -> Any:
        """A graph, a matrix, a DataFrame or a path alone stands for that given network."""
        if isinstance(value, Path | Source) or (isinstance(value, str) and "." in value):
            value = {"path": value}
        elif not isinstance(value, Network | Mapping | str) or hasattr(value, "tocsr"):
            value = {"graph": value}
        if isinstance(value, Mapping) and "kind" not in value:
            if "path" in value:
                return {"kind": "file", **value}
            if "graph" in value or "edges" in value:
                return {"kind": "graph", **value}
        return super().adopt(value)

    def populate(self, seed: int, table: PlayerTable | None) -> Population:
        """`seed` fixes whatever is generated once, and `table` may name the players."""
        raise NotImplementedError

    @property
    def random_weights(self) -> bool:
        return self.weights == "uniform"


def numbered(count: int | None, table: PlayerTable | None, default: int = 20) -> Roster:
    """The players of a network that has no ids of its own: the table's rows, or 0, 1, 2, ..."""
    if table is None:
        limits.require("The number of players", count := count or default, limits.PLAYERS)
        return Roster(range(count))
    ids = table.table.index.tolist()
    if count not in (None, len(ids)):
        raise InputError(
            f"players: the table has {len(ids)} rows, and the network has {count} players. "
            "Make them agree."
        )
    return Roster(ids, 1, table.column)
