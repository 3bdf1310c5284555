"""How large strategies, costs and their slopes can be: the constants of Assumptions 1 and 4."""

from typing import Any, NamedTuple

import numpy as np

from ....agents.vectors import everyone
from ...gradient_play.expected.costs import evaluate, linear_quadratic, one_by_one, select
from ...gradient_play.expected.jacobian import differences
from ...gradient_play.expected.network import each_row
from ...gradient_play.world import World

type Interval = tuple[np.ndarray, np.ndarray]


class Envelope(NamedTuple):
    strategy: float
    """s_max."""
    cost: float
    """J̄₁."""
    gradient: float
    """J̄₂, which is also the Lipschitz constant in s."""
    sensitivity: float
    """The Lipschitz constant in z."""
    convex: bool
    estimated: bool
    """Whether these are only the largest values at the points that were tried."""


def envelope(world: World) -> Envelope:
    """Over every strategy in the sets and every aggregate that some round could give."""
    form, sizes = linear_quadratic(world.cost), _largest_norms(world)
    largest = float(sizes.max())
    if largest == np.inf:
        return Envelope(np.inf, np.inf, np.inf, np.inf, True, form is None)
    if form is None:
        with np.errstate(all="ignore"):
            return _sampled(world, largest)
    # Both are convex or concave in each argument, so their extremes are among a few points.
    q, a, b = everyone(form)
    low, high = corners(world)
    slopes = np.array([a * z - b for z in aggregate_range(world)])
    points = np.array(np.broadcast_arrays(low, high, np.clip(-slopes / q, low, high)))
    costs, gradients = points * (q * points / 2 + slopes), q * points + slopes
    cost = np.abs([costs.max(axis=(0, 1)).sum(axis=0), costs.min(axis=(0, 1)).sum(axis=0)]).max()
    gradient = np.linalg.norm(np.abs(gradients).max(axis=(0, 1)), axis=0).max()
    return Envelope(largest, cost, gradient, (np.abs(a) * sizes).max(), True, False)


def corners(world: World) -> Interval:
    """The smallest box around each player's set, with players along the last axis."""
    low, high = everyone(world.region).extent()
    return np.atleast_2d(low), np.atleast_2d(high)


def aggregate_range(world: World) -> Interval:
    """The least and greatest z_i, given that any neighbour may be missing."""
    low, high = corners(world)
    low, high = np.minimum(low, 0), np.maximum(high, 0)
    middle = each_row(world.law.product(0, 1), (high + low) / 2)
    reach = each_row(world.law.product(0, -1), (high - low) / 2)
    return world.scale * (middle - reach), world.scale * (middle + reach)


def room(region: Any, s: np.ndarray) -> np.ndarray:
    """How far each player's point lies inside its set. `region` is laid out by `everyone`."""
    if hasattr(region, "radius"):
        return region.radius - np.linalg.norm(s - region.center, axis=0)
    if hasattr(region, "total"):
        return s.min(axis=0)
    if hasattr(region, "low"):
        return np.minimum(s - region.low, region.high - s).min(axis=0)
    return np.full(s.shape[-1], -np.inf)  # nothing is known of a user's own kind of set


def _largest_norms(world: World) -> np.ndarray:
    region = everyone(world.region)
    if hasattr(region, "radius"):
        return np.linalg.norm(np.atleast_2d(region.center), axis=0) + region.radius
    if hasattr(region, "total"):
        return region.total
    return np.linalg.norm(np.abs(corners(world)).max(axis=0), axis=0)


def _sampled(world: World, largest: float) -> Envelope:
    random, dimension = np.random.default_rng(0), world.roster.dimension
    count = max((1_000 if one_by_one(world.cost) else 20_000) // dimension**2, 20)
    players = random.integers(world.law.size, size=count)
    cost, region = select(world.cost, players), everyone(select(world.region, players))

    def within(low: np.ndarray, high: np.ndarray) -> np.ndarray:
        share = random.uniform(-0.2, 1.2, (dimension, count)).clip(0, 1)  # often at an end
        return low[:, players] + share * (high - low)[:, players]

    s, z = region.project(within(*corners(world))), within(*aggregate_range(world))
    across = differences(lambda z: evaluate(cost, "value", s, z)[None], z)[0]
    hessians = differences(lambda s: evaluate(cost, "gradient", s, z), s).T
    bends = np.linalg.eigvalsh(hessians + hessians.swapaxes(1, 2))
    sizes = (
        np.abs(evaluate(cost, "value", s, z)).max(),
        np.linalg.norm(evaluate(cost, "gradient", s, z), axis=0).max(),
        np.linalg.norm(across, axis=0).max(),
    )
    value, gradient, sensitivity = (float(x) if np.isfinite(x) else np.inf for x in sizes)
    convex = bool(bends.min() >= -1e-6 * np.abs(bends).max())
    return Envelope(largest, value, gradient, sensitivity, convex, True)
