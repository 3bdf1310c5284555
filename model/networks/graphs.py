"""Links as a networkx graph."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..garbage import uncollected

if TYPE_CHECKING:
    import networkx


def to_networkx(
    ids: Sequence[Hashable],
    receivers: np.ndarray,
    senders: np.ndarray,
    weights: np.ndarray,
    directed: bool,
) -> "networkx.Graph":
    """The graph in which an edge from u to v means that u senses v.

    It fills networkx's dict of dicts directly, which is four times as fast as `add_edges_from`.
    """
    import networkx

    graph: Any = networkx.DiGraph() if directed else networkx.Graph()
    ids = list(ids)
    graph.add_nodes_from(ids)
    if not directed:
        once = receivers < senders
        receivers, senders, weights = receivers[once], senders[once], weights[once]
    outgoing = list(graph._adj.values())
    incoming = list(graph._pred.values()) if directed else outgoing
    with uncollected():
        for i, j, weight in zip(*(x.tolist() for x in (receivers, senders, weights)), strict=True):
            outgoing[i][ids[j]] = incoming[j][ids[i]] = {"weight": weight}
    return graph
