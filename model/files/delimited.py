"""Text files of separated cells: finding the separator and the comments, then parsing fast."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ...agents.errors import InputError
from .grid import Grid, gather, pad_rows, require_cells
from .numbers import is_number
from .unpack import parsing

SAMPLE_LINES = 100
# A mark that runs straight into a word may start an id, such as #python, so it is left for later.
# The rule under the header of a Markdown or SQL table counts as a comment too.
COMMENT = re.compile(rb"\n[ \t]*(?:(?:[#%]|//)(?:[ #%=*-][^\n]*)?|[|+: ]*---[-|+: ]*)(?=\n)")
# A row that starts with a mark and has too few or too many cells is a comment.
MARKS = ("#", "%")


def read_delimited(name: str, text: bytes, separator: str | None, size_limit: int) -> Grid:
    """The cells of UTF-8 text with Unix line ends."""
    text, comments = _blank_comments(text)
    size, text = len(text), text.lstrip(b"\n")
    first_line = 1 + size - len(text)
    if not text or text.isspace():
        raise InputError(f"{name} holds no data.")

    with parsing(name, "a table"):
        separator = _named(separator) if separator else _find_separator(_sample(text))
        text = _tidy(text, separator)
        width, _ = _usual_width(_sample(text), separator)
        require_cells(name, text.count(b"\n"), width, size_limit)
        columns, records, uneven = _parse(text, separator, width)
    if (
        b'"' in text
        and text.count(b'"') % 2
        and (line := _unclosed_quote(text, separator)) is not None
    ):
        raise InputError(f'{name}, line {first_line + line}: a quote (") is never closed.')
    del text

    rows = {number: row for number, row in uneven.items() if any(cell.strip() for cell in row)}
    comments += [separator.join(row) for row in rows.values() if row[0].startswith(MARKS)]
    rows = {number: row for number, row in rows.items() if not row[0].startswith(MARKS)}
    if rows:
        width = max(width, *map(len, rows.values()))
        require_cells(name, len(records) + len(rows), width, size_limit)
        columns, records = _insert(columns, records, rows, width)
    grid = Grid.of(name, columns, records + first_line)
    return replace(grid, separator=separator, comments=comments, skipped=len(comments))


def _blank_comments(text: bytes) -> tuple[bytes, list[str]]:
    """The text with empty lines for its comments, so that lines keep their numbers, and those."""
    if not text.endswith(b"\n"):
        text += b"\n"
    # Comments are nearly always at the top, so the slow search ends at the last mark.
    marks = [text.rfind(mark) for mark in (b"#", b"%", b"/")] + [text.rfind(b"---", 0, 4096)]
    end = text.find(b"\n", max(0, *marks)) + 1
    top = b"\n" + text[:end]
    comments = [comment.decode().strip() for comment in COMMENT.findall(top)]
    if comments:
        text = b"".join([COMMENT.sub(b"\n", top)[1:], memoryview(text)[end:]])
    return text, comments


def _named(separator: str) -> str:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator.lower(), separator)
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise InputError(f'The separator must be one character, "tab" or "space": {separator!r}.')
    return separator


def _sample(text: bytes) -> list[str]:
    lines = (line for line in io.BytesIO(text) if line.strip())
    return [line.decode().rstrip("\n") for _, line in zip(range(SAMPLE_LINES), lines, strict=False)]


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
    if '"' not in line or separator not in line:
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _usual_width(lines: list[str], separator: str) -> tuple[int, float]:
    """The commonest number of cells above one, and the share of the lines that have it."""
    widths = Counter(len(_split(line, separator)) for line in reversed(lines))
    del widths[1], widths[0]
    width, count = widths.most_common(1)[0] if widths else (1, 0)
    return width, count / len(lines)


def _find_separator(lines: list[str]) -> str:
    """The character that splits the lines most evenly. Spaces come last, as names have them."""
    words = [line.split() for line in lines]
    if any(re.search(r"[0-9] [ \t]*[0-9]", line) for line in lines) and all(
        is_number(word) and "," not in word for line in words for word in line
    ):
        return " "  # numbers between both spaces and tabs
    if all(line.endswith("}") and " {" in line for line in lines):
        return " "
    shares = {separator: _usual_width(lines, separator)[1] for separator in "\t;,|"}
    spaced_width, spaced_share = _usual_width(lines, " ")
    if max(shares["\t"], shares[";"], shares["|"], spaced_share * (spaced_width > 2)) > 0.5:
        # Something else splits the lines, so a comma between digits may be a decimal mark.
        without_decimals = [re.sub(r"(?<![,\d])(\d+),(\d+)(?![,\d])", r"\1.\2", x) for x in lines]
        if sum("," in line for line in without_decimals) <= len(lines) / 2:
            shares[","] = 0
    best = max(shares, key=lambda separator: shares[separator])
    present = sum(best in line for line in lines) / len(lines)
    return best if shares[best] > 0 and (present > 0.5 or shares[best] >= spaced_share) else " "


def _tidy(text: bytes, separator: str) -> bytes:
    """Remove the spaces that pyarrow would take for cells, or for the start of one."""
    if separator != " ":
        if separator.encode() + b' "' in text:
            padding = rb'("[^"]*")|(?<=%s) +(?=")' % re.escape(separator.encode())
            text = re.sub(padding, rb"\1", text)
        return text
    text = text.replace(b"\t", b" ")
    if b"#" in text and b" # " in text:  # a comment after the cells
        text = re.sub(rb'("[^"\n]*")| # [^\n]*', rb"\1", text)
    if b"{" in text:  # networkx writes an edge's attributes as a dict, which is one cell
        text = re.sub(
            rb" (\{[^{\n]*\})(?=\n)", lambda found: b' "%s"' % found[1].replace(b'"', b"'"), text
        )
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b"\n ", b"\n").replace(b" \n", b"\n").removeprefix(b" ")


def _parse(
    text: bytes, separator: str, width: int
) -> tuple[list[pa.ChunkedArray], np.ndarray, dict[int, list[str]]]:
    """The rows of `width` cells as columns, their numbers from 0, and the other rows by number."""
    uneven: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    block_size = (1 << 22) + width * (1 << 14)  # so that a wide table is not cut into crumbs
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        # With threads, pyarrow does not know the number of a row.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in text,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    records = np.arange(table.num_rows + len(uneven), dtype=np.uint32)
    records = np.delete(records, list(uneven)) if uneven else records
    return table.columns, records, {n: _split(line, separator) for n, line in uneven.items()}


def _insert(
    columns: list[pa.ChunkedArray], records: np.ndarray, rows: dict[int, list[str]], width: int
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """Put the shorter and longer rows back in their places, padding all to one width."""
    columns += [pa.chunked_array([pa.repeat("", len(records))])] * (width - len(columns))
    records = np.concatenate([records, np.array(list(rows), records.dtype)])
    order = records.argsort(kind="stable")
    pairs = zip(columns, pad_rows(list(rows.values()), width), strict=True)
    joined = [pa.chunked_array(column.chunks + extra.chunks) for column, extra in pairs]
    return gather(joined, order), records[order]


def _unclosed_quote(text: bytes, separator: str) -> int | None:
    """The line, from 0, of a quote that would swallow the rest of the file into one cell."""
    opening = rb'(?:^|(?<=[\n%s]))"(?:[^"]|"")*+("?)' % re.escape(separator.encode())
    for cell in re.finditer(opening, text):
        if not cell[1]:
            return text.count(b"\n", 0, cell.start())
    return None
