"""The numerical best response: the least cost over a strategy set, for any cost.

`cost.convex` is nonzero if a local minimum is known to be the global one. Where a cost is undefined
it counts as infinite, and if it falls without bound the response is an infinite point.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from ..compiled import Record
from ..formulas.runtime import subroutine
from .descent import FAR, ROUNDING, search_vectors

SAMPLES = 64
"""Cells in the scan of an interval. A dip that fits inside one cell can be missed."""


def search(cost: Record, s: Any, z: Any, region: Record) -> Any:
    """argmin J(·, z) over the region. It is never worse than a feasible s."""
    with np.errstate(all="ignore"):
        if np.ndim(s):
            return search_vectors(cost, np.array(s, float), z, region)
        return search_interval(cost, np.float64(s), z, region)


@overload(search, jit_options={"error_model": "numpy"}, strict=False)
def _search(cost: Any, s: Any, z: Any, region: Any) -> Any:
    chosen = search_interval if isinstance(s, types.Number) else search_vectors
    return lambda cost, s, z, region: chosen(cost, s, z, region)


@subroutine
def search_interval(cost: Record, s: float, z: float, region: Record) -> float:
    low, high = region.extent()
    start = _probe(cost, min(max(s, low), high), z)
    best = _descend(cost, z, start, low, high)
    if cost.convex and start[1] < np.inf and not np.isnan(start[2]):
        return best[0]
    if high - low < np.inf:
        best = _scan(cost, z, best, low, high, False)
    if high - low > 16:
        best = _scan(cost, z, best, low, high, True)
    return best[0]


type Point = tuple[float, float, float]
"""A strategy, its cost and the slope there."""


@subroutine
def _probe(cost: Record, x: float, z: float) -> Point:
    value = cost.value(x, z)
    return (x, value, cost.gradient(x, z)) if value < np.inf else (x, np.inf, np.nan)


@subroutine
def _scan(cost: Record, z: float, best: Point, low: float, high: float, stretched: bool) -> Point:
    """Descend within every cell whose ends show that it holds a minimum.

    Stretched cells are narrow near zero and wide far out, which suits a long or endless interval.
    """
    centre, cells = min(max(0.0, low), high), 3 * SAMPLES if stretched else SAMPLES
    first, last = low, high
    if stretched:
        first, last = np.arcsinh(max(low - centre, -1e6)), np.arcsinh(min(high - centre, 1e6))
    left = low, np.inf, np.nan
    for index in range(cells + 2):
        right = high, np.inf, np.nan
        if index <= cells:
            x = first + (last - first) * index / cells
            right = _probe(cost, min(max(centre + np.sinh(x) if stretched else x, low), high), z)
        lower, inward = (left, -left[2]) if left[1] <= right[1] else (right, right[2])
        if inward > 0:
            lower = _descend(cost, z, lower, left[0], right[0])
        elif left[2] < 0 < right[2]:
            lower = _descend(cost, z, left, left[0], right[0])
        best, left = lower if lower[1] < best[1] else best, right
    return best


@subroutine
def _descend(cost: Record, z: float, start: Point, low: float, high: float) -> Point:
    """The minimum downhill from `start`: stride until past it, then close in on a zero slope.

    Secant steps are taken while they make headway, and bisection copes with kinks and edges.
    """
    best = latest = start
    downhill = -np.sign(start[2])
    end, closed = (high if downhill > 0 else low), False
    stride, guess = 0.1 * (abs(start[0]) + 0.1), np.nan
    for _ in range(400):
        x, width = best[0], abs(end - best[0])
        noise = ROUNDING * (abs(best[1]) + start[1] - best[1])
        if not abs(best[2]) * width > 0.01 * noise:
            break
        if closed:
            trial = guess if 0 < (guess - x) * downhill < width else 0.5 * (x + end)
            if trial in (x, end):
                break
        else:
            trial = end if stride >= width else x + downhill * stride
            stride *= 4
        point = _probe(cost, trial, z)
        guess = trial - point[2] * (trial - latest[0]) / (point[2] - latest[2])
        if not abs(point[2]) < 0.7 * abs(latest[2]):
            guess = np.nan
        latest = point
        if not point[1] <= best[1] + noise or np.isnan(point[2]):
            end, closed = trial, True
            continue
        if point[2] * downhill > 0:
            end, closed, downhill = x, True, -downhill
        elif abs(trial) > FAR:
            return (downhill * np.inf, -np.inf, 0.0) if point[1] < best[1] - noise else point
        best = point
        if abs(guess - trial) <= ROUNDING * abs(trial) and abs(point[2] * (trial - x)) <= noise:
            break
    return best if best[1] <= start[1] else start
