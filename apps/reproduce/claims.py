"""A claim of a paper, set against a measurement. The verdict is computed from the two."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from scipy import stats

from ...model.running.engine import mean_and_error

type Verdict = Literal["confirmed", "contradicted", "inconclusive"]

CONFIDENCE = 0.95
_GROUPS = 20


class Estimate(NamedTuple):
    """A measured number, or an array of them, with its interval."""

    value: Any
    low: Any
    high: Any
    basis: str = "95% interval"

    @classmethod
    def mean(cls, runs: np.ndarray) -> Self:
        """The mean over independent runs, which lie along axis 0."""
        return cls.around(*mean_and_error(runs), len(runs))

    @classmethod
    def of_mean(cls, statistic: Callable[..., Any], *samples: np.ndarray) -> Self:
        """Any smooth function of the samples' means. The jackknife gives the interval."""
        groups = min(_GROUPS, *map(len, samples))
        without = [
            [np.delete(runs, np.s_[group::groups], axis=0).mean(axis=0) for runs in samples]
            for group in range(groups)
        ]
        error = np.std([statistic(*means) for means in without], axis=0) * (groups - 1) ** 0.5
        return cls.around(statistic(*(runs.mean(axis=0) for runs in samples)), error, groups)

    @classmethod
    def quantile(cls, draws: np.ndarray, level: float) -> Self:
        """The interval lies between two order statistics, whatever the distribution."""
        ends = stats.quantile_test(draws, p=level).confidence_interval(CONFIDENCE)
        low, high = np.nan_to_num(ends.low, nan=-np.inf), np.nan_to_num(ends.high, nan=np.inf)
        return cls(np.quantile(draws, level), low, high)

    @classmethod
    def share(cls, happened: np.ndarray) -> Self:
        """A probability, with Clopper and Pearson's interval."""
        test = stats.binomtest(int(happened.sum()), len(happened))
        return cls(happened.mean(), *test.proportion_ci(CONFIDENCE))

    @classmethod
    def every_run(cls, runs: np.ndarray) -> Self:
        """The median and the extremes, for a claim about every path."""
        return cls(np.median(runs, axis=0), runs.min(axis=0), runs.max(axis=0), "range of all runs")

    @classmethod
    def stack(cls, estimates: "list[Estimate]") -> Self:
        value, low, high = np.array([estimate[:3] for estimate in estimates]).T
        return cls(value, low, high, estimates[0].basis)

    @classmethod
    def around(cls, value: Any, error: Any, samples: int) -> Self:
        margin = stats.t.ppf((1 + CONFIDENCE) / 2, samples - 1) * error
        return cls(value, value - margin, value + margin)

    def at(self, index: Any) -> Self:
        return type(self)(self.value[index], self.low[index], self.high[index], self.basis)

    def through(self, increasing: Callable[[Any], Any]) -> Self:
        """The same estimate on another scale."""
        return type(self)(*map(increasing, self[:3]), self.basis)  # pyright: ignore


class Claim(NamedTuple):
    result: str
    """Such as "Theorem 4.2"."""
    statement: str
    predicted: float
    measured: Estimate
    tolerance: float | None = None
    """How far from the prediction the measurement may be. None makes the prediction a ceiling."""

    @classmethod
    def tightest(
        cls, result: str, statement: str, bound: np.ndarray, measured: Estimate, **axis: np.ndarray
    ) -> Self:
        """A bound on a whole curve, judged where the curve's interval comes closest to it."""
        ((name, places),) = axis.items()
        worst = int(np.nanargmax(measured.high / bound))
        statement = f"{statement} (closest at {name} = {places[worst]:,})"
        return cls(result, statement, float(bound[worst]), measured.at(worst))

    @property
    def verdict(self) -> Verdict:
        """Confirmed if the whole interval is allowed, and contradicted if none of it is."""
        low, high = -np.inf, self.predicted
        if self.tolerance is not None:
            low, high = self.predicted - self.tolerance, self.predicted + self.tolerance
        if low <= self.measured.low and self.measured.high <= high:
            return "confirmed"
        if self.measured.high < low or high < self.measured.low:
            return "contradicted"
        return "inconclusive"


def slope(x: np.ndarray, y: np.ndarray) -> Any:
    """The least-squares slope of log y against log x, along y's last axis."""
    centred = np.log(x) - np.log(x).mean()
    return np.log(y) @ centred / (centred @ centred)
