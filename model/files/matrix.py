"""Adjacency matrices: in a table, with or without labels, or as a NumPy or SciPy array."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from ...agents.errors import InputError
from .grid import NUMBERED, Grid
from .links import Links, require_players
from .numbers import is_missing, is_number, matches, mostly_numbers, parse_numbers
from .options import ReadOptions
from .text import compute, id_key, listing, require_distinct

TOTAL = re.compile(r"(?i)((grand|row|column) )?(totals?|sum)\b|all$")
NIL = "^[-–—]+$"  # how statistical tables print a zero


def array_links(name: str, matrix: Any, first_id: int, size_limit: int) -> Links:
    """The entries of a dense or sparse array, whose nodes are numbered from `first_id`."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{name} has shape {matrix.shape}, but a network's matrix is square.")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not values of type {matrix.dtype}.")
    require_players(name, count := matrix.shape[0], size_limit)
    if isinstance(matrix, np.ma.MaskedArray):
        matrix = np.ma.filled(matrix.astype(np.float64), np.nan)
    entries = sparse.coo_array(matrix, dtype=np.float64)
    # These two are copies, or the network would change whenever the user's matrix does.
    targets, weights = entries.col.astype(np.int32), entries.data.copy()
    ids = list(map(str, range(first_id, first_id + count)))
    links = Links(name, ids, entries.row, targets, weights, direction="ordered")
    blank_diagonal = np.isnan(weights) & (entries.row == targets)
    return links.where((weights != 0) & ~blank_diagonal)


def looks_like_matrix(grid: Grid, options: ReadOptions) -> bool:
    """Whether a table that has no Source and Target columns is a matrix."""
    if min(grid.height, grid.width) < 2:
        return False
    inner = grid.select(range(1, grid.width)).rows(slice(1, 30))
    if not (mostly_numbers(inner.cells()) or matches(inner.cells(), "(?i)^(true|false)$").all()):
        return False
    if grid.head[0] in NUMBERED and grid.height > grid.width:
        return False
    if not is_number(grid.head[0][0]) and grid.height <= 10 * grid.width + 30:
        columns = _keys(_column_labels(grid))
        shared = set(columns) & set(_keys(grid.columns[0][1:].to_pylist()))
        if 2 * len(shared) > len(columns):
            return True
    if abs(grid.height - grid.width) > 1:
        return False
    return grid.width > 3 or _is_small_matrix(grid, options)


def _is_small_matrix(grid: Grid, options: ReadOptions) -> bool:
    """Two or three edges between numbered nodes also make a square of numbers."""
    top, body = grid.head[0], grid.head[-grid.width :]
    if len(body) < grid.width or not all(is_number(row[0]) for row in body):
        return False
    if grid.height > grid.width and any(map(is_number, top)) and top != ["0", "1", "2"]:
        return False
    if not all(cell.isdecimal() for row in body for cell in row[:2]):
        return True
    if all(re.fullmatch(r"0([.,]0*)?|-*", row[index]) for index, row in enumerate(body)):
        return True
    if grid.height > grid.width or grid.comments or options.weight or options.probability:
        return False
    if all(cell in ("0", "1") for row in body for cell in row):
        return True
    if grid.width == 2 or not all(row[2].lstrip("-").isdigit() for row in body):
        return False
    raise InputError(
        f"{grid.name} could be a {grid.width} × {grid.width} matrix or a list of {grid.height} "
        'edges. Set layout = "matrix" or layout = "edges".'
    )


def matrix_links(grid: Grid, options: ReadOptions, size_limit: int) -> Links:
    """The entries of a matrix in a table. Columns are matched to rows by their labels."""
    if min(grid.height, grid.width) < 2:
        raise InputError(f"{grid.name} has too few cells for a matrix of two nodes.")
    has_header, has_side = _find_labels(grid, options)
    body = grid.rows(slice(has_header, None)).select(range(has_side, grid.width))
    columns = (_column_labels(grid) if has_side else grid.head[0]) if has_header else None
    rows = grid.columns[0][has_header:].to_pylist() if has_side else None
    if rows is not None and "" in rows:
        raise InputError(f"{body.place(rows.index(''))} has no label.")
    if columns is not None and "" in columns:
        raise InputError(f"{grid.place(0, columns.index('') + has_side)} has no label.")
    if rows is not None and columns is not None:
        body = body.select(_match_labels(grid, rows, columns, options))
    elif body.height != body.width:
        raise InputError(
            f"{grid.name} has {body.height:,} rows and {body.width:,} columns of values, but a "
            'network\'s matrix is square. Choose its cells, such as block = "B2:F6".'
        )
    ids = rows or columns
    if ids is not None:
        require_distinct(ids, grid.name, "Give each row and column its own label.")

    values, dashes = _values(body, options)
    links = array_links(grid.name, values, 1, size_limit)
    sources, targets = links.sources, links.targets
    return replace(
        links,
        ids=ids or links.ids,
        tallies={"skipped_lines": grid.skipped, "missing_cells": dashes},
        place=lambda record: body.place(int(sources[record]), int(targets[record])),
    )


def with_labels(whole: Grid, top: int, left: int, bottom: int, right: int) -> Grid:
    """A block of the table, widened by the labels just above and beside it if they agree."""
    block = whole.block(top, left, bottom, right)
    wider = whole.block(top - 1, left - 1, bottom, right)
    grew = block.width and (wider.height, wider.width) == (block.height + 1, block.width + 1)
    if grew and _labels_agree(wider) and not is_number(wider.head[0][0]):
        return wider
    return block.compact()


def _labels_agree(grid: Grid) -> bool:
    """Whether the first row and the first column hold the same labels, each once."""
    above, beside = _keys(_column_labels(grid)), _keys(grid.columns[0][1:].to_pylist())
    return all(above) and sorted(set(above)) == sorted(beside)


def _keys(labels: list[str]) -> list[str]:
    return [id_key(label).casefold() for label in labels]


def _column_labels(grid: Grid) -> list[str]:
    """The header without its corner, which R may leave out, and R's V or X before a number."""
    top = grid.head[0]
    labels = top[:-1] if top[0] and not top[-1] else top[1:]
    numbered = all(row[0].isdecimal() for row in grid.head[1:])
    if numbered and all(re.fullmatch(r"[VX][0-9]+", label) for label in labels):
        return [label[1:] for label in labels] if len(labels) == grid.height - 1 else labels
    return labels


def _find_labels(grid: Grid, options: ReadOptions) -> tuple[bool, bool]:
    """Whether the first row, and the first column, hold labels."""

    def is_label(cell: str) -> bool:
        return not (is_number(cell) or is_missing(cell) or cell.lower() in ("true", "false"))

    top, side = grid.head[0], grid.columns[0].to_pylist()
    words_above, words_beside = (2 * sum(map(is_label, x[1:])) > len(x) - 1 for x in (top, side))
    square = grid.height == grid.width
    if options.header is not None:
        return options.header, words_beside or grid.width > grid.height - options.header
    if square and any(map(is_label, side)) and _labels_agree(grid):
        return True, True
    if words_above or words_beside:
        return words_above or square, words_beside or square or not is_label(top[0])

    # Numbers as labels: they are distinct, and the same along the top and down the side.
    def counts_up(cells: list[str]) -> bool:
        return any(cells == [str(i + start) for i in range(len(cells))] for start in (0, 1))

    if not square:
        taller, wider = grid.height == grid.width + 1, grid.width == grid.height + 1
        if not is_number(top[0]) and not (taller or wider):
            return True, True
        return taller and counts_up(top), wider and counts_up(side)
    labels = _column_labels(grid)
    if is_label(top[0]) and len(set(labels)) == len(labels) and all(map(str.isdigit, labels)):
        return True, True
    if not _labels_agree(grid):
        return False, False
    blank_diagonal = all(is_missing(row[index]) for index, row in enumerate(grid.head))
    if (not is_number(top[0]) or not top[-1]) and not blank_diagonal:
        return True, True
    if blank_diagonal or (len(labels) > 2 and counts_up(labels)):
        raise InputError(
            f"{grid.place(0)} could hold labels or weights. Set header = true or header = false."
        )
    return False, False


def _match_labels(
    grid: Grid, rows: list[str], columns: list[str], options: ReadOptions
) -> list[int]:
    """For each row, the position of the column with its label."""
    row_keys, column_keys = _keys(rows), _keys(columns)
    if len(set(row_keys)) < len(rows):  # some ids differ only in case
        row_keys, column_keys = list(map(id_key, rows)), list(map(id_key, columns))
    position = {key: index for index, key in enumerate(column_keys)}
    shared = set(row_keys) & set(column_keys)
    strays = [
        (kind, [label for label, key in zip(labels, found, strict=True) if key not in shared])
        for kind, labels, found in (("row", rows, row_keys), ("column", columns, column_keys))
    ]
    faults = [f"only a {kind} for {listing(labels, 3)}" for kind, labels in strays if labels]
    if not faults and TOTAL.match(rows[-1]) and options.block is None:
        faults = [f"a row and a column {rows[-1]!r}, which look like totals"]
    if not shared:
        raise InputError(
            f"The rows and columns of {grid.name} share no label. Label a matrix alike above and "
            "on the left, or for a list of edges set source_column and target_column."
        )
    if faults:
        size = 0
        for label, row, column in zip(rows, row_keys, column_keys, strict=False):
            if row not in shared or column not in shared or TOTAL.match(label):
                break
            size += 1
        block = f"{grid.address(0, 0)}:{grid.address(size, size)}" if size > 1 else "A1:F6"
        raise InputError(
            f"The matrix in {grid.name} has {', and '.join(faults)}. Give rows and columns the "
            f'same labels, or choose the cells of the network, such as block = "{block}".'
        )
    require_distinct(columns, f"The header of {grid.name}", "Give each column its own label.")
    return [position[key] for key in row_keys]


def _values(body: Grid, options: ReadOptions) -> tuple[np.ndarray, int]:
    """The cells as a matrix, and how many of them were dashes."""
    cells, dashes = body.cells(), 0
    try:
        cells.cast(pa.float64())
    except pa.ArrowInvalid:
        dashes = int(matches(cells, NIL).sum())
        for pattern, value in (f"{NIL}|^(?i:false)$", "0"), ("^(?i:true)$", "1"):
            cells = compute.replace_substring_regex(cells, pattern, value)

    def place(index: int) -> str:
        return body.place(index % body.height, index // body.height)

    values = parse_numbers(cells, place, body.separator, options.decimal)
    return values.reshape(body.width, body.height).T, dashes
