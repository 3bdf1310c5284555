"""The agents' links as a networkx graph."""

import networkx as nx
import numpy as np

from .world import World


def to_networkx(world: World, combination: np.ndarray, inference: np.ndarray) -> nx.DiGraph:
    """The links that have any weight. An edge's `weight` is the one that belongs to its kind."""
    wiring, ids, graph = world.wiring, world.roster.ids, nx.DiGraph()
    teams = ({"team": world.team_names[team]} for team in world.team_of)
    graph.add_nodes_from(zip(ids, teams, strict=True))
    used = (combination + inference > 0) & (wiring.listeners != wiring.sources)
    columns = {
        "weight": np.where(wiring.cross, inference, combination),
        "combination": combination,
        "inference": inference,
        "cross": wiring.cross,
        "probability": wiring.edges.chances,
    }
    table = (column[used].tolist() for column in (*wiring.edges[:2], *columns.values()))
    graph.add_edges_from(
        (ids[u], ids[v], dict(zip(columns, values, strict=True)))
        for u, v, *values in zip(*table, strict=True)
    )
    return graph
