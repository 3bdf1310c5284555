"""Populations and links with memory, as a model plays them."""

import numpy as np
import pytest

from netgames.model import GradientPlay, simulate


def history(model, look, rounds):
    return np.array([model.step() or look(model) for _ in range(rounds)], bool)


def assert_spells(on, rate, mean_off):
    """Spells are geometric, so their mean is one over the chance of ending in a round."""
    mean_on = mean_off * rate / (1 - rate)
    for state, mean in ((False, mean_off), (True, mean_on)):
        ended = on[1:][on[:-1] == state] != state
        assert abs(ended.mean() - 1 / mean) < 4 * np.sqrt((1 - 1 / mean) / mean / len(ended))
    shares = on.mean(axis=0)
    assert abs(shares.mean() - rate) < 4 * shares.std() / np.sqrt(len(shares))
    assert abs(on[0].mean() - rate) < 4 * np.sqrt(rate * (1 - rate) / on.shape[1])


def test_markov_attendance_has_each_players_rate_and_spell_lengths():
    rates, absences = np.repeat([0.6, 0.2], 200), np.repeat([10, 5], 200)
    participation = {"kind": "markov", "probability": rates, "mean_absence": absences}
    model = GradientPlay(network={"players": 400}, participation=participation, rng=1)
    present = history(model, lambda model: model.engine.own.present.copy(), 600)
    assert_spells(present[:, :200], 0.6, 10)
    assert_spells(present[:, 200:], 0.2, 5)


def test_bursty_links_have_their_rate_and_outage_lengths():
    model = GradientPlay("bursty-links", **{"network.players": 100})
    edges = list(model.expected_graph.edges)

    def look(model):
        graph = model.graph
        return [graph.has_edge(*edge) for edge in edges]

    assert_spells(history(model, look, 600), 0.7, 20)


def test_cutting_one_bursty_link_leaves_the_spells_of_the_others_alone():
    plain, cut = (
        GradientPlay("bursty-links", events=events)
        for events in ([], [{"round": 5, "cut": [[0, 1]]}])
    )
    plain.run_for(8), cut.run_for(8)
    assert set(cut.graph.edges) == set(plain.graph.edges) - {(0, 1)}


def test_poisson_clocks_ring_one_at_a_time_in_proportion_to_their_rates():
    model, rounds = GradientPlay("poisson-clocks"), 3000
    played = np.array(
        [model.strategies] + [model.step() or model.strategies for _ in range(rounds)]
    )
    moved = np.diff(played, axis=0) != 0
    assert (moved.sum(axis=1) == 1).all()
    shares = np.repeat([1, 4], 5) / 25
    assert (np.abs(moved.mean(axis=0) - shares) < 4 * np.sqrt(shares / rounds)).all()
    repeats, chance = (moved[1:] & moved[:-1]).sum() / rounds, (shares**2).sum()
    assert abs(repeats - chance) < 4 * np.sqrt(chance / rounds)
    assert model.present == 10


@pytest.mark.parametrize(
    ("name", "equilibrium"),
    [("bursty-links", 1 / (1 - 0.5)), ("poisson-clocks", 10 / (2 - 0.6 * 9 / 10))],
)
def test_memory_leaves_the_equilibrium_where_it_was(name, equilibrium):
    agents = simulate(name, rounds=20_000, replicas=20).agents
    np.testing.assert_allclose(agents.equilibrium, equilibrium)
    assert (np.abs(agents.strategy - equilibrium) < 5 * agents.strategy_se).all()
