"""networkx's generators by name. The graph is made once, and each edge fires with a probability.

Where arrays give the very graph that networkx would, they are used, being many times faster.
"""

from random import Random
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from pydantic import Field
from scipy import sparse

from ...agents.draws import generator
from ...agents.errors import InputError
from .. import limits
from ..experiments.inputs import PlayerTable
from .laws import Listed
from .network import Count, Network, Population, Probability, numbered

_in_use: WeakValueDictionary[Any, Listed] = WeakValueDictionary()
"""So that a run's figure does not wait for the graph that the run still holds."""


class _Generated(Network):
    players: Count | None = None
    link_probability: Probability = 1.0
    directed: bool = False
    """If true, the two directions of an edge fire independently."""
    seed: int | None = Field(default=None, ge=0)
    """Keeps the graph the same while the experiment's seed varies."""

    def degree(self, size: int) -> float:
        """About how many neighbours a player will have."""
        raise NotImplementedError

    def edges(self, size: int, seed: int) -> np.ndarray:
        """A row for each edge, given once."""
        raise NotImplementedError

    def populate(self, seed: int, table: PlayerTable | None) -> Population:
        ids = numbered(self.players, table).ids
        size, seed = len(ids), seed if self.seed is None else self.seed
        if (law := _in_use.get((self, size, seed))) is None:
            law = _in_use[self, size, seed] = self._law(size, seed)
        return Population(ids, law)

    def _law(self, size: int, seed: int) -> Listed:
        limits.require_memory("Generating the graph", size * (500 + 250 * self.degree(size)))
        ends = self.edges(size, int(generator(seed, "graph").integers(2**32)))
        half = sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), shape=(size, size))
        return Listed(
            weights=(half + half.T).sorted_indices(),
            chances=self.link_probability,
            directed=self.directed,
            random_weights=self.random_weights,
        )


def _by_networkx(name: str, size: int, *settings: float, seed: int) -> np.ndarray:
    import networkx

    try:
        graph = getattr(networkx, name)(size, *settings, seed=seed)
    except networkx.NetworkXError:
        raise InputError(f"network.players: {size} is too few for so many neighbours.") from None
    return np.fromiter(graph.edges, np.dtype((int, 2)))


class Ring(_Generated):
    """Each player is joined to its nearest `neighbors`, half of them on each side."""

    kind: str = "ring"
    neighbors: int = Field(default=2, ge=2, multiple_of=2)

    def degree(self, size: int) -> float:
        return min(self.neighbors, size)

    def edges(self, size: int, seed: int) -> np.ndarray:
        first, hops = np.indices((size, min(self.neighbors, size) // 2)).reshape(2, -1)
        ends = np.column_stack([first, (first + hops + 1) % size])
        return ends[(2 * (hops + 1) < size) | (2 * first < size)]  # a diameter has two ends


class Star(_Generated):
    """The first player is joined to all the others."""

    kind: str = "star"

    def degree(self, size: int) -> float:
        return 2

    def edges(self, size: int, seed: int) -> np.ndarray:
        return np.column_stack([np.zeros(size - 1, int), np.arange(1, size)])


class SmallWorld(Ring):
    """Watts and Strogatz: a ring, each of whose edges is moved with the probability `rewiring`."""

    kind: str = "small-world"
    neighbors: int = Field(default=4, ge=2, multiple_of=2)
    rewiring: Probability = 0.1

    def edges(self, size: int, seed: int) -> np.ndarray:
        return _by_networkx("watts_strogatz_graph", size, self.neighbors, self.rewiring, seed=seed)


class ScaleFree(_Generated):
    """Barabási and Albert: each newcomer makes `attachments` links, preferring the well linked."""

    kind: str = "scale-free"
    attachments: int = Field(default=2, ge=1)

    def degree(self, size: int) -> float:
        return 2 * min(self.attachments, size)

    def edges(self, size: int, seed: int) -> np.ndarray:
        return _by_networkx("barabasi_albert_graph", size, self.attachments, seed=seed)


class Geometric(_Generated):
    """Players lie at random in the unit square, and are joined within `radius` of each other."""

    kind: str = "geometric"
    radius: float = Field(default=0.3, gt=0)

    def degree(self, size: int) -> float:
        return size * min(np.pi * min(self.radius, 1) ** 2, 1)

    def edges(self, size: int, seed: int) -> np.ndarray:
        from scipy.spatial import KDTree

        places = np.fromiter(iter(Random(seed).random, None), float, 2 * size).reshape(size, 2)
        return KDTree(places).query_pairs(self.radius, output_type="ndarray")
