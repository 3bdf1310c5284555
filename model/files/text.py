"""Ids and names as text, and what counts as the same one."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute

from ...agents.errors import InputError

# pyarrow makes its compute functions at import time, where a type checker cannot see them.
compute: Any = pyarrow.compute


def as_text(value: Any) -> str:
    """A cell or node as an id. Spreadsheets and pandas turn the id 12 into 12.0, so undo that."""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value)


def id_key(id: str) -> str:
    """The same for ids that look the same, however their accents, spaces and quotes are stored."""
    if id.isascii():
        return id
    return unicodedata.normalize("NFC", id).replace("\xa0", " ").replace("’", "'")


def loose_keys(texts: Sequence[str]) -> pa.Array:
    """The same for texts that may be slips for each other, such as Bob, BOB and "Bob."."""
    keys = pa.array(texts, pa.large_string())
    if not compute.all(compute.string_is_ascii(keys)).as_py():
        keys = pa.array([unicodedata.normalize("NFKC", text) for text in texts], pa.large_string())
    return compute.replace_substring_regex(compute.utf8_lower(keys), r"\.0*$", "")


def name_key(name: str) -> str:
    """The same for names of columns that differ only in case, spaces, hyphens or underscores."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def find_name(wanted: str | int, names: Sequence[str], noun: str, owner: str) -> int:
    """The position of a column, sheet or attribute, given by name or by number from 1."""
    text = str(wanted)
    if isinstance(wanted, str):
        matches = [i for i, name in enumerate(names) if name == text] or [
            i for i, name in enumerate(names) if name_key(name) == name_key(text)
        ]
        if len(matches) > 1:
            raise InputError(f"{owner} has more than one {noun} called {text!r}. Rename one.")
        if matches:
            return matches[0]
    if re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= len(names):
        return int(text) - 1
    if text in names:  # a number too large to be a position, such as the sheet 2015
        return names.index(text)
    choices = listing(filter(None, names), 25) or f"{len(names)} without a name"
    raise InputError(f"{owner} has no {noun} {wanted!r}. It has {choices}.")


def listing(names: Iterable[str], most: int = 5) -> str:
    """The first few names, quoted, for a message."""
    names = list(names)
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def require_distinct(ids: Sequence[str], where: str, fix: str) -> None:
    seen: set[str] = set()
    for id in ids:
        if (key := id_key(id)) in seen:
            raise InputError(f"{where} has the id {id!r} more than once. {fix}")
        seen.add(key)
