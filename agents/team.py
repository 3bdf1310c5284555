"""A team: a group of teammates, with the edges inside it and those that cross to its rivals."""

from typing import TYPE_CHECKING, Any

import numpy as np
from mesa.agentset import AgentSet

from .teammate import Teammate

if TYPE_CHECKING:
    import networkx


class Team(AgentSet[Teammate]):
    """An AgentSet of teammates. In its graphs an edge from u to v means that u listens to v.

    They hold every possible edge. `model.graph` has those that were up in the latest round.
    """

    @property
    def name(self) -> str:
        return self._first.team_name

    @property
    def graph(self) -> "networkx.DiGraph":
        """The edges over which teammates combine their actions."""
        return self._whole.subgraph(mate.node for mate in self).copy()

    @property
    def cross_graph(self) -> "networkx.DiGraph":
        """The edges over which its members hear other teams."""
        return self._whole.edge_subgraph(self.cross_edges).copy()

    @property
    def intra_edges(self) -> set[tuple[Any, Any]]:
        return self._edges(cross=False)

    @property
    def cross_edges(self) -> set[tuple[Any, Any]]:
        return self._edges(cross=True)

    @property
    def strategy(self) -> Any:
        """The team's action: its members' own, averaged with the weights p_k."""
        weights = self._first.model.engine.world.weights[[mate.index for mate in self]]
        return weights @ np.array(self.get("strategy"))

    @property
    def _first(self) -> Teammate:
        return next(iter(self))

    @property
    def _whole(self) -> "networkx.DiGraph":
        return self._first.model.expected_graph

    def _edges(self, cross: bool) -> set[tuple[Any, Any]]:
        links = self._whole.out_edges([mate.node for mate in self], data="cross")
        return {(u, v) for u, v, crosses in links if crosses == cross}
