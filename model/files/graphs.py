"""networkx graphs, and the formats that hold a whole graph: GraphML, GEXF, GML and Pajek."""

import html
import io
import re
import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from ...agents.errors import InputError
from .. import limits
from ..sources import Source
from .edge_header import PROBABILITY, named, named_weight, refuse_unknown_weights
from .links import Links, require_players
from .numbers import parse_numbers
from .options import ReadOptions
from .text import as_text, find_name, require_distinct
from .unpack import parsing

Attributes = Sequence[Mapping[Any, Any]]
GEXF = rb"""(xmlns=["'])https?://(?:www\.)?gexf\.net/1\.[23](?:draft)?"""


def networkx_links(
    graph: Any, options: ReadOptions, name: str = "The graph", usual_weight: float | None = 1.0
) -> Links:
    """The edges of any networkx graph, where by convention an edge without a weight has 1."""
    position = {node: index for index, node in enumerate(graph)}
    ends, edges = [], []
    for start, end, data in graph.edges(data=True):  # keeping the tuples would wake the collector
        ends += position[start], position[end]
        edges.append(data)
    node_default, edge_default = (graph.graph.get(f"{x}_default", {}) for x in ("node", "edge"))
    return _graph_links(
        name,
        [as_text(node) for node in graph],
        [node_default | data for _, data in graph.nodes(data=True)],
        ends,
        [edge_default | data for data in edges] if edge_default else edges,
        graph.is_directed(),
        options,
        usual_weight,
    )


def xml_links(source: Source, kind: str, options: ReadOptions) -> Links:
    """The graph in a GraphML or GEXF file."""
    import networkx as nx
    from defusedxml import DefusedXmlException, ElementTree

    limits.require_memory(f"Reading {source.name}", 20 * len(source.content))
    with parsing(source.name, kind), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about ports and untyped attributes
        try:
            # Entities are declared before the first element, and networkx would expand them.
            next(ElementTree.iterparse(io.BytesIO(source.content), events=("start",)))
        except DefusedXmlException:
            raise InputError(f"{source.name} declares XML entities. Remove its DOCTYPE.") from None
        if kind == "GEXF":
            # Gephi's versions spell the namespace in more ways than networkx knows.
            content = re.sub(GEXF, rb"\1http://www.gexf.net/1.2draft", source.content, count=1)
            graph = nx.read_gexf(io.BytesIO(content))
        else:
            graph = nx.read_graphml(io.BytesIO(source.content), force_multigraph=True)
    # In GEXF an edge without a weight has 1. GraphML has no such rule.
    return networkx_links(graph, options, source.name, 1.0 if kind == "GEXF" else None)


def gml_links(name: str, text: bytes, options: ReadOptions) -> Links:
    """The graph in a GML file. Its nodes go by their labels if each has its own."""
    import igraph  # networkx refuses parallel edges that the file does not announce

    graph = _read_with(igraph.Graph.Read_GML, name, "GML", text)
    nodes = [{key: _unescape(value) for key, value in v.attributes().items()} for v in graph.vs]
    ids = _labels_or([as_text(node.get("id")) for node in nodes], nodes, "label")
    edges = [edge.attributes() for edge in graph.es]
    pairs = graph.get_edgelist()
    return _graph_links(name, ids, nodes, pairs, edges, graph.is_directed(), options, None)


def pajek_links(name: str, text: bytes, options: ReadOptions, size_limit: int) -> Links:
    """The graph in a Pajek file, which may mix one-way arcs with two-way edges."""
    import igraph

    text = re.split(rb"(?im)^\*(?:partition|vector)", text)[0]
    vertices, *sections = re.split(rb"(?im)^(?=[ \t]*\*(?:arcs|edges|matrix))", text)
    for count in re.findall(rb"(?i)\*vertices\s+(\d{1,30})", text):
        require_players(name, int(count), size_limit)
        limits.require_memory(f"The nodes of {name}", 500 * int(count))
    # igraph gives all edges the direction of the last section, so each kind is read by itself.
    kinds: dict[bool, list[bytes]] = {}
    for section in sections:
        if section.strip().partition(b"\n")[2]:
            kinds.setdefault(section.lstrip()[:6].lower() == b"*edges", []).append(section + b"\n")
    if not kinds:
        raise InputError(f"{name} has no *Arcs, *Edges or *Matrix section with edges in it.")
    graphs = {
        mutual: _read_with(igraph.Graph.Read_Pajek, name, "Pajek", b"".join([vertices, *parts]))
        for mutual, parts in kinds.items()
    }
    nodes = [vertex.attributes() for vertex in next(iter(graphs.values())).vs]
    ids = _labels_or([str(number + 1) for number in range(len(nodes))], nodes, "name")
    pairs = [pair for graph in graphs.values() for pair in graph.get_edgelist()]
    edges = [{"weight": e.attributes().get("weight")} for g in graphs.values() for e in g.es]
    links = _graph_links(name, ids, nodes, pairs, edges, False in graphs, options, 1.0)
    if len(graphs) == 1:
        return links
    return links.mirrored(np.repeat(list(graphs), [graph.ecount() for graph in graphs.values()]))


def _read_with(reader: Callable[[str], Any], name: str, kind: str, text: bytes) -> Any:
    """Run one of igraph's readers, which need a file on disk."""
    limits.require_memory(f"Reading {name}", 30 * len(text))
    with tempfile.TemporaryDirectory() as folder, parsing(name, kind), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about drawing instructions, which are not read
        path = Path(folder, "graph")
        path.write_bytes(text + b"\n")
        return reader(str(path))


def _unescape(value: Any) -> Any:
    """GML writes é as &#233;, and igraph leaves it so."""
    if not isinstance(value, str):
        return value
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), value)


def _labels_or(numbers: list[str], nodes: Attributes, key: str) -> list[str]:
    labels = [as_text(node.get(key)) or number for node, number in zip(nodes, numbers, strict=True)]
    return labels if len(set(labels)) == len(labels) else numbers


def _graph_links(
    name: str,
    ids: list[str],
    nodes: Attributes,
    pairs: ArrayLike,
    edges: Attributes,
    directed: bool,
    options: ReadOptions,
    usual_weight: float | None,
) -> Links:
    """Links from the attributes of each node and each edge."""
    attributes = pd.DataFrame(list(nodes)).rename(columns=str)
    if options.label is not None:
        column = find_name(options.label, list(attributes), "node attribute", name)
        ids = [as_text(value) for value in attributes.iloc[:, column]]
    if "" in ids:
        raise InputError(f"{name}: node number {ids.index('') + 1} has no {options.label or 'id'}.")
    require_distinct(ids, name, "Ids are text, and each node needs its own.")
    attributes.index = pd.Index(ids, name="id")

    ends = np.array(pairs, dtype=np.int32).reshape(-1, 2)
    links = Links(name, ids, ends[:, 0], ends[:, 1])
    weights, probabilities = _edge_numbers(links, edges, options)
    if weights is not None and usual_weight is not None and options.missing == "error":
        weights = np.where(np.isnan(weights), usual_weight, weights)
    return replace(
        links,
        weights=weights,
        probabilities=probabilities,
        direction="directed" if directed else "undirected",
        attributes=attributes if len(attributes.columns) else None,
    )


def _edge_numbers(
    links: Links, edges: Attributes, options: ReadOptions
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The weights and the probabilities, from the attributes that are stated or so named."""
    examples = {
        key: example
        for key in dict.fromkeys(chain.from_iterable(edges))
        for example in islice((edge[key] for edge in edges if as_text(edge.get(key))), 1)
    }
    keys, names = list(examples), [str(key) for key in examples]

    def stated(wanted: str | int | None) -> int | None:
        if wanted is None or wanted == "none":
            return None
        return find_name(str(wanted), names, "edge attribute", links.name)

    weight, probability = stated(options.weight), stated(options.probability)
    free = [index for index in range(len(keys)) if index not in (weight, probability)]
    if options.probability is None:
        probability = named(names, PROBABILITY, free)
    if options.weight is None and (weight := named_weight(names, free)) is None:
        numeric = [i for i in free if i != probability and isinstance(examples[keys[i]], Real)]
        refuse_unknown_weights(links.name, [names[index] for index in numeric])

    def numbers(index: int | None) -> np.ndarray | None:
        if index is None:
            return None
        values = [edge.get(keys[index]) for edge in edges]
        if all(issubclass(kind, Real | None) for kind in set(map(type, values))):
            return np.array(values, float)
        cells = pa.chunked_array([list(map(as_text, values))], pa.string())
        return parse_numbers(cells, links.locate, "", options.decimal)

    return numbers(weight), numbers(probability)
