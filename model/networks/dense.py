"""Draw a dense network by hashing every pair. The graph is never stored."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...agents.compiled import equation
from ...agents.draws import Key, derive, pair
from ...agents.registers import SCRATCH, from_tuple, load, scratch, select, store
from .firing import Links, threshold, twist, weigh

_WIDTH = 16
_BLOCK = (1.0,) * _WIDTH  # the receivers whose sums stay in registers together


class Dense(NamedTuple):
    """Tables are by block of receivers, then sender, so that the inner loop reads along them."""

    thresholds: np.ndarray
    classes: np.ndarray
    """Each sender's row in a block of `thresholds`."""
    strengths: np.ndarray | None
    directed: bool
    spread: float | None
    band: int
    """How many blocks make a part."""

    @classmethod
    def of(
        cls, chances: np.ndarray, classes: np.ndarray, strengths: Any, directed: bool, spread: Any
    ) -> "Dense":
        """From `chances[class of sender, receiver]` and `strengths[sender, receiver]`."""
        size, blocks = len(classes), -(-len(classes) // _WIDTH)

        def by_block(table: np.ndarray) -> np.ndarray:
            result = np.zeros((len(table), blocks * _WIDTH), table.dtype)
            result[:, :size] = table
            return np.ascontiguousarray(result.reshape(-1, blocks, _WIDTH).swapaxes(0, 1))

        parts = 2 * math.ceil(size / (2 * SCRATCH)) if size > SCRATCH else 1
        bars, band = by_block(threshold(chances)), -(-blocks // parts)
        strengths = None if strengths is None else by_block(strengths)
        return cls(bars, classes.astype(np.uint32), strengths, directed, spread, band)

    @equation
    def parts(self) -> int:
        return -(-len(self.thresholds) // self.band)

    @equation
    def deliver(
        self, key: Key, part: int, shown: np.ndarray, sums: np.ndarray, memory: Any, form: Any
    ) -> None:
        """Σ_j G_ij shown_j for the part's receivers i."""
        size, first = len(self.classes), part * self.band
        blocks = min(self.band, len(self.thresholds) - first)
        keys, totals = scratch(np.uint64), scratch(np.float64)
        senders = _Senders(
            players=scratch(np.uint32),
            classes=scratch(np.uint32),
            values=scratch(np.float64),
            keys=scratch(np.uint64),
            twists=scratch(np.uint64),
        )
        for i in range(blocks * _WIDTH):
            keys[i] = derive(key, first * _WIDTH + i)
        for component in range(len(form)):
            for block in range(blocks):
                store(totals, block, 0.0 * from_tuple(_BLOCK))
            for begin in range(0, size, SCRATCH):
                count = self.gather(senders, key, begin, shown, len(form), component)
                for block in range(blocks):
                    mine, total = load(keys, block, _BLOCK), load(totals, block, _BLOCK)
                    store(totals, block, self.hear(senders, count, first + block, mine, total))
            for i in range(min(blocks * _WIDTH, size - first * _WIDTH)):
                sums.flat[(first * _WIDTH + i) * len(form) + component] = totals[i]

    @equation
    def gather(
        self, senders: Any, key: Key, begin: int, shown: np.ndarray, dimension: int, component: int
    ) -> Any:
        """Fill a batch with the senders from `begin` on, but not the absent, who show 0."""
        count = np.uint64(0)
        for j in range(begin, min(begin + SCRATCH, len(self.classes))):
            value = shown.flat[j * dimension + component]
            senders.players[count], senders.values[count] = j, value
            senders.classes[count] = self.classes[np.uint64(j)]
            count += np.uint64(value != 0.0)
        for j in range(count):
            senders.keys[j] = derive(key, senders.players[j])
            senders.twists[j] = twist(senders.keys[j], self.directed)
        return count

    @equation
    def hear(self, senders: Any, count: Any, block: int, keys: Any, total: Any) -> Any:
        """Add what a block of receivers, who have these keys, hear from a batch of senders."""
        bars = self.thresholds[np.uint64(block)]
        for j in range(count):
            draw = pair(keys, senders.keys[j], senders.twists[j])
            value = _scaled(senders.values[j], self.strengths, block, senders.players[j])
            fires = draw > load(bars, senders.classes[j], _BLOCK)
            total = select(fires, total + weigh(value, draw, self.spread), total)
        return total

    def links(self, key: Key, memory: Any, most: int | None) -> Links:
        size, stride = len(self.classes), 1
        if most is not None:
            density = 1 - self.thresholds[: size // _WIDTH or 1, :, :size].mean() * 2.0**-64
            stride = max(int(size * size * density / most), 1)
            while math.gcd(stride, size) > 1:  # or some senders would never be seen
                stride += 1
        receivers, senders = np.divmod(np.arange(0, size * size, stride), size)
        keys, blocks, lanes = derive(key, np.arange(size)), *np.divmod(receivers, _WIDTH)
        draws = pair(keys[receivers], keys[senders], twist(keys, self.directed)[senders])
        fired = np.flatnonzero(draws > self.thresholds[blocks, self.classes[senders], lanes])
        weights = weigh(np.ones(len(fired)), draws[fired], self.spread)
        if self.strengths is not None:
            weights *= self.strengths[blocks[fired], senders[fired], lanes[fired]]
            fired, weights = fired[weights != 0], weights[weights != 0]
        return Links(receivers[fired], senders[fired], weights, 1 / stride)


class _Senders(NamedTuple):
    """A batch of senders, side by side on the stack."""

    players: np.ndarray
    classes: np.ndarray
    values: np.ndarray
    keys: np.ndarray
    twists: np.ndarray


@equation
def _scaled(value: float, strengths: np.ndarray | None, block: int, sender: int) -> Any:
    """A sender's value, times the strength of its link to each receiver of a block."""
    if strengths is None:
        return value * from_tuple(_BLOCK)
    return value * load(strengths[np.uint64(block)], sender, _BLOCK)
