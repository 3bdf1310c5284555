"""The cost of a player whose `cost` method is overridden, and of which nothing else is known."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .compiled import Record
from .games.search import search

_WIDTH = 6e-6  # the cube root of the rounding error, at which a central difference errs least


class OwnCost:
    """Stands in for a cost record. The function knows its aggregate, and is taken to be convex."""

    convex = True

    def __init__(self, function: Callable[[Any], float]) -> None:
        self.function = function

    def value(self, s: Any, z: Any) -> float:
        return self.function(s)

    def gradient(self, s: Any, z: Any) -> Any:
        widths = _WIDTH * np.maximum(np.abs(s), 1.0)
        shifts = np.diag(widths) if np.ndim(s) else [widths]
        rises = [self.function(s + shift) - self.function(s - shift) for shift in shifts]
        return np.reshape(rises, np.shape(s)) / (2 * widths)

    def best_response(self, s: Any, z: Any, region: Record) -> Any:
        return search(self, s, z, region)
