"""Draw a dense network by hashing every pair. The graph is never stored."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...agents.compiled import equation
from ...agents.draws import Key, derive, pair
from ...agents.registers import SCRATCH, scratch
from .firing import Links, link_draw, random_factor, threshold, twist

_LANES = 8  # rows are padded to whole vector registers


class Dense(NamedTuple):
    """Tables are by sender, then receiver, so that the inner loop reads along them."""

    thresholds: np.ndarray
    classes: np.ndarray
    """Each sender's row of `thresholds`."""
    strengths: np.ndarray | None
    directed: bool
    spread: float | None
    band: int
    """How many receivers make a part."""

    @classmethod
    def of(
        cls, chances: np.ndarray, classes: np.ndarray, strengths: Any, directed: bool, spread: Any
    ) -> "Dense":
        """From `chances[class of sender, receiver]` and `strengths[sender, receiver]`."""
        size = len(classes)

        def padded(table: np.ndarray) -> np.ndarray:
            result = np.zeros((len(table), size + -size % _LANES), table.dtype)
            result[:, :size] = table
            return result

        parts = 2 * math.ceil(size / (2 * SCRATCH)) if size > SCRATCH else 1
        band = min(32 * math.ceil(size / parts / 32), SCRATCH)
        strengths = None if strengths is None else padded(strengths)
        return cls(padded(threshold(chances)), classes, strengths, directed, spread, band)

    @equation
    def parts(self) -> int:
        return -(-len(self.classes) // self.band)

    @equation
    def deliver(
        self, key: Key, part: int, shown: np.ndarray, sums: np.ndarray, memory: Any, form: Any
    ) -> None:
        """Σ_j G_ij shown_j for the part's receivers i. Absent senders show 0, and are skipped."""
        size, first = len(self.classes), part * self.band
        count = min(self.band, self.thresholds.shape[1] - first)
        keys, totals = scratch(np.uint64), scratch(np.float64)
        for i in range(count):
            keys[i] = derive(key, first + i)
        for component in range(len(form)):
            for i in range(count):
                totals[i] = 0.0
            for j in range(size):
                value = shown.ravel()[j * len(form) + component]
                if value == 0.0:
                    continue
                theirs, bars = derive(key, j), self.thresholds[self.classes[j], first:]
                turned = twist(theirs, self.directed)
                for i in range(count):
                    draw = pair(keys[i], theirs, turned)
                    weight = _strength(self.strengths, j, first + i) * random_factor(
                        draw, self.spread
                    )
                    totals[i] += weight * value if draw > bars[i] else -0.0
            for i in range(min(count, size - first)):
                sums.ravel()[(first + i) * len(form) + component] = totals[i]

    def links(self, key: Key, memory: Any, most: int | None) -> Links:
        size, stride = len(self.classes), 1
        if most is not None:
            density = 1 - self.thresholds[:, :size].mean() * 2.0**-64
            stride = max(int(size * size * density / most), 1)
            while math.gcd(stride, size) > 1:  # or some senders would never be seen
                stride += 1
        receivers, senders = np.divmod(np.arange(0, size * size, stride), size)
        draws = link_draw(key, receivers, senders, self.directed)
        weights = _strength(self.strengths, senders, receivers) * random_factor(draws, self.spread)
        weights = weights * (draws > self.thresholds[self.classes[senders], receivers])
        fired = np.flatnonzero(weights)
        return Links(receivers[fired], senders[fired], weights[fired], 1 / stride)


@equation
def _strength(strengths: np.ndarray | None, sender: Any, receiver: Any) -> Any:
    if strengths is None:
        return 1.0
    return strengths[np.uint64(sender), np.uint64(receiver)]
