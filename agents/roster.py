"""Who plays, and how a per-player setting becomes an array with a row for each of them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .errors import InputError


@dataclass(frozen=True)
class Roster:
    """The players in order, the dimension n of a strategy, and a reader of player-table columns."""

    ids: Sequence[Hashable]
    dimension: int = 1
    column: Callable[[str, Sequence[str]], np.ndarray] | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def labels(self) -> list[str]:
        """The ids as text, which is how files and outputs know them."""
        return list(map(str, self.ids))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {label: position for position, label in enumerate(self.labels)}

    def position(self, key: str, player: Hashable) -> int:
        """The row of the player with this id."""
        if (position := self._positions.get(str(player))) is None:
            examples = ", ".join(self.labels[:3])
            raise InputError(f'{key}: no player has the id "{player}". Ids begin {examples}.')
        return position

    def read(self, key: str, name: str) -> np.ndarray:
        """A column of the player table, in the roster's order. It may hold text."""
        if self.column is None and key.endswith("membership"):
            raise InputError(f'{key}: there is no player table to have a column "{name}".')
        if self.column is None:
            raise InputError(
                f'{key}: "{name}" is not a number, and there is no player table with such a '
                "column. Give a number, or add [players] with the path of a table."
            )
        try:
            return self.column(name, self.labels)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None

    def values(
        self,
        key: str,
        value: Any,
        low: float = -np.inf,
        high: float = np.inf,
        *,
        positive: bool = False,
    ) -> np.ndarray:
        """A number for each player, shape (N,), within [low, high]. Errors name `key`."""
        array = self.arrays(key, value, ())
        if (bad := (array < low) | (array > high) | (positive & (array <= 0))).any():
            need = "positive" if positive else f"at least {low:g}"
            need = need if high == np.inf else f"between {low:g} and {high:g}"
            player = int(bad.argmax())
            whose = "" if isinstance(value, float) else f" for player {self.ids[player]}"
            raise InputError(f"{key}: it must be {need}, and is {array[player]:g}{whose}.")
        return array

    def vectors(self, key: str, value: Any, *, infinite: bool = False) -> np.ndarray:
        """A point of the strategy space for each player: shape (N,) if n = 1, and else (N, n)."""
        shape = (self.dimension,) if self.dimension > 1 else ()
        return self.arrays(key, value, shape, infinite=infinite)

    def point(self, key: str, value: Any) -> np.ndarray:
        """One point of the strategy space. A number stands for every component."""
        array, size = np.asarray(value), self.dimension
        if array.dtype.kind not in "iufb" or array.shape not in ((), (size,)):
            need = "a number" if size == 1 else f"a number or {size} numbers"
            raise InputError(f"{key}: it must be {need}, and is {str(value)[:60]}.")
        if not np.isfinite(array).all():
            raise InputError(f"{key}: it must be finite, and is {str(value)[:60]}.")
        return np.full(size, array, float).squeeze()

    def arrays(
        self, key: str, value: Any, shape: tuple[int, ...], *, infinite: bool = False
    ) -> np.ndarray:
        """An array of `shape` for each player, from one for all, one each, or a number each."""
        array, players = self._numbers(key, value), len(self)
        if not infinite and np.isinf(array).any():
            raise InputError(f"{key}: it must be finite.")
        each = array.shape == (players,)
        if each and array.shape == shape and isinstance(value, np.ndarray) and np.ptp(array):
            raise InputError(
                f"{key}: there are {players} players and {players} components, so this list could "
                "mean either. Write [[a, b, ...]] to give all one vector, or give a row for each."
            )
        if each or array.shape == (players, 1):
            array = array.reshape(players, *[1] * len(shape))
        elif array.shape not in ((), shape, (1, *shape), (players, *shape)):
            size = " × ".join(map(str, shape))
            forms = f"a number, {size} numbers for all," if shape else "one number,"
            raise InputError(
                f"{key}: it has {' × '.join(map(str, array.shape))} entries. "
                f"Give {forms} or a list with an entry for each of the {players} players."
            )
        result = np.empty((players, *shape))
        result[...] = array
        return result

    def _numbers(self, key: str, value: Any) -> np.ndarray:
        if isinstance(value, str):
            column = self.read(key, value)
            if column.dtype.kind not in "iufb":
                raise InputError(f'{key}: the column "{value}" must hold numbers only.')
            return column.astype(float)
        if isinstance(value, list):
            return np.column_stack([self._numbers(key, name) for name in value])
        if isinstance(value, dict):
            if "*" in value:  # everyone who is not named, so a stray name is a slip
                for label in value.keys() - {"*"}:
                    self.position(key, label)
            elif missing := [label for label in self.labels if label not in value]:
                raise InputError(f'{key}: it has no entry for "{missing[0]}", and none for "*".')
            if len({np.shape(entry) for entry in value.values()}) > 1:
                raise InputError(f"{key}: its entries must all have the same length.")
            return np.array(
                [value.get(label, value.get("*")) for label in self.labels], dtype=float
            )
        return np.asarray(value, dtype=float)
