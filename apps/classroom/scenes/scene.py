"""What the app asks of either model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ....model.networks.firing import Links
from ...figures.style import PALETTE
from ..drawing.charts import Chart, Line
from ..drawing.sketch import INK, Pen


class Measure(NamedTuple):
    """A chart of one column of the series."""

    name: str
    title: str
    axis: str
    in_decibels: bool = False
    smoothed: bool = False
    """Whether one run is so noisy that a moving average is drawn over it."""


def cost_chart(x: np.ndarray, y: np.ndarray, x_label: str, y_label: str) -> Chart:
    """A cost curve, whose last two points are the agent's strategy and its best response."""
    lines = [
        Line("", x[:-2], y[:-2], Pen(PALETTE[0], 2)),
        Line("best response", x[-1:], y[-1:], Pen(PALETTE[1]), dot=6),
        Line("its strategy", x[-2:-1], y[-2:-1], Pen(INK), dot=4.5),
    ]
    return Chart("", y_label, lines, x_label=x_label)


class Scene(ABC):
    """A view of a model's state, which it never changes. Agents are known by their rows."""

    measures: ClassVar[tuple[Measure, ...]]
    agent_name: ClassVar[str]
    crossing_name: ClassVar[str]
    """What a link between groups is called."""
    trace_titles: Sequence[str] = ("Strategies",)
    """The charts among which the traces are split evenly."""
    trace_names: Sequence[str]
    """What a legend calls the traces of each group. It leaves out groups past the last name."""
    value_name: str
    """What the colour of an agent shows."""
    labels: Sequence[str]
    groups: np.ndarray | None = None
    group_names: Sequence[str] = ()
    has_links = True
    """False while listing the links would have to wait for the compiler."""

    def __init__(self, source: Callable[[], Any]) -> None:
        self._source = source

    @property
    def engine(self) -> Any:
        return self._source()

    @cached_property
    def places(self) -> np.ndarray:
        """A point in the plane for each agent."""
        return self.lay_out()

    @cached_property
    def spacing(self) -> float:
        """How far a crowded agent's place is from the next."""
        gaps = KDTree(self.places).query(self.places, 2)[0][:, 1]
        return float(np.quantile(np.minimum(gaps, 1e9), 0.2))

    @cached_property
    def sizes(self) -> np.ndarray:
        """Each agent's radius, as a multiple of the usual one."""
        return np.ones(len(self.labels))

    def links(self, most: int | None) -> Links:
        """The latest round's links, or about `most` of them. An undirected link comes once."""
        if not self.has_links:
            return Links(np.empty(0, int), np.empty(0, int), np.empty(0))
        links, directed = self.played_links(most)
        once = directed | (links.receivers < links.senders)
        return Links(links.receivers[once], links.senders[once], links.weights[once], links.share)

    def neighbours(self, agent: int) -> np.ndarray:
        """Whom an agent heard in the latest round."""
        if not self.has_links:
            return np.empty(0, int)
        engine = self.engine
        moment = engine.round, id(engine.situation), agent
        if getattr(self, "_heard", (None,))[0] != moment:
            links, _ = self.played_links(None)
            senders = np.unique(links.senders[links.receivers == agent])
            self._heard = moment, senders[self.present()[senders] & (senders != agent)]
        return self._heard[1]

    @abstractmethod
    def lay_out(self) -> np.ndarray: ...

    @abstractmethod
    def played_links(self, most: int | None) -> tuple[Links, bool]:
        """The links, and whether they are directed."""

    @abstractmethod
    def values(self) -> np.ndarray:
        """The number that gives each agent its colour."""

    @abstractmethod
    def present(self) -> np.ndarray: ...

    @abstractmethod
    def traces(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A few strategies to follow, where each is heading (or NaN), and each one's group."""

    @abstractmethod
    def facts(self, agent: int) -> list[tuple[str, str]]:
        """What the inspector says of an agent."""

    @abstractmethod
    def cost_chart(self, agent: int, reach: tuple[float, float]) -> Chart:
        """An agent's cost against its own strategy, over at least `reach`."""

    def playable(self, agent: int, reach: tuple[float, float]) -> tuple[float, float] | None:
        """The strategies open to a visitor who takes this agent over, if one can."""
        return None
