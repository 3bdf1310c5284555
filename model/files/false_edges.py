"""Rows and cells that would pass for edges and ids, and so make phantom nodes."""

import re

from ...agents.errors import InputError
from .grid import HEAD, Grid
from .numbers import is_number, matches
from .text import compute


def refuse_false_rows(names: list[str] | None, body: Grid, ends: list[int]) -> None:
    """Stop at a second header, as in files joined end to end, and at a note under the table."""
    if names is not None and all(names[end] for end in ends):
        repeats = compute.and_(*(compute.equal(body.columns[end], names[end]) for end in ends))
        if (row := compute.index(repeats, True).as_py()) >= 0 and not is_number(names[ends[0]]):
            raise InputError(f"{body.place(row)} repeats the header. Delete that row.")
    tail = body.rows(slice(-HEAD, None))
    if (notes := matches(tail.columns[0], r"(?i)^(sources?|notes?) ?:( |$)")).any():
        raise InputError(
            f"{tail.place(int(notes.argmax()))} looks like a note and not an edge. Delete it, or "
            'start it with "# ".'
        )


def refuse_false_ids(names: list[str] | None, ends: Grid, ids: list[str]) -> None:
    """`ends` has the two columns from which the `ids` were taken."""
    if ends.height and (doubt := _doubt(names is not None, ends, ids)):
        raise InputError(
            f'{ends.name} {doubt}, or set layout = "edges" to keep the ids as they are.'
        )


def _doubt(named: bool, ends: Grid, ids: list[str]) -> str:
    def throughout(*patterns: str) -> bool:
        return all(all(map(re.fullmatch, patterns, row)) for row in ends.head)

    cells, example = [cell for row in ends.head for cell in row], ", ".join(ends.head[0])
    fractions = [cell for cell in cells if re.fullmatch(r"-?\d*[.,]0*[1-9]\d*", cell)]
    if not named and fractions and all(map(is_number, cells)):
        return (
            f"is no square matrix, and {fractions[0]} is an unlikely id in a list of edges. "
            "Check for a missing row or column"
        )
    if throughout(r"[(\[][^)\]]*", r"[^(\[]*[)\]],?"):
        return f"has brackets round its edges, as in {example}. Remove them"
    if throughout(r"\d+", r"\d+\.0") or throughout(r"\d+\.0", r"\d+"):
        return f"has ids that end in .0 in one column only, as in {example}. Write them alike"
    lists = [id for id in ids if ";" in id or "," in id]
    known = set(ids) if lists else set()
    for id in lists:
        if known.issuperset(re.split(r" *[;,] *", id)):
            return f"has several ids in the cell {id[:60]!r}. Give each edge its own row"
    return ""
