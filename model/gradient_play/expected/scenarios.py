"""The neighbourhoods that players may meet, for costs whose gradient is not affine in z."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from ....agents.draws import derive
from ...networks.samplers import sampler
from .network import Linear, Pair, link_chance

if TYPE_CHECKING:
    from ..world import World

BATCHES = 4
"""Samples come in this many independent batches, whose spread gives the error."""
_FEWEST = 8 * BATCHES
_ENTRIES = 1_500_000


@dataclass(frozen=True, eq=False)
class Scenarios:
    """With the chance `weights[a]`, player `owners[a]` senses the aggregate (`matrix` s)[a]."""

    owners: np.ndarray
    weights: np.ndarray
    matrix: Any
    sampled: bool = False

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.searchsorted(self.owners, np.arange(self.matrix.shape[1] + 1))

    def aggregates(self, s: np.ndarray) -> np.ndarray:
        return (self.matrix @ s.T).T

    def average(self, values: np.ndarray) -> np.ndarray:
        """Each player's expectation of a value that is given for every scenario."""
        return np.add.reduceat(values * self.weights, self._starts[:-1], axis=-1)

    def influence(self, slopes: np.ndarray) -> Linear:
        """How a change of profile moves the gradients through z, given ∂g/∂z in each scenario."""
        columns = np.arange(len(self.owners))

        def block(slope: np.ndarray) -> Any:
            return sparse.csr_array((slope * self.weights, columns, self._starts)) @ self.matrix

        blocks = [[block(slope) for slope in row] for row in slopes]
        whole = blocks[0][0] if len(slopes) == 1 else sparse.block_array(blocks, format="csr")

        def by(matrix: Any) -> Any:
            return lambda v: (matrix @ v.reshape(-1, matrix.shape[1]).T).T.reshape(v.shape)

        return Linear(by(whole), by(whole.T))

    def batch(self, number: int) -> "Scenarios":
        """One batch of the samples alone."""
        kept = np.arange(len(self.owners)) % BATCHES == number
        weights = BATCHES * self.weights[kept]
        return replace(self, owners=self.owners[kept], weights=weights, matrix=self.matrix[kept])


def by_count(world: "World", pair: Pair) -> Scenarios:
    """Where all are alike, only the number of neighbours matters, and it is binomial."""
    others, chance = world.law.size - 1, link_chance(world)
    mean = others * chance
    reach = 9 * np.sqrt(mean * (1 - chance)) + 25
    counts = np.arange(int(max(mean - reach, 0)), int(min(mean + reach, others)) + 1)
    odds = np.log((others - counts[:-1]) / counts[1:] * chance / (1 - chance))
    logs = np.concatenate([[0], np.cumsum(odds)])
    weights = np.exp(logs - logs.max())
    matrix = np.kron(pair.mean.times(np.eye(2)), counts[:, None] / mean)
    owners = np.repeat([0, 1], len(counts))
    return Scenarios(owners, np.tile(weights / weights.sum(), 2), sparse.csr_array(matrix))


def listed_or_sampled(world: "World", most: int) -> Scenarios | None:
    """Every neighbourhood if there are at most `most`, else fixed samples, else None."""
    law = world.law
    links = None
    if law.row_sums(0, 0).sum() * _FEWEST <= _ENTRIES:
        links = law.listed.matrix(0, 1).tocoo()
        chances = law.listed.matrix(1, 0).data * world.attendance.presence[links.col]
        links.data *= world.scale[links.row]
        doubtful = (chances > 0) & (chances < 1)
        counts = 2.0 ** np.minimum(np.bincount(links.row, doubtful, law.size), 60)
        few = counts.sum() <= most and counts[links.row].sum() <= _ENTRIES
        if few and not law.random_weights:
            return _enumerated(links, chances, doubtful, counts.astype(int))
        work = links.nnz
    else:
        work = law.expected_links
    draws = int(min(_ENTRIES / max(work, 1), max(most / law.size, _FEWEST), 4096))
    draws -= draws % BATCHES
    if draws < _FEWEST or draws * law.size > 8 * most:
        return None
    if links is None:
        stages: Any = sparse.vstack(list(stage_networks(world, draws)), format="csr")
        matrix = stages[np.arange(draws * law.size).reshape(draws, -1).T.ravel()]
    else:
        matrix = _stratified(links, chances, draws, law.random_weights)  # pyright: ignore
    owners = np.repeat(np.arange(law.size), draws)
    return Scenarios(owners, np.full(len(owners), 1 / draws), matrix, sampled=True)


def _enumerated(links: Any, chances: np.ndarray, doubtful: np.ndarray, counts: Any) -> Scenarios:
    """Bit r of a scenario's number says whether its owner's r-th doubtful link is there."""
    before = np.cumsum(doubtful) - doubtful
    bits = before - before[np.searchsorted(links.row, links.row)]
    copies = counts[links.row]
    link = np.repeat(np.arange(links.nnz), copies)
    number = np.arange(len(link)) - (np.cumsum(copies) - copies)[link]
    there = np.where(doubtful[link], (number >> bits[link]) & 1, chances[link]).astype(bool)
    scenario = (np.cumsum(counts) - counts)[links.row[link]] + number
    logs = np.log(np.where(there, chances[link], 1 - chances[link]))
    shape = counts.sum(), len(counts)
    entries = links.data[link[there]], (scenario[there], links.col[link[there]])
    owners = np.repeat(np.arange(len(counts)), counts)
    weights = np.exp(np.bincount(scenario, logs, len(owners)))
    return Scenarios(owners, weights, sparse.csr_array(entries, shape=shape))


def _stratified(links: Any, chances: np.ndarray, draws: int, random_weights: bool) -> Any:
    """A Latin hypercube: in each batch every link fires almost exactly its share of the time."""
    random, strata = np.random.default_rng(0), draws // BATCHES
    places = np.tile(np.arange(strata, dtype=float)[:, None], (links.nnz, 1, BATCHES))
    places = random.permuted(places, axis=1) + random.random((links.nnz, 1, BATCHES))
    uniform = places.reshape(links.nnz, draws) / strata
    link, draw = np.nonzero(uniform < chances[:, None])
    data = links.data[link] * (uniform[link, draw] / chances[link] if random_weights else 1)
    size = links.shape[0]
    entries = data, (links.row[link] * draws + draw, links.col[link])
    return sparse.csr_array(entries, shape=(size * draws, size))


def stage_networks(world: "World", draws: int) -> Iterator[Any]:
    """Fixed draws of the matrix that gives a round's aggregates: G P, normalised."""
    random, size = np.random.default_rng(0), world.law.size
    source = sampler(world.law, None) if world.experiment.network.mean_outage else world.sampler
    for draw in range(draws):
        i, j, weights, _ = source.links(derive(np.uint64(0), draw), np.empty(0, np.uint8), None)
        present = random.random(size) < world.attendance.presence
        yield sparse.csr_array((weights * world.scale[i] * present[j], (i, j)), shape=(size, size))
