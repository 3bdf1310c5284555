"""networkx's generators by name. The graph is made once, and each edge fires with a probability."""

from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field
from scipy import sparse

from ...agents.draws import generator
from ...agents.errors import InputError
from .. import limits
from ..experiments.inputs import PlayerTable
from .laws import Listed
from .network import Count, Network, Population, Probability, numbered

if TYPE_CHECKING:
    import networkx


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

    def generate(self, nx: Any, size: int, seed: int) -> "networkx.Graph":
        raise NotImplementedError

    def populate(self, seed: int, table: PlayerTable | None) -> Population:
        import networkx

        ids = numbered(self.players, table).ids
        size = len(ids)
        limits.require_memory("Generating the graph", size * (500 + 250 * self.degree(size)))
        seed = int(generator(seed if self.seed is None else self.seed, "graph").integers(2**32))
        try:
            graph = self.generate(networkx, size, seed)
        except networkx.NetworkXError:
            raise InputError(
                f"network.players: {size} is too few for so many neighbours."
            ) from None
        ends = np.fromiter(graph.edges, np.dtype((int, 2)))
        ends = ends[ends[:, 0] != ends[:, 1]]
        half = sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), shape=(size, size))
        law = Listed(
            weights=(half + half.T).sorted_indices(),
            chances=self.link_probability,
            directed=self.directed,
            random_weights=self.random_weights,
        )
        return Population(ids, law)


class Ring(_Generated):
    """Each player is joined to its nearest `neighbors`, half of them on each side."""

    kind: str = "ring"
    neighbors: int = Field(default=2, ge=2, multiple_of=2)

    def degree(self, size: int) -> float:
        return min(self.neighbors, size)

    def generate(self, nx: Any, size: int, seed: int) -> "networkx.Graph":
        return nx.circulant_graph(size, range(1, min(self.neighbors, size) // 2 + 1))


class Star(_Generated):
    """The first player is joined to all the others."""

    kind: str = "star"

    def degree(self, size: int) -> float:
        return 2

    def generate(self, nx: Any, size: int, seed: int) -> "networkx.Graph":
        return nx.star_graph(size - 1)


class SmallWorld(Ring):
    """Watts and Strogatz: a ring, each of whose edges is moved with the probability `rewiring`."""

    kind: str = "small-world"
    neighbors: int = Field(default=4, ge=2, multiple_of=2)
    rewiring: Probability = 0.1

    def generate(self, nx: Any, size: int, seed: int) -> "networkx.Graph":
        return nx.watts_strogatz_graph(size, self.neighbors, self.rewiring, seed=seed)


class ScaleFree(_Generated):
    """Barabási and Albert: each newcomer makes `attachments` links, preferring the well linked."""

    kind: str = "scale-free"
    attachments: int = Field(default=2, ge=1)

    def degree(self, size: int) -> float:
        return 2 * min(self.attachments, size)

    def generate(self, nx: Any, size: int, seed: int) -> "networkx.Graph":
        return nx.barabasi_albert_graph(size, self.attachments, seed=seed)


class Geometric(_Generated):
    """Players lie at random in the unit square, and are joined within `radius` of each other."""

    kind: str = "geometric"
    radius: float = Field(default=0.3, gt=0)

    def degree(self, size: int) -> float:
        return size * min(np.pi * min(self.radius, 1) ** 2, 1)

    def generate(self, nx: Any, size: int, seed: int) -> "networkx.Graph":
        return nx.random_geometric_graph(size, self.radius, seed=seed)
