"""A table of text cells that remembers where each came from, be it a text file, sheet or frame."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ...agents.errors import InputError
from .. import limits
from .numbers import is_missing, is_number, parse_numbers
from .text import as_text, compute

HEAD = 30  # rows that are searched for a header
NUMBERED = (["", "0", "1"], ["", "0", "1", "2"])  # what pandas writes above columns with no names


@dataclass(frozen=True)
class Grid:
    """Columns of trimmed text. `lines` and `positions` number its rows and columns in the file."""

    name: str
    columns: list[pa.ChunkedArray]
    lines: np.ndarray
    positions: list[int]
    separator: str = ""
    comments: Sequence[str] = ()
    skipped: int = 0
    row_word: str = "line"

    @classmethod
    def of(cls, name: str, columns: list[pa.ChunkedArray], lines: np.ndarray) -> Self:
        """Trim the cells, and leave out empty rows and columns."""
        filled = np.zeros(len(lines), bool)
        for index, column in enumerate(columns):
            columns[index] = compute.utf8_trim_whitespace(column)  # in place, to free the old one
            filled |= ~is_empty(columns[index])
        grid = cls(name, columns, lines, list(range(1, len(columns) + 1)))
        return (grid if filled.all() else grid.rows(filled)).compact()

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, index: bool) -> Self:
        """A DataFrame below its header, with or without its index as the first columns."""
        levels = range(frame.index.nlevels if index else 0)
        series = [(frame.index.names[i], frame.index.get_level_values(i)) for i in levels]
        columns = [
            pa.chunked_array([[as_text(name)], _texts(values)], pa.string())
            for name, values in [*series, *frame.items()]
        ]
        return replace(cls.of("The DataFrame", columns, np.arange(-1, len(frame))), row_word="row")

    @property
    def height(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.columns)

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows, as lists."""
        columns = [column[:HEAD].to_pylist() for column in self.columns]
        return [list(row) for row in zip(*columns, strict=True)]

    def rows(self, which: slice | np.ndarray) -> Self:
        if isinstance(which, slice):
            columns = [column[which] for column in self.columns]
        else:
            columns = gather(self.columns, np.flatnonzero(which))
        return replace(self, columns=columns, lines=self.lines[which])

    def select(self, columns: Sequence[int]) -> Self:
        return replace(
            self,
            columns=[self.columns[index] for index in columns],
            positions=[self.positions[index] for index in columns],
        )

    def compact(self) -> Self:
        """The grid without its empty columns, of which it must have some other."""
        used = [index for index, column in enumerate(self.columns) if not is_empty(column).all()]
        if not used:
            raise InputError(f"{self.name} holds no data.")
        return self.select(used)

    def below_title(self, rows: int | None = None) -> Self:
        """The grid without its first rows: so many, or those that look like a title."""
        rows = self._title_rows() if rows is None else rows
        if not rows:
            return self
        return replace(self.rows(slice(rows, None)), skipped=self.skipped + rows).compact()

    def block(self, top: int, left: int, bottom: int, right: int) -> Self:
        """The cells within these lines and columns of the file, both ends included."""
        inside = [index for index, at in enumerate(self.positions) if left <= at <= right]
        first, last = self.lines.searchsorted([top, bottom + 1])
        return self.select(inside).rows(slice(first, last))

    def cells(self) -> pa.ChunkedArray:
        """Every cell, column after column."""
        chunks = [chunk for column in self.columns for chunk in column.chunks]
        return pa.chunked_array(chunks, pa.string())

    def numbers(self, column: int, decimal: str | None) -> np.ndarray:
        cells = self.columns[column]
        return parse_numbers(cells, lambda row: self.place(row, column), self.separator, decimal)

    def address(self, row: int, column: int) -> str:
        """A cell as a spreadsheet names it, such as B7."""
        letters, position = "", self.positions[column]
        while position:
            position, letter = divmod(position - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.lines[row]}"

    def place(self, row: int, column: int | None = None) -> str:
        where = f"{self.name}, {self.row_word} {self.lines[row]}"
        return where if column is None else f"{where}, column {self.positions[column]}"

    def overflow(self, row: int) -> InputError:
        return InputError(
            f"{self.place(row)} has more cells than the header has names. Name the column, or put "
            "quotes round a cell that holds the separator. From R, write with row.names = FALSE."
        )

    def _title_rows(self) -> int:
        """How many rows at the top are text that stands apart from the table."""
        extents = [max((i + 1 for i, cell in enumerate(r) if cell), default=0) for r in self.head]
        usual = Counter(reversed(extents)).most_common(1)[0][0]
        rows = range(len(self.head) - 1)
        return next((row for row in rows if not self._is_title(row, usual)), len(rows))

    def _is_title(self, index: int, width: int) -> bool:
        """Whether a row near the top is unlike the table, which is `width` cells wide."""
        row, below, *rest = self.head[index:]
        filled = sum(map(bool, row))
        if filled <= 1 < width:
            return True
        if not row[0] or is_number(row[0]):
            return False
        apart = self.lines[index + 1] > self.lines[index] + 1
        if (filled < width - 1 and all(below[1:width])) or (apart and abs(filled - width) > 1):
            return True
        if self.separator == " " and filled != width and is_number(below[0]):
            return not any(map(is_number, row[1:2]))
        # A title with a comma in it looks like a row, but a header follows it.
        header_below = all(below[1:width]) and (
            not below[0] or not any(is_number(x) or is_missing(x) for x in below[1:width])
        )
        data_next = bool(rest) and all(any(map(is_number, later)) for later in rest[:3])
        odd = apart or filled != width or any(map(is_number, row))
        later = {cell for cells in rest for cell in cells if cell and not is_number(cell)}
        recurs = not later.isdisjoint(row + below if width == 2 else row) or row[0] in below
        return header_below and data_next and odd and not recurs


def is_empty(cells: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(compute.binary_length(cells)) == 0


def gather(columns: list[pa.ChunkedArray], rows: np.ndarray) -> list[pa.ChunkedArray]:
    """These rows of each column. Long runs are shared, not copied, to save memory."""
    runs = np.flatnonzero(np.diff(rows) != 1) + 1
    if len(runs) >= len(rows) / 1000:
        return [column.take(rows) for column in columns]
    spans = [slice(run[0], run[-1] + 1) for run in np.split(rows, runs)]
    return [pa.chunked_array([c for s in spans for c in column[s].chunks]) for column in columns]


def parse_block(block: str) -> tuple[int, int, int, int]:
    """The top, left, bottom and right of a range such as B2:P16."""
    from openpyxl.utils import column_index_from_string as column

    corner = r"\$?([A-Z]{1,3})\$?([0-9]{1,10})"
    if not (found := re.fullmatch(f"{corner}:{corner}", block.strip().upper())):
        raise InputError(f'The block {block!r} is not a range of cells like "B2:P16".')
    top, bottom = sorted([int(found[2]), int(found[4])])
    left, right = sorted([column(found[1]), column(found[3])])
    return top, left, bottom, right


def require_cells(name: str, height: int, width: int, size_limit: int) -> None:
    """Refuse a table whose empty cells, which take no room in its file, would fill the memory."""
    limits.require(f"The number of columns in {name}", width, limits.COLUMNS)
    limits.require(f"The number of cells in {name}", height * width, size_limit)
    limits.require_memory(f"The cells of {name}", 16 * height * width)


def pad_rows(rows: Sequence[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    """Rows of any length as `width` columns."""
    return [
        pa.chunked_array([[row[i] if i < len(row) else "" for row in rows]], pa.string())
        for i in range(width)
    ]


def _texts(values: pd.Series | pd.Index) -> pa.Array:
    if values.dtype.kind in "iu" or isinstance(values.dtype, pd.StringDtype):
        return pa.array(values.array).cast(pa.string()).fill_null("")
    pairs = zip(values.tolist(), values.isna().tolist(), strict=True)
    return pa.array(["" if absent else as_text(value) for value, absent in pairs], pa.string())
