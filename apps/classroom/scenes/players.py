"""Gradient play, as the app shows it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ....model.networks.firing import Links
from ....model.networks.laws import Listed
from ..drawing import layout
from ..drawing.charts import Chart
from ..drawing.sketch import number, numbers
from .scene import Measure, Scene, cost_chart

_TRACES = 12


def _first(profile: np.ndarray) -> np.ndarray:
    """A vector strategy is shown by its first component."""
    return profile if profile.ndim == 1 else profile[:, 0]


class Players(Scene):
    measures = (
        Measure("squared_deviation", "Distance from equilibrium", "squared distance"),
        Measure("regret", "Regret of the mean player", "regret per round", smoothed=True),
    )
    agent_name = "Player"
    crossing_name = "link between communities"

    def __init__(self, source: Callable[[], Any]) -> None:
        super().__init__(source)
        world = self.engine.world
        self.labels, self.groups = world.roster.labels, world.population.groups
        self.value_name = "strategy" if world.roster.dimension == 1 else "first component"
        count = len(self.labels)
        self._followed = np.linspace(0, count - 1, min(count, _TRACES)).round().astype(int)
        self._colours = np.zeros(count, int) if self.groups is None else self.groups
        self.trace_names = [
            "each player" if count <= _TRACES else f"{_TRACES} of {count:,} players"
        ]
        if count <= 3:
            self._colours = np.arange(count)
            self.trace_names = [f"Player {label}" for label in self.labels]
        elif self.groups is not None and self.groups.max() < 3:
            self.trace_names = ["community 1", "2", "3"]

    def lay_out(self) -> np.ndarray:
        world, count = self.engine.world, len(self.labels)
        if self.groups is not None:
            return layout.clusters(self.groups)
        if world.experiment.network.kind in ("ring", "small-world") and count <= 150:
            return layout.ring(count, world.experiment.network.neighbors)
        if isinstance(world.law, Listed):
            return layout.by_links(count, np.column_stack(world.law.weights.nonzero()))
        return layout.crowd(count)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The well connected are drawn larger."""
        degrees = self.engine.world.law.row_sums(1, 0)
        return np.clip(((degrees + 1) / (degrees.mean() + 1)) ** 0.3, 0.8, 1.5)

    def played_links(self, most: int | None) -> tuple[Links, bool]:
        return self.engine.links(most)

    def values(self) -> np.ndarray:
        return _first(self.engine.own.strategy)

    def present(self) -> np.ndarray:
        return self.engine.own.present != 0  # before the first round, nobody has been absent

    def traces(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows, target = self._followed, self.engine.world.equilibrium.strategies
        heading = np.full(len(rows), np.nan) if target is None else _first(target)[rows]
        return self.values()[rows], heading, self._colours[rows]

    def facts(self, agent: int) -> list[tuple[str, str]]:
        engine = self.engine
        own, played = engine.own, engine.round > 0
        return [
            ("Strategy s", numbers(own.strategy[agent])),
            ("Sensed z", numbers(own.aggregate[agent]) if played else "–"),
            ("Best response", numbers(self._best_response(agent))),
            ("Regret this round", number(own.regret[agent]) if played else "–"),
            ("Average regret", number(own.regret_sum[agent] / engine.round) if played else "–"),
        ]

    def _best_response(self, agent: int) -> Any:
        own, (cost, region, _) = self.engine.own, self.engine.world.players[agent]
        with np.errstate(all="ignore"):
            return cost.best_response(own.strategy[agent], own.aggregate[agent], region)

    def cost_chart(self, agent: int, reach: tuple[float, float]) -> Chart:
        """With a vector strategy, it is the cost along the line to the best response."""
        own, cost = self.engine.own, self.engine.world.players[agent].cost
        now, sensed, best = own.strategy[agent], own.aggregate[agent], self._best_response(agent)
        if span := self.playable(agent, reach):
            name, marked = "own strategy s", np.array([now, best])
            x = np.linspace(np.nanmin([*marked, span[0]]), np.nanmax([*marked, span[1]]), 41)
            points = x = np.append(x, marked)
        else:
            name, x = "share of the way to the best response", np.r_[0:1:21j, 0, 1]
            points = now + np.multiply.outer(x, best - now)
        with np.errstate(all="ignore"):
            y = np.array([cost.value(point, sensed) for point in points], float)
        return cost_chart(x, y, name, "cost J")

    def playable(self, agent: int, reach: tuple[float, float]) -> tuple[float, float] | None:
        world = self.engine.world
        if world.roster.dimension > 1:
            return None
        low, high = world.players[agent].region.extent()
        margin = (reach[1] - reach[0]) / 2
        start, end = max(float(low), reach[0] - margin), min(float(high), reach[1] + margin)
        return (start, end) if start < end else (start, start + 1e-6)
