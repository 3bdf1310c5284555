"""One rule and two drivers, held against the paper's equations and against each other."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from netgames.agents import DivergenceError, Game, Player
from netgames.agents.sets import StrategySet
from netgames.model import GradientPlay, load, simulate
from netgames.model.networks.network import Network

RANDOM = np.random.default_rng(1)
DENSE = nx.from_numpy_array(RANDOM.normal(size=(70, 70)), create_using=nx.DiGraph)
HALF = {"link_probability": 0.5}
MIXES = {
    "erdos-renyi": {"game": "cournot", "strategies.high": 4},
    "two bands": {"network": {"players": 530, "link_probability": 0.05}, "rounds": 2},
    "long vectors": {"game.benefit": list(range(11)), "strategies.dimension": 11, "rounds": 4},
    "blocks": {"game": "complements", "network": {"kind": "stochastic-blocks", "directed": False}},
    "graphon": {"game": "public-goods", "network": {"kind": "graphon", "function": np.minimum}},
    "matrix": {
        "game": {"curvature": [1, 2, 3], "coupling": [1, -1, 0.5], "benefit": [3, 2, 1]},
        "network": {"kind": "matrix", "link_probability": RANDOM.random((3, 3))},
        "strategies.high": [0.5, 9, 9],
        "participation": [0.3, 0.9, 1],
    },
    "sparse": {"network": {"players": 150, "mean_degree": 2, "directed": False}},
    "sparse chung-lu": {
        "network": {"kind": "chung-lu", "players": 150, "mean_degree": 2, "weights": "uniform"},
    },
    "ring": {"game": "price-competition", "network": {"kind": "ring", **HALF}},
    "star": {"network": {"kind": "star", "directed": True, "normalize": "expected-degree", **HALF}},
    "small-world": {"network": {"kind": "small-world", **HALF}, "participation.kind": "markov"},
    "scale-free": {"network": {"kind": "scale-free", **HALF}, "participation.kind": "poisson"},
    "bursty geometric": {"network": {"kind": "geometric", "mean_outage": 4, **HALF}},
    "file": load("karate").given() | {"rounds": 12},
    "ball on a weighted graph": {
        "game.benefit": [2, -1],
        "strategies": {"kind": "ball", "dimension": 2, "radius": 1.5},
        "network": {"graph": nx.les_miserables_graph(), "weights": "uniform", **HALF},
    },
    "dense signed graph": {"network": {"graph": DENSE, **HALF}, "rounds": 4},
    "simplex": {"game.benefit": [2, 1.8, 0], "strategies": {"kind": "simplex", "dimension": 3}},
    "formula": {
        "game": {"kind": "formula", "cost": "s^2/2 - log(1 + s + z)"},
        "strategies": {"low": 0, "high": 3},
    },
}


def experiment(name):
    return load({"rounds": 12, "seed": 1, "participation": {"probability": 0.7}}, MIXES[name])


class LooksAtTheGraph(Player):
    """Once the networkx graph has been built, players sense over it."""

    def join(self):
        super().join()
        assert self.node in self.model.graph


def test_an_edit_to_the_graph_in_the_middle_of_a_round_is_sensed():
    class Rewires(Player):
        def join(self):
            super().join()
            if self.node == 0:
                self.model.graph.remove_edge(0, 1)
                self.model.graph.add_edge(0, 2, weight=3)

    model = GradientPlay(network=nx.path_graph(3), start=[1, 10, 100], player_class=Rewires)
    model.step()
    assert model.players.get("aggregate") == pytest.approx([300 / 3, 100 / 3, (10 + 3) / 3])


def test_the_mixes_cover_every_game_set_and_network():
    for key, family in (("game", Game), ("strategies", StrategySet), ("network", Network)):
        ours = {k for k, part in family.kinds().items() if part.__module__.startswith("netgames.")}
        # A Python cost is run on both drivers beside its own tests.
        assert {getattr(experiment(name), key).kind for name in MIXES} >= ours - {"custom"}


@pytest.mark.parametrize("name", MIXES)
def test_both_drivers_play_the_graph_on_show_and_agree(name):
    compiled, by_agent = (GradientPlay(experiment(name), by_agent=flag) for flag in (False, True))
    on_graph = GradientPlay(experiment(name), player_class=LooksAtTheGraph)
    while compiled.running:
        before = compiled.strategies
        compiled.step(), by_agent.step(), on_graph.step()
        np.testing.assert_allclose(on_graph.strategies, compiled.strategies, atol=1e-12)
        graph = nx.to_numpy_array(compiled.graph, nodelist=compiled.nodes())
        present = np.array(compiled.players.get("present"))
        sensed = (compiled.engine.world.scale[:, None] * graph * present) @ before  # equation (2)
        np.testing.assert_allclose(compiled.players.get("aggregate"), sensed, atol=1e-12)
        np.testing.assert_allclose(by_agent.strategies, compiled.strategies, atol=1e-12)
        assert (compiled.strategies[~present] == before[~present]).all()
    assert not compiled.by_agent
    assert np.abs(sensed).max() > 0
    first, second = (m.datacollector.get_model_vars_dataframe() for m in (compiled, by_agent))
    pd.testing.assert_frame_equal(first, second, rtol=1e-9, atol=1e-12)
    series = simulate(compiled.experiment).series
    pd.testing.assert_frame_equal(series[first.columns], first, check_exact=True)


def test_every_column_follows_its_definition():
    model = GradientPlay(
        network={"players": 6}, participation=0.6, rng=1, **{"strategies.high": 0.97}
    )
    target, regrets, attendance = 1 / (1 + 0.5 * 0.3 * 0.6 * 5 / 6), [], []
    for _ in range(20):
        s = model.strategies
        model.step()
        z, present = np.array(model.players.get(["aggregate", "present"])).T
        best = np.minimum(1 - 0.5 * z, 0.97)  # the constrained best response
        regrets.append((s**2 - best**2) / 2 + (0.5 * z - 1) * (s - best))
        attendance.append(present)
        expected = {
            "deviation": np.linalg.norm(model.strategies - target),
            "squared_deviation": np.sum((model.strategies - target) ** 2),
            "regret": regrets[-1].mean(),
            "max_regret": regrets[-1].max(),
            "average_regret": np.mean(regrets),
            "attended_regret": np.average(regrets, weights=attendance),
            "present": present.sum(),
        }
        assert model.readings == pytest.approx(expected)
    assert model.players.get("average_regret") == pytest.approx(np.mean(regrets, axis=0))


def test_the_static_game_is_equation_6():
    graph, strategies = nx.path_graph(5), np.zeros(5)
    result = simulate(network=graph, steps={"kind": "constant", "scale": 0.3}, rounds=10)
    for _ in range(10):
        strategies -= 0.3 * (strategies + 0.5 * nx.to_numpy_array(graph) @ strategies / 5 - 1)
    np.testing.assert_allclose(result.agents.strategy, strategies)


def test_three_players_meet_their_enumerated_series(cases, expected):
    result = simulate(cases / "three-players.toml")
    series, known = result.series.set_index("round"), expected["three-players"]
    np.testing.assert_allclose(result.agents.equilibrium, known["theory"]["equilibrium"], rtol=1e-7)
    for round, values in known["series"].items():
        for name, value in values.items():
            mean, error = series.loc[int(round), [name, f"{name}_se"]]
            assert abs(mean - value) < 4 * error + 1e-7  # the file has eight figures
            assert error < 0.01 * value


def test_ten_players_meet_the_limit_of_regret_and_of_their_error(cases, expected):
    result = simulate(cases / "ten-players.toml")
    target = expected["ten-players"]["theory"]["equilibrium"]
    np.testing.assert_allclose(result.agents.equilibrium, target, rtol=1e-7)
    assert (abs(result.agents.strategy - target) < 4 * result.agents.strategy_se).all()
    # Regret tends to a² Var(z) / 2q, and each of nine neighbours is sensed a quarter of the time.
    limit = 0.5**2 * 9 * 0.25 * 0.75 * (target[0] / 10) ** 2 / 2
    last = result.series.iloc[-1]
    assert abs(last.regret - limit) < 4 * last.regret_se
    assert abs(last.present - 5) < 4 * last.present_se


@pytest.mark.parametrize(
    "settings",
    [
        {"replicas": 7},
        {"replicas": 2, "rounds": 3, "network": {"players": 70_000, "mean_degree": 3}},
    ],
    ids=["across replicas", "within a round"],
)
def test_threads_change_nothing(settings):
    alone, *others = (simulate("market", threads=threads, **settings) for threads in (1, 2, 3))
    for other in others:
        pd.testing.assert_frame_equal(other.series, alone.series, check_exact=True)
        pd.testing.assert_frame_equal(other.agents, alone.agents, check_exact=True)
        assert other.steady == alone.steady


def test_a_round_shared_among_threads_plays_the_graph_on_show():
    model = GradientPlay(network={"players": 70_000, "mean_degree": 3}, start=1.0, rng=1)
    model.step()
    links, _ = model.engine.links()
    degrees = np.bincount(links.receivers, minlength=70_000)
    np.testing.assert_allclose(model.engine.own.aggregate, degrees / 70_000)
    assert model.deviation == pytest.approx(np.linalg.norm(model.strategies - model.equilibrium))


# Alone, a player's error is multiplied by 1 − 11 in each round, and passes 1e12 in the twelfth.
UNSTABLE = {
    "game.coupling": 0,
    "steps": {"kind": "constant", "scale": 11},
    "start": -1.0,
    "seed": 1,
}


@pytest.mark.parametrize("threads", [1, 2])
def test_a_run_that_diverges_names_the_round(threads):
    with pytest.raises(DivergenceError, match=r"round 12\. Try smaller steps"):
        simulate(replicas=3, threads=threads, **UNSTABLE)


@pytest.mark.parametrize("by_agent", [False, True])
def test_a_model_that_diverges_stops_for_good_and_keeps_its_record(by_agent):
    model = GradientPlay(by_agent=by_agent, **UNSTABLE)
    for attempt in (model.run_model, model.step, model.step):
        with pytest.raises(DivergenceError, match="round 12"):
            attempt()
    record = model.datacollector.get_model_vars_dataframe()
    assert not model.running
    assert len(record) == 12
    assert np.isfinite(record).all(axis=None)


def test_runaway_complements_are_blamed_on_the_game():
    with pytest.raises(DivergenceError, match="weaken the coupling"):
        simulate(game={"kind": "complements", "synergy": 50}, seed=1)
