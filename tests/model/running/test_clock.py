"""The model as a Mesa user meets it."""

import copy
import pickle

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from netgames.agents import Cournot, Player
from netgames.model import GradientPlay, simulate
from netgames.model.running import collector


def record(model):
    return model.datacollector.get_model_vars_dataframe()


def test_it_is_a_mesa_model_of_mesa_agents_on_the_users_own_nodes():
    graph = nx.grid_2d_graph(2, 3)
    model = GradientPlay(game=Cournot(), network=graph, rng=1)
    assert isinstance(model, mesa.Model)
    assert model.agent_types == [Player]
    assert set(model.agents.get("node")) == set(graph)
    assert nx.utils.edges_equal(model.graph.edges, graph.edges)


@pytest.mark.parametrize("rounds_per_step", [1, 7, 50, 1000])
def test_a_run_ends_on_its_last_round_whatever_a_step_holds(rounds_per_step):
    model = GradientPlay("market", rounds=50, rounds_per_step=rounds_per_step)
    model.run_model()
    rows = record(model).set_index("round")
    assert rows.index.tolist() == [*range(0, 50, rounds_per_step), 50]
    series = simulate("market", rounds=50, replicas=1).series
    assert rows.deviation.tolist() == series.deviation[rows.index].tolist()


def test_an_unseeded_model_reports_the_seed_that_repeats_it():
    first, other = (GradientPlay(network="small-world", participation=0.5) for _ in range(2))
    again = GradientPlay(network="small-world", participation=0.5, rng=first.experiment.seed)
    for model in (first, other, again):
        model.run_for(5)
    assert first.deviation == again.deviation != other.deviation


def test_a_generator_seeds_a_model_and_a_simulation_alike():
    model = GradientPlay(rng=np.random.default_rng(3))
    assert simulate(rng=np.random.default_rng(3), rounds=1).seed == model.experiment.seed


@pytest.mark.parametrize("by_agent", [False, True])
@pytest.mark.parametrize("name", ["markov-attendance", "bursty-links", "shock"])
def test_a_pickled_or_copied_model_carries_on_exactly(name, by_agent):
    events = [{"round": 4, "cut": [[0, 1]]}, {"round": 9, "every": 5, "leave": [2]}]
    model = GradientPlay(
        name, rounds=20, events=events, by_agent=by_agent, record_agents=True, rounds_per_step=2
    )
    model.run_for(2)
    copies = [pickle.loads(pickle.dumps(model)), copy.deepcopy(model)]
    assert all(other.graph.edges == model.graph.edges for other in copies)
    for each in (model, *copies):
        each.player(3).strategy = 0.5
        each.run_model()
    agents = model.datacollector.get_agent_vars_dataframe()
    for other in copies:
        assert record(other).equals(record(model))
        assert other.datacollector.get_agent_vars_dataframe().equals(agents)


def test_looking_at_a_model_does_not_change_it():
    watched, alone = GradientPlay("bursty-links"), GradientPlay("bursty-links")
    for _ in range(10):
        assert watched.graph.size() and watched.player(0).gradient()
        watched.graphml()
        watched.step(), alone.step()
    assert record(watched).equals(record(alone))


def test_agent_records_are_snapshots():
    model = GradientPlay("mirror", record_agents=True)
    start = model.strategies
    model.run_for(2)
    strategies = model.datacollector.get_agent_vars_dataframe().strategy
    assert (np.stack(strategies[0]) == start).all()
    assert (np.stack(strategies[2]) == model.strategies).all()


@pytest.mark.parametrize(("limit", "size"), [("MOST_ROWS", 20), ("MOST_AGENT_RECORDS", 400)])
def test_a_long_record_thins_itself_and_keeps_its_ends(monkeypatch, limit, size):
    monkeypatch.setattr(collector, limit, size)
    model = GradientPlay(rounds=101, rng=1, record_agents=True)
    model.run_model()
    rows = record(model).set_index("round")
    assert rows.index.tolist() == [*range(0, 101, 8), 101]
    assert rows.regret.tolist() == simulate(model.experiment).series.regret[rows.index].tolist()
    steps = model.datacollector.get_agent_vars_dataframe().index.unique("Step")
    assert steps.tolist() == rows.index.tolist()


def test_a_users_other_agents_take_no_part():
    crowded, plain = (GradientPlay("market", record_agents=True) for _ in range(2))
    mesa.Agent(crowded)
    crowded.step(), plain.step()
    assert (len(crowded.agents), len(crowded.players)) == (101, 100)
    assert crowded.deviation == plain.deviation


def test_record_every_fixes_the_rows():
    model = GradientPlay(rounds=25, record_every=10, rounds_per_step=5)
    model.run_model()
    assert record(model)["round"].tolist() == [0, 10, 20, 25]


def test_batch_run_takes_dotted_keys():
    parameters = {"experiment": "market", "game": Cournot(), "participation.probability": [0.2, 1]}
    rows = pd.DataFrame(
        mesa.batch_run(GradientPlay, parameters, rng=[1, 2], max_steps=5, display_progress=False)
    )
    assert rows["round"].tolist() == [5] * 4
    assert (rows.present == 100).tolist() == [False, True] * 2
    assert rows.deviation.nunique() == 4


def test_a_subclass_of_the_model_can_change_the_round():
    class Taxing(GradientPlay):
        def play_round(self):
            super().play_round()
            self.players.set("strategy", 0.25)

    model = Taxing(rng=1, rounds_per_step=3)
    model.step()
    assert (model.strategies == 0.25).all()
    assert model.round == 3
