"""The Mesa model of gradient play."""

from collections.abc import Hashable, Sequence
from typing import Any

import networkx as nx
import numpy as np
from mesa.agentset import AgentSet

from ...agents.player import Player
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
        self._round: Round | None = None
        self.shown: dict[Hashable, Any] = {}
        """P_jj s_j for each node: what neighbours can sense while agents play a round."""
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
        round.open()
        self.players.do("join")
        self.shown = {player.node: player.strategy * player.present for player in self.players}
        self.players.do("sense")
        self.players.do("reflect")
        self.players.do("update")
        self.players.do("step")
        round.close()
        self._round = None

    @property
    def this_round(self) -> Round:
        """The draws and the step size of the round being played, or else of the latest."""
        return self._round or Round(self.engine, max(self.round - 1, self.engine.setup.restarted))

    @property
    def players(self) -> AgentSet[Player]:
        return self.members

    def nodes(self) -> Sequence[Hashable]:
        return self._engine.world.roster.ids

    @property
    def graph(self) -> nx.Graph:
        """G^k, the network of the latest round. An edge from u to v means that u senses v.

        Absent players are in it, and count for nothing. Before any round it is the first round's.
        """
        if self._graph is None or self._graph[0] != self.round:
            links, directed = self.engine.links()
            self._graph = self.round, to_networkx(self.nodes(), *links[:3], directed)
        return self._graph[1]

    @property
    def expected_graph(self) -> nx.Graph:
        """Ḡ, with every possible link at its mean weight."""
        law = self.engine.world.law
        mean = (law.listed.matrix(1, 1) * law.weight_moment(1)).tocoo()
        return to_networkx(self.nodes(), mean.row, mean.col, mean.data, law.directed)

    @property
    def strategies(self) -> np.ndarray:
        """A copy of the profile s^k, with a row for each player."""
        return self.engine.own.strategy.copy()

    @property
    def equilibrium(self) -> np.ndarray | None:
        """s̄, the equilibrium now in force, or None if there is no single one."""
        return self.engine.world.equilibrium.strategies
