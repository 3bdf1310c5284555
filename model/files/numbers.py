"""Numbers as people write them: with a decimal point or comma, grouped digits, $ or %."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from ...agents.errors import InputError
from .text import compute

MISSING = r"(?i)^(|#?n/?a|nan|null|none|\.+|\?|[-–—]+)$"
_SPACES = " '’\xa0\u202f"
_MONEY = "$€£¥"


def _pattern(mark: str) -> str:
    group = f"[{_SPACES}{',' if mark == '.' else '.'}]"
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+)"
    digits = rf"({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)"
    return rf"^[-+−]?([{_MONEY}] ?)?{digits}([eE][-+]?[0-9]+|[{_SPACES}]?[%{_MONEY}])?$"


WRITTEN_WITH = {mark: _pattern(mark) for mark in ".,"}
NUMBER = "|".join(WRITTEN_WITH.values())


def is_number(cell: str) -> bool:
    return re.match(NUMBER, cell) is not None


def is_missing(cell: str) -> bool:
    return re.match(MISSING, cell) is not None


def matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return np.asarray(compute.match_substring_regex(cells, pattern), dtype=bool)


def mostly_numbers(cells: pa.ChunkedArray) -> bool:
    """Whether numbers outnumber the other text among the cells that hold anything."""
    return bool(2 * matches(cells, NUMBER).sum() > (~matches(cells, MISSING)).sum())


def parse_numbers(
    cells: pa.ChunkedArray, place: Callable[[int], str], separator: str, decimal: str | None
) -> np.ndarray:
    """The cells as floats, with NaN where one is missing. They share one decimal mark."""
    if decimal == "." or (decimal is None and separator != ";"):
        try:
            return np.asarray(cells.cast(pa.float64()))
        except pa.ArrowInvalid:
            pass  # Some cell is empty or not a plain number, which takes the slower look below.
    fits = {mark: matches(cells, pattern) for mark, pattern in WRITTEN_WITH.items()}
    mark = decimal or _decimal_mark(cells, fits, place, separator)
    if (wrong := ~fits[mark] & ~matches(cells, MISSING)).any():
        index = int(wrong.argmax())
        cell = cells[index].as_py()
        detail = f" with {mark!r} as its decimal mark, like the others" if is_number(cell) else ""
        raise InputError(f"{place(index)}: {cell[:60]!r} is not a number{detail}.")
    cells = compute.if_else(fits[mark], cells, "nan")
    ignored = f"[{_SPACES}{_MONEY}{',' if mark == '.' else '.'}]"
    cells = compute.replace_substring_regex(cells, ignored, "")
    for written, plain in (",", "."), ("−", "-"), ("%", "e-2"):
        cells = compute.replace_substring(cells, written, plain)
    return np.asarray(cells.cast(pa.float64()))


def _decimal_mark(
    cells: pa.ChunkedArray, fits: dict[str, np.ndarray], place: Callable[[int], str], separator: str
) -> str:
    """The mark that most cells need. If all could be read both ways, like 1,234, the usual one."""
    points, commas = (fits["."] & ~fits[","]).sum(), (fits[","] & ~fits["."]).sum()
    if points or commas:
        return "." if points >= commas else ","
    usual, other = ",." if separator == ";" else ".,"
    if (doubtful := fits[usual] & matches(cells, f"[{other}]")).any():
        index = int(doubtful.argmax())
        raise InputError(
            f"{place(index)}: the {other!r} in {cells[index].as_py()} could mark decimals or "
            f'thousands. Set decimal = "{other}" for decimals or decimal = "{usual}" for thousands.'
        )
    return usual
