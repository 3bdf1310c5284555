"""A stored study as tables: in pandas, in `results.csv` and in `series.parquet`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ...agents.errors import InputError
from .. import limits
from ..files import atomic_path, write_csv
from .store import Store, opened, read_manifest
from .values import text_of

_GROUP_ROWS = 50_000
_ATTRIBUTES = ("model", "seed", "keys", "paired", "plot")
_PLACES = {"seed": 0, "theory": 2, "policy": 3}  # of columns, by first word; measures have 1
_TYPES = {"seed": "Int64", "policy_key_player": "str"}


def load_study(folder: str | Path, series: bool = False) -> pd.DataFrame:
    """A study's results, with a row for each point, as in `results.csv`.

    With `series`, there is a row for each recorded round of each point instead. The study may
    still be running, or have been stopped: a point that has yet to run has the status `pending`.
    """
    folder = Path(folder)
    if (manifest := read_manifest(folder)) is None:
        raise InputError(f"{folder} holds no study. Give the folder that `sweep` wrote to.")
    with opened(folder) as store:
        table = results(store, manifest)
        if not series:
            return table
        query = "SELECT total(length(series)) FROM outcomes"
        limits.require_memory("The series", 3 * store.connection.execute(query).fetchone()[0])
        frame = pa.concat_tables(_series(store, table)).to_pandas()
    frame.attrs = table.attrs
    return frame


def export(folder: Path, store: Store, manifest: dict[str, Any]) -> pd.DataFrame:
    """Write `results.csv` and `series.parquet`, and give the results."""
    table = results(store, manifest)
    write_csv(table, folder / "results.csv")
    groups = _series(store, table)
    empty = next(groups)
    # A dictionary only slows the measures down, since they never repeat.
    repeating = ["point", *manifest["keys"], "round"]
    with (
        atomic_path(folder / "series.parquet") as path,
        parquet.ParquetWriter(path, empty.schema, use_dictionary=repeating) as writer,  # pyright: ignore
    ):
        for group in groups:
            writer.write_table(group)
    return table


def results(store: Store, manifest: dict[str, Any]) -> pd.DataFrame:
    """The table depends on the points alone, and not on the order in which they finished."""
    values: dict[str, list[Any]] = {key: [] for key in manifest["keys"]}
    numbers: dict[str, np.ndarray] = {}
    statuses, notes, shared = [], [], {}
    size = store.connection.execute("SELECT count(*) FROM design").fetchone()[0]
    for page in store.pages("point, status, note, numbers"):
        for position, point, status, note, row in page:
            for key, value in json.loads(point).items():
                values[key].append(value)
            for name, number in json.loads(row or "{}").items():
                if name not in numbers:
                    numbers[name] = np.full(size, np.nan, object if type(number) is str else float)
                numbers[name][position] = number
            statuses.append(shared.setdefault(status, status or "pending"))
            notes.append(shared.setdefault(note or "", note or ""))
    names = sorted(numbers, key=lambda name: _PLACES.get(name.partition("_")[0], 1))
    columns = {
        "point": np.arange(size),
        **{key: _column(cells) for key, cells in values.items()},
        "status": pd.array(statuses, "str"),
        **{name: pd.Series(numbers[name], dtype=_TYPES.get(name), copy=False) for name in names},
        "note": pd.array(notes, "str"),
    }
    table = pd.DataFrame(columns, copy=False)
    table.attrs = {name: manifest[name] for name in _ATTRIBUTES}
    return table


def _column(cells: Sequence[Any]) -> pd.Series:
    """Numbers stay numbers, and booleans booleans. Lists, tables and mixtures become text."""
    kinds = set(map(type, cells))
    if kinds == {bool} or (kinds <= {int, float, type(None)} and kinds != {type(None)}):
        return pd.Series(cells)
    return pd.Series([cell if isinstance(cell, str) else text_of(cell) for cell in cells])


def _series(store: Store, table: pd.DataFrame) -> Iterator[pa.Table]:
    """An empty table that has every column, and then the rows in groups that fit in memory."""
    names = {"round": None}
    for page in store.pages("columns", "status = 'ok'"):
        for text in dict.fromkeys(text for _, text in page):
            names |= dict.fromkeys(json.loads(text))
    points = pa.Table.from_pandas(table[["point", *table.attrs["keys"]]], preserve_index=False)
    place = {name: row for row, name in enumerate(names)}

    def group(positions: list[int], blocks: list[np.ndarray]) -> pa.Table:
        rows = np.repeat(np.array(positions, int), [block.shape[1] for block in blocks])
        rounds, *measures = np.concatenate([np.empty((len(names), 0)), *blocks], axis=1)
        columns = [*points.take(rows).columns, rounds.astype(np.int64), *measures]
        return pa.table(columns, names=[*points.column_names, *names])

    yield group([], [])
    positions, blocks, length = [], [], 0
    for [(position, text, series)] in store.pages("columns, series", "status = 'ok'", size=1):
        if not place.keys() >= set(own := json.loads(text)):
            continue  # it finished after the columns were looked up
        stored = np.frombuffer(series, "<f8").reshape(len(own), -1)
        block = np.full((len(names), stored.shape[1]), np.nan)
        block[[place[name] for name in own]] = stored
        positions.append(position)
        blocks.append(block)
        if (length := length + stored.shape[1]) >= _GROUP_ROWS:
            yield group(positions, blocks)
            positions, blocks, length = [], [], 0
    if positions:
        yield group(positions, blocks)
