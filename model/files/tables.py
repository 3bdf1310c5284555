"""A file as a grid of cells, whether it is a workbook or text."""

from ...agents.errors import InputError
from ..sources import Source
from .delimited import read_delimited
from .grid import Grid
from .options import ReadOptions
from .unpack import utf8


def is_workbook(source: Source) -> bool:
    return source.content.startswith(b"PK\x03\x04")


def read_table(source: Source, options: ReadOptions, size_limit: int) -> Grid:
    if source.content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{source.name} is an old or password-protected workbook. Save it as xlsx or CSV."
        )
    if is_workbook(source) or options.format == "xlsx":
        from .workbook import read_sheet

        return read_sheet(source, options.sheet, size_limit)
    if options.sheet is not None:
        raise InputError(f"{source.name} is not a workbook, so it has no sheet {options.sheet!r}.")
    return read_delimited(
        source.name, utf8(source, options.encoding), options.separator, size_limit
    )
