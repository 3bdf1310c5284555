"""Constants and bounds, against values worked out by hand, grids and simulation."""

import numpy as np
import pytest

from netgames.model import load, simulate
from netgames.model.theory.gradient_play import assumptions
from netgames.model.theory.gradient_play.bounds import Bounds
from netgames.model.theory.gradient_play.stage import regret_floor, stage_regrets


@pytest.fixture
def ten(cases):
    return lambda changes=None: load(cases / "ten-players.toml", changes or {})


def test_constants_of_ten_players(ten, expected):
    wanted = expected["ten-players"]["theory"]["constants"]
    found = Bounds(ten().world()).constants
    assert {name: found[name] for name in wanted} == pytest.approx(wanted, rel=1e-6)


def test_bounds_of_ten_players(ten):
    bounds = Bounds(ten().world())
    assert bounds.noise() == pytest.approx(5.7**2 * 10)
    assert bounds.distance(10_000) == pytest.approx(0.272, abs=5e-4)
    assert bounds.aggregate() == pytest.approx(1.095, abs=5e-4)
    assert bounds.nash_gap() == pytest.approx(8.82, abs=5e-3)
    assert bounds.regret(10_000) == pytest.approx(9.80, abs=5e-3)
    assert bounds.average_regret(10_000) == pytest.approx(10.86, abs=5e-3)
    assert bounds.path_regret(1.0) == pytest.approx(3.9 + 8.82, abs=5e-3)
    assert np.isnan(bounds.distance(1))
    assert Bounds(ten({"steps.scale": 8}).world()).distance(1000) == pytest.approx(1.60, abs=5e-3)


@pytest.mark.parametrize(("exponent", "bound"), [(0.5, 2.99), (0.25, 11.8)])
def test_the_rate_outlives_square_summability(ten, exponent, bound):
    steps = {"kind": "corollary", "exponent": exponent}
    bounds = Bounds(ten({"steps": steps}).world())
    assert bounds.distance(10_000) == pytest.approx(bound, rel=5e-3)
    assert bounds.why_no_convergence


def test_rounding_never_moves_the_corollarys_first_round(ten):
    for exponent in np.linspace(0.05, 1, 40):
        steps = {"kind": "corollary", "exponent": exponent}
        assert Bounds(ten({"steps": steps}).world()).constants["K"] == 2


def test_monotonicity_takes_the_symmetric_part():
    network = {"kind": "matrix", "link_probability": [[0, 1], [0, 0]]}
    third = assumptions(load({"seed": 1, "game": {"coupling": 5}, "network": network}))[2]
    assert (third.verdict, third.value) == ("fails", pytest.approx(-0.25))


def test_a_fixed_normaliser_widens_the_concentration_bound(ten):
    ring = {"kind": "ring", "players": 100, "link_probability": 0.5, "normalize": "expected-degree"}
    world = ten({"network": ring, "strategies.high": 1}).world()
    degree, bounds = world.law.row_sums(0, 0)[0], Bounds(world)
    normaliser = degree / 2
    assert bounds.aggregate() == pytest.approx(np.sqrt(degree * np.log(4000) / 2) / normaliser)
    known = bounds.constants
    assert known["C4"] == pytest.approx(known["Ls"] + 2 * 0.5 * np.sqrt(degree) / normaliser)
    assert bounds.worst_gap() == pytest.approx(4 * 0.5 * degree / normaliser)


def test_envelope_matches_a_grid_with_signed_weights():
    edges = [[0, 1, 3.0], [0, 2, -2.0], [1, 2, 0.5]]
    weights = np.array([[0, 3, -2], [3, 0, 0.5], [-2, 0.5, 0]])
    low, high, benefit = np.array([-1, 0.5, -3]), np.array([2, 1, -1]), np.array([1, -2, 0.3])
    settings = {
        "seed": 1,
        "game": {"curvature": 1.5, "coupling": -0.2, "benefit": benefit},
        "strategies": {"low": low, "high": high},
        "network": {"edges": edges, "normalize": "none", "link_probability": 0.5},
    }
    ends = np.array(np.meshgrid(*zip(low, high, 0 * low, strict=True))).reshape(3, -1)
    s, z = np.linspace(low, high, 2001)[:, :, None], weights @ ends
    known = Bounds(load(settings).world()).constants
    slope = -0.2 * z - benefit[:, None]
    assert known["J1"] == pytest.approx(np.abs(0.75 * s**2 + slope * s).max(), rel=1e-6)
    assert known["J2"] == pytest.approx(np.abs(1.5 * s + slope).max())


def test_sampled_constants_of_a_formula(cases):
    """At z = 0 the slope in z is 12 s, and the slope in s lies between −3 and 3."""
    experiment = load(cases / "saturating.toml")
    known = Bounds(experiment.world()).constants
    assert [known[name] for name in ("mu", "J2", "Lz")] == pytest.approx([0.2, 3, 48], rel=1e-4)
    verdicts = [assumption.verdict for assumption in assumptions(experiment)]
    assert verdicts == ["estimated only", "holds", "estimated only", "estimated only"]


@pytest.mark.parametrize(
    ("changes", "failing"),
    [
        ({}, []),
        ({"strategies.high": np.inf}, [1, 4]),
        ({"steps.exponent": 0.5}, [2]),
        ({"game.coupling": -5}, [3]),
        ({"game.coupling": -5, "steps": {"kind": "corollary"}}, [2, 3]),
        ({"game": {"kind": "formula", "cost": "cos(3*s) + s*z"}}, [1, 3]),
    ],
)
def test_verdicts(ten, changes, failing):
    found = assumptions(ten(changes))
    assert [n for n, each in enumerate(found, 1) if each.verdict == "fails"] == failing


def test_regret_floor_and_nash_gap_of_ten_players(ten):
    world = ten().world()
    floor, regrets = regret_floor(world), stage_regrets(world, 1500)
    assert floor == pytest.approx((0.001704, 0.001704, 0.000852), abs=5e-7)
    means = regrets.mean(axis=1)
    assert abs(means.mean() - 0.001704) < 4 * means.std() / np.sqrt(len(means))
    assert np.quantile(regrets.max(axis=1), 0.9) == pytest.approx(0.0076, abs=1e-4)


def test_stage_regret_of_a_formula_has_its_closed_form(cases):
    world = load(cases / "saturating.toml").world()
    s = world.equilibrium.strategies[0]
    possible = (s - 1 - 2 * np.tanh(2 * s * np.arange(3))) ** 2 / 2
    regrets = stage_regrets(world, 50)
    assert np.abs(regrets[..., None] - possible).min(axis=-1).max() < 1e-9


@pytest.mark.parametrize("seed", range(12))
def test_no_bound_is_violated_in_a_random_game(seed):
    random = np.random.default_rng(seed)
    size, normalize = (
        int(random.integers(2, 9)),
        ("population", "none", "expected-degree")[seed % 3],
    )
    settings = {
        "seed": seed,
        "rounds": 300,
        "replicas": 40,
        "game": {
            "curvature": random.uniform(1, 2, size),
            "coupling": random.uniform(-0.6, 0.6, size) / (size if normalize == "none" else 1),
            "benefit": random.uniform(-2, 2, size),
        },
        "strategies": {"low": random.uniform(-2, 0, size), "high": random.uniform(0.1, 2, size)},
        "network": {
            "kind": "matrix",
            "link_probability": random.random((size, size)),
            "normalize": normalize,
        },
        "participation": {"probability": random.uniform(0.3, 1, size)},
        "steps": {"kind": "corollary", "exponent": random.uniform(0.3, 1)},
    }
    world, series = load(settings).world(), simulate(settings).series.iloc[4:]
    bounds, rounds = Bounds(world), series["round"].to_numpy()
    assert (series["squared_deviation"] <= bounds.distance(rounds) ** 2).all()
    assert (series["max_regret"] <= bounds.regret(rounds - 1)).all()
    assert (series["average_regret"] <= bounds.average_regret(rounds)).all()
    assert stage_regrets(world, 40).max() <= min(bounds.nash_gap(), bounds.worst_gap())
