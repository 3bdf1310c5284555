"""One sheet of an Excel workbook as a grid."""

import io
import warnings
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import openpyxl

from ...agents.errors import InputError
from .. import limits
from ..sources import Source
from .grid import HEAD, Grid, pad_rows, require_cells
from .text import as_text, find_name, listing
from .unpack import parsing, require_size

EXCEL_ROWS = 1_048_576


def read_sheet(source: Source, sheet: str | int | None, size_limit: int) -> Grid:
    """The values on a sheet. A formula gives the result that was saved with it."""
    with parsing(source.name, "an xlsx workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not read
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            if "[Content_Types].xml" not in archive.namelist():
                raise InputError(
                    f"{source.name} is a zip archive but no xlsx workbook. Unpack it, or save it "
                    "as xlsx or CSV."
                )
            # zipfile never unpacks more than the size that a member states.
            size = sum(member.file_size for member in archive.infolist())
        require_size(f"{source.name}, unpacked,", size, size_limit)
        # openpyxl refuses XML entities when defusedxml is installed.
        book = openpyxl.load_workbook(
            io.BytesIO(source.content), read_only=True, data_only=True, keep_links=False
        )
        page = _choose(source.name, book.worksheets, sheet)
        name = f"{source.name}, sheet {page.title!r}"
        rows, lines, width = [], [], 0
        for line, row in enumerate(page.iter_rows(), start=1):
            limits.require(f"The number of rows in {name}", line, EXCEL_ROWS)
            if row:
                width = max(width, len(row))
                require_cells(name, len(rows) + 1, width, size_limit)
                rows.append(list(map(_shown, row)))
                lines.append(line)
    return replace(Grid.of(name, pad_rows(rows, width), np.array(lines)), row_word="row")


def _shown(cell: Any) -> str:
    """Excel holds an id such as 007 as the number 7 in the format 000."""
    if type(cell.value) is int and not cell.number_format.strip("0"):
        return str(cell.value).zfill(len(cell.number_format))
    return as_text(cell.value)


def _choose(name: str, pages: list[Any], sheet: str | int | None) -> Any:
    """The sheet that was asked for, or else the only one with a table on it."""
    for page in pages:
        page.reset_dimensions()  # some programs state them wrongly
    if sheet is not None:
        return pages[find_name(sheet, [page.title for page in pages], "sheet", name)]
    tables = [page for page in pages if _has_table(page)] or pages[:1]
    if len(tables) > 1:
        raise InputError(
            f"{name} has several sheets: {listing((page.title for page in pages), 25)}. "
            'Choose one with sheet = "NAME".'
        )
    return tables[0]


def _has_table(page: Any) -> bool:
    rows = page.iter_rows(max_row=HEAD, values_only=True)
    return sum(sum(value is not None for value in row) > 1 for row in rows) > 1
