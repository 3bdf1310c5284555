"""The Mesa model of competing diffusion."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
from mesa.agentset import AgentSet

from ...agents.team import Team
from ...agents.teammate import Teammate
from ..experiments.loading import Described
from ..running.clock import Reading, RoundsModel
from .by_agent import Round, weights_played
from .graphs import to_networkx

_STAGES = {
    "adapt-then-combine": ("adapt", "combine", "infer"),
    "combine-then-adapt": ("combine", "adapt", "infer"),
    "no-cooperation": ("adapt", "infer"),
    "centralised": ("adapt",),
}


class CompetingDiffusion(RoundsModel):
    """Teams cooperate over their own edges, and infer their rivals' actions over a few cross edges.

    `experiment` is a bundled name, a path or a dict. Other keywords are its keys, dotted or not,
    such as `rounds=500`, `game=ZeroSum()` or `teams=[{"graph": g}, ...]`. `rng` is the seed.

    Rounds are played by a compiled driver. With `by_agent`, or as soon as any method of `Teammate`
    is overridden, they are played by `play_round`. Both give the same trajectory.
    """

    name = "competing-diffusion"
    stock_class = Teammate
    agent_columns = ("label", "team_name", "strategy", "present", "squared_deviation")

    deviation = Reading()
    squared_deviation = Reading()
    fourth_moment = Reading()
    mean_error = Reading()
    present = Reading()

    def __init__(
        self,
        experiment: Described = None,
        *,
        rng: Any = None,
        rounds_per_step: int = 1,
        teammate_class: type[Teammate] = Teammate,
        by_agent: bool = False,
        record_agents: bool = False,
        **settings: Any,
    ) -> None:
        self._graphs: dict[str, tuple[Any, nx.DiGraph]] = {}
        self.previous: dict[Hashable, np.ndarray] = {}
        """Each node's view at the start of the round that agents are playing."""
        self.shown: dict[Hashable, np.ndarray] = {}
        """Each node's view at the start of the stage."""
        super().__init__(
            experiment,
            settings,
            agent_class=teammate_class,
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
            self.teammates.do("join")
            self.previous = self._snapshot()
            for stage in _STAGES[self.engine.world.experiment.algorithm]:
                self.shown = self._snapshot()
                self.teammates.do(stage)
            round.close()
        finally:
            self._round = None
        self.touch()
        self.teammates.do("step")

    def _snapshot(self) -> dict[Hashable, np.ndarray]:
        return dict(zip(self.nodes(), self.views, strict=True))

    @property
    def this_round(self) -> Round:
        """The draws of the round being played, or else of the latest."""
        return self._round or Round(self.engine, max(self.round - 1, 0))

    @property
    def teammates(self) -> AgentSet[Teammate]:
        return self.members

    def teammate(self, id: Hashable) -> Teammate:
        """The agent with this id, which is its node in the graphs."""
        return self.member(self._engine.world.roster.position("teammate", id))

    @cached_property
    def teams(self) -> list[Team]:
        world, everyone = self.engine.world, list(self.members)
        spans = map(world.members.span, range(len(world.team_names)))
        return [Team(everyone[span.start : span.stop], self.random) for span in spans]

    def nodes(self) -> Sequence[Hashable]:
        return self._engine.world.roster.ids

    @property
    def graph(self) -> nx.DiGraph:
        """The links of the latest round, with the `combination` and `inference` weight of each.

        An edge from u to v means that u listened to v. Before any round it has every possible link.
        """
        world, setup = self.engine.played
        stamp = world.situation, 0 if world.reliable else self.round
        return self._graph("played", stamp, world, lambda: weights_played(self.engine, setup))

    @property
    def expected_graph(self) -> nx.DiGraph:
        """Every possible link, with its `probability` and the weights that it has if all are up."""
        world = self.engine.world
        weights = world.wiring.combination, world.wiring.inference
        return self._graph("possible", (world.situation, 0), world, lambda: weights)

    def _graph(self, name: str, stamp: tuple[Any, int], world: Any, weights: Any) -> nx.DiGraph:
        (situation, round), graph = self._graphs.get(name, ((None, 0), nx.DiGraph))
        if situation is not stamp[0] or round != stamp[1]:
            self._graphs[name] = stamp, (graph := to_networkx(world, *weights()))
        return graph  # pyright: ignore[reportReturnType]

    @property
    def views(self) -> np.ndarray:
        """A copy of every agent's copy of z, with the shape (K, M)."""
        return self.engine.views[0].copy()

    @property
    def equilibrium(self) -> np.ndarray | None:
        """z*, the equilibrium now in force, or None if there is no single one."""
        return self.engine.world.equilibrium
