"""The law of a round's links: i senses j with probability p_ij, at strength w_ij.

Each law is held in the form that its structure allows, so a sparse one is never N × N.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .. import limits

type Product = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, kw_only=True, eq=False)
class Law(ABC):
    directed: bool
    random_weights: bool = False
    """Whether a link that fires has its strength multiplied by a uniform draw from [0, 1]."""

    @property
    @abstractmethod
    def size(self) -> int:
        """N."""

    @property
    def entries(self) -> int:
        """How many stored numbers a product goes through."""
        return self.size

    @abstractmethod
    def product(self, chance: float, strength: float, transpose: bool = False) -> Product:
        """x ↦ M x for a vector x, where M_ij = p_ij^chance w_ij^strength on the possible links.

        A strength of 1 keeps the sign of w, and one of -1 stands for |w|.
        """

    @abstractmethod
    def _enumerate(self) -> "Listed": ...

    @cached_property
    def listed(self) -> "Listed":
        """The same law, with every possible link stored."""
        count = self.row_sums(0, 0).sum()
        limits.require("The number of possible links", count, limits.LINKS)
        limits.require_memory(f"Listing {count:,.0f} possible links", 60 * count)
        return self._enumerate()

    def row_sums(self, chance: float, strength: float) -> np.ndarray:
        return self.product(chance, strength)(np.ones(self.size))

    def weight_moment(self, power: int) -> float:
        """E[u^power] for the random factor u of a strength."""
        return 1 / (power + 1) if self.random_weights else 1.0

    @cached_property
    def expected_links(self) -> float:
        """The mean number of links that fire in a round, each direction counted."""
        return float(self.row_sums(1, 0).sum())


def _power(chances: np.ndarray, exponent: float) -> np.ndarray:
    return chances if exponent == 1 else np.where(chances > 0, chances**exponent, 0.0)


@dataclass(frozen=True, kw_only=True, eq=False)
class Blocks(Law):
    """p_ij = table[class_i, class_j]. One class is Erdős–Rényi, and N classes are any matrix."""

    table: np.ndarray
    classes: np.ndarray

    @property
    def size(self) -> int:
        return len(self.classes)

    @property
    def entries(self) -> int:
        return self.table.size + self.size

    def product(self, chance: float, strength: float, transpose: bool = False) -> Product:
        table, classes = _power(self.table.T if transpose else self.table, chance), self.classes
        if len(table) == 1:
            return lambda x: table[0, 0] * (x.sum() - x)
        own = table.diagonal()[classes]
        return lambda x: (table @ np.bincount(classes, x, len(table)))[classes] - own * x

    def _enumerate(self) -> "Listed":
        members = sparse.csr_array((np.ones(self.size), (np.arange(self.size), self.classes)))
        members.resize((self.size, len(self.table)))
        return Listed.of_chances(members @ sparse.csr_array(self.table) @ members.T, self)


@dataclass(frozen=True, kw_only=True, eq=False)
class Affinities(Law):
    """p_ij = min(1, u_i u_j), as in the Chung–Lu model."""

    affinity: np.ndarray

    @property
    def size(self) -> int:
        return len(self.affinity)

    def product(self, chance: float, strength: float, transpose: bool = False) -> Product:
        order = np.argsort(self.affinity)
        # Past its place in this order, a player's links are certain.
        with np.errstate(divide="ignore"):
            capped = np.searchsorted(self.affinity[order], 1 / self.affinity)
        factor = _power(self.affinity, chance)
        own = _power(np.minimum(self.affinity**2, 1), chance)

        def multiply(x: np.ndarray) -> np.ndarray:
            below = np.concatenate([[0], np.cumsum((factor * x)[order])])
            above = np.concatenate([np.cumsum(x[order][::-1])[::-1], [0]])
            return factor * below[capped] + above[capped] - own * x

        return multiply

    def chances(self) -> np.ndarray:
        return np.minimum(np.outer(self.affinity, self.affinity), 1)

    def _enumerate(self) -> "Listed":
        return Listed.of_chances(sparse.csr_array(self.chances()), self)


@dataclass(frozen=True, kw_only=True, eq=False)
class Listed(Law):
    """Stored links. `chances` is one probability for all, or lines up with `weights.data`."""

    weights: Any
    """A CSR array with sorted indices and no diagonal."""
    chances: float | np.ndarray = 1.0

    @classmethod
    def of_chances(cls, chances: Any, like: Law) -> "Listed":
        """Links of strength 1 for the entries of a sparse matrix of chances, off its diagonal."""
        chances = sparse.csr_array(chances - sparse.diags_array(chances.diagonal()))
        chances.eliminate_zeros()
        chances.sort_indices()
        return cls(
            weights=_with_data(chances, np.ones(chances.nnz)),
            chances=chances.data,
            directed=like.directed,
            random_weights=like.random_weights,
        )

    @property
    def size(self) -> int:
        return self.weights.shape[0]

    @property
    def entries(self) -> int:
        return self.weights.nnz + self.size

    def matrix(self, chance: float, strength: float) -> Any:
        """The sparse matrix that `product` multiplies by."""
        data = self.weights.data
        data = data if strength == 1 else np.abs(data) ** abs(strength)
        return _with_data(self.weights, data * _power(np.asarray(self.chances), chance))

    def product(self, chance: float, strength: float, transpose: bool = False) -> Product:
        if strength == 1 and np.ndim(self.chances) == 0:  # spares a copy of a large graph
            matrix, factor = self.weights, _power(np.asarray(self.chances), chance)
        else:
            matrix, factor = self.matrix(chance, strength), 1.0
        matrix = matrix.T if transpose else matrix
        return lambda x: factor * (matrix @ x)

    @cached_property
    def expected_links(self) -> float:
        return float(np.mean(self.chances)) * self.weights.nnz if self.weights.nnz else 0.0

    def _enumerate(self) -> "Listed":
        return self

    @cached_property
    def listed(self) -> "Listed":
        return self

    def codes(self) -> np.ndarray:
        """i N + j for each link, which is increasing."""
        rows = np.repeat(np.arange(self.size), np.diff(self.weights.indptr))
        return rows * self.size + self.weights.indices

    def edited(self, edits: dict[tuple[int, int], float]) -> "Listed":
        """With links cut (strength 0) or made certain."""
        new = np.array([i * self.size + j for i, j in edits])
        strengths = np.array(list(edits.values()))
        kept = ~np.isin(old := self.codes(), new)
        codes = np.concatenate([old[kept], new[strengths != 0]])
        data = np.concatenate([self.weights.data[kept], strengths[strengths != 0]])
        chances = np.ones(len(codes))
        chances[: kept.sum()] = np.broadcast_to(self.chances, old.shape)[kept]
        order = np.argsort(codes, kind="stable")
        rows, columns = np.divmod(codes[order], self.size)
        starts = np.searchsorted(rows, np.arange(self.size + 1))
        weights = sparse.csr_array((data[order], columns, starts), shape=self.weights.shape)
        return replace(self, weights=weights, chances=chances[order])


def _with_data(matrix: Any, data: np.ndarray) -> Any:
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)
