"""Which row of an edge list is its header, and what each column holds."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ...agents.errors import InputError
from .grid import NUMBERED, Grid, is_empty
from .numbers import is_missing, is_number, mostly_numbers
from .options import ReadOptions
from .text import compute, find_name, listing, name_key

_NODE = "(node|vertex)?(id|name|label)?"
ENDS = [
    (f"{_NODE}(source|src|from|origin|sender|start){_NODE}",
     f"{_NODE}(target|tgt|dst|dest|destination|to|receiver|recipient|end){_NODE}"),
    ("ego", "alter"),
    ("tail", "head"),
]  # fmt: skip
STEMS = "node|vertex|id|player|name|v"
# These could as well be ids, so they name columns only if they never come up again.
SHORT_ENDS = [
    ("u", "v"),
    ("i", "j"),
    *[(f"{stem}[1a]", f"{stem}[2b]") for stem in STEMS.split("|")],
]
WEIGHT = r"(edge|link)?weights?(\(.*\))?"
LIKE_WEIGHT = r"(w|value|strength|count|amount|flow|volume|freq|frequency|intensity)(\(.*\))?"
PROBABILITY = "(edge|link)?prob(ability|abilities)?"
TIME = r"[0-9]{9,10}|1[0-9]{12}|(19|20)[0-9]{2}[01][0-9][0-3][0-9]"  # seconds, ms or 20240131
NOT_WEIGHT = "|unnamed.*|(edge)?id|index|key|label|type|kind|time(stamp|set)?|date|year"


@dataclass(frozen=True)
class Columns:
    """The position of each column that an edge list uses."""

    source: int
    target: int
    weight: int | None
    probability: int | None
    type: int | None


def find_header(grid: Grid, options: ReadOptions) -> int | None:
    """The row that names both ends of the edges, whatever stands above it."""
    if options.header is False:
        return None
    stated = [name for name in (options.source_column, options.target_column) if name is not None]
    wanted = {name_key(name) for name in stated if isinstance(name, str) and not name.isdigit()}
    for index, row in enumerate(grid.head):
        if wanted and wanted <= set(map(name_key, row)):
            return index
        if ends := _ends(row, ENDS):
            # Further down, "from" and "to" may be nodes, in a network of words.
            return None if index and _recurs(grid, index, ends) else index
        ends = None if any(map(is_number, row)) else _ends(row, SHORT_ENDS)
        series = named(row[:50], f"({STEMS})4") is not None  # as above a matrix
        if ends and not series and grid.below_title().lines[0] == grid.lines[index]:
            return None if _recurs(grid, index, ends) else index
    return None


def split_header(grid: Grid, options: ReadOptions) -> tuple[list[str] | None, Grid]:
    """The names of the columns, if there are any, and the rows of edges."""
    if (row := find_header(grid, options)) is not None:
        grid = grid.below_title(row)
        return grid.head[0], grid.rows(slice(1, None))
    grid = _without_marked_lines(grid.below_title())
    if grid.width < 2:
        raise InputError(
            f"{grid.name} has one column, and an edge needs two. If another character stands "
            'between its cells, name it, such as separator = ":".'
        )
    if _starts_with_header(grid) if options.header is None else options.header:
        return grid.head[0], grid.rows(slice(1, None))
    for comment in grid.comments[:10]:  # SNAP and numpy.savetxt put the header in a comment
        names = re.split(r"[\s,;]+", comment.strip("#%/ "))
        if len(names) == grid.width and _ends(names, ENDS):
            return names, grid
    return None, grid


def choose_columns(names: list[str] | None, body: Grid, options: ReadOptions) -> Columns:
    """Give each column its role: as the user states, as the header names it, or by its place."""
    header = names or [""] * body.width

    def stated(wanted: str | int | None) -> int | None:
        if wanted is None or wanted == "none":
            return None
        return find_name(wanted, header, "column", body.name)

    source, target = stated(options.source_column), stated(options.target_column)
    weight, probability = stated(options.weight), stated(options.probability)
    free = [i for i in range(body.width) if i not in (source, target, weight, probability)]
    if options.probability is None:
        probability = named(header, PROBABILITY, free)
    if options.weight is None:
        weight = named_weight(header, free)
    kind = named(header, "type", free)
    free = [i for i in free if i not in (weight, probability, kind)]
    free = [i for i in free if not is_empty(body.columns[i][:1000]).all()]

    if source is None or target is None:
        ends = _ends(header, ENDS + SHORT_ENDS)
        first, second = ends or _unnamed_ends(names, body, free, source, target)
        source, target = first if source is None else source, second if target is None else target
    if source == target:
        raise InputError(
            f"{body.name}: edges cannot start and end in the same column. Set both "
            "source_column and target_column."
        )
    free = [i for i in free if i not in (source, target)]
    if names is not None:
        _refuse_overflow(names, body, free)
    if weight is None and options.weight is None:
        weight = _unnamed_weight(names, body, free)
        if names is None and free and options.source_column is options.target_column is None:
            _refuse_other_ends(body, weight)
    return Columns(source, target, weight, probability, kind)


def named(names: list[str], pattern: str, among: list[int] | None = None) -> int | None:
    """The first position whose name fits the pattern."""
    among = list(range(len(names))) if among is None else among
    return next((i for i in among if re.fullmatch(pattern, name_key(names[i]))), None)


def named_weight(names: list[str], among: list[int]) -> int | None:
    weight = named(names, WEIGHT, among)
    return named(names, LIKE_WEIGHT, among) if weight is None else weight


def refuse_unknown_weights(owner: str, candidates: list[str]) -> None:
    """Ask about numbers that may be strengths, but may as well be distances or dates."""
    candidates = [name for name in candidates if not re.fullmatch(NOT_WEIGHT, name_key(name))]
    if candidates:
        raise InputError(
            f"{owner} has numbers under {listing(candidates)}, which may be link strengths. "
            f'Set weight = "{candidates[0]}" to use them, or weight = "none".'
        )


def _ends(row: list[str], pairs: list[tuple[str, str]]) -> tuple[int, int] | None:
    names = [cell.lstrip("#%") for cell in row[:50]]
    for start, end in pairs:
        source = named(names, start)
        if source is not None and (target := named(names, end)) is not None:
            return source, target
    return None


def _recurs(grid: Grid, row: int, ends: tuple[int, int]) -> bool:
    """Whether a cell of this row comes up again further down, as an id would."""
    return any(
        compute.index(grid.columns[column][row + 1 :], grid.head[row][end]).as_py() >= 0
        for column in {0, *ends}
        for end in ends
    )


def _all_digits(grid: Grid) -> bool:
    return all(compute.all(compute.ascii_is_decimal(c)).as_py() for c in grid.columns[:2])


def _without_marked_lines(grid: Grid) -> Grid:
    """Among numbered nodes, a row that starts with # or % is a comment and not an id."""
    marked = np.asarray(compute.starts_with(grid.columns[0], "#"), dtype=bool)
    marked = marked | np.asarray(compute.starts_with(grid.columns[0], "%"), dtype=bool)
    if not marked.any() or not _all_digits(rest := grid.rows(~marked)):
        return grid
    comments = [" ".join(row) for row in grid.rows(marked).head]
    skipped = grid.skipped + int(marked.sum())
    return replace(rest, comments=[*grid.comments, *comments], skipped=skipped).compact()


def _starts_with_header(grid: Grid) -> bool:
    """Whether a first row without any known name is a header all the same."""
    first, body = grid.head[0], grid.rows(slice(1, None))
    if first in NUMBERED or (name_key(first[0]) == "id" and not _recurs(grid, 0, (0, 0))):
        return True
    if not body.height:
        return not all(map(is_number, first[2:]))
    if all(map(is_number, first[:2])):
        return _is_numeric_header(first, body)
    numeric = [i for i in range(2, grid.width) if mostly_numbers(body.columns[i][:1000])]
    if any(not is_number(first[i]) and not is_missing(first[i]) for i in numeric):
        return True
    if _recurs(grid, 0, (0, 1)):
        return False
    if numeric and not _all_digits(body):
        return False
    if not numeric and _all_digits(body) and not any(map(is_number, first)):
        return True
    raise InputError(
        f"{grid.place(0)}: {listing(first[:2])} could be a header or an edge. "
        "Set header = true or header = false."
    )


def _is_numeric_header(first: list[str], body: Grid) -> bool:
    """pandas numbers unnamed columns, and some lists open with their counts of nodes and edges."""
    rival = ""
    if first == [str(index) for index in range(len(first))]:
        if not any(is_number(cell) for row in body.head for cell in row[:2]):
            return True
        if len(first) == 3 and body.height > 3 and all("." in row[2] for row in body.head):
            rival = "the numbers of its columns"
    elif first[1] == str(body.height) and body.height > 3:
        nodes = compute.count_distinct(body.select([0, 1]).cells()).as_py()
        rival = "its numbers of nodes and edges" * (first[0] == str(nodes))
    if rival:
        raise InputError(
            f"{body.name} starts with an edge, or with {rival}. "
            "Set header = true to skip it, or header = false."
        )
    return False


def _unnamed_ends(
    names: list[str] | None, body: Grid, free: list[int], source: int | None, target: int | None
) -> tuple[int, int]:
    """The first two columns, unless a header shows that there are others to choose from."""
    if names is not None and source is None and target is None and name_key(names[0]) == "id":
        raise InputError(
            f"{body.name} looks like a table of players, not a network. If it does list edges, "
            "set source_column and target_column."
        )
    if names is not None and sum(bool(names[index]) for index in free) > 1:
        # pandas and R write their row numbers without a name.
        free = [i for i in free if names[i] or not mostly_numbers(body.columns[i][:99])]
    ends = [index for index in (source, target) if index is not None]
    ends, rest = (ends + free)[:2], (ends + free)[2:]
    only_numbers_follow = len(rest) < 2 and all(mostly_numbers(body.columns[i][:99]) for i in rest)
    if len(ends) < 2 or not (names is None or only_numbers_follow):
        raise InputError(
            f"Cannot tell which columns of {body.name} hold the two ends of an edge"
            f"{f' among {listing(names)}' if names else ''}. Name them Source and Target, or set "
            'source_column and target_column. For a matrix, set layout = "matrix".'
        )
    return (ends[1], ends[0]) if target is not None else (ends[0], ends[1])


def _refuse_overflow(names: list[str], body: Grid, free: list[int]) -> None:
    """Cells past the end of the header mean that a name or a number was split in two."""
    last = max(index for index, name in enumerate(names) if name)
    for column in range(last + 1, body.width):
        filled = ~is_empty(body.columns[column])
        if filled.any() and (column in free or not filled[:1000].any()):
            raise body.overflow(int(filled.argmax()))


def _unnamed_weight(names: list[str] | None, body: Grid, free: list[int]) -> int | None:
    """Without a header, a third column is the weight, as long as nothing else could be."""
    numeric = [index for index in free if mostly_numbers(body.columns[index][:1000])]
    if names is not None:
        refuse_unknown_weights(body.name, [names[index] for index in numeric])
        return None
    times = [i for i in numeric if all(re.fullmatch(TIME, row[i]) for row in body.head)]
    if len(numeric) > 1 or times or any(index < 2 for index in numeric):
        raise InputError(
            f"{body.name} has no header to say what its {body.width} columns hold. For a list of "
            f'edges set weight = {numeric[0] + 1} (its column) or weight = "none"; for a matrix, '
            'layout = "matrix".'
        )
    if numeric:
        return numeric[0]
    for column in range(2, body.width):
        # Uneven rows of words are names that were split at their spaces.
        empty = is_empty(body.columns[column])
        if empty.any() and not empty.all():
            raise InputError(
                f"{body.place(int(empty.argmin()))} has more cells than other rows. Put quotes "
                'round names that hold the separator, or set weight = "none" to ignore the rest.'
            )
    return None


def _refuse_other_ends(body: Grid, weight: int | None) -> None:
    """Ask when the third column of a list without a header may hold nodes.

    Words there may, as in "Ann likes Bob". So may numbers that are more like the second column than
    the first is, as when a time or a row number comes first.
    """
    if weight is not None:
        first, second, third = (set(cells[:10_000].to_pylist()) for cells in body.columns[:3])
        before, after = (len(second & other) / len(second | other) for other in (first, third))
        if body.height < 5 or after < before + 0.25:
            return
    ends = (1, 3) if weight is None else (2, 3)
    raise InputError(
        f"{body.place(0)}: which of {listing(body.head[0])} are the two ends of the edge? Name "
        f"their columns, such as source_column = {ends[0]} and target_column = {ends[1]}. An "
        "adjacency list must be rewritten with a row for each edge."
    )
