"""Things that are on or off in spells: a player's attendance, or a link that fails in bursts."""

import numpy as np

from ..agents.errors import InputError

UNKNOWN = np.uint8(2)
"""The state before the first round. Afterwards it is 0 for off, or 1 for on."""


def spell_chances(key: str, rate: np.ndarray, mean_off: float | np.ndarray) -> np.ndarray:
    """The chance of being on after each state, shape (3, count), for a two-state Markov chain.

    The chain is on a share `rate` of the time, starts from that law, and is off for `mean_off`
    rounds at a stretch on average. So it is on for mean_off × rate / (1 − rate) at a stretch.
    """
    with np.errstate(divide="ignore"):
        shortest = np.where(rate > 0, (1 - rate) / rate, 0.0)
    if (short := shortest > mean_off * (1 + 1e-12)).any():
        raise InputError(
            f"{key}: at a probability of {rate[short].min():g} it must be at least "
            f"{shortest[short].max():g} rounds."
        )
    chances = np.stack([np.broadcast_to(1 / mean_off, rate.shape), 1 - shortest / mean_off, rate])
    return np.where((rate == 0) | (rate == 1), rate, np.maximum(chances, 0))
