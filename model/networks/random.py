"""Networks that are stated by the probability of each link."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from pydantic import Field
from scipy import sparse

from ...agents.errors import InputError
from ...agents.formulas import parse
from ...agents.parts import Numbers, Values
from .. import limits
from ..experiments.inputs import PlayerTable
from .laws import Affinities, Blocks, Law, Listed
from .network import Count, Network, Population, Probability, numbered


class _Random(Network):
    directed: bool = True

    def _law(self, table: np.ndarray, classes: np.ndarray, key: str) -> Law:
        """The law with p_ij = table[class_i, class_j]. Errors name `key`."""
        if table.ndim != 2 or table.shape[0] != table.shape[1]:
            raise InputError(f"{key}: it must be a square matrix, and has the shape {table.shape}.")
        if not (valid := (table >= 0) & (table <= 1)).all():
            i, j = np.argwhere(~valid)[0]
            raise InputError(
                f"{key}: a probability must be between 0 and 1, and row {i}, column {j} "
                f"has {table[i, j]:g}."
            )
        if not self.directed and not np.allclose(table, table.T, rtol=1e-12, atol=0):
            raise InputError(f"{key}: it must be symmetric, or else set network.directed = true.")
        table = table if self.directed else np.minimum(table, table.T)
        law = Blocks(
            table=table, classes=classes, directed=self.directed, random_weights=self.random_weights
        )
        if len(table) == len(classes) > 64 and np.count_nonzero(table) < table.size / 8:
            return Listed.of_chances(sparse.csr_array(table[np.ix_(classes, classes)]), law)
        return law


class ErdosRenyi(_Random):
    """Every link has the same probability, given outright or through the mean degree."""

    kind: str = "erdos-renyi"
    displaces: ClassVar = {"link_probability": ("mean_degree",)}
    players: Count | None = None
    link_probability: Probability = 0.3
    mean_degree: float | None = Field(default=None, ge=0)
    """If it is given, it sets the probability."""

    def populate(self, seed: int, table: PlayerTable | None) -> Population:
        ids, chance = numbered(self.players, table).ids, self.link_probability
        if self.mean_degree is not None:
            if self.mean_degree > len(ids) - 1:
                raise InputError(f"network.mean_degree: it can be at most {len(ids) - 1}.")
            chance = self.mean_degree / max(len(ids) - 1, 1)
        classes = np.zeros(len(ids), int)
        return Population(ids, self._law(np.array([[chance]]), classes, "network.link_probability"))


class StochasticBlocks(_Random):
    """Communities, linked `within` and `between` them, or by a matrix with a row for each."""

    kind: str = "stochastic-blocks"
    displaces: ClassVar = {
        **dict.fromkeys(("kind", "within", "between"), ("link_probability",)),
        "sizes": ("players",),
        "blocks": ("sizes", "membership"),
        "membership": ("sizes",),
    }
    players: Count | None = None
    blocks: int = Field(default=2, ge=1, le=10_000)
    sizes: list[Count] | None = Field(default=None, min_length=1)
    """If they are given, they set the players and the blocks."""
    membership: str | None = None
    """A player-table column. Its values, in sorted order, are the blocks."""
    within: Probability = 0.5
    between: Probability = 0.05
    link_probability: Numbers = None

    def populate(self, seed: int, table: PlayerTable | None) -> Population:
        if self.sizes and self.players not in (None, sum(self.sizes)):
            raise InputError(
                f"network.players: it is {self.players}, and network.sizes add up to "
                f"{sum(self.sizes)}. Give one of them."
            )
        roster = numbered(sum(self.sizes) if self.sizes else self.players, table)
        count = (*np.shape(self.link_probability), self.blocks)[0]
        classes = np.arange(len(roster)) * count // len(roster)
        if self.sizes:
            count, classes = len(self.sizes), np.repeat(np.arange(len(self.sizes)), self.sizes)
        elif self.membership:
            column = roster.read("network.membership", self.membership)
            names, classes = np.unique(column, return_inverse=True)
            count = len(names)
        limits.require("The number of blocks", count, 10_000)
        chances = np.where(np.eye(count), self.within, self.between)
        if self.link_probability is not None:
            if self.link_probability.shape != chances.shape:
                raise InputError(
                    f"network.link_probability: it must be {count} × {count}, a row for each "
                    "block. For one number, use network.within and network.between."
                )
            chances = self.link_probability
        law = self._law(chances, classes, "network.link_probability")
        return Population(roster.ids, law, groups=classes)


class ChungLu(_Random):
    """p_ij = min(1, d_i d_j / Σd), for given `degrees` or a power law with a `mean_degree`."""

    kind: str = "chung-lu"
    displaces: ClassVar = dict.fromkeys(("mean_degree", "exponent"), ("degrees",))
    players: Count | None = None
    degrees: Values = None
    mean_degree: float = Field(default=5.0, gt=0)
    exponent: float = Field(default=2.5, gt=2)

    def populate(self, seed: int, table: PlayerTable | None) -> Population:
        listed = len(self.degrees) if isinstance(self.degrees, np.ndarray) else None
        roster = numbered(self.players or listed, table)
        if self.degrees is None:
            degrees = np.arange(1, len(roster) + 1) ** (-1 / (self.exponent - 1))
            degrees *= self.mean_degree / degrees.mean()
        else:
            degrees = roster.values("network.degrees", self.degrees, low=0)
        law = Affinities(
            affinity=degrees / np.sqrt(degrees.sum() or 1.0),
            directed=self.directed,
            random_weights=self.random_weights,
        )
        return Population(roster.ids, law)


class Graphon(_Random):
    """p_ij = W(x_i, x_j), with the players evenly spaced at x_i = (i + ½) / N.

    `function` is a formula in x and y, or a Python function of two arrays.
    """

    kind: str = "graphon"
    players: Count | None = None
    function: str | Callable[[np.ndarray, np.ndarray], Any] = "1 - max(x, y)"

    def populate(self, seed: int, table: PlayerTable | None) -> Population:
        ids = numbered(self.players, table).ids
        size = len(ids)
        limits.require_memory(f"A graphon on {size:,} players", 50 * size**2)
        places = (np.arange(size) + 0.5) / size
        function = _parsed(self.function) if isinstance(self.function, str) else self.function
        with np.errstate(all="ignore"):
            chances = np.array(
                np.broadcast_to(function(places[:, None], places), (size, size)), float
            )
        np.fill_diagonal(chances, 0)
        return Population(ids, self._law(chances, np.arange(size), "network.function"))


def _parsed(text: str) -> Callable[..., Any]:
    try:
        return parse(text, {"x": None, "y": None}).value
    except InputError as error:
        raise InputError(f"network.function: {error}") from None


class LinkMatrix(_Random):
    """Any matrix of link probabilities. Its diagonal is ignored."""

    kind: str = "matrix"
    link_probability: Numbers

    def populate(self, seed: int, table: PlayerTable | None) -> Population:
        chances = np.atleast_1d(self.link_probability)
        law = self._law(chances, np.arange(len(chances)), "network.link_probability")
        return Population(numbered(law.size, table).ids, law)
