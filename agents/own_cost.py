"""The cost of a player whose `cost` method is overridden, and of which nothing else is known."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .compiled import Record
from .games.callee import differenced
from .games.search import search


class OwnCost:
    """Stands in for a cost record. The function knows its aggregate, and is taken to be convex."""

    convex = True

    def __init__(self, function: Callable[[Any], float]) -> None:
        self.function = function

    def value(self, s: Any, z: Any) -> float:
        return self.function(s)

    def gradient(self, s: Any, z: Any) -> Any:
        slopes = differenced(lambda at, *_: self.function(at.copy() if np.ndim(s) else at[0]))
        return slopes(np.array(s, float, ndmin=1), z, 0).reshape(np.shape(s))[()]

    def best_response(self, s: Any, z: Any, region: Record) -> Any:
        return search(self, s, z, region)
