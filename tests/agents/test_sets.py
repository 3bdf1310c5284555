import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from netgames.agents import Ball, Box, Simplex
from netgames.agents.roster import Roster
from netgames.agents.vectors import everyone, row

points = arrays(float, st.integers(2, 12), elements=st.floats(-1e3, 1e3))


def project(region, point):
    return row(region.bind(Roster([0], len(point)), -np.inf), 0).project(np.array(point, float))


def sorted_simplex_projection(point, total):
    """The textbook algorithm of Held, Wolfe and Crowder."""
    descending = np.sort(point)[::-1]
    shifts = (np.cumsum(descending) - total) / np.arange(1, len(point) + 1)
    return np.maximum(point - shifts[descending > shifts][-1], 0)


@pytest.mark.parametrize(
    ("region", "point", "nearest"),
    [
        (Box(low=[0, -1], high=2), [-3, 5], [0, 2]),
        (Ball(center=[1, 1], radius=5), [7, 9], [4, 5]),
        (Ball(), [0, 0], [0, 0]),
        (Simplex(), [0, 0, 0, 0], [0.25] * 4),
        (Simplex(), [0.9, 0.5, -1], [0.7, 0.3, 0]),
        (Simplex(), [1e17, 1e17, 0], [0.5, 0.5, 0]),
    ],
)
def test_worked_projections(region, point, nearest):
    assert project(region, point) == pytest.approx(nearest, abs=1e-15)


@given(points, st.floats(1e-3, 1e3))
def test_the_simplex_matches_the_sorting_algorithm(point, total):
    expected = sorted_simplex_projection(point, total)
    assert project(Simplex(total=total), point) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("region", [Box(low=-1, high=3), Ball(center=2, radius=3), Simplex()])
@given(points)
def test_no_point_of_the_set_is_nearer(region, point):
    """The projection is the p in the set with (x − p) · (y − p) ≤ 0 for every y in it."""
    nearest = project(region, point)
    assert project(region, nearest) == pytest.approx(nearest, abs=1e-12)
    for other in np.random.default_rng(1).normal(0, 3, (10, len(point))):
        assert (point - nearest) @ (project(region, other) - nearest) <= 1e-8


def test_each_player_has_its_own_set():
    profile = np.array([[3.0, 4.0]] * 3)
    balls = Ball(radius=[1, 2, 10]).bind(Roster(range(3), 2), -np.inf)
    expected = [[0.6, 0.8], [1.2, 1.6], [3, 4]]
    np.testing.assert_allclose(everyone(balls).project(profile.T).T, expected)


def test_a_box_starts_at_the_floor_of_the_game():
    assert Box().bind(Roster([0]), 0.0).project(-1.0) == 0
    assert Box(low=-2).bind(Roster([0]), 0.0).project(-1.0) == -1
