"""The Mesa interface on one core, beside idiomatic Mesa with networkx."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from netgames.agents import Player
from netgames.model import GradientPlay, simulate

from .baselines.idiomatic import IdiomaticModel, settings
from .timing import Row, best_seconds, one_core, ratio_row


class GraphReader(Player):
    def step(self) -> None:
        self.degree = len(self.model.graph[self.node])


def steps(model: Any, count: int) -> None:
    for _ in range(count):
        model.step()


def measure() -> Iterator[Row]:
    one_core()
    for players, slow, fast, target in ((100, 100, 5000, 40), (1000, 3, 2000, 1000)):
        experiment = settings(players, 0.3, 0.8) | {"seed": 1, "rounds": 10**6}
        idiomatic = IdiomaticModel(players, 0.3, 0.8, rng=1)
        compiled, by_agent = (GradientPlay(experiment, by_agent=flag) for flag in (False, True))
        on_graph = GradientPlay(experiment, player_class=GraphReader)
        theirs, stepped, agents, readers, simulated = best_seconds(
            partial(steps, idiomatic, slow),
            partial(steps, compiled, fast),
            partial(steps, by_agent, slow),
            partial(steps, on_graph, slow),
            partial(simulate, experiment, rounds=fast),
        )
        baseline = {"idiomatic Mesa": theirs / slow}
        yield ratio_row(f"`model.step()`, {players:,} players", stepped / fast, baseline, target)
        yield ratio_row(f"agent by agent, {players:,} players", agents / slow, baseline, 2)
        yield ratio_row("the same, if agents read `model.graph`", readers / slow, baseline, 2)
        yield ratio_row(f"`simulate`, {players:,} players", simulated / fast, baseline, 1000)
