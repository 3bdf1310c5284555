"""Draw a sparse random network by jumping from each link straight to the next.

Players are cut into bands, and a *tile* is the pairs between two bands. The gaps between a tile's
links are geometric. A tile's ends fit in cache, and each has its own key, so the two bands that
share a tile of an undirected network both draw the same links.
"""

from typing import Any, NamedTuple

import numpy as np

from ...agents.compiled import Record, equation
from ...agents.draws import Key, derive, exponential, uniform
from ...agents.registers import SCRATCH, scratch
from ...agents.vectors import put, row
from ..kernels import kernel
from .firing import Links, random_factor


class Scattered(NamedTuple):
    order: np.ndarray
    """The players, band by band."""
    bands: np.ndarray
    """Where each band begins in `order`."""
    ceilings: np.ndarray
    """The link probability in each tile or, with affinities, the largest one."""
    affinity: np.ndarray | None
    directed: bool
    spread: float | None

    @classmethod
    def of(
        cls, classes: np.ndarray, table: np.ndarray, affinity: Any, directed: bool, spread: Any
    ) -> "Scattered":
        """From each player's class, and the ceiling for each pair of classes."""
        size, ends = len(classes), np.cumsum(np.bincount(classes))
        count = min(2 * max(size >> 16, 1), 64) if size >= 4096 else 1
        bands = np.union1d(np.linspace(0, size, count + 1).astype(np.int64), ends)
        order = np.argsort(classes, kind="stable").astype(np.uint32)
        kinds = classes[order[bands[:-1]]]
        ceilings = np.ascontiguousarray(table[np.ix_(kinds, kinds)])
        return cls(order, bands, ceilings, affinity, directed, spread)

    @equation
    def parts(self) -> int:
        return len(self.bands) - 1

    @equation
    def deliver(
        self, key: Key, part: int, shown: np.ndarray, sums: np.ndarray, memory: Any, form: Any
    ) -> None:
        """Σ_j G_ij shown_j for the part's receivers i."""
        for i in self.order[self.bands[part] : self.bands[part + 1]]:
            for component in range(len(form)):
                sums.ravel()[np.uint64(i * len(form) + component)] = 0.0
        _visit(self, key, part, _Summing(shown, sums, form))

    def links(self, key: Key, memory: Any, most: int | None) -> Links:
        def listing(room: int) -> _Listing:
            receivers, senders = np.empty((2, room), int)
            sink = _Listing(receivers, senders, np.empty(room), np.zeros(1, int))
            visit = kernel(_visit, self, key, 0, sink)
            for part in range(self.parts()):
                visit(self, key, part, sink)
            return sink

        receivers, senders, weights, _ = listing(listing(0).found[0])
        return Links(receivers, senders, weights).sample(most)


class _Summing(NamedTuple):
    shown: np.ndarray
    sums: np.ndarray
    form: Any

    @equation
    def take(self, i: int, j: int, weight: float) -> None:
        put(self.sums, i, row(self.sums, i, self.form) + weight * row(self.shown, j, self.form))


class _Listing(NamedTuple):
    receivers: np.ndarray
    senders: np.ndarray
    weights: np.ndarray
    found: np.ndarray

    @equation
    def take(self, i: int, j: int, weight: float) -> None:
        link = self.found[0]
        if link < len(self.weights):
            self.receivers[link], self.senders[link], self.weights[link] = i, j, weight
        self.found[0] += 1


@equation
def _visit(network: Scattered, key: Key, band: int, sink: Record) -> None:
    """Hand `sink` every link that a player of the band senses."""
    for other in range(network.parts()):
        flipped = not network.directed and other < band
        near, far = (other, band) if flipped else (band, other)
        if network.ceilings[near, far] > 0:
            _visit_tile(network, derive(derive(key, near), far), near, far, flipped, sink)


@equation
def _visit_tile(network: Any, key: Key, near: int, far: int, flipped: bool, sink: Record) -> None:
    rows = network.order[network.bands[near] : network.bands[near + 1]]
    columns = network.order[network.bands[far] : network.bands[far + 1]]
    ceiling, height, cells = network.ceilings[near, far], len(rows), len(rows) * len(columns)
    mean_gap, per_row = -1.0 / np.log1p(-ceiling), 1.0 / height
    folded = near == far and not network.directed  # one triangle serves both directions
    places, place, drawn = scratch(np.int64), -1, 0
    while place < cells:
        batch = min(int((cells - place) * ceiling) + 8, SCRATCH)
        for e in range(batch):
            places[e] = int(min(exponential(derive(key, drawn + e)) * mean_gap, cells)) + 1
        for e in range(batch):
            place += places[e]
            if place >= cells:
                break
            column = int((place + 0.5) * per_row)
            i, j = rows[np.uint64(place - column * height)], columns[np.uint64(column)]
            if i == j or (folded and i > j):
                continue
            if _passes(network.affinity, i, j, ceiling, derive(~key, 2 * place)):
                weight = random_factor(derive(~key, 2 * place + 1), network.spread)
                if not flipped:
                    sink.take(i, j, weight)
                if flipped or folded:
                    sink.take(j, i, weight)
        drawn += batch


@equation
def _passes(affinity: np.ndarray | None, i: int, j: int, ceiling: float, draw: Key) -> bool:
    """Thin a link drawn at the tile's ceiling down to its own probability."""
    if affinity is None:
        return True
    return uniform(draw) * ceiling < affinity[i] * affinity[j]
