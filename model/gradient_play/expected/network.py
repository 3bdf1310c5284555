"""The mean and the variance of the aggregates, as linear maps that follow the law's structure."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...networks.laws import Affinities, Blocks, Law

if TYPE_CHECKING:
    from ..world import World

DENSE = 256
"""Up to this many unknowns, a stored matrix beats an iteration."""
_MOST_WRITTEN = 5e6  # entries of a well-filled matrix, which multiplies many vectors at once

type Map = Callable[[np.ndarray], np.ndarray]


class Linear(NamedTuple):
    """x ↦ M x and x ↦ Mᵀ x, along the last axis of x."""

    times: Map
    transposed: Map

    @classmethod
    def of(cls, matrix: np.ndarray) -> "Linear":
        def by(right: np.ndarray) -> Map:  # one product, where a stack would make one for each row
            return lambda x: (x.reshape(-1, len(right)) @ right).reshape(x.shape)

        return cls(by(matrix.T), by(matrix))


def written_out(law: Any, chance: int, strength: int) -> np.ndarray:
    """The N × N matrix that `Law.product` multiplies by, for a positive power of the chances."""
    if isinstance(law, Blocks):
        matrix = (law.table**chance).take(law.classes, 0).take(law.classes, 1)
    elif isinstance(law, Affinities):
        matrix = law.chances() ** chance
    else:
        links, matrix = law.weights, np.zeros(law.weights.shape)
        rows = np.repeat(np.arange(law.size), np.diff(links.indptr))
        strengths = links.data if strength == 1 else np.abs(links.data) ** abs(strength)
        matrix[rows, links.indices] = strengths * law.chances**chance
    matrix.flat[:: law.size + 1] = 0
    return matrix


@dataclass(frozen=True, eq=False)
class MeanNetwork:
    """What is known of z_i = c_i Σ_j G_ij P_jj s_j without a draw. c_i is the normaliser."""

    law: Law
    scale: np.ndarray
    presence: np.ndarray

    @classmethod
    def of(cls, world: "World") -> "MeanNetwork":
        return cls(world.law, world.scale, world.attendance.presence)

    @cached_property
    def mean(self) -> Linear:
        """s ↦ E z."""
        return self._scaled(1, 1, self.scale * self.law.weight_moment(1), self.presence)

    @cached_property
    def magnitude(self) -> Linear:
        """The same, with every weight made positive."""
        if np.min(getattr(getattr(self.law, "weights", None), "data", 0), initial=0) >= 0:
            return self.mean
        return self._scaled(1, -1, self.scale * self.law.weight_moment(1), self.presence)

    @cached_property
    def variance(self) -> Linear:
        """s² ↦ Var z, component by component."""
        moment, squares = self.law.weight_moment, self.scale**2
        raw = self._scaled(1, 2, squares * moment(2), self.presence)
        centre = self._scaled(2, 2, squares * moment(1) ** 2, self.presence**2)
        return Linear(
            lambda x: np.maximum(raw.times(x) - centre.times(x), 0),
            lambda x: np.maximum(raw.transposed(x) - centre.transposed(x), 0),
        )

    def _scaled(self, chance: int, strength: int, left: np.ndarray, right: np.ndarray) -> Linear:
        size = self.law.size
        if size <= DENSE or size**2 <= min(8 * self.law.entries, _MOST_WRITTEN):
            return Linear.of(left[:, None] * written_out(self.law, chance, strength) * right)
        forward, backward = (self.law.product(chance, strength, flip) for flip in (False, True))
        return Linear(
            lambda x: left * each_row(forward, right * x),
            lambda x: right * each_row(backward, left * x),
        )


class Pair(NamedTuple):
    """Two representatives of players who are all alike, on an Erdős–Rényi network.

    Their 2 × 2 network has the two eigenvalues of the whole one: r where all move together, and
    −r / (N − 1) where they move apart. So the pair has the same symmetric equilibria, and the same
    spectrum at each of them.
    """

    mean: Linear
    magnitude: Linear
    variance: Linear

    @classmethod
    def of(cls, world: "World") -> "Pair":
        law, others, scale = world.law, world.law.size - 1, world.scale[0]
        chance = link_chance(world)
        link = scale * chance * law.weight_moment(1)
        own, other = link * (others - 1) / 2, link * (others + 1) / 2
        spread = others * (scale**2 * chance * law.weight_moment(2) - link**2)
        mean = Linear.of(np.array([[own, other], [other, own]]))
        return cls(mean, mean, Linear.of(np.array([[0, spread], [spread, 0]])))


def link_chance(world: Any) -> float:
    """The chance that one player senses another, where all are alike."""
    return float(world.law.table[0, 0] * world.attendance.presence[0])


def all_alike(world: "World") -> bool:
    """Whether relabelling the players leaves the game as it is."""
    if not isinstance(world.law, Blocks) or len(world.law.table) > 1 or not world.learners.all():
        return False
    fields = (world.attendance.presence, *world.cost, *world.region)
    return all(same_for_all(field) for field in fields if isinstance(field, np.ndarray))


def same_for_all(values: np.ndarray) -> bool:
    return bool((values == values[:1]).all())


def each_row(product: Map, x: np.ndarray) -> np.ndarray:
    rows = x.reshape(-1, x.shape[-1])
    result = product(rows[0]) if len(rows) == 1 else np.array([product(row) for row in rows])
    return result.reshape(*x.shape[:-1], -1)
