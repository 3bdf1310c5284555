"""The one way in for a user's network: telling the format, and handing over to its reader."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import ValidationError
from scipy import sparse

from ...agents.errors import InputError
from .. import limits
from ..sources import Source
from . import graphs
from .edge_header import find_header
from .edge_list import edge_list_links, konect_header
from .grid import Grid, parse_block
from .links import Links, assemble
from .loaded import LoadedNetwork
from .matrix import array_links, looks_like_matrix, matrix_links, with_labels
from .options import Format, ReadOptions
from .tables import is_workbook, read_table
from .text import as_text
from .unpack import parsing, unpack, utf8

# How each format starts. Content decides before the name, as many files have no useful suffix.
OPENINGS: dict[Format, bytes] = {
    "graphml": rb"\A\s*(?=<)(?s:.*?)<graphml\b",
    "gexf": rb"\A\s*(?=<)(?s:.*?)<gexf\b",
    "matrixmarket": rb"\A\s*%%?matrixmarket\b",
    "pajek": rb"^[ \t]*\*vertices\s+\d",
    "gml": rb"^[ \t]*graph\s*\[",
}
SUFFIXES: dict[str, Format] = {".graphml": "graphml", ".gexf": "gexf", ".gml": "gml"}
UNSUPPORTED = re.compile(
    r"\.(json|dot|gv|dl|xml|html|toml|tgf|gdf|lgl|adjlist|npy|npz|mat|rds|dta|pkl|parquet|bz2|xz)"
)


def read_network(source: Any, *, size_limit: int = limits.BYTES, **options: Any) -> LoadedNetwork:
    """Read a path, a `Source`, a networkx graph, a NumPy or SciPy matrix, or a DataFrame.

    `options` are the fields of `ReadOptions`. `size_limit` bounds the bytes of a file once it is
    unpacked, and also the number of nodes or cells that it may claim to have.
    """
    try:
        chosen = ReadOptions(**options)
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] == "extra_forbidden":
            fault["msg"] = f"There is no such option. Try {', '.join(ReadOptions.model_fields)}"
        raise InputError(f"Option {fault['loc'][0]}: {fault['msg']}.") from None
    links = _links(source, chosen, size_limit)
    pa.default_memory_pool().release_unused()  # or Arrow would keep the memory of the cells
    return assemble(links, chosen)


def _links(source: Any, options: ReadOptions, size_limit: int) -> Links:
    if isinstance(source, str | Path | Source):
        return _file_links(unpack(source, size_limit), options, size_limit)
    if isinstance(source, pd.DataFrame):
        return _frame_links(source, options, size_limit)
    if isinstance(source, np.ndarray) or sparse.issparse(source):
        return _as_matrix(array_links("The matrix", source, 0, size_limit), options)
    import networkx as nx

    if isinstance(source, nx.Graph):
        return graphs.networkx_links(source, options)
    raise InputError(
        f"Cannot read a network from a value of type {type(source).__name__}. Give a path, a "
        "networkx graph, a NumPy or SciPy matrix, or a DataFrame."
    )


def _file_links(source: Source, options: ReadOptions, size_limit: int) -> Links:
    name, kind = source.name, options.format or _find_format(source)
    if kind in ("table", "xlsx"):
        grid = read_table(source, options, size_limit)
        del source  # a large file's bytes are not needed again
        return _table_links(grid, options, size_limit)
    for option in "sheet", "block", "source_column", "target_column":
        if getattr(options, option) is not None:
            raise InputError(f"{name} is a {kind} file, so the option {option} does not apply.")
    if kind in ("graphml", "gexf"):
        return graphs.xml_links(source, "GEXF" if kind == "gexf" else "GraphML", options)
    text = utf8(source, options.encoding)
    if kind == "gml":
        return graphs.gml_links(name, text, options)
    if kind == "pajek":
        return graphs.pajek_links(name, text, options, size_limit)
    return _as_matrix(_matrix_market_links(name, text, size_limit), options)


def _find_format(source: Source) -> Format:
    if is_workbook(source):
        return "xlsx"
    start = source.content[:8192].removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n")
    for kind, opening in OPENINGS.items():
        if re.search(opening, start, re.IGNORECASE | re.MULTILINE):
            return kind
    suffix = Path(source.name.lower().removesuffix(".gz")).suffix
    if suffix in SUFFIXES:
        return SUFFIXES[suffix]
    if UNSUPPORTED.fullmatch(suffix) or re.match(rb"(?i)\s*<(\?xml|!doctype|html)", start):
        raise InputError(
            f"{source.name} is in no format that netgames reads. Save it as an edge list or a "
            "matrix (CSV or xlsx), GraphML, GEXF, GML, Pajek or MatrixMarket."
        )
    return "table"


def _table_links(grid: Grid, options: ReadOptions, size_limit: int) -> Links:
    if options.block is not None:
        grid = with_labels(grid, *parse_block(options.block))
    listed = options.layout == "edges" or (
        options.layout is None
        and (
            (options.source_column or options.target_column or konect_header(grid)) is not None
            or find_header(grid, options) is not None
        )
    )
    if not listed:
        table = grid.below_title()
        if options.layout == "matrix" or looks_like_matrix(table, options):
            return _as_matrix(matrix_links(table, options, size_limit), options)
    return edge_list_links(grid, options, size_limit)


def _frame_links(frame: pd.DataFrame, options: ReadOptions, size_limit: int) -> Links:
    """A DataFrame is a table whose index counts if it holds more than row numbers."""
    labelled = len(frame) == len(frame.columns) and (
        set(map(as_text, frame.index)) == set(map(as_text, frame.columns))
    )
    numbered = frame.index.dtype.kind == "i" and frame.index.name is None
    stated = {"header": True}
    if labelled and options.layout is None:
        stated |= {"layout": "matrix"}
    grid = Grid.from_frame(frame, index=(labelled and options.layout != "edges") or not numbered)
    return _table_links(grid, options.model_copy(update=stated), size_limit)


def _as_matrix(links: Links, options: ReadOptions) -> Links:
    """Apply the options that pick a column to a matrix, which has one value for each pair."""
    for option in "weight", "probability":
        if getattr(options, option) not in (None, "none"):
            raise InputError(
                f"{links.name} is a matrix, so it has no {option} column. If it is a list of "
                'edges, set layout = "edges".'
            )
    if options.weight == "none" and links.weights is not None:
        return replace(links, weights=np.abs(np.sign(links.weights)))  # a gap stays NaN
    return links


def _matrix_market_links(name: str, text: bytes, size_limit: int) -> Links:
    """The matrix in a MatrixMarket file, whose nodes are numbered from 1."""
    import scipy.io

    # The Network Repository publishes these files with one % too few.
    text = re.sub(rb"(?i)\A\s*%%?matrixmarket", b"%%MatrixMarket", text) + b"\n"
    # SciPy would stop at a decimal comma, and read 1,5 as 1.
    if b"," in text and re.search(rb"(?m)^[^%\n,]*,", text):
        raise InputError(f"{name} has a comma in its numbers. MatrixMarket needs decimal points.")
    with parsing(name, "MatrixMarket"):
        _, _, entries, _, field, symmetry = scipy.io.mminfo(io.BytesIO(text))
        if entries > len(text):  # SciPy would set aside memory for them all
            raise InputError(f"{name} announces {entries:,} entries, but is too short for them.")
        matrix = scipy.io.mmread(io.BytesIO(text), spmatrix=False)
    links = array_links(name, matrix, 1, size_limit)
    if field == "pattern":
        links = replace(links, weights=None)
    if symmetry == "symmetric":  # SciPy has filled in the other triangle
        links = replace(links.where(links.sources >= links.targets), direction="undirected")
    return links
