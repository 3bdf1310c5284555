"""Draw a given graph by trying each stored link."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ...agents.compiled import equation
from ...agents.draws import Key
from ...agents.registers import SCRATCH, scratch
from ...agents.vectors import put, row
from ..spells import UNKNOWN, spell_chances
from .firing import Links, link_draw, threshold, weigh
from .laws import Listed


class Stored(NamedTuple):
    """Links by band of receivers, then by sender.

    A band's sums then stay in cache while the senders stream past, and no link waits for the sum
    that the one before it wrote.
    """

    bands: np.ndarray
    """Where each band's players begin."""
    starts: np.ndarray
    """Where each band's links begin."""
    receivers: np.ndarray
    senders: np.ndarray
    thresholds: Any
    """One for all, or each link's."""
    bursts: np.ndarray | None
    """If outages last, each link's thresholds by its state in the round before."""
    strengths: Any
    directed: bool
    spread: float | None

    @classmethod
    def of(cls, law: Listed, mean_outage: float | None, spread: float | None) -> "Stored":
        weights, size = law.weights, law.size
        count = min(max(size >> 15, weights.nnz >> 18, 1), 64, size)
        bands = np.linspace(0, size, count + count % 2 * (count > 1) + 1).astype(np.int64)
        starts = weights.indptr[bands].astype(np.int64)
        receivers, senders, order = (np.empty(weights.nnz, np.uint32) for _ in range(3))
        for (first, last), (begin, end) in zip(pairwise(bands), pairwise(starts), strict=True):
            places = np.arange(begin, end, dtype=np.uint32)
            pointers = weights.indptr[first : last + 1] - begin
            band: Any = sparse.csr_array(
                (places, weights.indices[begin:end], pointers), shape=(last - first, size)
            )
            band = band.tocsc().tocoo()
            receivers[begin:end], senders[begin:end] = band.row + first, band.col
            order[begin:end] = band.data

        def each(values: Any) -> Any:
            """One number if all links agree, which saves reading it for each of them."""
            values = np.atleast_1d(values)
            return values[order] if len(values) and np.ptp(values) else float(values[:1].sum())

        chances, bursts = each(law.chances), None
        if mean_outage is not None:
            chances = np.broadcast_to(chances, weights.nnz)
            bursts = threshold(spell_chances("network.mean_outage", chances, mean_outage))
        strengths, bars = each(weights.data), threshold(chances)
        return cls(bands, starts, receivers, senders, bars, bursts, strengths, law.directed, spread)

    @equation
    def parts(self) -> int:
        return len(self.bands) - 1

    @equation
    def deliver(
        self, key: Key, part: int, shown: np.ndarray, sums: np.ndarray, memory: Any, form: Any
    ) -> None:
        """Σ_j G_ij shown_j for the part's receivers i. Drawing a batch first lets it vectorise."""
        sums[self.bands[part] : self.bands[part + 1]] = 0.0
        weights, end = scratch(np.float64), self.starts[part + 1]
        for begin in range(self.starts[part], end, SCRATCH):
            receivers, senders = self.receivers[begin:end], self.senders[begin:end]
            count = min(SCRATCH, end - begin)
            for e in range(count):
                draw = link_draw(key, receivers[e], senders[e], self.directed)
                fires = _fires(draw, begin + e, self.thresholds, self.bursts, memory)
                weights[e] = self.weight(begin + e, draw) if fires else 0.0
            for e in range(count):
                i, j = receivers[e], senders[e]
                put(sums, i, row(sums, i, form) + weights[e] * row(shown, j, form))

    @equation
    def weight(self, link: Any, draw: Key) -> Any:
        return weigh(row(self.strengths, link), draw, self.spread)

    def links(self, key: Key, memory: np.ndarray, most: int | None) -> Links:
        stride = 1 if most is None else max(len(self.senders) // (4 * most), 1)
        tried = np.arange(0, len(self.senders), stride)
        receivers, senders = self.receivers[tried].astype(int), self.senders[tried].astype(int)
        draws = link_draw(key, receivers, senders, self.directed)
        fires = draws > row(self.thresholds, tried)  # pyright: ignore[reportArgumentType]
        if self.bursts is not None:
            fires = np.where(memory[tried] == UNKNOWN, fires, memory[tried])
        weights = self.weight(tried, draws) * (fires > 0)
        fired = np.flatnonzero(weights)
        return Links(receivers[fired], senders[fired], weights[fired], 1 / stride).sample(most)

    def carry(self, earlier: Any, memory: np.ndarray) -> np.ndarray:
        """Each replica's link states, kept for the links that the `earlier` network had too."""
        carried = np.full((len(memory), 0 if self.bursts is None else len(self.senders)), UNKNOWN)
        if carried.size and memory.size:
            codes = (s.receivers.astype(np.int64) << 32 | s.senders for s in (self, earlier))
            _, here, there = np.intersect1d(*codes, assume_unique=True, return_indices=True)  # pyright: ignore
            carried[:, here] = memory[:, there]
        return carried


@equation
def _fires(draw: Key, link: int, thresholds: Any, bursts: Any, memory: np.ndarray) -> bool:
    if bursts is None:
        return draw > row(thresholds, link)
    memory[link] = draw > bursts[memory[link], link]
    return memory[link] == 1
