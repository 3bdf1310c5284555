"""Files for the user's own tools: CSV for spreadsheets, and GraphML for Gephi."""

import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .atomic import atomic_path
from .text import compute

if TYPE_CHECKING:
    import networkx as nx

ROWS_AT_A_TIME = 100_000
FORMULA = r"^\s*[-=+@]"
SIGNED_NUMBER = r"^[-+]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_csv(frame: pd.DataFrame, path: str | Path) -> None:
    """Write `csv_bytes(frame)` to a file, which appears whole or not at all."""
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        file.writelines(_csv_pieces(frame))


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """A frame as UTF-8 CSV, with its index if that has a name. Floats read back exactly.

    Text that a spreadsheet would calculate, such as =1+1, gets an apostrophe in front.
    """
    return b"".join(_csv_pieces(frame))


def graphml_bytes(graph: "nx.Graph") -> bytes:
    """A graph as GraphML. Gephi has no vectors, so a `strategy` of two becomes two attributes."""
    import networkx as nx

    plain = type(graph)()
    name = {node: NOT_XML.sub("\ufffd", str(node)) for node in graph}
    plain.add_nodes_from(
        (name[node], {"label": name[node]} | _scalars(data))
        for node, data in graph.nodes(data=True)
    )
    plain.add_edges_from(
        (name[u], name[v], _scalars(data)) for u, v, data in graph.edges(data=True)
    )
    file = io.BytesIO()
    nx.write_graphml(plain, file, infer_numeric_types=True)
    return file.getvalue()


def _csv_pieces(frame: pd.DataFrame) -> Iterator[bytes]:
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = _cells(pd.Series([str(name) for name in frame.columns], dtype=object))
    yield (",".join(header.to_pylist()) + "\n").encode()
    for start in range(0, 0 if frame.empty else len(frame), ROWS_AT_A_TIME):
        columns = [_cells(v) for _, v in frame.iloc[start : start + ROWS_AT_A_TIME].items()]
        lines = compute.binary_join_element_wise(*columns, ",")
        if len(columns) == 1:  # an empty line would not count as a row
            lines = compute.replace_substring_regex(lines, "^$", '""')
        yield ("\n".join(lines.to_pylist()) + "\n").encode()


def _cells(values: pd.Series) -> pa.Array:
    """One column as the text of its cells."""
    if values.dtype.kind in "iuf":
        cells = pa.array(values).cast(pa.string())
        if values.dtype.kind == "f":  # 2.0 must not come back as an integer
            whole = compute.ascii_is_decimal(compute.ascii_ltrim(cells, "-"))
            cells = compute.binary_join_element_wise(cells, compute.if_else(whole, ".0", ""), "")
        return cells.fill_null("")
    # Labels repeat from round to round, so each is looked at once.
    codes, labels = pd.factorize(values)
    cells = pa.array([*map(str, labels), ""], pa.string())
    formula = compute.and_not(
        compute.match_substring_regex(cells, FORMULA),
        compute.match_substring_regex(cells, SIGNED_NUMBER),
    )
    cells = compute.binary_join_element_wise(compute.if_else(formula, "'", ""), cells, "")
    # Some spreadsheets also split at semicolons and tabs, which would start a new cell.
    quote = compute.if_else(compute.match_substring_regex(cells, '[",;\t\r\n]'), '"', "")
    cells = compute.replace_substring(cells, '"', '""')
    return compute.binary_join_element_wise(quote, cells, quote, "").take(codes % len(cells))


def _scalars(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    """Attributes as the numbers, booleans and text that GraphML can hold."""
    flat = {}
    for key, value in attributes.items():
        vector = isinstance(value, np.ndarray | np.generic | list | tuple)
        entries = np.ravel(value).tolist() if vector else [value]
        for index, entry in enumerate(entries):
            if entry is not None:
                name = str(key) if len(entries) == 1 else f"{key}_{index}"
                number = isinstance(entry, int | float)
                flat[name] = entry if number else NOT_XML.sub("\ufffd", str(entry))
    return flat
