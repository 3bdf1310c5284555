"""Competing diffusion, as the app shows it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.integrate import cumulative_trapezoid

from ....agents.draws import SENDERS, derive
from ....model.networks.firing import Links, link_draw
from ..drawing import layout
from ..drawing.charts import Chart
from ..drawing.sketch import number, numbers
from .scene import Measure, Scene, cost_chart

_TRACES = 12


class Teams(Scene):
    measures = (Measure("squared_deviation", "Mean-square deviation", "MSD (dB)", True, True),)
    agent_name = "Agent"
    crossing_name = "link between teams"

    def __init__(self, source: Callable[[], Any]) -> None:
        super().__init__(source)
        world = self.engine.world
        dimensions, team_of = world.lineup.dimensions, world.team_of
        self.labels, self.groups = world.roster.labels, team_of
        self.group_names = [f"Team {n}" if len(n) < 3 else n for n in world.team_names]
        self.trace_names = self.group_names
        self.value_name = "strategy" if max(dimensions) == 1 else "first component"
        rival = "the rival's" if len(dimensions) == 2 else "the next team's"
        self.trace_titles = ("Strategies", f"Estimates of {rival} strategy")
        firsts = np.cumsum([0, *dimensions[:-1]])
        self._first = firsts[team_of]
        """Where each agent's own action begins in z."""
        rows = np.linspace(0, len(team_of) - 1, min(len(team_of), _TRACES)).round().astype(int)
        rivals = np.roll(firsts, -1)[team_of[rows]]
        self._followed = np.tile(rows, 2), np.concatenate([self._first[rows], rivals])

    def lay_out(self) -> np.ndarray:
        world = self.engine.world
        return layout.clusters(world.team_of, world.wiring.listeners[world.wiring.cross])

    def played_links(self, most: int | None) -> tuple[Links, bool]:
        engine = self.engine
        world, setup = engine.played
        listeners, sources, links = world.wiring.listeners, world.wiring.sources, setup.links
        used = (links.combination + links.inference > 0) & (listeners != sources)
        if engine.round and not world.reliable:
            key = derive(derive(engine.keys[0], engine.round - 1), SENDERS)
            used &= link_draw(key, listeners, sources, links.directed) > links.thresholds
        u, v, size = listeners[used], sources[used], len(self.labels)
        directed = not np.array_equal(np.sort(u * size + v), np.sort(v * size + u))
        return Links(u, v, links.inference[used]).sample(most), directed

    def values(self) -> np.ndarray:
        return self.engine.views[0][np.arange(len(self._first)), self._first]

    def present(self) -> np.ndarray:
        engine = self.engine
        return engine.own.present == 1 if engine.round else engine.world.learners

    def traces(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        engine, (rows, columns) = self.engine, self._followed
        target = engine.target
        return engine.views[0][rows, columns], target[columns], engine.world.team_of[rows]

    def facts(self, agent: int) -> list[tuple[str, str]]:
        world, view = self.engine.world, self.engine.views[0][agent]
        own, error = world.own[agent], view - self.engine.target
        return [
            ("Strategy x", numbers(view[own])),
            ("Estimate of rivals y′", numbers(view[~own])),
            ("Squared error of x", number(error[own] @ error[own])),
            ("Squared error of y′", number(error[~own] @ error[~own])),
            ("Weight in its team p", number(world.weights[agent])),
        ]

    def cost_chart(self, agent: int, reach: tuple[float, float]) -> Chart:
        """Its own risk, up to a constant, as the first component of its action varies."""
        risks, first = self.engine.world.risks, self._first[agent]
        view = self.engine.views[0][agent]
        margin = (reach[1] - reach[0]) / 2
        x = np.linspace(reach[0] - margin, reach[1] + margin, 41)
        probes = x[::40] if risks.affine else x[::4]
        moved = np.where(np.arange(len(view)) == first, probes[:, None], view)
        slopes = np.interp(x, probes, [risks.gradients(z)[agent, first] for z in moved])
        y = cumulative_trapezoid(slopes, x, initial=0)
        best = np.interp(0, slopes, x) if (np.diff(slopes) > 0).all() else x[y.argmin()]
        marked = np.array([view[first], best])
        y = np.append(y, np.interp(marked, x, y)) - y.min()
        return cost_chart(np.append(x, marked), y, f"own {self.value_name}", "excess risk")
