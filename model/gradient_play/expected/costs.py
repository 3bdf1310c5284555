"""The equations of a cost record, over many players or scenarios at once."""

from typing import Any

import numpy as np

from ....agents.compiled import Record
from ....agents.games.linear_quadratic import LinearQuadraticCost
from ....agents.vectors import everyone, row


def linear_quadratic(cost: Record) -> LinearQuadraticCost | None:
    """The cost's q, a and b, if it has that form."""
    if isinstance(cost, LinearQuadraticCost):
        return cost
    return getattr(cost, "linear_quadratic", lambda: None)()


def select(record: Record, players: Any) -> Record:
    """The record with a row for each of these players."""
    return record._make(f[players] if isinstance(f, np.ndarray) else f for f in record)


def evaluate(cost: Record, name: str, s: np.ndarray, z: np.ndarray, *others: Record) -> np.ndarray:
    """The equation `name` for each column of s and z, with that row of each record."""
    searches = name == "best_response" and linear_quadratic(cost) is None
    if not (searches or one_by_one(cost)):
        result = getattr(everyone(cost), name)(s, z, *map(everyone, others))
        shape = s.shape[1:] if name == "value" else s.shape
        return result if np.shape(result) == shape else np.broadcast_to(result, (1, *shape))[0]
    own, sensed = (x[0] if len(x) == 1 else np.ascontiguousarray(x.T) for x in (s, z))
    results = np.array(
        [
            getattr(row(cost, i), name)(own[i], sensed[i], *(row(other, i) for other in others))
            for i in range(len(own))
        ],
        dtype=float,
    )
    return results if name == "value" else np.atleast_2d(results.T)


def one_by_one(cost: Record) -> bool:
    return getattr(cost, "needs_arrays", False) or getattr(cost, "interpreted", False)
