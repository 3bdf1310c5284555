"""The counter-based streams. Every bound is in standard errors of independent uniform draws."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from netgames.agents import draws
from netgames.agents.draws import derive, exponential, generator, replica_keys, uniform

COUNT = 200_000
ROOT = replica_keys(1, range(1))[0]
MANY = np.arange(COUNT)


def assert_independent_uniforms(first, second):
    """A chi-squared test on a 16 × 16 grid, which sees more than a correlation does."""
    counts = np.histogram2d(first, second, bins=16, range=[[0, 1], [0, 1]])[0].ravel()
    assert abs(stats.chisquare(counts).statistic - 255) < 4.5 * np.sqrt(2 * 255)
    assert abs(np.corrcoef(first, second)[0, 1]) < 4.5 / np.sqrt(len(first))


def test_children_are_the_published_outputs_of_splitmix64():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert derive(np.uint64(1234567), np.arange(3)).tolist() == published


def test_every_bit_is_fair():
    bits = np.unpackbits(derive(ROOT, MANY).view(np.uint8)).reshape(COUNT, 64)
    assert np.abs(bits.mean(axis=0) - 0.5).max() < 4.5 * 0.5 / np.sqrt(COUNT)


def draw(replica=0, round=0, stream=draws.ATTENDANCE, player=0):
    return uniform(derive(derive(derive(derive(ROOT, replica), round), stream), player))


@pytest.mark.parametrize("along", ["replica", "round", "player"])
@pytest.mark.parametrize("shifted", ["replica", "round", "stream", "player"])
def test_neighbouring_counters_are_independent(along, shifted):
    place = {along: 2 * MANY}
    assert_independent_uniforms(draw(**place), draw(**place | {shifted: place.get(shifted, 0) + 1}))


def test_swapping_two_counters_gives_another_draw():
    for first, second in combinations(("replica", "round", "player"), 2):
        assert_independent_uniforms(draw(**{first: MANY + 1}), draw(**{second: MANY + 1}))


def test_neighbouring_seeds_share_no_replica():
    first, second = (replica_keys(seed, range(COUNT)) for seed in (1, 2))
    assert not np.intersect1d(first, second).size
    assert_independent_uniforms(uniform(first), uniform(second))


def test_a_replica_keeps_its_key_however_many_there_are():
    assert replica_keys(5, range(10))[3:6].tolist() == replica_keys(5, range(3, 6)).tolist()


def test_each_purpose_has_its_own_generator():
    assert generator(1, "graph").random() == generator(1, "graph").random()
    assert_independent_uniforms(*(generator(1, use).random(COUNT) for use in ("graph", "game")))


@given(st.integers(0, 2**64 - 1))
def test_a_key_as_a_uniform_and_an_exponential_variate(bits):
    key = np.uint64(bits)
    assert uniform(key) == (bits >> 11) / 2**53
    assert exponential(key) == pytest.approx(-np.log1p(-uniform(key)), rel=1e-13, abs=1e-15)
