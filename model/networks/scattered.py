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
from .firing import Links, weigh


class Scattered(NamedTuple):
    order: np.ndarray | None
    """The players, band by band, unless that is their own order."""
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
        order = None if (np.diff(classes) >= 0).all() else order
        return cls(order, bands, ceilings, affinity, directed, spread)

    @equation
    def parts(self) -> int:
        return len(self.bands) - 1

    @equation
    def deliver(
        self, key: Key, part: int, shown: np.ndarray, sums: np.ndarray, memory: Any, form: Any
    ) -> None:
        """Σ_j G_ij shown_j for the part's receivers i."""
        for place in range(self.bands[part], self.bands[part + 1]):
            i = _player(self.order, place)
            for component in range(len(form)):
                sums.flat[np.uint64(i * len(form) + component)] = 0.0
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
        self.found[0] += weight != 0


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
    """A batch of links goes through one short loop after another, most of which vectorise."""
    top, left = network.bands[near], network.bands[far]
    height, ceiling = network.bands[near + 1] - top, network.ceilings[near, far]
    cells = height * (network.bands[far + 1] - left)
    mean_gap, per_row = -1.0 / np.log1p(-ceiling), 1.0 / height
    folded = near == far and not network.directed  # one triangle serves both directions
    places, weights = scratch(np.int64), scratch(np.float64)
    receivers, senders = scratch(np.uint32), scratch(np.uint32)
    place, drawn = -1, 0
    while place < cells:
        batch = min(int((cells - place) * ceiling) + 8, SCRATCH)
        for e in range(batch):
            places[e] = int(min(exponential(derive(key, drawn + e)) * mean_gap, cells)) + 1
        for e in range(batch):
            place += places[e]
            places[e] = place
        drawn += batch
        while batch and places[batch - 1] >= cells:
            batch -= 1
        for e in range(batch):
            column = int((places[e] + 0.5) * per_row)
            i = _player(network.order, top + places[e] - column * height)
            j = _player(network.order, left + column)
            fires = (i < j) | ((i > j) & (not folded))
            fires &= _passes(network.affinity, i, j, ceiling, derive(~key, 2 * places[e]))
            weights[e] = weigh(1.0 * fires, derive(~key, 2 * places[e] + 1), network.spread)
            receivers[e], senders[e] = i, j
        for e in range(0 if flipped else batch):
            sink.take(receivers[e], senders[e], weights[e])
        for e in range(batch if flipped or folded else 0):
            sink.take(senders[e], receivers[e], weights[e])


@equation
def _player(order: np.ndarray | None, place: int) -> Any:
    if order is None:
        return np.uint32(place)
    return order[np.uint64(place)]


@equation
def _passes(affinity: np.ndarray | None, i: int, j: int, ceiling: float, draw: Key) -> bool:
    """Thin a link drawn at the tile's ceiling down to its own probability."""
    if affinity is None:
        return True
    return uniform(draw) * ceiling < affinity[i] * affinity[j]
