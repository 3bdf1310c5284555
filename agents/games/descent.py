"""The numerical best response for vector strategies.

Projected gradient steps settle a smooth cost in a few evaluations. Where they stall, at a kink or
in a narrow valley, the ellipsoid method takes over: it is slower, and needs only convexity.
"""

from typing import Any

import numpy as np
from numba.extending import overload

from ..compiled import OPTIONS, Record
from ..formulas.runtime import subroutine
from ..registers import Vector, load
from ..vectors import dot, largest, put, total

ROUNDING = 1e-15
FAR = 1e60
"""A cost that still falls this far out has no minimum."""
STARTS = 24
CUT_DIMENSIONS = 32
"""The ellipsoid method's work grows as n⁴, so longer vectors get gradient steps alone."""
_STEEP = 1e100


@subroutine
def search_vectors(cost: Record, s: Any, z: Any, region: Record) -> Any:
    s = region.project(s)
    best, least, settled = _descend(cost, s, z, region)
    if settled and cost.convex:
        return best
    corner, sides = _window(region, s, 3 * (1 + largest(np.abs(s))))
    shares = np.empty((1, len(s)))
    for attempt in range(STARTS):
        if cost.convex and attempt and least < np.inf:
            break
        for part in range(len(s)):
            shares[0, part] = _share(attempt, part, len(s))
        start = region.project(corner + sides * _vector(shares, 0, s))
        point, value, done = _descend(cost, start, z, region)
        if value < least:
            best, least, settled = point, value, done
    reach = 10 * (1 + largest(np.abs(best)))
    while not settled and abs(least) < np.inf and len(s) <= CUT_DIMENSIONS:
        point, least = _cut(cost, best, z, region, reach)
        settled = largest(np.abs(point - best)) < 0.5 * reach
        best, reach = point, reach * 1e3
        if not settled and reach > FAR:
            return best + np.inf
    return best


@subroutine
def _share(attempt: int, part: int, size: int) -> float:
    """Where a start lies along one side of the box: the middle, some corners, then all over."""
    if attempt == 0:
        return 0.5
    if attempt <= min(size, STARTS // 3):
        return 1.0 if part == attempt - 1 else 0.0
    return (attempt * np.sqrt(4.0 * part + 2.0) + attempt**2 * 0.618034 * part) % 1.0


@subroutine
def _window(region: Record, x: Any, reach: float) -> tuple[Any, Any]:
    """The corner and sides of the box around the set, with endless sides cut off at `reach`."""
    low, high = region.extent()
    width = np.minimum(high - low, FAR)
    reach = np.maximum(width * np.sign(FAR - width), reach)
    corner = np.maximum(low, x - reach)
    return corner, np.minimum(high, x + reach) - corner


@subroutine
def _probe(cost: Record, x: Any, z: Any) -> tuple[float, Any]:
    """The cost, which is infinite where it or its gradient is undefined, and a finite gradient."""
    value = cost.value(x, z)
    slope = np.minimum(np.maximum(cost.gradient(x, z), -_STEEP), _STEEP)
    return (value if value < np.inf and not np.isnan(total(slope)) else np.inf), slope


@subroutine
def _descend(cost: Record, x: Any, z: Any, region: Record) -> tuple[Any, float, bool]:
    """Barzilai and Borwein's steps. Returns the best point, its cost, and if it is a minimum."""
    value, slope = _probe(cost, x, z)
    best, least, first, allowed = x, value, value, value
    step = longest = 0.1 * np.sqrt((1 + dot(x, x)) / (dot(slope, slope) + 1e-300))
    if not abs(value) < np.inf or largest(np.abs(slope)) == _STEEP:
        return best, least, value == -np.inf
    for _ in range(100 + 20 * len(x)):
        # Kinks shrink the step, so optimality is judged by what a long one could gain.
        scale, size = abs(value) + first - least + 1e-300, 1 + dot(x, x)
        long = min(max(longest, size / scale), 10 * np.sqrt(size / (dot(slope, slope) + 1e-300)))
        if dot(slope, x - region.project(x - long * slope)) <= ROUNDING * scale:
            return (
                (x, value, True) if value <= least else (best, least, value - least < 1e-13 * scale)
            )
        move, share = region.project(x - step * slope) - x, 1.0
        while True:
            trial = x + share * move
            new_value, new_slope = _probe(cost, trial, z)
            enough = allowed + 1e-4 * share * dot(slope, move) + ROUNDING * scale
            if new_value == -np.inf:
                return trial, new_value, True
            if new_value <= enough and largest(np.abs(new_slope)) < _STEEP:
                break
            share *= 0.25
            if share < 1e-12:
                return best, least, False
        if largest(np.abs(trial)) > FAR and new_value < least - ROUNDING * scale:
            return trial + np.inf, -np.inf, True
        if dot(move, move) == 0:
            break
        bend = dot(move, new_slope - slope)
        step = share * dot(move, move) / bend if bend > 0 else 10 * step
        x, value, slope = trial, new_value, new_slope
        allowed, longest = 0.8 * allowed + 0.2 * value, max(longest, step)
        if value < least:
            best, least = x, value
    return best, least, False


@subroutine
def _cut(cost: Record, best: Any, z: Any, region: Record, reach: float) -> tuple[Any, float]:
    """The ellipsoid method: halve an ellipsoid around the minimum, and wrap the half left."""
    size, least = len(best), _probe(cost, best, z)[0]
    corner, sides = _window(region, best, reach)
    # A simplex has no volume, so the ellipsoid is kept flat within it.
    rise = total(region.project(best + sides) - region.project(best - sides))
    flat = 1.0 / size if rise < 1e-9 * total(sides) else 0.0
    axes = np.zeros((size, size))
    for part in range(size):
        axes[part, part] = sides[part] * np.sqrt(size)
    centre, first = region.project(corner + 0.5 * sides), least
    growth, squeeze = size / np.sqrt(size**2 - 1.0), 1 - np.sqrt((size - 1.0) / (size + 1.0))
    for _ in range(100 * size * (size + 1)):
        point = region.project(centre)
        normal = centre - point
        inside = largest(np.abs(normal)) <= 10 * ROUNDING * largest(np.abs(point))
        if inside:
            value, normal = _probe(cost, point, z)
            if value < least:
                best, least = point, value
            if value == np.inf:
                normal, inside = _edge(cost, best, point, z), False
        normal = normal - flat * total(normal)
        shift, spread = 0.0 * normal, 0.0
        for part in range(size):
            axis = _vector(axes, part, best)
            shift, spread = shift + dot(axis, normal) * axis, spread + dot(axis, normal) ** 2
        spread = np.sqrt(spread)
        if not spread > (10 * ROUNDING * (abs(least) + first - least) if inside else 0.0):
            break
        shift = (shift - flat * total(shift)) / spread
        centre = centre - shift / (size + 1)
        for part in range(size):
            axis = _vector(axes, part, best)
            axis = axis - squeeze * dot(axis, normal) / spread * shift
            put(axes, part, growth * (axis - flat * total(axis)))
    return best, least


@subroutine
def _edge(cost: Record, inside: Any, outside: Any, z: Any) -> Any:
    """The normal of a cut between a point where the cost is defined and one where it is not."""
    beyond = outside
    for _ in range(40):
        middle = 0.5 * (inside + beyond)
        inside, beyond = (middle, beyond) if cost.value(middle, z) < np.inf else (inside, middle)
    slope = _probe(cost, inside, z)[1]
    if dot(slope, outside - inside) > 0:
        return slope
    for part in range(len(inside)):  # the cost falls towards the edge: look for a bound on one axis
        mask = np.zeros((1, len(inside)))
        mask[0, part] = 1.0
        along = (outside - inside) * _vector(mask, 0, inside)
        if not cost.value(inside + along, z) < np.inf:
            return along
    return outside - inside


def _vector(rows: np.ndarray, index: int, like: Any) -> Any:
    """A row, as the same sort of vector as `like`."""
    return rows[index]


@overload(_vector, jit_options=OPTIONS, strict=False)
def _compiled_vector(rows: Any, index: Any, like: Any) -> Any:
    if not isinstance(like, Vector):
        return lambda rows, index, like: rows[index]
    form = (0.0,) * like.size
    return lambda rows, index, like: load(rows, index, form)
