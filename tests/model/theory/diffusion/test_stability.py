import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from netgames.model import load
from netgames.model.theory.analysis import analyse, curves, predictions
from netgames.model.theory.diffusion import sizes
from netgames.model.theory.diffusion.moments import Moments
from netgames.model.theory.diffusion.recursion import Recursion
from netgames.model.theory.diffusion.stability import largest_stable_step, step_warning

ALONE = ([[1]], [[1]])


def test_the_mean_square_fails_long_before_the_mean(two_teams):
    assert predictions(two_teams())["largest_stable_step"] == approx(0.8474, abs=5e-5)
    report = analyse(two_teams(1.0))
    assert report["stable"] is False and report["spectral_radius"] < 1
    assert report["largest_stable_step"] == approx(0.8474, abs=5e-5)
    assert set(report["msd"].values()) == {None}
    radii = [analyse(two_teams(step))["spectral_radius"] for step in (2.002, 2.004)]
    assert radii[0] < 1 < radii[1]
    assert curves(two_teams(1.0), np.array([201]))[0].values == approx(2e26, rel=0.25)


def test_two_lone_filters_have_the_textbook_limit(two_teams, teams):
    """With R = I, two coordinates and no lag, the limit is 2 / (M + 2)."""
    game = {"game.covariance": np.eye(2), "game.target": [1.0, 1.0]}
    experiment = two_teams(teams=teams(0.1, ALONE), algorithm="centralised", **game)
    assert largest_stable_step(experiment.world()) == approx(0.5)


@pytest.mark.parametrize(
    ("cross", "one_each", "five_agents"),
    [(1, 0.00668, 0.00232), (0.1, 0.000969, 0.000351), (0.01, 0.000102, 0.000037)],
)
def test_a_lag_lowers_the_limit(linear, cross, one_each, five_agents):
    rotation = [[1, 10], [-10, 1]]
    for options, limit in (({"matrices": ALONE}, one_each), ({}, five_agents)):
        report = analyse(linear(rotation, 1e-5, cross=cross, **options))
        assert report["largest_stable_step"] == approx(limit, rel=2e-3, abs=5e-7)
        assert 2 / (1 + 100 * (1 + sum(report["lag"]))) == approx(limit, rel=0.04)


def test_the_first_crossing_is_found_though_larger_steps_are_stable_again(linear):
    steps = (0.001, 0.005, 0.2)
    reports = [analyse(linear([[1, 3], [-3, 1]], s, matrices=ALONE, cross=0.01)) for s in steps]
    assert [report["stable"] for report in reports] == [True, False, True]
    assert [report["largest_stable_step"] for report in reports] == approx([0.00144] * 3, abs=5e-6)


def test_the_warning_names_the_limit(two_teams, linear):
    assert step_warning(two_teams(0.84).world()) == ""
    assert "largest stable step is 0.8474" in step_warning(two_teams(0.85).world())
    assert "Nor are very small ones" in step_warning(linear([[1, 2], [2, 1]], 0.01).world())


@pytest.mark.parametrize("algorithm", ["adapt-then-combine", "combine-then-adapt", "centralised"])
@pytest.mark.parametrize(
    "settings",
    [
        {"teams": {"size": 8, "dimension": 3}},
        {"teams": {"size": 15}, "game": {"kind": "zero-sum", "coupling": 3.0}},
    ],
    ids=["noise", "lag"],
)
def test_a_large_networks_checks_find_the_exact_limit(settings, algorithm, monkeypatch):
    experiment = load({"seed": 1, "rounds": 500, "algorithm": algorithm, **settings})
    limit = largest_stable_step(experiment.world())
    monkeypatch.setattr(sizes, "QUICK_STEADY", 5)
    assert step_warning(experiment.updated({"teams.step": 0.9 * limit}).world()) == ""
    assert "not mean-square" in step_warning(
        experiment.updated({"teams.step": 1.1 * limit}).world()
    )


def test_units_that_differ_are_not_taken_for_growth(linear, monkeypatch):
    monkeypatch.setattr(sizes, "QUICK_STEADY", 5)
    assert step_warning(linear([[1, 1e6], [0, 1]], 0.1).world()) == ""


def test_a_report_past_every_limit_still_says_that_a_step_is_unstable():
    report = analyse({"seed": 1, "teams": {"size": 1000, "step": 1.5}})
    assert report["stable"] is False and report["msd"]["leading_order"] is None


def test_a_centralised_team_is_a_network_that_agrees_at_once(two_teams):
    world = two_teams(algorithm="centralised").world()
    copies = Moments(Recursion.of(world)).exact.squares.reshape(5, 2)
    assert np.allclose(copies, Moments(Recursion.agreed(world)).exact.squares)


@settings(max_examples=15)
@given(seed=st.integers(0, 10_000), ratio=st.floats(-2, 2))
def test_a_monotone_game_has_stable_steps_in_every_ratio(linear, seed, ratio):
    root, turn = np.random.default_rng(seed).normal(size=(2, 4, 4))
    jacobian = root @ root.T + 0.2 * np.eye(4) + 2 * (turn - turn.T)
    steps = np.array([1, 10**ratio])
    limit = largest_stable_step(linear(jacobian, steps, dimensions=(2, 2)).world())
    for share in (0.01, 0.5, 0.999, 1.001):
        world = linear(jacobian, share * limit * steps / steps.max(), dimensions=(2, 2)).world()
        assert (np.abs(np.linalg.eigvals(Recursion.of(world).transition)).max() < 1) == (share < 1)


@pytest.mark.filterwarnings("error")
def test_extreme_steps(two_teams):
    frozen = two_teams((0.1, 1e-15))
    assert step_warning(frozen.world()) == "" and analyse(frozen)["stable"] is None
    report = analyse(two_teams(1e200))
    assert report["stable"] is False
    assert report["largest_stable_step"] == approx(0.8474, abs=5e-5)
