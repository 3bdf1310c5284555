"""A table with a row for each edge."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...agents.errors import InputError
from .edge_header import choose_columns, split_header
from .false_edges import refuse_false_ids, refuse_false_rows
from .grid import Grid, is_empty
from .links import Direction, Links, require_players
from .numbers import matches
from .options import ReadOptions
from .text import compute, id_key, loose_keys

KONECT = re.compile(r"%\s*(sym|asym|bip)\s+(\w+)")
MOST_ATTRIBUTES = 20


def edge_list_links(grid: Grid, options: ReadOptions, size_limit: int) -> Links:
    """The edges of a table, with the direction that its comments or a Type column declare."""
    names, body = split_header(grid, options)
    if not body.height:
        raise InputError(f"{grid.name} has a header but no edges.")
    konect = konect_header(body)
    if konect and options.weight is None:
        weighted = konect[2] != "unweighted" and body.width > 2
        options = options.model_copy(update={"weight": 3 if weighted else "none"})
    if names is None and body.width == 3 and body.head[0][2].startswith("{"):
        names, body = _unpack_dicts(body)
    columns = choose_columns(names, body, options)
    refuse_false_rows(names, body, [columns.source, columns.target])

    body, lone_ids, incomplete = _complete_rows(body, [columns.source, columns.target], options)
    starts, ends = body.columns[columns.source], body.columns[columns.target]
    if konect and konect[1] == "bip":  # each side is numbered from 1
        starts = compute.binary_join_element_wise("left", starts, " ")
        ends = compute.binary_join_element_wise("right", ends, " ")
    elif konect:
        lone_ids += _konect_ids(body, size_limit)
    ids, sources, targets = _number_nodes(starts, ends, lone_ids)
    if options.layout is None and options.source_column is None:
        refuse_false_ids(names, body.select([columns.source, columns.target]), ids)
    weights, probabilities = (
        None if column is None else body.numbers(column, options.decimal)
        for column in (columns.weight, columns.probability)
    )
    links = Links(
        body.name,
        ids,
        sources,
        targets,
        weights,
        probabilities,
        _declared_direction(body),
        tallies={
            "skipped_lines": body.skipped,
            "missing_cells": incomplete,
            "similar_ids": len(ids) - len(loose_keys(ids).unique()),
        },
        place=body.select([]).place,  # without the cells, so that their memory is freed
    )
    return links if columns.type is None else _with_types(links, body.columns[columns.type])


def konect_header(grid: Grid) -> re.Match[str] | None:
    return KONECT.match(grid.comments[0]) if grid.comments else None


def _konect_ids(grid: Grid, size_limit: int) -> list[str]:
    """The nodes 1 to n, isolated or not, that a second line "% edges n n" announces."""
    sizes = re.fullmatch(r"%\s*\d+\s+(\d{1,12})\s+\1", "".join(grid.comments[1:2]))
    if not sizes:
        return []
    require_players(grid.name, count := int(sizes[1]), size_limit)
    numbered = pa.array(np.arange(1, count + 1)).cast(pa.string())
    if all(compute.all(compute.is_in(ends, numbered)).as_py() for ends in grid.columns[:2]):
        return numbered.to_pylist()
    return []


def _declared_direction(grid: Grid) -> Direction:
    if konect := konect_header(grid):
        return "directed" if konect[1] == "asym" else "undirected"
    # SNAP also writes "Directed graph" above undirected networks that it lists both ways.
    if any(re.match(r"#\s*directed\b(?!\W+(false|no|0))", c, re.I) for c in grid.comments[:10]):
        return "ordered"
    return "unstated"


def _with_types(links: Links, types: pa.ChunkedArray) -> Links:
    """Follow Gephi's Type column, unless it turns out to hold something else."""
    mutual = matches(types, r"(?i)^(undirected|mutual)\.?$")
    if matches(types, r"(?i)^directed\.?$").any():
        place, records = links.place, len(mutual)
        links = replace(links, direction="directed").mirrored(mutual)
        return replace(links, place=place and (lambda record: place(record % records)))
    return replace(links, direction="undirected") if mutual.any() else links


def _unpack_dicts(body: Grid) -> tuple[list[str], Grid]:
    """Spread the `{'weight': 4}` cells of `networkx.write_edgelist` into columns."""
    dicts = body.columns[2]
    keys: list[str] = re.findall(r"'([^']+)': ", " ".join(dicts[:1000].to_pylist()))
    if matches(dicts, "'weight': ").any():
        keys.insert(0, "weight")
    keys = list(dict.fromkeys(keys))[:MOST_ATTRIBUTES]
    columns = body.columns[:2]
    for key in keys:
        found = compute.extract_regex(dicts, rf"'{re.escape(key)}': (?:np\.\w+\()?(?P<v>[^,)}}]*)")
        columns.append(compute.struct_field(found, "v").fill_null(""))
    positions = [1, 2] + [3] * len(keys)
    return ["source", "target", *keys], replace(body, columns=columns, positions=positions)


def _complete_rows(
    body: Grid, ends: list[int], options: ReadOptions
) -> tuple[Grid, list[str], int]:
    """The rows that have both ends, the ids to keep from the others, and how many those are."""
    gaps = is_empty(body.columns[ends[0]]) | is_empty(body.columns[ends[1]])
    if not gaps.any():
        return body, [], 0
    if options.missing == "error":
        raise InputError(
            f"{body.place(int(gaps.argmax()))} lacks one end of its edge. Fill it in, or set "
            'missing = "zero" to keep a lone id as an isolated node or missing = "skip" to leave '
            "the row out."
        )
    lone = [] if options.missing == "skip" else body.select(ends).rows(gaps).cells().to_pylist()
    return body.rows(~gaps), [id for id in lone if id], int(gaps.sum())


def _number_nodes(
    starts: pa.ChunkedArray, ends: pa.ChunkedArray, lone_ids: list[str]
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The ids, in numeric order if all are whole numbers and else as they first appear."""
    count = len(starts)
    cells = pa.chunked_array([*starts.chunks, *ends.chunks, lone_ids], pa.string())
    if not len(cells):
        return [], np.empty(0, np.int32), np.empty(0, np.int32)
    encoded = cells.dictionary_encode().combine_chunks()
    names, codes = encoded.dictionary, np.asarray(encoded.indices)
    sources, targets = codes[:count], codes[count : 2 * count]

    if compute.all(compute.ascii_is_decimal(names)).as_py():
        order = np.asarray(names.cast(pa.float64())).argsort(kind="stable")
    else:
        first_seen = np.full(len(names), 2 * count)
        np.minimum.at(first_seen, sources, np.arange(0, 2 * count, 2))
        np.minimum.at(first_seen, targets, np.arange(1, 2 * count, 2))
        order = first_seen.argsort(kind="stable")
    ids = names.take(order).to_pylist()
    ranks = np.empty(len(ids), np.int32)
    ranks[order] = np.arange(len(ids))

    if not compute.all(compute.string_is_ascii(names)).as_py():
        spellings: dict[str, tuple[int, str]] = {}
        merged = [spellings.setdefault(id_key(id), (len(spellings), id))[0] for id in ids]
        ids, ranks = [id for _, id in spellings.values()], np.array(merged, np.int32)[ranks]
    return ids, ranks[sources], ranks[targets]
