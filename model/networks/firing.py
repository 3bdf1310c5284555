"""Whether a link fires in a round, and with what weight."""

from typing import Any, NamedTuple

import numpy as np

from ...agents.compiled import equation
from ...agents.draws import Key, derive, pair

_ODD = np.uint64(0xD1342543DE82EF95)
_CERTAIN = np.uint64(0)
_NEVER = np.iinfo(np.uint64).max


class Links(NamedTuple):
    """The links of one round: `receivers[e]` senses `senders[e]` with `weights[e]`."""

    receivers: np.ndarray
    senders: np.ndarray
    weights: np.ndarray
    share: float = 1.0
    """The part of the round's links that is here, if they were sampled."""

    def sample(self, most: int | None) -> "Links":
        stride = 1 if most is None else max(-(-len(self.weights) // most), 1)
        receivers, senders, weights = (column[::stride] for column in self[:3])
        return Links(receivers, senders, weights, self.share / stride)


def threshold(probability: Any) -> Any:
    """The bar that a 64-bit draw exceeds with this probability."""
    probability = np.asarray(probability, dtype=float)
    room = np.minimum(probability * 2.0**64, np.nextafter(2.0**64, 0)).astype(np.uint64)
    return np.where(probability == 1, _CERTAIN, _NEVER - room)[()]


@equation
def twist(sender: Key, directed: bool) -> Key:
    """What makes i → j differ from j → i, if the network is directed."""
    return np.multiply(sender * np.uint64(directed), np.uint64(2)) ^ _ODD


@equation
def link_draw(key: Key, receiver: Any, sender: Any, directed: bool) -> Key:
    """The draw of a link in the round with this key. A loop's draw is 0, which never fires."""
    theirs = derive(key, sender)
    return pair(derive(key, receiver), theirs, twist(theirs, directed))


@equation
def weigh(strength: Any, draw: Key, spread: float | None) -> Any:
    """The strength, times a uniform factor in (0, spread) that is independent of the firing."""
    if spread is None:
        return strength
    return strength * ((np.multiply(draw, _ODD) >> np.uint64(33)) + 0.5) * (spread * 2.0**-31)
