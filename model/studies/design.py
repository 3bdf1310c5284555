"""The points of a study: a grid, a space-filling sample, or a grid of such samples."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

import numpy as np

from ...agents.errors import InputError
from .. import limits
from .values import MOST_POINTS, Range, entries, text_of

type Point = dict[str, Any]
"""The value of each varied key."""

type Sampling = Literal["sobol", "latin-hypercube"]


class Design:
    """Every combination of the listed values, at each sample of the ranges that have no count.

    The last key changes fastest. `is_whole` says whether a key, at a point, takes only integers.
    """

    def __init__(
        self,
        vary: Mapping[str, Any],
        sample: Sampling | None = None,
        samples: int = 64,
        seed: int = 0,
        is_whole: Callable[[str, Point], bool] = lambda key, point: False,
    ) -> None:
        given = {key: entries(key, values) for key, values in vary.items()}
        first = {key: _first(values[0]) for key, values in given.items()}
        whole = {
            key: any(isinstance(value, Range) for value in values) and is_whole(key, first)
            for key, values in given.items()
        }
        self.keys = list(given)
        self.sampled = sorted(key for key, values in given.items() if any(map(_is_open, values)))
        self._require_sampling(given, sample)
        self.factors: list[tuple[list[str], list[tuple[Any, ...]]]] = [
            ([key], _distinct([(value,) for value in _listed(values, whole[key])]))
            for key, values in given.items()
            if key not in self.sampled
        ]
        if sample:
            shares = _shares(sample, samples, len(self.sampled), seed)
            columns = (
                given[key][0].sampled(column, whole[key])
                for key, column in zip(self.sampled, shares.T, strict=True)
            )
            self.factors.append((self.sampled, _distinct(list(zip(*columns, strict=True)))))
        self.size = math.prod(len(rows) for _, rows in self.factors)
        limits.require("The number of points", self.size, MOST_POINTS)

    def __iter__(self) -> Iterator[Point]:
        keys = [key for names, _ in self.factors for key in names]
        for rows in itertools.product(*(rows for _, rows in self.factors)):
            yield dict(zip(keys, itertools.chain(*rows), strict=True))

    def _require_sampling(self, given: Mapping[str, list[Any]], sample: Sampling | None) -> None:
        if sample and not self.sampled:
            raise InputError("sample: give some key a range without a count, such as 0.1:1.")
        for key in self.sampled:
            if not sample or len(given[key]) > 1:
                raise InputError(
                    f"{key}: a range needs a count, as in 0.1:1:10. To sample it instead, give it "
                    "alone and choose a sample: sobol or latin-hypercube."
                )


def describe(point: Point) -> str:
    """Such as `rounds = 100, rule = "bandit"`."""
    return ", ".join(f"{key} = {text_of(value)[:60]}" for key, value in point.items())


def _first(value: Any) -> Any:
    return value.first if isinstance(value, Range) else value


def _is_open(value: Any) -> bool:
    return isinstance(value, Range) and value.steps is None


def _listed(values: list[Any], whole: bool) -> Iterator[Any]:
    for value in values:
        yield from value.spaced(whole) if isinstance(value, Range) else [value]


def _distinct(rows: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    return list({text_of(row): row for row in rows}.values())


def _shares(sample: Sampling, count: int, dimension: int, seed: int) -> np.ndarray:
    """Points of the unit cube. A longer Sobol sample begins with the shorter one."""
    from scipy.stats import qmc

    if sample == "latin-hypercube":
        return qmc.LatinHypercube(dimension, rng=seed).random(count)
    return qmc.Sobol(dimension, rng=seed).random_base2((count - 1).bit_length())[:count]
