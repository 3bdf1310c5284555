"""The compiled driver against a literal Algorithm 1, the agents, and independent numbers."""

import pickle
from typing import ClassVar

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from netgames.agents import DivergenceError, Teammate
from netgames.model import CompetingDiffusion, load, simulate
from netgames.model.diffusion import engine

ALGORITHMS = ["adapt-then-combine", "combine-then-adapt", "no-cooperation", "centralised"]
UNRELIABLE = {
    "participation.probability": 0.7,
    "teams.link_probability": 0.6,
    "cross.link_probability": 0.8,
}


def played(experiment, rounds=25, **settings):
    model = CompetingDiffusion(experiment, rng=3, rounds=rounds, rounds_per_step=rounds, **settings)
    model.step()
    return model


def test_the_two_teams_case_meets_its_exact_moments(cases, expected):
    result, wanted = simulate(cases / "two-teams.toml"), expected["two-teams"]
    for round, values in wanted["series"].items():
        row = result.series.iloc[int(round)]
        error = row.squared_deviation - values["squared_deviation"]
        assert abs(error) < 4 * row.squared_deviation_se
    agents, theory = result.agents, wanted["theory"]
    assert agents.weight.to_numpy() == pytest.approx(theory["perron"], rel=1e-6)
    assert agents.equilibrium[[0, 2]].to_numpy() == pytest.approx(theory["equilibrium"], rel=1e-6)
    errors = agents.squared_deviation - theory["agent_msd"]["exact"]
    assert (errors.abs() < 4 * agents.squared_deviation_se).all()


def test_a_noiseless_run_is_equations_3_and_4_as_printed(cases):
    teams = load(cases / "two-teams.toml").teams
    (a1, a2), (heard1, heard2) = [t.combination for t in teams], [t.inference for t in teams]
    h, b = np.array([[1.0, 0.7], [-0.4, 2.0]]), np.arange(10.0).reshape(5, 2)
    x, y, x_guess, y_guess = np.ones(2), np.ones(3), np.ones(3), np.ones(2)
    for _ in range(25):
        x, y, y_guess, x_guess = (
            a1.T @ (x - 0.1 * (h[0, 0] * x + h[0, 1] * y_guess - b[:2, 0])),
            a2.T @ (y - 0.03 * (h[1, 0] * x_guess + h[1, 1] * y - b[2:, 1])),
            heard1.T @ np.concatenate([y_guess, y]),
            heard2.T @ np.concatenate([x, x_guess]),
        )
    game = {"kind": "quadratic", "jacobian": h, "offset": b, "noise_variance": 0}
    model = played(cases / "two-teams.toml", game=game, start=1.0, **{"teams.1.step": 0.03})
    assert model.views == pytest.approx(np.array([[*x, *x_guess], [*y_guess, *y]]).T, abs=1e-13)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("changes", [{}, UNRELIABLE], ids=["reliable", "unreliable"])
@pytest.mark.parametrize("experiment", ["duel", "one-link", "team-formula"])
def test_the_drivers_agree(experiment, changes, algorithm):
    fast, slow = (
        played(experiment, by_agent=flag, algorithm=algorithm, **changes) for flag in (False, True)
    )
    assert np.abs(fast.views).max() > 0.01
    assert slow.views == pytest.approx(fast.views, abs=1e-12)
    assert slow.readings == pytest.approx(fast.readings)
    assert nx.utils.graphs_equal(slow.graph, fast.graph)


def test_the_baselines_follow_their_recursions():
    game = {"kind": "quadratic", "jacobian": np.eye(2), "noise_variance": 0}
    offset = np.array([[1.0, 0], [3, 0], [0, 5], [0, 9]])
    own = offset.sum(axis=1)
    settings = {"teams": {"size": 2, "step": 0.5}, "game": game | {"offset": offset}}

    def actions(algorithm):
        return played(settings, 2, algorithm=algorithm).teammates.get("strategy")

    mean = np.array([2, 2, 7, 7])
    assert actions("no-cooperation") == pytest.approx(0.75 * own)
    assert actions("combine-then-adapt") == pytest.approx(0.25 * mean + 0.5 * own)
    assert actions("adapt-then-combine") == pytest.approx(0.75 * mean)
    assert played(settings, 1, algorithm="centralised").views == pytest.approx(
        np.tile([1, 3.5], (4, 1))
    )


def test_the_joined_model_with_nothing_missing_repeats_plain_diffusion():
    nearly = played("duel", 200, **{"cross.link_probability": 1 - 1e-15})
    assert not nearly.engine.world.reliable
    assert nearly.views == pytest.approx(played("duel", 200).views, abs=1e-13)


def test_the_graph_holds_the_weights_that_were_played():
    game = {"kind": "quadratic", "jacobian": np.zeros((2, 2)), "noise_variance": 0}
    start = np.random.default_rng(0).normal(size=(24, 2))
    model = CompetingDiffusion("one-link", game=game, start=start, **UNRELIABLE)
    counts = set()
    for _ in range(10):
        before = model.views
        model.step()
        counts.add(model.graph.number_of_edges())
        for name, own in (("combination", True), ("inference", False)):
            weights = nx.to_numpy_array(model.graph, weight=name)
            after = before + weights @ before - weights.sum(axis=1)[:, None] * before
            chosen = model.engine.world.own == own
            assert model.views[chosen] == pytest.approx(after[chosen], abs=1e-13)
        assert all(model.graph.degree(a.node) == 0 for a in model.agents if not a.present)
    assert len(counts) > 1


def test_teams_are_groups_with_their_edges():
    model = CompetingDiffusion("duel")
    first, second = model.teams
    assert (first.name, len(first), second.name, len(second)) == ("A", 2, "B", 4)
    assert nx.is_isomorphic(second.graph, nx.cycle_graph(4).to_directed())
    assert first.intra_edges == {(0, 1), (1, 0)}
    assert first.cross_edges == set(first.cross_graph.edges) == {(0, 2)}
    model.teammate(0).strategy = 4.0
    assert first.strategy == pytest.approx([2.0] * 5)
    assert model.teammate(1).team is first
    assert model.teammate(0).estimate.shape == (10,)


class Deaf(Teammate):
    calls: ClassVar = []

    def infer(self):
        self.calls.append(self.node)


def test_an_override_takes_effect(monkeypatch):
    assert not any(mate.estimate for mate in played("one-link", teammate_class=Deaf).agents)
    assert len(Deaf.calls) == 25 * 24
    monkeypatch.setattr(Teammate, "adapt", lambda self: None)
    assert not played("one-link").views.any()


def test_assigning_a_strategy_is_the_same_as_starting_there():
    start = np.zeros((24, 2))
    start[3] = 5.0, -2.0
    model = CompetingDiffusion("one-link", rng=3)
    model.teammate(3).strategy, model.teammate(3).estimate = 5.0, -2.0
    assert model.squared_deviation == pytest.approx(np.square(start - model.equilibrium).sum())
    model.run_for(25)
    assert np.array_equal(model.views, played("one-link", start=start).views)


@pytest.mark.parametrize("by_agent", [False, True])
def test_a_pickled_model_carries_on_exactly(by_agent):
    model = CompetingDiffusion("one-link", by_agent=by_agent, record_agents=True, **UNRELIABLE)
    model.run_for(5)
    assert len(model.teams) == 2
    copy = pickle.loads(pickle.dumps(model))
    assert nx.utils.graphs_equal(copy.graph, model.graph)
    for each in (model, copy):
        each.run_for(5)
    assert np.array_equal(copy.views, model.views)
    assert copy.teams[1].strategy == model.teams[1].strategy
    pd.testing.assert_frame_equal(
        *(m.datacollector.get_agent_vars_dataframe() for m in (model, copy))
    )


@pytest.mark.parametrize("replicas", [1, 2, 70])
def test_threads_and_recording_change_nothing(replicas, monkeypatch):
    monkeypatch.setattr(
        engine, "_LONG_ROUND", 0
    )  # so that threads share the rounds of few replicas
    settings = {"replicas": replicas, "rounds": 60, **UNRELIABLE}
    one = simulate("one-link", threads=1, **settings)
    three = simulate("one-link", threads=3, record_every=20, **settings)
    assert one.series.iloc[::20].reset_index(drop=True).equals(three.series)
    assert one.agents.equals(three.agents)


def test_the_mean_error_has_no_floor_from_sampling():
    """Identical risks leave no bias, though 200 replicas have a mean error of 7% of their own."""
    late = simulate("one-link", replicas=200, rounds=3000, record_every=50)
    assert late.steady["mean_error"] < 4 * late.steady["mean_error_se"]
    assert late.steady["mean_error"] < 0.5 * late.steady["deviation"] / np.sqrt(200)


@pytest.mark.parametrize("by_agent", [False, True])
def test_divergence_names_its_round(by_agent):
    """|1 − μ| = 10 in each round, and a run has diverged at 10¹² times its start."""
    game = {"kind": "quadratic", "jacobian": np.eye(2), "noise_variance": 0}
    with pytest.raises(DivergenceError, match=r"round 13\. Try a smaller teams\.step"):
        played({"teams": {"step": 11.0}, "game": game, "start": [[0.5, 0.0]]}, by_agent=by_agent)
