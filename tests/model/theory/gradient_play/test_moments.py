"""The sharp predictions, against independent values, full enumeration and simulation."""

from itertools import product

import numpy as np
import pytest

from netgames.model import load, simulate
from netgames.model.theory.analysis import curves, predictions
from netgames.model.theory.gradient_play.moments import Moments


@pytest.fixture
def three(cases):
    return lambda changes=None: load(cases / "three-players.toml", changes or {})


def test_exact_curve_of_three_players(three, expected):
    path = Moments(three().world()).path(2000)
    for round, row in expected["three-players"]["series"].items():
        found = {name: getattr(path, name)[int(round)] for name in row}
        assert found == pytest.approx(row, rel=1e-6)
    assert path.squared_deviation[2000] == pytest.approx(0.001255, abs=5e-7)


def test_asymptotic_covariances(three, cases):
    def limit(experiment):
        return Moments(experiment.world()).scaled_limit()

    ten = load(cases / "ten-players.toml")
    assert limit(three()) == pytest.approx(2.515, abs=5e-4)
    assert limit(three({"network.directed": False})) == pytest.approx(2.311, abs=5e-4)
    assert limit(ten) == pytest.approx(0.0664, abs=5e-5)
    slow = ten.updated({"steps": {"kind": "corollary", "exponent": 0.25}})
    assert limit(slow) == pytest.approx(0.0202, abs=5e-5)
    assert np.isnan(limit(ten.updated({"steps.scale": 0.5})))


@pytest.mark.parametrize(
    "strategies", [{"dimension": 2}, {"kind": "simplex", "dimension": 2, "total": 60.0}]
)
def test_two_rounds_match_enumeration(strategies):
    """Every sequence of undirected, weighted networks and populations of three players."""
    q, a, p = np.array([[1.0, 2.0, 1.5], [0.2, -0.3, 0.1], [0.5, 0.8, 0.6]])
    b, edges = np.array([[1, 2], [0, -1], [3, 1.0]]), [[0, 1, 2.0], [1, 2, -0.5], [0, 2, 1.0]]
    settings = {
        "seed": 1,
        "start": [[25.0, 35.0]],
        "game": {"curvature": q, "coupling": a, "benefit": b},
        "strategies": strategies,
        "network": {"edges": edges, "link_probability": 0.3, "normalize": "none"},
        "participation": {"probability": p},
        "steps": {"kind": "constant", "scale": 0.3},
    }
    world = load(settings).world()
    profiles, chances = world.start[None], np.ones(1)
    for _ in range(2):
        outcomes = []
        for bits in map(np.array, product((0, 1), repeat=6)):
            network, present = np.zeros((3, 3)), bits[3:]
            for (i, j, weight), there in zip(edges, bits[:3], strict=True):
                network[i, j] = network[j, i] = weight * there
            odds = np.r_[[0.3] * 3, p]
            slopes = q[:, None] * profiles + (a[:, None] * network * present) @ profiles - b
            if "total" in strategies:
                slopes -= slopes.mean(axis=2, keepdims=True)
            chance = np.where(bits, odds, 1 - odds).prod()
            outcomes.append((profiles - 0.3 * present[:, None] * slopes, chances * chance))
        profiles, chances = map(np.concatenate, zip(*outcomes, strict=True))
    wanted = chances @ ((profiles - world.equilibrium.strategies) ** 2).sum(axis=(1, 2))
    assert Moments(world).path(2).squared_deviation[2] == pytest.approx(wanted, rel=1e-12)


@pytest.mark.parametrize("directed", [True, False])
def test_alike_players_match_the_full_recursion(directed):
    shared = {"directed": directed, "weights": "uniform"}
    alike = load({"seed": 1, "game": {"coupling": 2.0}, "participation": 0.6})
    listed = {"kind": "matrix", "link_probability": np.full((20, 20), 0.3)}
    short, full = (
        Moments(alike.updated({"network": network | shared}).world())
        for network in ({"kind": "erdos-renyi", "players": 20, "link_probability": 0.3}, listed)
    )
    full.world.schedule = short.world.schedule
    assert short.covariance().shape == (2, 2)
    np.testing.assert_allclose(short.path(30)[:2], full.path(30)[:2], rtol=1e-10)
    assert short.scaled_limit() == pytest.approx(full.scaled_limit(), rel=1e-10)


@pytest.mark.parametrize("changes", [{}, {"network.directed": False, "network.weights": "uniform"}])
def test_simulation_follows_the_exact_curves(three, changes):
    experiment = three({"rounds": 30} | changes)
    series = simulate(experiment).series.iloc[2:]
    exact = [c for c in curves(experiment, series["round"].to_numpy()) if c.kind == "exact"]
    assert [curve.measure for curve in exact] == ["squared_deviation", "regret"]
    for curve in exact:
        errors = (series[curve.measure] - curve.values) / series[f"{curve.measure}_se"]
        assert errors.abs().max() < 4


def test_no_exact_curve_where_the_box_binds(cases):
    found = curves(load(cases / "ten-players.toml"), np.arange(100))
    assert {curve.kind for curve in found} == {"limit", "bound"}


def test_curves_end_at_the_first_event(three):
    experiment = three({"events": [{"round": 20, "set": {"game.benefit": 2.0}}]})
    found = curves(experiment, np.array([20, 21]))
    assert [np.isnan(curve.values).tolist() for curve in found] == [[False, True]] * 5
    assert predictions(experiment) == {}


def test_predictions_are_of_the_last_round(three, expected):
    wanted = expected["three-players"]["series"]["200"]
    assert {name: predictions(three())[name] for name in wanted} == pytest.approx(wanted, rel=1e-6)
    far = predictions(three({"rounds": 10**8}))
    assert far["squared_deviation"] == pytest.approx(2.515e-8, rel=1e-3)


def test_a_constant_step_has_an_exact_steady_state():
    """Player 0 senses player 1, who stays at 1, so its error is an autoregression."""
    settings = {
        "seed": 1,
        "rounds": 10**9,
        "game": {"coupling": 2.0},
        "network": {"kind": "matrix", "link_probability": [[0, 0.5], [0, 0]]},
        "steps": {"kind": "constant", "scale": 0.4},
    }
    variance = 0.4**2 * 0.25 / (1 - 0.6**2)
    assert predictions(load(settings)) == pytest.approx(
        {"squared_deviation": variance, "regret": (variance + 0.25) / 4, "regret_floor": 0.25 / 4}
    )
