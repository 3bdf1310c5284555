"""The solvers against the plain way of getting the same numbers, and against simulation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.linalg import block_diag, solve_discrete_lyapunov

from netgames.model import simulate
from netgames.model.theory.analysis import analyse, curves
from netgames.model.theory.diffusion.learning import learning_curve
from netgames.model.theory.diffusion.lyapunov import Lyapunov
from netgames.model.theory.diffusion.moments import Moments
from netgames.model.theory.diffusion.recursion import Recursion

ALGORITHMS = ("adapt-then-combine", "combine-then-adapt", "no-cooperation", "centralised")


def kronecker_map(recursion):
    """T as a matrix that acts on vec P."""
    agents, dimension = recursion.owned.shape
    total = np.kron(recursion.transition, recursion.transition)
    for agent in range(agents):
        block, regressors = slice(agent * dimension, (agent + 1) * dimension), recursion.regressors
        gain, view, regressor = recursion.gain[:, block], recursion.views[block], regressors[agent]
        total += np.kron(gain @ regressor @ view, gain @ regressor @ view)
        total += np.outer(gain @ regressor @ gain.T, view.T @ regressor @ view)
    return total


@settings(max_examples=25)
@given(
    seed=st.integers(0, 1000),
    sizes=st.lists(st.integers(1, 2), min_size=2, max_size=3),
    step=st.floats(0.02, 1.2),
    algorithm=st.sampled_from(ALGORITHMS),
)
def test_moments_match_the_kronecker_form(random_regression, seed, sizes, step, algorithm):
    experiment = random_regression(seed, sizes, [1] * len(sizes), step, algorithm=algorithm)
    recursion = Recursion.of(experiment.world())
    moments, full = Moments(recursion), kronecker_map(recursion)
    radius = np.abs(np.linalg.eigvals(full)).max()
    assert moments.stable == (radius < 1)

    mean, covariance, totals = recursion.start, np.zeros(len(full)), []
    for _ in range(60):
        totals.append(mean @ mean + covariance[:: recursion.size + 1].sum())
        forcing = (
            recursion.gain @ block_diag(*recursion.noise_at(mean)) @ recursion.gain.T
        ).ravel()
        mean, covariance = (
            recursion.transition @ mean + recursion.drift,
            full @ covariance + forcing,
        )
    steady = moments.exact if moments.stable else None
    curve = learning_curve(recursion, np.arange(60), steady)
    assert curve.squared_deviation == approx(totals, rel=1e-5)

    if steady:
        noise = recursion.gain @ block_diag(*recursion.noise_at(steady.mean)) @ recursion.gain.T
        solved = np.linalg.solve(np.eye(len(full)) - full, noise.ravel())
        assert steady.covariance.ravel() == approx(solved, rel=1e-6, abs=1e-9)
        assert moments.rate() == approx(radius, rel=1e-6)


def test_the_blocked_lyapunov_solver_matches_scipy():
    rng = np.random.default_rng(1)
    transition, gain = rng.normal(0, 0.07, (150, 150)), rng.normal(size=(150, 6))
    lyapunov = Lyapunov.of(transition, gain)
    found = lyapunov.basis @ lyapunov.solve(np.tile(np.eye(2), (3, 1, 1))) @ lyapunov.basis.T
    assert np.allclose(found, solve_discrete_lyapunov(transition, gain @ gain.T))
    assert lyapunov.radius == approx(np.abs(np.linalg.eigvals(transition)).max())


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_three_teams_are_within_a_fifth_of_a_decibel(random_regression, algorithm):
    weights = {"teams.1.weights": [0.2, 0.3, 0.5]}
    experiment = random_regression(3, (2, 3, 2), (1, 2, 1), 0.15, algorithm=algorithm, **weights)
    result = simulate(experiment, rounds=150, replicas=20_000, record_every=10)
    simulated, error = result.agents["squared_deviation"], result.agents["squared_deviation_se"]
    exact = np.array(analyse(experiment)["agent_msd"]["exact"])
    assert np.abs(10 * np.log10(simulated / exact)).max() < 0.2
    assert np.abs((simulated - exact) / error).max() < 4

    series = result.series[1:]
    for curve in curves(experiment, series["round"].to_numpy()):
        if curve.label == "exact":
            gap = np.abs(series[curve.measure] - curve.values)
            assert (gap < 4.5 * series[f"{curve.measure}_se"]).all()


def test_every_agent_of_two_teams_is_within_a_fifth_of_a_decibel(two_teams, expected):
    simulated = simulate(two_teams(), record_every=200).agents["squared_deviation"]
    exact = expected["two-teams"]["theory"]["agent_msd"]["exact"]
    assert np.abs(10 * np.log10(simulated / exact)).max() < 0.2


@pytest.mark.parametrize(("step", "ratio"), [(0.05, 0.990), (0.1, 0.999), (0.2, 1.07)])
def test_the_gaussian_fourth_moment_is_close_for_small_steps(two_teams, step, ratio):
    steady = simulate(two_teams(step), replicas=4000, rounds=400, record_every=10).steady
    predicted = analyse(two_teams(step))["fourth_moment"]
    assert steady["fourth_moment"] == approx(ratio * predicted, abs=4 * steady["fourth_moment_se"])
