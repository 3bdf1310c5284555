"""F̃(s) = E F(s, G P), of equation (9), on the strategy sets."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ....agents.vectors import everyone
from .costs import evaluate, linear_quadratic, one_by_one, select
from .jacobian import Jacobian, by_blocks, differences
from .network import Linear, Map, MeanNetwork, Pair, all_alike, link_chance
from .scenarios import Scenarios, by_count, listed_or_sampled

if TYPE_CHECKING:
    from ..world import World

_FEW = 12


class ExpectedGame:
    """Players who never learn stay at their start, and have no gradient."""

    def __init__(self, world: "World", *, reduce: bool = True) -> None:
        """With `reduce`, many players who are all alike are stood for by a `Pair`."""
        affine = getattr(world.cost, "affine", False)
        countable = affine or not world.law.random_weights
        self.paired = reduce and world.law.size > _FEW and countable and all_alike(world)
        self._shape, self._cost, region = world.start.shape, world.cost, world.region
        start, self.learners = world.start, world.learners
        if self.paired:
            self._cost, region = select(self._cost, [0, 0]), select(region, [0, 0])
            start, self.learners = start[[0, 0]], self.learners[:2]
        self.network: Any = (Pair if self.paired else MeanNetwork).of(world)
        self.region, self.start = everyone(region), np.atleast_2d(start.T)
        self.entries = 0 if self.paired else world.law.entries
        self._all_learn = bool(self.learners.all())
        form = linear_quadratic(self._cost)
        self.linear = None if form is None else everyone(form)
        self.scenarios: Scenarios | None = None
        self.approximate = False
        """Whether the mean network stands in for more scenarios than could be afforded."""
        if affine or form or not self.network.variance.times(np.ones(len(self.learners))).any():
            return
        if not self.paired:
            most = 4_000 if one_by_one(world.cost) else 100_000
            self.scenarios = listed_or_sampled(world, most)
            self.approximate = self.scenarios is None
        elif 0 < link_chance(world) < 1:
            self.scenarios = by_count(world, self.network)

    def profile(self, s: np.ndarray) -> np.ndarray:
        """s with a row for each player, like `World.start`."""
        if self.paired:
            return np.full(self._shape, s[:, 0])
        return np.ascontiguousarray(s.T).reshape(self._shape)

    def without(self, player: int) -> "ExpectedGame":
        """The game in which one player is held at zero, so that no one senses it."""
        game, others = copy(self), np.arange(len(self.learners)) != player
        game.learners, game.start, game._all_learn = (
            self.learners & others,
            self.start * others,
            False,
        )
        for cached in ("constant_jacobian", "spill"):
            vars(game).pop(cached, None)
        return game

    def subsidised(self, incentives: np.ndarray) -> "ExpectedGame":
        """The linear-quadratic game with these added to the benefits."""
        game: Any = copy(self)
        game.linear = game.linear._replace(benefit=game.linear.benefit + incentives)
        return game

    def affordable(self, most: int) -> int:
        """How many profiles can be examined without a wait, from 2 to `most`."""
        if self.scenarios is None:
            work = self.start.size + len(self.start) * self.entries / 200
        else:
            work = len(self.scenarios.owners)
        return int(np.clip(20_000 / work, 2, most))

    # The operator

    def field(self, s: np.ndarray) -> np.ndarray:
        """F̃(s)."""
        if self.scenarios is None:
            return self.gradient(s, self.network.mean.times(s))
        cost, own, z = self._situations(s)
        return self.tangent(self.scenarios.average(evaluate(cost, "gradient", own, z)))

    def gradient(self, s: np.ndarray, z: np.ndarray) -> np.ndarray:
        """F at one aggregate for each player."""
        if self.linear is not None:
            return self.tangent(self.linear.gradient(s, z))
        return self.tangent(evaluate(self._cost, "gradient", s, z))

    def improvable(self, s: np.ndarray) -> bool:
        """Whether some player is seen to do better alone, as where its gradient is 0 on a hill."""
        if self.linear is not None:
            return False
        (cost, _, z), scenarios = self._situations(s), self.scenarios

        def costs(own: np.ndarray) -> np.ndarray:
            if scenarios is None:
                return evaluate(cost, "value", own, z)
            return scenarios.average(evaluate(cost, "value", own[:, scenarios.owners], z))

        here, far = costs(s), list(self.landmarks(self.affordable(8), s))
        gains = here - np.array([costs(s + share * (t - s)) for t in far for share in (1, 0.03)])
        slack = 1e-7 * np.abs(np.nan_to_num(gains[1::2], posinf=0, neginf=0)).max(axis=0)
        return bool((gains > slack + 1e-10 * np.abs(here))[:, self.learners].any())

    def _situations(self, s: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray]:
        if (scenarios := self.scenarios) is None:
            return self._cost, s, self.network.mean.times(s)
        return select(self._cost, scenarios.owners), s[:, scenarios.owners], scenarios.aggregates(s)

    def jacobian(self, s: np.ndarray) -> Jacobian:
        if self.linear is not None:
            return self.constant_jacobian
        cost, at, z = self._situations(s)
        own = differences(lambda at: evaluate(cost, "gradient", at, z), at)
        cross = differences(lambda z: evaluate(cost, "gradient", at, z), z)
        squares = (cross**2).sum(axis=1).max(axis=0)
        if (scenarios := self.scenarios) is None:
            mean, blocks = self.network.mean, by_blocks(cross)
            others = Linear(
                lambda v: blocks.times(mean.times(v)),
                lambda v: mean.transposed(blocks.transposed(v)),
            )
        else:
            own, squares = scenarios.average(own), scenarios.average(squares)
            others = scenarios.influence(cross)
        own = self.tangent(self.tangent(own).swapaxes(0, 1)).swapaxes(0, 1)
        directions = self.learners.sum() * (len(s) - hasattr(self.region, "total"))
        filler, itself = np.trace(own).sum() / max(directions, 1), by_blocks(own)

        def within(first: Map, second: Map) -> Map:
            def times(v: np.ndarray) -> np.ndarray:
                free = self.tangent(v)
                return first(free) + self.tangent(second(free)) + filler * (v - free)

            return times

        curvature = np.abs(own).sum(axis=1).max(axis=0)
        slope = np.sqrt(squares) * self.learners
        # μ is only the least at some profiles, so more digits of it would tell nothing.
        return Jacobian(Linear(*map(within, itself, others)), s.shape, curvature, slope, 1e-4)

    @cached_property
    def constant_jacobian(self) -> Jacobian:
        """diag(q) + diag(a) Ḡ P̄ / N, which a linear-quadratic game applies to each component."""
        linear: Any = self.linear
        q, a, mean = linear.curvature, linear.coupling, self.network.mean
        if self._all_learn:
            both = Linear(
                lambda v: q * v + a * mean.times(v), lambda v: q * v + mean.transposed(a * v)
            )
        else:
            free = self.learners
            q, a = np.where(free, q, q[free.argmax()]), a * free
            both = Linear(
                lambda v: q * v + a * mean.times(free * v),
                lambda v: q * v + free * mean.transposed(a * v),
            )
        return Jacobian(both, (1, len(q)), q, np.abs(a))

    @cached_property
    def spill(self) -> np.ndarray:
        """Σ_j |∂F̃_i/∂s_j| over the others who learn, in a linear-quadratic game."""
        return self.constant_jacobian.slope * self.network.magnitude.times(1.0 * self.learners)

    # The strategy sets

    def project(self, x: np.ndarray) -> np.ndarray:
        projected = self.region.project(x)
        return projected if self._all_learn else np.where(self.learners, projected, self.start)

    def tangent(self, v: np.ndarray) -> np.ndarray:
        """The part of v along which players can move at all."""
        if hasattr(self.region, "total"):
            v = v - v.mean(axis=-2, keepdims=True)
        return v if self._all_learn else np.where(self.learners, v, 0.0)

    def face(self, x: np.ndarray, s: np.ndarray) -> Map:
        """The derivative of the projection at x, whose projection is s."""
        region, learners = self.region, self.learners
        if hasattr(region, "low"):
            free = (x == s) & learners
            return lambda v: free * v
        if hasattr(region, "total"):
            used = (s > 0) * learners
            count = np.maximum(used.sum(axis=0), 1)
            return lambda v: used * (v - (used * v).sum(axis=-2, keepdims=True) / count)
        if hasattr(region, "radius"):
            distance = np.maximum(np.linalg.norm(x - region.center, axis=0), region.radius)
            out = (x - region.center) / distance * (distance > region.radius)
            shrink = learners * region.radius / distance
            return lambda v: shrink * (v - out * (out * v).sum(axis=-2, keepdims=True))
        return by_blocks(differences(self.project, x)).times

    def landmarks(self, count: int, around: np.ndarray) -> Iterator[np.ndarray]:
        """Fixed profiles spread over the sets: two corners, and then random ones.

        An unbounded set is explored a few times as far out as `around` lies.
        """
        reach, random = 2 * np.abs(around).max() + 1, np.random.default_rng(0)
        low, high = self.region.extent()
        low = np.where(np.isfinite(low), low, np.minimum(around, high) - reach)
        high = np.where(np.isfinite(high), high, np.maximum(around, low) + reach)
        for number in range(count):
            # Every other one is alike for all players, or large games would only meet the middle.
            shape = (len(around), 1) if number % 2 else around.shape
            share = float(number) if number < 2 else random.uniform(-0.15, 1.15, shape).clip(0, 1)
            yield self.project(low + share * (high - low))
