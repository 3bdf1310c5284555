import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from netgames.apps.reproduce.claims import Claim, Estimate, slope


@pytest.mark.parametrize(
    ("low", "high", "tolerance", "verdict"),
    [
        (0.95, 1.05, 0.1, "confirmed"),
        (0.95, 1.15, 0.1, "inconclusive"),
        (0.5, 1.5, 0.1, "inconclusive"),
        (1.15, 1.2, 0.1, "contradicted"),
        (0.7, 0.8, 0.1, "contradicted"),
        (0.7, 0.8, None, "confirmed"),
        (0.9, 1.1, None, "inconclusive"),
        (1.1, 1.2, None, "contradicted"),
        (np.nan, np.nan, None, "inconclusive"),
    ],
)
def test_the_verdict_follows_the_whole_interval(low, high, tolerance, verdict):
    measured = Estimate((low + high) / 2, low, high)
    assert Claim("", "", 1.0, measured, tolerance).verdict == verdict


def test_a_bound_is_judged_where_it_is_closest_to_failing():
    values = np.array([9.0, 1.0, 3.0, 1.0])
    measured, bound = Estimate(values, values - 0.1, values + 0.1), np.array([np.nan, 5, 2, 1.5])
    claim = Claim.tightest("", "Bounded", bound, measured, k=np.array([1, 10, 1000, 2000]))
    assert (claim.statement, claim.verdict) == ("Bounded (closest at k = 1,000)", "contradicted")


def test_the_mean_and_its_jackknife_give_students_interval():
    runs = np.random.default_rng(1).normal(size=20)
    interval = tuple(stats.ttest_1samp(runs, 0).confidence_interval())
    assert Estimate.mean(runs)[1:3] == approx(interval)
    assert Estimate.of_mean(lambda mean: mean, runs)[1:3] == approx(interval)


@given(power=st.floats(-3, 3), scale=st.floats(0.01, 100))
def test_the_slope_of_a_power_law_is_its_power(power, scale):
    x = np.array([1, 3, 4, 20.0])
    assert slope(x, scale * x**power) == approx(power, abs=1e-9)
