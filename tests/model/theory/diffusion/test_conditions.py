"""Verdicts on games whose answers are known by hand, and what is said when a result lapses."""

import json

import numpy as np
import pytest
from pytest import approx

from netgames.model.theory.analysis import analyse, assumptions, curves, predictions
from netgames.model.theory.diffusion import graphs, sizes
from netgames.model.theory.diffusion.moments import Moments
from netgames.model.theory.diffusion.performance import Performance
from netgames.model.theory.diffusion.recursion import Recursion
from netgames.model.theory.diffusion.stability import step_warning

ROUNDS = np.arange(0, 201, 50)


def test_the_numbers_behind_the_verdicts(two_teams):
    agreement, inference, step, smoothness, noise, _ = assumptions(two_teams())
    assert agreement.value == approx(0.5)  # the chain's eigenvalues are 1, 1/2 and 0
    relay = np.array([[0.25, 0.25, 0], [0.25, 0.5, 0.5], [0, 0.25, 0.5]])
    assert inference.value == approx(np.linalg.eigvals(relay).max())
    assert step.value == approx(4 - (0.5 + 0.25) ** 2)
    assert smoothness.value == approx(np.hypot(1, 0.5))
    assert noise.value == approx(7.2730, abs=5e-5)


def test_condition_7_takes_the_smallest_eigenvalue(linear):
    jacobian = [[4, 0, 0, 0], [0, 1, 0, 2], [0, 0, 4, 0], [0, 2, 0, 1]]
    for step, radius in ((0.01, 1.0089), (0.001, 1.00099)):
        report = analyse(linear(jacobian, step, dimensions=(2, 2)))
        assert report["spectral_radius"] - 1 == approx(radius - 1, rel=0.01)
    assert report["condition_7"]["left_side"] == approx(4 - 16)  # with norms it would be 48
    assert report["assumptions"][2]["verdict"] == "fails"
    assert (report["stable"], report["largest_stable_step"]) == (False, 0)


def test_condition_7_does_not_make_the_game_monotone(linear):
    terms = analyse(linear([[1, 4], [0.1, 1]], (0.001, 0.04)))["condition_7"]
    assert terms["holds"] and terms["left_side"] == approx(160 - 64)
    assert terms["monotonicity"] == approx(-1.05)


@pytest.mark.parametrize(
    ("steps", "radius"), [((0.01, 0.01), 0.993), ((0.01, 1e-4), 0.9995), ((1e-4, 0.01), 0.9995)]
)
def test_condition_7_is_not_necessary(linear, steps, radius):
    report = analyse(linear([[1, 2], [-2, 1]], steps))
    assert report["assumptions"][2]["verdict"] == "fails"
    assert "stable all the same" in report["assumptions"][2]["detail"]
    assert 1 - report["spectral_radius"] == approx(1 - radius, rel=0.1)


@pytest.mark.parametrize(("coupling", "holds"), [(0.49, True), (0.51, False)])
def test_condition_7_for_three_teams(linear, coupling, holds):
    jacobian = (1 + coupling) * np.eye(3) - coupling
    report = analyse(linear(jacobian, 0.01, matrices=[[[1]]] * 3))
    assert report["condition_7"]["smallest_eigenvalue"] == approx(1 - 2 * coupling)
    assert report["condition_7"]["holds"] == report["stable"] == holds


@pytest.mark.parametrize(
    ("first", "second"),
    [([[1, 2], [2, 5]], [[5, 2], [2, 1]]), ([[1, 1], [1, 2]], [[2, 1], [1, 1]])],
)
def test_a_regression_game_need_not_be_well_posed(two_teams, first, second):
    experiment = two_teams(0.01, **{"game.covariance": [first] * 2 + [second] * 3})
    report = json.loads(json.dumps(analyse(experiment), allow_nan=False))
    assert report["stable"] is False and set(report["msd"].values()) == {None}
    assert report["assumptions"][2]["verdict"] == "fails"
    assert "squared_deviation" not in predictions(experiment)


def test_primitive_means_connected_and_aperiodic():
    from scipy.sparse import csr_array

    ring = np.roll(np.eye(4), 1, axis=0)
    chord = ring.copy()
    chord[0, 2] = 1  # cycles of lengths 4 and 3
    found = [graphs._primitive(csr_array(links)) for links in (ring, chord, np.eye(2), np.eye(1))]
    assert found == [False, True, False, True]


def test_one_cross_link_is_not_enough_if_the_news_goes_no_further(two_teams):
    deaf = [[0.5, 0], [0, 1], [0.5, 0], [0, 0], [0, 0]]
    experiment = two_teams(**{"teams.0.inference": deaf})
    assert Moments(Recursion.of(experiment.world())).lyapunov.radius == approx(1)
    report = analyse(experiment)
    assert report["assumptions"][1]["verdict"] == "fails" and report["stable"] is False
    assert "reaches 1 of the agents" in report["notes"][0]


def test_without_cooperation_only_the_exact_moments_apply(two_teams):
    report = analyse(two_teams(0.001, algorithm="no-cooperation"))
    assert report["assumptions"][0]["verdict"] == "fails"
    assert report["msd"]["small_step"] is report["msd"]["leading_order"] is None
    assert report["msd"]["exact"] > 1 and "do not apply" in report["notes"][0]


def test_unreliable_teams_keep_only_their_equilibrium(two_teams):
    experiment = two_teams(**{"participation.probability": 0.7})
    report = analyse(experiment)
    assert report["equilibrium"] and report["stable"] is None
    assert set(report["msd"].values()) == {None} and "do not apply" in report["notes"][0]
    assert report["assumptions"][0]["verdict"] == "fails"
    assert (curves(experiment, ROUNDS), predictions(experiment)) == ([], {})
    assert step_warning(experiment.world()) == ""


def test_curves_stop_at_the_first_event(two_teams):
    experiment = two_teams(events=[{"round": 100, "set": {"game.noise_variance": 1.0}}])
    for curve, plain in zip(curves(experiment, ROUNDS), curves(two_teams(), ROUNDS), strict=True):
        assert curve.values[:3] == approx(plain.values[:3]) and np.isnan(curve.values[3:]).all()
    assert "From round 100 on" in analyse(experiment)["notes"][0]
    assert predictions(experiment) == {}


def test_a_game_that_is_not_quadratic_is_linearised(linear):
    game = {"kind": "formula", "costs": ["x^2/2 + x^4 + x*y/2", "y^2/2 + y^4 + x*y/2"]}
    quadratic = linear([[1, 0.5], [0.5, 1]], 0.01)
    report = analyse(quadratic.updated({"game": game | {"noise_variance": 1.0}}))
    assert report["msd"]["small_step"] == approx(analyse(quadratic)["msd"]["exact"], rel=1e-6)
    assert report["msd"]["exact"] is None
    assert report["assumptions"][2]["verdict"] == "estimated only"


def test_a_network_past_the_limit_gets_the_leading_order(two_teams, monkeypatch):
    performance = Performance(two_teams(0.01).world(), most_numbers=9)
    assert performance.stable is None and "Past 9" in performance.notes()[0]
    monkeypatch.setattr(sizes, "QUICK_STEADY", 9)
    (curve,) = curves(two_teams(0.01), ROUNDS)
    assert curve.values == approx(5 * 0.01 * (0.3579 + 0.7744), rel=1e-4)
    assert "squared_deviation" not in predictions(two_teams(0.01))


def test_a_cost_is_sampled_only_where_it_is_defined(linear):
    game = {"kind": "formula", "costs": ["x*log(x)", "y*log(y)"]}
    experiment = linear(np.eye(2), 0.01).updated({"game": game, "start": 1.0})
    assert assumptions(experiment)[2].verdict == "estimated only"
