"""The expected game's equilibrium, against closed forms, networkx and plain iteration."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgames.model import load


def world(**settings):
    return load({"seed": 1} | settings).world()


def test_karate_club_equilibrium_is_katz_centrality():
    katz = nx.katz_centrality_numpy(nx.karate_club_graph(), 0.2 * 0.5 * 0.8, normalized=False)
    karate = load("karate").world()
    wanted = [katz[int(member)] for member in karate.roster.ids]
    assert karate.equilibrium.strategies == pytest.approx(wanted, rel=1e-10)


SETS = [
    {"kind": "box", "low": 0.0, "high": 1.0, "dimension": 3},
    {"kind": "ball", "radius": 1.2, "center": 0.3, "dimension": 3},
    {"kind": "simplex", "dimension": 3},
]


@given(st.integers(0, 10**6), st.sampled_from(SETS), st.sampled_from([2, 7, 300]))
def test_equilibrium_is_the_fixed_point_of_best_responses(seed, strategies, size):
    random = np.random.default_rng(seed)
    links, benefit = random.random((size, size)), random.normal(0.5, 1, (size, 3))
    coupling, presence = random.uniform(-0.9, 0.9, size), random.uniform(0.2, 1, size)
    found = world(
        game={"coupling": coupling, "benefit": benefit},
        strategies=strategies,
        network={"kind": "matrix", "link_probability": links},
        participation=presence,
    )
    influence, s = coupling[:, None] * links * (1 - np.eye(size)) * presence / size, found.start
    for _ in range(60):
        s = found.project(benefit - influence @ s)
    assert found.equilibrium.strategies == pytest.approx(s, abs=1e-9)
    mu = 1 + np.linalg.eigvalsh(influence + influence.T)[0] / 2
    assert found.conditioning.monotonicity == pytest.approx(mu, rel=1e-8)


@pytest.mark.parametrize(("players", "wanted"), [(10, 2.106), (100, 2.795)])
def test_a_curved_game_is_not_played_on_the_mean_network(cases, players, wanted):
    found = load(cases / "saturating.toml", {"network.players": players}).world().equilibrium
    assert found.strategies == pytest.approx(wanted, abs=5e-4)
    assert found.error == 0


def test_a_sampled_equilibrium_reports_an_honest_error(cases):
    listed = {"kind": "matrix", "link_probability": np.full((30, 30), 0.2)}
    exact, sampled = (
        load(cases / "saturating.toml", changes).world().equilibrium
        for changes in ({"network.players": 30}, {"network": listed})
    )
    assert 0 < np.linalg.norm(sampled.strategies - exact.strategies) < 4 * sampled.error < 0.5


def test_a_large_ring_has_its_closed_form():
    ring = {"graph": nx.cycle_graph(2000), "normalize": "none"}
    found = world(game={"coupling": 0.3}, network=ring)
    assert found.equilibrium.strategies == pytest.approx(1 / 1.6)
    assert found.conditioning.monotonicity == pytest.approx(0.4, rel=1e-6)


def test_complements_that_explode_have_no_equilibrium():
    network = {"players": 4, "link_probability": 1.0, "normalize": "none"}
    found = world(game={"kind": "complements", "synergy": 1.0}, network=network).equilibrium
    assert (found.strategies, found.uniqueness) == (None, "none found")


@pytest.mark.parametrize(
    ("cost", "high", "wanted"),
    [
        ("cos(s)", 4.0, np.pi),
        ("-s^2", 4.0, 4.0),
        ("-s^2", np.inf, None),
        ("-sqrt(s)", np.inf, None),
    ],
)
def test_a_flat_point_where_a_player_could_do_better_is_no_equilibrium(cost, high, wanted):
    game, sets = {"kind": "formula", "cost": cost}, {"low": 0.0, "high": high}
    found = world(game=game, strategies=sets, network={"players": 3}).equilibrium
    assert found.strategies == (wanted and pytest.approx(wanted))
