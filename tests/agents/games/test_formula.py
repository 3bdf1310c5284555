import pickle

import numpy as np
import pytest

from netgames.agents import DivergenceError, Formula, InputError, LinearQuadratic
from netgames.agents.roster import Roster
from netgames.agents.vectors import row
from netgames.model import GradientPlay, load, simulate

SMALL = {"network": {"players": 6}, "strategies": {"low": 0, "high": 4}, "rounds": 30, "seed": 1}


def test_a_typed_linear_quadratic_cost_plays_as_the_built_in_one():
    q, b = np.linspace(1, 2, 6), np.linspace(-1, 3, 6)
    typed = Formula(cost="q*s^2/2 + (0.7*z - b)*s", parameters={"q": q, "b": b})
    built_in = LinearQuadratic(curvature=q, coupling=0.7, benefit=b)
    ours, theirs = (simulate(SMALL, game=game, replicas=2).series for game in (typed, built_in))
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), rel=1e-12)


def test_terms_in_z_alone_count_in_the_cost():
    cost = row(Formula(cost="(s - z - 1)^2").bind(Roster([0])), 0)
    assert (cost.value(5.0, 2.0), cost.gradient(5.0, 2.0)) == (4, 4)
    assert cost.linear_quadratic() == (2, -2, 2)


@pytest.mark.parametrize(("text", "affine"), [("s^4 + s*z + z^2", True), ("s^2 + s*z^2", False)])
def test_only_an_affine_gradient_may_use_the_mean_network(text, affine):
    assert Formula(cost=text).bind(Roster([0])).affine is affine


def test_parameters_are_numbers_or_vectors_for_each_player():
    given = {"a": [1, 2, 3], "v": [10, 20], "w": [[0, 1], [0, 2], [0, 3]], "spare": 1}
    costs = Formula(cost="a*sum(s^4) + dot(v + w, s)", parameters=given).bind(Roster(range(3), 2))
    assert row(costs, 2).gradient(np.ones(2), np.zeros(2)).tolist() == [22, 35]


def test_saturating_reaches_the_equilibrium_of_the_expected_game(cases, expected):
    agents = simulate(cases / "saturating.toml", replicas=50).agents
    target = expected["saturating"]["theory"]["equilibrium"]
    assert agents["equilibrium"].tolist() == pytest.approx(target, rel=1e-6)
    assert (abs(agents["strategy"] - target) < 4 * agents["strategy_se"]).all()
    assert agents["strategy_se"].max() < 0.003


def test_five_firms_reach_the_published_equilibrium(cases, expected):
    result = simulate(cases / "five-firms.toml")
    target = expected["five-firms"]["theory"]["equilibrium"]
    assert result.agents["strategy"].tolist() == pytest.approx(target, rel=1e-7)
    assert result.series["regret"].iloc[-1] < 1e-10


@pytest.mark.parametrize("name", ["saturating", "five-firms"])
def test_the_bundled_games_are_those_of_the_cases(name, expected):
    found = load(name).world().equilibrium.strategies
    assert found == pytest.approx(expected[name]["theory"]["equilibrium"], rel=1e-6)


@pytest.mark.parametrize("name", ["saturating", "five-firms", "routes"])
def test_both_drivers_agree(name):
    compiled, by_agent = (GradientPlay(name, rng=3, by_agent=flag) for flag in (False, True))
    for _ in range(3):
        compiled.step()
        by_agent.step()
        assert compiled.strategies == pytest.approx(by_agent.strategies, rel=1e-11)
        assert compiled.regret == pytest.approx(by_agent.regret, rel=1e-9)
    assert compiled.regret > 0


def test_a_pickled_model_carries_on():
    model = GradientPlay("saturating", rng=1, rounds_per_step=20)
    model.step()
    copy = pickle.loads(pickle.dumps(model))
    model.step()
    copy.step()
    assert copy.strategies.tolist() == model.strategies.tolist()


def test_an_undefined_cost_stops_the_run():
    with pytest.raises(DivergenceError, match=r"round 1\b.*undefined"):
        simulate("five-firms", strategies={"low": -5, "high": 100}, start=-1)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ({"cost": "s + 9**9**9"}, r"game\.cost: .*too large"),
        ({"cost": "z^2"}, r"game\.cost: .*own strategy"),
        ({"cost": "gama*s^2", "parameters": {"gamma": 1}}, 'Did you mean "gamma"'),
        ({"cost": "s^2", "parameters": {"z": 1}}, "cannot name a parameter"),
        ({"cost": "b*s^2", "parameters": {"b": [1, 2]}}, r"game\.parameters\.b: .*6 players"),
    ],
)
def test_errors_name_the_key(game, message):
    with pytest.raises(InputError, match=message):
        simulate(SMALL, game={"kind": "formula"} | game)


def test_a_graphon_may_be_a_formula():
    graphon = {"kind": "graphon", "players": 2, "function": "x*y^2"}
    graph = GradientPlay(SMALL | {"network": graphon}).expected_graph
    assert sorted(graph.edges(data="weight")) == [(0, 1, 9 / 64), (1, 0, 3 / 64)]
    with pytest.raises(InputError, match=r'network\.function: unknown name "u"'):
        GradientPlay(SMALL | {"network": graphon | {"function": "x*u"}})


def test_a_promise_of_convexity_gives_the_regret_that_the_global_search_finds():
    short = {"rounds": 10, "replicas": 1}
    local, searched = (
        simulate("routes", **short, **{"game.convex": convex}).series.regret[1:].tolist()
        for convex in (True, False)
    )
    assert local == pytest.approx(searched, rel=1e-8)
    assert load("routes").world().cost.convex.all()
