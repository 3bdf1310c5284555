"""Draw a dense network by hashing every pair. The graph is never stored."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...agents.compiled import equation
from ...agents.draws import Key, derive, pair
from ...agents.registers import SCRATCH, from_tuple, load, scratch, select, store
from ...agents.vectors import row, total
from .firing import Links, threshold, twist, weigh

_WIDTH = 16
_BLOCK = (1.0,) * _WIDTH  # the receivers whose sums stay in registers together
_DEPTH = 8  # the components summed from one draw, which is as many as the registers hold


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
        last = min(first + self.band, len(self.thresholds))
        for place in range(first * _WIDTH * len(form), min(last * _WIDTH, size) * len(form)):
            sums.flat[place] = 0.0
        senders = _Senders(
            scratch(np.uint32), scratch(np.uint32), scratch(np.uint64), scratch(np.uint64)
        )
        for begin in range(0, size, SCRATCH):
            batch = senders, self.gather(senders, key, begin, shown, form)
            for block in range(first, last):
                for lowest in range(0, len(form), _DEPTH):
                    self.hear(batch, key, block, lowest, shown, sums, form)

    @equation
    def gather(self, senders: Any, key: Key, begin: int, shown: np.ndarray, form: Any) -> Any:
        """Take in and count the senders from `begin` on, but not the absent, who show 0."""
        count = np.uint64(0)
        for j in range(np.uint64(begin), np.uint64(min(begin + SCRATCH, len(self.classes)))):
            senders.players[count], senders.classes[count] = j, self.classes[j]
            count += np.uint64(total(abs(row(shown, j, form))) != 0.0)
        for j in range(count):
            senders.keys[j] = derive(key, senders.players[j])
            senders.twists[j] = twist(senders.keys[j], self.directed)
        return count

    @equation
    def hear(
        self, batch: Any, key: Key, block: int, lowest: int, shown: Any, sums: Any, form: Any
    ) -> None:
        """Add a batch of senders to a block's sums, in the components from `lowest` on."""
        (senders, count), depth = batch, min(len(form) - lowest, _DEPTH)
        keys, totals = scratch(np.uint64), scratch(np.float64)
        for lane in range(_WIDTH):
            keys[lane] = derive(key, block * _WIDTH + lane)
        for c in range(depth):
            store(totals, c, 0.0 * from_tuple(_BLOCK))
        mine, bars = load(keys, 0, _BLOCK), self.thresholds[np.uint64(block)]
        for j in range(count):
            draw, sender = pair(mine, senders.keys[j], senders.twists[j]), senders.players[j]
            fires = draw > load(bars, senders.classes[j], _BLOCK)
            weights = weigh(_strengths(self.strengths, block, sender), draw, self.spread)
            for c in range(depth):
                value, before = shown.flat[sender * len(form) + lowest + c], load(totals, c, _BLOCK)
                store(totals, c, select(fires, before + weights * value, before))
        for lane in range(min(_WIDTH, len(self.classes) - block * _WIDTH)):
            place = (block * _WIDTH + lane) * len(form) + lowest
            for c in range(depth):
                sums.flat[place + c] += totals[c * _WIDTH + lane]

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
    keys: np.ndarray
    twists: np.ndarray


@equation
def _strengths(strengths: np.ndarray | None, block: int, sender: int) -> Any:
    if strengths is None:
        return from_tuple(_BLOCK)
    return load(strengths[np.uint64(block)], sender, _BLOCK)
