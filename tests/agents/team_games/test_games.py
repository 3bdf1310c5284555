"""Team games against closed forms and sampling."""

from statistics import fmean

import numpy as np
import pytest
from scipy import optimize, stats

from netgames.agents import DivergenceError, InputError, StochasticGradient
from netgames.agents.draws import derive, fill_normals, normal_pair
from netgames.model import CompetingDiffusion, load
from netgames.model.kernels import kernel


def world(**settings):
    return load({"model": "competing-diffusion", "seed": 1}, settings).world()


def views(**settings):
    model = CompetingDiffusion(rng=1, rounds=40, rounds_per_step=40, **settings)
    model.step()
    return model.views


def normals(count):
    arguments = np.uint64(7), np.empty(count), 0, count
    kernel(fill_normals, *arguments)(*arguments)
    return arguments[1]


def test_normal_variates_are_box_and_mullers():
    for key in derive(np.uint64(1), np.arange(2000)):
        radius = np.sqrt(-2 * np.log(((int(key) >> 24) + 1) / 2**40))
        angle = (int(key) % 2**22 + 0.5) / 2**22 * np.pi / 2
        exact = radius * np.cos(angle), radius * np.sin(angle)
        assert np.abs(normal_pair(key)) == pytest.approx(exact, abs=1e-5)


def test_normal_variates_are_normal_and_independent():
    x = normals(2**21)
    assert stats.kstest(x, "norm").pvalue > 1e-3
    for power, mean, variance in ((1, 0, 1), (2, 1, 2), (3, 0, 15), (4, 3, 96)):
        assert abs(np.mean(x**power) - mean) < 4 * np.sqrt(variance / len(x))
    for lag in range(1, 34):
        for y in (x, x**2):
            assert abs(np.corrcoef(y[lag:], y[:-lag])[0, 1]) < 4 / np.sqrt(len(x))


def test_regression_noise_has_the_published_covariances(cases):
    built = load(cases / "two-teams.toml").world()
    variances = built.noise(built.equilibrium).sum(axis=(1, 2))
    assert variances == pytest.approx([0.6370, 2.5537, 7.2730, 4.2314, 1.7730], abs=5e-5)


def test_a_drawn_game_follows_its_own_seed():
    first, second = (world(seed=seed, game={"seed": 4}).regression for seed in (1, 2))
    assert np.array_equal(first.covariance, second.covariance)
    assert not np.array_equal(first.target, world().regression.target)
    assert np.abs(np.linalg.eigvalsh(first.covariance) - 1).max() == pytest.approx(0.5)


def test_cournot_has_the_textbook_quantities():
    """With T firms, q_t = (a − (T + 1) c_t + Σ c) / (b (T + 1))."""
    costs = np.array([1.0, 2.0, 4.0])
    game = {"kind": "cournot", "marginal_cost": np.repeat(costs, 3), "demand_slope": 2.0}
    found = world(teams={"count": 3}, game=game).equilibrium
    assert found == pytest.approx((10 - 4 * costs + costs.sum()) / 8)


def test_zero_sum_has_its_saddle_point():
    """x + 2 y = 3 and y − 2 x = 4."""
    game = {"kind": "zero-sum", "coupling": 2.0, "benefit": [3.0, 4.0]}
    assert world(game=game).equilibrium == pytest.approx([-1, 2])


def test_a_singular_game_runs_without_a_deviation():
    model = CompetingDiffusion(game={"kind": "quadratic", "jacobian": np.ones((2, 2))})
    model.step()
    assert model.equilibrium is None
    assert "deviation" not in model.datacollector.model_vars


def test_a_quadratic_formula_plays_as_the_built_in_game():
    costs = ["x^2/2 + 2*x*y - b*x", "y^2/2 - 2*x*y - b*y"]
    b = np.arange(6.0)
    typed = views(game={"kind": "formula", "costs": costs, "parameters": {"b": b}})
    assert typed == pytest.approx(views(game={"kind": "zero-sum", "coupling": 2.0, "benefit": b}))


def test_a_nonlinear_formula_has_the_root_that_scipy_finds():
    def field(z):
        x, y = z
        return x + x**3 / 3 - 2.5 + np.tanh(y), y + y**3 / 3 - 0.5 - np.tanh(x)

    found = load("team-formula").world().equilibrium
    assert found == pytest.approx(optimize.root(field, [0, 0], tol=1e-13).x)


def test_the_top_of_a_hill_is_no_equilibrium():
    game = {"kind": "formula", "costs": ["(x^2 - 1)^2", "(y - x)^2"]}
    assert world(game=game).equilibrium is None
    assert world(game=game, start=-0.3).equilibrium == pytest.approx([-1, -1])


def test_a_start_outside_the_costs_domain_is_named():
    game = {"kind": "formula", "costs": ["x - log(x)", "y - log(y)"]}
    assert "undefined at `start`" in world(game=game).notes()[0]
    assert world(game=game, start=2.0).equilibrium == pytest.approx([1, 1])


def test_formulas_take_vector_actions_and_many_teams():
    costs = ["dot(x, x)/2 - x[0]*y - x[1]*z", "exp(y) - 2*y", "(z - sum(x))^2 + z^2"]
    teams = [{"dimension": 2}, {}, {}]
    found = world(teams=teams, game={"kind": "formula", "costs": costs}).equilibrium
    assert found == pytest.approx([np.log(2)] * 4)


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        (["x^2"], "one formula for each of the 2 teams"),
        (["x^2", "x^2"], "game.costs.1: it must depend on the team's own y"),
        (["x^2 + 9**9**9", "y^2"], "game.costs.0"),
        (["x^2", "__import__('os')"], "game.costs.1"),
    ],
)
def test_bad_formulas_are_refused(costs, message):
    with pytest.raises(InputError, match=message):
        world(game={"kind": "formula", "costs": costs})


PULL = 3.0


def rivalry(x, y, k, noise):
    return x + (2 * y - PULL if k < 3 else -2 * y - 4) + np.sqrt(0.1) * noise[k // 3]


def uncompilable(x, y, k, noise):
    return [fmean(rivalry(x, y, k, noise))]


@pytest.mark.parametrize("gradient", [rivalry, uncompilable])
def test_a_users_gradient_plays_as_the_built_in_game(gradient):
    built_in = views(game={"kind": "zero-sum", "coupling": 2.0, "benefit": [3.0, 4.0]})
    game = StochasticGradient(gradient=gradient, draws=2, equilibrium=[-1, 2])
    assert world(game=game).risks.interpreted == (gradient is uncompilable)
    assert views(game=game) == pytest.approx(built_in, abs=1e-6)


def test_a_users_gradient_is_averaged_with_its_present_globals(monkeypatch):
    game = StochasticGradient(gradient=rivalry, draws=2)
    assert world(game=game).equilibrium == pytest.approx([-1, 2])
    monkeypatch.setitem(globals(), "PULL", 8.0)
    built = world(game=game)
    assert built.equilibrium == pytest.approx([0, 4], abs=1e-9)
    assert built.noise(built.equilibrium).sum(axis=(1, 2)) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("gradient", "message"),
    [
        (lambda x, y, k, noise: np.ones(3), "it must give 1 numbers"),
        (lambda x, y, k, noise: x + np.random.normal(), "Take all randomness from its `noise`"),
        (lambda x, y, k, noise: None, "and gives None"),
        (lambda x, y, k: x, "takes 3 positional arguments"),
        (lambda x, y, k, noise: x - [1, 2, 3, 4][k], "with k = 4 and draws = 1, it raised Index"),
    ],
)
def test_a_bad_gradient_is_refused(gradient, message):
    with pytest.raises(InputError, match=message):
        world(game=gradient)


def test_a_gradient_that_raises_during_the_run_stops_it():
    def looked_up(x, y, k, noise):
        return x[0] - (50.0, 50.0)[int(x[0])]

    with pytest.raises(DivergenceError, match="undefined"):
        views(game=StochasticGradient(gradient=looked_up, equilibrium=[50, 50]))
