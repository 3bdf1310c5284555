"""The values that one key takes in a study: lists and ranges, typed or given in Python."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...agents.errors import InputError
from ...agents.parts import Family, Part
from .. import limits
from ..experiments.keys import parse_value

MOST_POINTS = 1_000_000

_RANGE = re.compile(r"([-+]?[\d.][^:]*):([^:]*)(?::(?!\s*log$)([^:]*))?(:\s*log)?")
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|.""", re.DOTALL)


class Range(NamedTuple):
    """From `first` to `last`, both included. One without `steps` is there to be sampled."""

    first: float
    last: float
    steps: int | None
    logarithmic: bool

    def spaced(self, whole: bool) -> list[float]:
        assert self.steps is not None
        values = self._between(self.first, self.last, np.linspace(0, 1, self.steps))
        return _tidy(np.round(values) if whole else values)

    def sampled(self, shares: np.ndarray, whole: bool) -> list[float]:
        """The values at these shares of the way. Whole ends get as wide a cell as the others."""
        low, high = sorted((self.first, self.last))
        if not whole:
            return _tidy(self._between(low, high, shares))
        low, high = math.ceil(low), math.floor(high)
        return _tidy(np.minimum(np.floor(self._between(low, high + 1, shares)), high))

    def _between(self, first: float, last: float, shares: np.ndarray) -> np.ndarray:
        if self.logarithmic:
            return first * (last / first) ** shares
        values = first * (1 - shares) + last * shares
        return np.where(abs(values) < 1e-14 * min(abs(first), abs(last)), 0.0, values)


def _tidy(values: np.ndarray) -> list[float]:
    """0.3 for 0.30000000000000004, so that a finer range finds the points of a coarser one."""
    return [plain(float(f"{value:.12g}")) for value in values]


def entries(key: str, given: Any) -> list[Any]:
    """What was given for a key, as a list of plain values and `Range`s."""
    try:
        if isinstance(given, str):
            found = [_entry(text.strip()) for text in _split(given)]
        elif isinstance(given, Iterable) and not isinstance(given, Part | Mapping):
            found = [plain(value) for value in given]
            found = sorted(found, key=text_of) if isinstance(given, set | frozenset) else found
        else:
            found = [plain(given)]
        if not found:
            raise InputError("it has no values.")
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
    return found


def plain(value: Any) -> Any:
    """A value as JSON holds it, and with one spelling: 1.0 and 1 are the same point."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Part):
        value = value.given() | ({"kind": value.kind} if isinstance(value, Family) else {})
    if isinstance(value, Mapping):
        return {str(name): plain(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, Path):
        return value.as_posix()
    if value is None or isinstance(value, str | int):
        return value
    raise InputError(
        f"a {type(value).__name__} cannot be a cell of the results. Vary numbers, text, lists or "
        "tables of settings. For networks, save each to a file and vary the path."
    )


def text_of(value: Any) -> str:
    """The one text of a plain value, by which a point is known."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _split(text: str) -> Iterator[str]:
    """At the commas that are outside brackets and quotes."""
    depth, start = 0, 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if token[0] == "," and depth == 0:
            yield text[start : token.start()]
            start = token.end()
    yield text[start:]


def _entry(text: str) -> Any:
    if not text:
        raise InputError("a value is missing. Separate values by single commas, as in 0.2,0.8.")
    if not (match := _RANGE.fullmatch(text)):
        return plain(parse_value(text))
    try:
        first, last = float(match[1]), float(match[2])
        steps = None if match[3] is None else int(match[3])
    except ValueError:
        first, last, steps = math.nan, math.nan, None
    if not math.isfinite(last - first) or (steps is not None and steps < 2):
        raise InputError(
            f'"{text}" is not a range. Write FIRST:LAST:COUNT with a count of 2 or more, such as '
            "0.1:1:10, and add :log for equal ratios."
        )
    if match[4] and min(first, last) <= 0:
        raise InputError(f'"{text}" is logarithmic, so both of its ends must be above 0.')
    limits.require("the count", steps or 0, MOST_POINTS)
    return Range(first, last, steps, bool(match[4]))
