"""A user's own network, from a file, from Python or typed into the experiment."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ...agents.errors import InputError
from ..experiments.inputs import InputFile, PlayerTable
from ..files import ReadOptions
from ..sources import Source
from .graphs import to_networkx
from .laws import Listed
from .network import Network, Population, Probability

type Id = str | int


class _Given(Network, ReadOptions):
    link_probability: Probability = 1.0
    """The chance that an edge fires. It multiplies any probability that the edge has itself."""
    add_unlinked: bool = False
    """Whether rows of the player table that the network lacks are players without links."""

    @property
    def loaded(self) -> Any:
        raise NotImplementedError

    @property
    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ReadOptions.model_fields}

    def ids(self) -> Any:
        return self.loaded.ids

    def populate(self, seed: int, table: PlayerTable | None) -> Population:
        loaded, ids = self.loaded, self.ids()
        weights, notes = loaded.weights, [loaded.describe()]
        extra = [] if table is None else table.table.index.difference(loaded.ids, sort=False)
        if len(extra) and self.add_unlinked:
            ids, weights = [*ids, *extra], weights.copy()
            weights.resize((len(ids), len(ids)))
        elif len(extra):
            notes.append(
                f'The player table has {len(extra)} rows, such as "{extra[0]}", that are not in '
                "the network. They are left out, unless network.add_unlinked = true."
            )
        own = 1.0 if loaded.probabilities is None else loaded.probabilities
        law = Listed(
            weights=weights,
            chances=own * self.link_probability,
            directed=loaded.directed,
            random_weights=self.random_weights,
        )
        return Population(ids, law, attributes=loaded.attributes, notes=tuple(notes))


class NetworkFile(_Given):
    """An edge list, a matrix, a workbook or a graph file."""

    kind: str = "file"
    path: InputFile

    @property
    def loaded(self) -> Any:
        return _read_once(self.path, **self.options)


class Graph(_Given):
    """A networkx graph, sparse matrix or DataFrame, or `edges` as [u, v] or [u, v, weight]."""

    kind: str = "graph"
    graph: Any = None
    edges: list[tuple[Id, Id] | tuple[Id, Id, float]] | None = None
    nodes: list[Id] | None = None

    @cached_property
    def source(self) -> Any:
        if (self.graph is None) == (self.edges is None):
            raise InputError("network.edges: give either a list of edges or, in Python, a graph.")
        if self.edges is None:
            return self.graph
        import networkx

        graph = networkx.DiGraph() if self.directed else networkx.Graph()
        graph.add_nodes_from(self.nodes or ())
        graph.add_weighted_edges_from(
            (u, v, rest[0] if rest else 1.0) for u, v, *rest in self.edges
        )
        return graph

    @cached_property
    def loaded(self) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        return _read(self.source, **self.options)

    def ids(self) -> Any:
        """A networkx graph keeps its own nodes, so that `model.graph` can be laid beside it."""
        own = {str(node): node for node in getattr(self.source, "nodes", ())}
        return [own.get(id, id) for id in self.loaded.ids] if own else self.loaded.ids

    def settings(self) -> dict[str, Any]:
        """A Python graph is saved as the GraphML file that reads back as the same network."""
        if self.graph is None:
            return super().settings()
        from ..files import graphml_bytes

        loaded = self.loaded
        links = loaded.weights.tocoo()
        graph = to_networkx(loaded.ids, links.row, links.col, links.data, loaded.directed)
        if loaded.probabilities is not None:
            for i, j, chance in zip(links.row, links.col, loaded.probabilities, strict=True):
                graph[loaded.ids[i]][loaded.ids[j]]["probability"] = float(chance)
        for name, column in () if loaded.attributes is None else loaded.attributes.items():
            for node, value in column.dropna().items():
                graph.nodes[node][name] = value.item() if isinstance(value, np.generic) else value
        shared = {name: getattr(self, name) for name in _Given.model_fields}
        kept = {
            name: value for name, value in shared.items() if name not in ReadOptions.model_fields
        }
        return kept | {"kind": "file", "path": Source("network.graphml", graphml_bytes(graph))}


def _read(source: Any, **options: Any) -> Any:
    from ..files import read_network

    try:
        return read_network(source, **options)
    except InputError as error:
        raise InputError(f"network: {error}") from None


_read_once = lru_cache(maxsize=2)(_read)  # the points of a study share a file
