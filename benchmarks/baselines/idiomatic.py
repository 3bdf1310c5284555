"""Gradient play as a Mesa user would first write it, with a networkx graph drawn in each round."""

import math
from typing import Any

import mesa
import networkx as nx

CURVATURE, COUPLING, BENEFIT, LOW, HIGH = 1.0, 0.5, 1.0, 0.0, 2.0
SCALE, OFFSET = 2.0, 4.0  # τ^k = SCALE / (k + OFFSET)


def settings(players: int, link_probability: float, presence: float) -> dict[str, Any]:
    """The same experiment for netgames."""
    return {
        "game": {"curvature": CURVATURE, "coupling": COUPLING, "benefit": BENEFIT},
        "strategies": {"low": LOW, "high": HIGH},
        "network": {"players": players, "link_probability": link_probability},
        "participation": {"probability": presence},
        "steps": {"kind": "power", "scale": SCALE, "offset": OFFSET},
    }


class IdiomaticPlayer(mesa.Agent):
    def __init__(self, model: "IdiomaticModel", node: int) -> None:
        super().__init__(model)
        self.node = node
        self.strategy = self.aggregate = self.regret = 0.0
        self.present = False

    def join(self) -> None:
        self.present = self.random.random() < self.model.presence

    def sense(self) -> None:
        neighbours = (self.model.players[node] for node in self.model.graph.successors(self.node))
        total = sum(other.strategy for other in neighbours if other.present)
        self.aggregate = total / len(self.model.players)

    def cost(self, strategy: float) -> float:
        return strategy * (CURVATURE * strategy / 2 + COUPLING * self.aggregate - BENEFIT)

    def update(self) -> None:
        best = min(max((BENEFIT - COUPLING * self.aggregate) / CURVATURE, LOW), HIGH)
        self.regret = self.cost(self.strategy) - self.cost(best)
        if self.present:
            gradient = CURVATURE * self.strategy + COUPLING * self.aggregate - BENEFIT
            step = SCALE / (self.model.steps - 1 + OFFSET)
            self.strategy = min(max(self.strategy - step * gradient, LOW), HIGH)


class IdiomaticModel(mesa.Model):
    def __init__(
        self,
        players: int = 100,
        link_probability: float = 0.3,
        presence: float = 0.8,
        rng: Any = None,
    ) -> None:
        super().__init__(rng=rng)
        self.link_probability, self.presence = link_probability, presence
        self.players = [IdiomaticPlayer(self, node) for node in range(players)]
        spill = COUPLING * link_probability * presence * (players - 1) / players
        self.equilibrium = BENEFIT / (CURVATURE + spill)
        self.datacollector = mesa.DataCollector(
            {
                "deviation": lambda m: math.hypot(*(p.strategy - m.equilibrium for p in m.players)),
                "regret": lambda m: sum(p.regret for p in m.players) / len(m.players),
                "max_regret": lambda m: max(p.regret for p in m.players),
                "present": lambda m: sum(p.present for p in m.players),
            }
        )
        self.datacollector.collect(self)

    def step(self) -> None:
        size = len(self.players)
        self.graph = nx.gnp_random_graph(size, self.link_probability, self.random, directed=True)
        self.agents.do("join")
        self.agents.do("sense")
        self.agents.do("update")
        self.datacollector.collect(self)
