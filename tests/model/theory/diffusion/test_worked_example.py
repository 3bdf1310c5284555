"""Numbers that were computed apart from this code, with full Kronecker products and Monte Carlo."""

import json

import numpy as np
import pytest
from pytest import approx

from netgames.model.theory.analysis import analyse, curves, predictions
from netgames.model.theory.diffusion.moments import Moments
from netgames.model.theory.diffusion.recursion import Recursion

RING = (2 * np.eye(4) + np.roll(np.eye(4), 1, 0) + np.roll(np.eye(4), -1, 0)) / 4


def moments(experiment):
    return Moments(Recursion.of(experiment.world()))


def test_the_report_is_json_and_holds_the_expected_values(cases, expected):
    report = json.loads(json.dumps(analyse(cases / "two-teams.toml"), allow_nan=False))
    for key, value in expected["two-teams"]["theory"].items():
        for name, numbers in value.items() if isinstance(value, dict) else [(None, value)]:
            assert (report[key][name] if name else report[key]) == approx(numbers, rel=1e-6)
    agents = expected["two-teams"]["theory"]["agent_msd"]["exact"]
    assert report["team_msd"]["exact"] == approx([np.mean(agents[:2]), np.mean(agents[2:])])
    assert report["stable"] is True
    assert {assumption["verdict"] for assumption in report["assumptions"]} == {"holds"}
    assert report["notes"] == []


def test_the_learning_curve_holds_the_expected_values(two_teams, expected):
    series = expected["two-teams"]["series"]
    drawn = curves(two_teams(), np.array([0, *map(int, series), 10**9]))
    exact, level = (curve for curve in drawn if curve.measure == "squared_deviation")
    start = 5 * ((7 / 18) ** 2 + (2 / 9) ** 2)
    rows = [row["squared_deviation"] for row in series.values()]
    assert exact.values == approx([start, *rows, 0.61216592], rel=1e-6)
    assert (level.label, level.values[0]) == ("Theorem 2", approx(0.57358127))


def test_each_agent_gets_its_share_of_the_lyapunov_solution(two_teams):
    report = analyse(two_teams(0.01))
    found = {name: 1000 * np.array(values) for name, values in report["agent_msd"].items()}
    assert found["small_step"] == approx([3.622, 3.699, 8.051, 7.842, 7.782], abs=5e-4)
    assert found["exact"] == approx([3.636, 3.795, 8.107, 7.873, 7.837], abs=5e-4)
    assert found["leading_order"] == approx([3.579] * 2 + [7.744] * 3, abs=5e-4)


def test_the_printed_product_has_the_right_trace_and_the_wrong_diagonal(two_teams):
    from scipy.linalg import block_diag, solve_discrete_lyapunov

    recursion = moments(two_teams(0.01)).recursion
    noise = recursion.gain @ block_diag(*recursion.noise_at(np.zeros(10))) @ recursion.gain.T
    printed = np.diag(solve_discrete_lyapunov(recursion.transition.T, np.eye(10)) @ noise)
    assert printed[recursion.owned.ravel()] == approx(
        np.array([7.978, 5.321, 13.68, 21.33, 8.367]) / 1000, rel=4e-4
    )
    assert predictions(two_teams(0.01))["squared_deviation"] > printed.sum()
    assert analyse(two_teams(0.01))["msd"]["small_step"] == approx(printed.sum())


def test_stated_weights_choose_the_game(two_teams):
    even = two_teams(0.001, **{"teams.0.weights": [1 / 2] * 2, "teams.1.weights": [1 / 3] * 3})
    report = analyse(even)
    assert report["equilibrium"] == approx([-0.037, 0.574], abs=5e-4)
    assert report["perron"] == approx([2 / 3, 1 / 3, 1 / 4, 1 / 2, 1 / 4])
    assert report["mean_error"] < 0.005  # with the Perron weights' game it would be 1.2
    assert report["msd"]["exact"] == approx(report["msd"]["leading_order"], rel=0.01)


def test_the_noise_includes_each_agents_misfit(two_teams):
    recursion = moments(two_teams()).recursion
    powers = np.einsum("kmm,km->k", recursion.noise_at(np.zeros(10)), recursion.owned)
    assert powers == approx([0.6370, 2.5537, 7.2730, 4.2314, 1.7730], abs=5e-5)


@pytest.mark.parametrize(
    ("step", "small_step", "squared_bias", "exact"),
    [
        (0.01, 0.05667, 0.00019, 0.05707),
        (0.1, 0.5736, 0.0163, 0.6122),
        (0.4, 2.565, 0.1715, 3.416),
        (0.6, 4.272, 0.305, 7.624),
    ],
)
def test_steady_states(two_teams, step, small_step, squared_bias, exact):
    found = moments(two_teams(step))
    assert found.small_step.squares.sum() == approx(small_step, rel=2e-4)
    assert found.bias @ found.bias == approx(squared_bias, rel=3e-3, abs=5e-6)
    assert found.exact.squares.sum() == approx(exact, rel=2e-4)


@pytest.mark.parametrize(
    ("step", "level", "exact"), [(0.01, 0.0733, 0.657), (0.001, 0.00588, 0.01489)]
)
def test_slow_mixing_leaves_theorem_2_far_behind(two_teams, teams, step, level, exact):
    lazy = [0.95 * np.eye(len(t["combination"])) + 0.05 * t["combination"] for t in teams(step)]
    found = moments(two_teams(teams=teams(step, lazy)))
    assert found.small_step.squares.sum() == approx(level, rel=1e-3)
    assert found.exact.squares.sum() == approx(exact, rel=1e-3)


@pytest.mark.parametrize(
    ("step", "ratio"), [(0.001, 1.003), (0.01, 1.029), (0.05, 1.157), (0.1, 1.365)]
)
def test_the_papers_sizes(two_teams, teams, step, ratio):
    game = {"game.covariance": np.eye(15), "game.target": np.ones(15)}
    sized = teams(step, [[[0.8, 0.4], [0.2, 0.6]], RING], dimensions=(5, 10))
    found = moments(two_teams(teams=sized, **game))
    assert found.exact.squares.sum() / found.small_step.squares.sum() == approx(ratio, abs=5e-4)
    assert found.bias == approx(0, abs=1e-12)  # a common target leaves no bias


def test_agents_who_hear_only_rivals_need_no_primitive_relay(two_teams):
    first = np.vstack([np.zeros((2, 2)), np.full((3, 2), 1 / 3)])
    second = np.vstack([np.full((2, 3), 1 / 2), np.zeros((3, 3))])
    report = analyse(two_teams(0.01, **{"teams.0.inference": first, "teams.1.inference": second}))
    assert (report["assumptions"][1]["verdict"], report["assumptions"][1]["value"]) == ("holds", 0)
    assert report["spectral_radius"] == approx(0.990, abs=5e-4)
    assert report["msd"]["exact"] == approx(0.05758, abs=5e-6)


def test_theorem_1s_slopes(two_teams):
    small, large = predictions(two_teams(1e-4)), predictions(two_teams(1e-3))
    names = "squared_deviation", "fourth_moment", "mean_error"
    assert [np.log10(large[name] / small[name]) for name in names] == approx([1, 2, 1], abs=2e-3)


@pytest.mark.parametrize(("second", "gap"), [(0.01, 0.0197), (0.001, 0.00229), (0.0001, 0.000225)])
def test_the_rate_follows_the_smaller_step(two_teams, second, gap):
    report = analyse(two_teams((0.01, second)))
    assert 1 - report["spectral_radius"] ** 2 == approx(gap, rel=3e-3)
    assert 1 - report["rate"] == approx(gap, rel=0.02)


def test_there_is_no_bias_unless_teammates_disagree_and_mix_slowly(two_teams, teams):
    alike = two_teams(**{"game.target": [[1, 0]] * 2 + [[0, 2]] * 3})
    at_once = two_teams(teams=teams(0.1, [[[0.7] * 2, [0.3] * 2], np.full((3, 3), 1 / 3)]))
    for experiment in (alike, at_once):
        assert predictions(experiment)["mean_error"] == approx(0, abs=1e-12)


def test_the_leading_order_with_independent_unit_noise(linear):
    report = analyse(linear([[1, 0.5], [-0.25, 1]], 1e-4, matrices=[[[1]]] * 2))
    assert sum(report["agent_msd"]["leading_order"]) == approx(1.014e-4, rel=5e-4)
    assert sum(report["agent_msd"]["exact"]) == approx(1.014e-4, rel=1e-3)
