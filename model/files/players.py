"""Tables with a row for each player, and their values in the order of a network's ids."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ...agents.errors import InputError
from .. import limits
from ..sources import Source
from .edge_header import named
from .grid import Grid, is_empty
from .numbers import is_number, mostly_numbers, parse_numbers
from .options import Decimal, ReadOptions
from .tables import read_table
from .text import as_text, find_name, id_key, listing, loose_keys, name_key, require_distinct
from .unpack import unpack

ID_NAMES = ["id", "(player|node|agent|vertex)(id)?", "(player|node|agent)?name", "label"]
HEADER_ROWS = 10


def read_players(
    source: str | Path | Source | pd.DataFrame,
    id: str | int | None = None,
    sheet: str | int | None = None,
    *,
    decimal: Decimal | None = None,
    encoding: str = "utf-8",
    size_limit: int = limits.BYTES,
) -> pd.DataFrame:
    """A player table, indexed by text id, with floats in the columns that are all numbers.

    `id` names the column of ids. Without it, that is the column called Id, Player, Node, Name or
    Label, or else the first. A DataFrame's index counts as its first column.
    """
    if isinstance(source, pd.DataFrame):
        names = [as_text(name) for name in source.columns]
        has_ids = id is not None or _id_column(names) is not None
        numbered = source.index.dtype.kind == "i" and source.index.name is None
        first_is_text = bool(names) and source.dtypes.iloc[0].kind == "O"
        first_is_ids = first_is_text and source.iloc[:, 0].is_unique
        grid = Grid.from_frame(source, index=not (numbered and (has_ids or first_is_ids)))
        if id is None and not numbered and _id_column(names, ID_NAMES[:1]) is None:
            id = 1
    else:
        options = ReadOptions(sheet=sheet, encoding=encoding)
        grid = _from_header(read_table(unpack(source, size_limit), options, size_limit), id)
    names, body = grid.head[0], grid.rows(slice(1, None))
    if not body.height:
        raise InputError(f"{grid.name} has a header but no players.")
    if not names[-1]:
        spilled = ~is_empty(body.columns[-1])
        if names[0] and spilled.all() and grid.separator == " ":  # R has no name for the ids
            names = ["", *names[:-1]]
        elif grid.separator and len(names) > 1:
            raise body.overflow(int(spilled.argmax()))
    key = (_id_column(names) or 0) if id is None else find_name(id, names, "column", grid.name)
    if id is None and not names[key] and not isinstance(source, pd.DataFrame):
        _refuse_row_numbers(names, body)
    if (blank := is_empty(body.columns[key])).any():
        raise InputError(f"{body.place(int(blank.argmax()), key)} has no id.")
    ids = body.columns[key].to_pylist()
    require_distinct(
        ids, grid.name, f"Keep one row for each, or if {names[key]!r} holds no ids, set id."
    )

    others = [index for index in range(body.width) if index != key]
    table = pd.DataFrame(
        {index: _typed(body, index, decimal) for index in others}, index=pd.Index(ids, name="id")
    )
    table.columns = [names[index] for index in others]
    table.attrs = {"name": grid.name, "separator": grid.separator, "decimal": decimal}
    return table


def player_column(table: pd.DataFrame, name: str, ids: Sequence[str]) -> np.ndarray:
    """A column's value for each id: floats if it holds numbers, and otherwise text."""
    owner = table.attrs.get("name", "The player table")
    names = [str(column) for column in table.columns]
    values = table.iloc[_rows(table, ids, owner), find_name(name, names, "column", owner)]
    if values.dtype.kind in "biuf":
        column = values.to_numpy(dtype=np.float64, na_value=np.nan)
    else:
        texts = ["" if value is pd.NA else as_text(value) for value in values]
        cells = pa.chunked_array([texts], pa.string())
        column = np.array([id_key(text) for text in texts], dtype=object)
        if mostly_numbers(cells):
            column = parse_numbers(
                cells,
                lambda row: f"{owner}, column {name!r}, id {ids[row]!r}",
                table.attrs.get("separator", ""),
                table.attrs.get("decimal"),
            )
    empty = column == "" if column.dtype == object else ~np.isfinite(column)
    if empty.any():
        lacking = listing(ids[row] for row in np.flatnonzero(empty).tolist())
        kind = "value" if column.dtype == object else "finite number"
        raise InputError(f"{owner} has no {kind} in column {name!r} for the id {lacking}.")
    if column.dtype == object:
        _refuse_two_spellings(list(dict.fromkeys(column)), f"{owner}, column {name!r}")
    return column


def _refuse_row_numbers(names: list[str], body: Grid) -> None:
    """pandas and R number the rows in a column with no name, and the real ids may come next."""
    if body.width < 3:
        return
    numbers, beside = (column.to_pylist() for column in body.columns[:2])
    distinct = len(set(beside)) == len(beside)
    if distinct and beside != numbers and 2 * len(set(numbers) & set(beside)) > len(numbers):
        raise InputError(
            f"The ids of {body.name} could be in its first column, which has no name, or in "
            f'{names[1]!r}. Set id = 1 or id = "{names[1]}".'
        )


def _refuse_two_spellings(labels: list[str], where: str) -> None:
    """Red and red would silently make two teams."""
    first: dict[str, str] = {}
    for label, key in zip(labels, loose_keys(labels).to_pylist(), strict=True):
        if first.setdefault(key, label) != label:
            raise InputError(
                f"{where} has both {first[key]!r} and {label!r}. Spell them alike if they are the "
                "same, or more differently if not."
            )


def _rows(table: pd.DataFrame, ids: Sequence[str], owner: str) -> np.ndarray:
    """The row of each id."""

    def key(id: str) -> str:
        # write_csv puts an apostrophe before an id that a spreadsheet would calculate.
        return id_key(re.sub(r"^'(?=[-=+@])", "", id))

    rows = table.index.get_indexer(pd.Index(ids))
    if (rows < 0).any():
        loose = {key(as_text(id)): row for row, id in enumerate(table.index)}
        for index in np.flatnonzero(rows < 0).tolist():
            rows[index] = loose.get(key(ids[index]), -1)
    if lacking := [ids[index] for index in np.flatnonzero(rows < 0).tolist()]:
        raise InputError(
            f"{owner} has no row for the id {listing(lacking)}. "
            f"Its ids are {listing(map(as_text, table.index), 3)}, and they are matched as text. "
            "If they are in another column, name it with id."
        )
    return rows


def _id_column(names: list[str], patterns: Sequence[str] = ID_NAMES) -> int | None:
    found = (named(names, pattern) for pattern in patterns)
    return next((index for index in found if index is not None), None)


def _from_header(grid: Grid, id: str | int | None) -> Grid:
    """The grid from its header on: the first row that names the ids, or that is no title."""
    patterns = [re.escape(name_key(id))] if isinstance(id, str) else ID_NAMES
    untitled = grid.below_title()
    for index, row in enumerate(grid.head[:HEADER_ROWS]):
        below_title = grid.lines[index] >= untitled.lines[0]
        first = grid.lines[index] == untitled.lines[0]
        words = first or not any(map(is_number, row))
        # R's header is a cell short, which makes it look like a title.
        short = grid.separator == " " and all(row[:-1]) and untitled.head[0][0] == "1"
        if (below_title or short) and words and _id_column(row, patterns) is not None:
            return grid.below_title(index)
    return untitled


def _typed(body: Grid, column: int, decimal: str | None) -> np.ndarray | list[str]:
    # A fault in a column matters only if the column is used, so player_column reports it.
    with suppress(InputError):
        if mostly_numbers(body.columns[column][:1000]):
            return body.numbers(column, decimal)
    return body.columns[column].to_pylist()
