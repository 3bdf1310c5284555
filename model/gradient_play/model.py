"""The Mesa model of gradient play."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
from mesa.agentset import AgentSet

from ...agents.player import Player
from .. import limits
from ..experiments.loading import Described
from ..networks.graphs import to_networkx
from ..running.clock import Reading, RoundsModel
from .by_agent import Round


class GradientPlay(RoundsModel):
    """Players join each round at random, sense a freshly drawn network and take a gradient step.

    `experiment` is a bundled name, a path or a dict. Other keywords are its keys, dotted or not,
    such as `rounds=500`, `game=Cournot()` or `network=nx.karate_club_graph()`. `rng` is the seed.

    Rounds are played by a compiled driver. With `by_agent`, or as soon as any method of `Player`
    is overridden, they are played by `play_round`. Both give the same trajectory.
    """

    name = "gradient-play"
    stock_class = Player
    agent_columns = ("label", "strategy", "present", "regret")

    deviation = Reading()
    squared_deviation = Reading()
    regret = Reading()
    max_regret = Reading()
    average_regret = Reading()
    attended_regret = Reading()
    present = Reading()

    def __init__(
        self,
        experiment: Described = None,
        *,
        rng: Any = None,
        rounds_per_step: int = 1,
        player_class: type[Player] = Player,
        by_agent: bool = False,
        record_agents: bool = False,
        **settings: Any,
    ) -> None:
        self._graph: tuple[int, nx.Graph] | None = None
        self._shown: dict[Hashable, Any] | None = None
        super().__init__(
            experiment,
            settings,
            agent_class=player_class,
            rng=rng,
            rounds_per_step=rounds_per_step,
            by_agent=by_agent,
            record_agents=record_agents,
        )

    def play_round(self) -> None:
        """Everyone finishes a stage before anyone starts the next, so updates are simultaneous."""
        self._round = round = Round(self.engine, self.round)
        try:
            round.open()
            self.players.do("join")
            self._shown = self.shown
            self.players.do("sense")
            self.players.do("reflect")
            self.players.do("update")
            round.close()
        finally:
            self._round = self._shown = None
        self.touch()
        self.players.do("step")

    @property
    def shown(self) -> dict[Hashable, Any]:
        """P_jj s_j for each node: what its neighbours can sense."""
        return self._shown or {p.node: _plain(p.strategy) * p.present for p in self.players}

    @property
    def this_round(self) -> Round:
        """The draws and the step size of the round being played, or else of the latest."""
        return self._round or Round(self.engine, max(self.round - 1, self.engine.setup.restarted))

    @property
    def players(self) -> AgentSet[Player]:
        return self.members

    def player(self, id: Hashable) -> Player:
        """The player with this id, which is its node in `graph`."""
        return self.member(self._engine.world.roster.position("id", id))

    def nodes(self) -> Sequence[Hashable]:
        return self._engine.world.roster.ids

    @property
    def graph(self) -> nx.Graph:
        """G^k, the network of the latest round. An edge from u to v means that u senses v.

        Absent players are in it, and count for nothing. Before any round it is the first round's.
        """
        if self._graph is None or self._graph[0] != self.round:
            size = 400 * self.engine.world.law.expected_links
            limits.require_memory("The round's graph in networkx", size)
            (receivers, senders, weights, _), directed = self.engine.links()
            graph = to_networkx(self.nodes(), receivers, senders, weights, directed)
            self._graph = self.round, graph
        return self._graph[1]

    def neighbours(self, node: Hashable) -> Iterable[tuple[Hashable, float]]:
        """Whom a node senses in `graph`, and with what weight.

        Building `graph` costs more than all the rest of a round. Until someone asks for it nobody
        can have edited it, so the round's own links give the same answer.
        """
        built = self._graph is not None and self._graph[0] == self.round
        if self._round and not built and type(self).graph is GradientPlay.graph:
            return zip(*self._round.links[node], strict=True)
        links = self.graph._adj[node]  # pyright: ignore[reportAttributeAccessIssue]
        return [(other, link.get("weight", 1)) for other, link in links.items()]

    def apply(self, change: Mapping[str, Any]) -> None:
        super().apply(change)
        if self.round == 0:  # the graph on show is still to be played, and may have changed
            self._graph = None

    @property
    def expected_graph(self) -> nx.Graph:
        """Ḡ, with every possible link at its mean weight."""
        law = self.engine.world.law
        limits.require_memory("The expected graph in networkx", 400 * law.row_sums(0, 0).sum())
        mean = (law.listed.matrix(1, 1) * law.weight_moment(1)).tocoo()
        mean.eliminate_zeros()
        return to_networkx(self.nodes(), mean.row, mean.col, mean.data, law.directed)

    @property
    def strategies(self) -> np.ndarray:
        """A copy of the profile s^k, with a row for each player."""
        return self.engine.own.strategy.copy()

    @property
    def equilibrium(self) -> np.ndarray | None:
        """s̄, the equilibrium now in force, or None if there is no single one."""
        strategies = self.engine.world.equilibrium.strategies
        return None if strategies is None else strategies.copy()


def _plain(strategy: Any) -> Any:
    """Python's own floats multiply several times as fast as NumPy's."""
    return float(strategy) if isinstance(strategy, float) else strategy
