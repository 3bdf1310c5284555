"""Every network's draws against the probabilities that it states."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from netgames.agents.draws import derive, replica_keys
from netgames.model import GradientPlay, load
from netgames.model.networks.firing import link_draw, threshold, weigh
from netgames.model.networks.generated import Geometric, Ring, Star

KEY = replica_keys(1, range(1))[0]
RANDOM = np.random.default_rng(1)
MATRIX = RANDOM.random((6, 6)).round(1)
SPARSE = RANDOM.random((80, 80)) * (RANDOM.random((80, 80)) < 0.05)
TABLE = np.array([[0.9, 0.1], [0.4, 0.0]])
PLACES = (np.arange(8) + 0.5) / 8
DEGREES, MANY_DEGREES = np.array([9, 6, 2, 1, 1, 0.0]), np.r_[40, 30, np.full(198, 1.0)]
OWN = nx.DiGraph([(0, 1, {"probability": 0.2}), (1, 2, {"probability": 0.9})])


def blocks(table, sizes):
    classes = np.repeat(np.arange(len(sizes)), sizes)
    return np.asarray(table)[np.ix_(classes, classes)]


def chung_lu(degrees):
    return np.minimum(np.outer(degrees, degrees) / degrees.sum(), 1)


def adjacency(graph):
    return nx.to_numpy_array(graph, nodelist=sorted(graph), weight=None)


def sbm(**keys):
    return {"kind": "stochastic-blocks", **keys}


UNDIRECTED = {"directed": False}
LAWS = {
    "erdos-renyi": ("Dense", {"players": 9, "link_probability": 0.3}, np.full((9, 9), 0.3)),
    "undirected": ("Dense", {"players": 9, **UNDIRECTED}, np.full((9, 9), 0.3)),
    "sparse": ("Scattered", {"players": 101, "mean_degree": 2}, np.full((101, 101), 0.02)),
    "sparse undirected": (
        "Scattered",
        {"players": 101, "mean_degree": 2, **UNDIRECTED},
        np.full((101, 101), 0.02),
    ),
    "blocks": ("Dense", sbm(sizes=[3, 5], link_probability=TABLE), blocks(TABLE, [3, 5])),
    "sparse blocks": (
        "Scattered",
        sbm(sizes=[50, 90], link_probability=TABLE / 20),
        blocks(TABLE / 20, [50, 90]),
    ),
    "sparse undirected blocks": (
        "Scattered",
        sbm(players=140, within=0.03, between=0.01, **UNDIRECTED),
        blocks([[0.03, 0.01], [0.01, 0.03]], [70, 70]),
    ),
    "chung-lu": ("Dense", {"kind": "chung-lu", "degrees": DEGREES}, chung_lu(DEGREES)),
    "sparse chung-lu": (
        "Scattered",
        {"kind": "chung-lu", "degrees": MANY_DEGREES, "weights": "uniform", **UNDIRECTED},
        chung_lu(MANY_DEGREES),
    ),
    "graphon": (
        "Dense",
        {"kind": "graphon", "players": 8, "function": lambda x, y: x * y**2},
        np.outer(PLACES, PLACES**2),
    ),
    "matrix": ("Dense", {"kind": "matrix", "link_probability": MATRIX}, MATRIX),
    "sparse matrix": ("Stored", {"kind": "matrix", "link_probability": SPARSE}, SPARSE),
    "ring": (
        "Stored",
        {"kind": "ring", "players": 7, "link_probability": 0.4},
        0.4 * adjacency(nx.cycle_graph(7)),
    ),
    "star": (
        "Stored",
        {"kind": "star", "players": 5, "link_probability": 0.7, "directed": True},
        0.7 * adjacency(nx.star_graph(4)),
    ),
    "own probabilities": (
        "Stored",
        {"graph": OWN, "link_probability": 0.5},
        np.diag([0.1, 0.45], 1),
    ),
    "dense graph": (
        "Dense",
        {"graph": nx.turan_graph(70, 2), "link_probability": 0.6},
        0.6 * adjacency(nx.turan_graph(70, 2)),
    ),
}


def drawn(world, rounds):
    """Each round's matrix of weights."""
    weights = np.zeros((rounds, world.law.size, world.law.size), np.float32)
    for round, matrix in enumerate(weights):
        links = world.sampler.links(derive(KEY, round), np.empty(0, np.uint8), None)
        np.add.at(matrix, (links.receivers, links.senders), links.weights)
    return weights


@pytest.mark.parametrize(("sampler", "network", "stated"), LAWS.values(), ids=LAWS)
def test_links_fire_independently_with_their_stated_probabilities(sampler, network, stated):
    world, rounds = load({"network": network, "seed": 1}).world(), 500
    assert type(world.sampler).__name__ == sampler  # so that the table reaches all three
    stated = stated * (1 - np.eye(len(stated)))
    np.testing.assert_allclose(world.law.listed.matrix(1, 0).toarray(), stated, atol=1e-12)
    np.testing.assert_allclose(world.law.row_sums(1, 0), stated.sum(axis=1), atol=1e-9)
    weights = drawn(world, rounds)
    assert weights.max() <= 1
    assert (weights == weights.transpose(0, 2, 1)).all() != world.law.directed
    if not world.law.directed:
        weights, stated = np.triu(weights), np.triu(stated)
    fired = weights > 0
    counts = stats.binom(rounds, stated)
    tails = np.minimum(counts.cdf(fired.sum(axis=0)), counts.sf(fired.sum(axis=0) - 1))
    assert tails.min() > stats.norm.sf(4) / np.count_nonzero(stated)
    # Links that fired together, or avoided one another, would change the variance of their number.
    totals = (fired.sum(axis=(1, 2)) - stated.sum()) / np.sqrt((stated * (1 - stated)).sum())
    assert abs(totals.mean()) < 4 / np.sqrt(rounds)
    assert abs(totals.var() - 1) < 4 * np.sqrt(2 / rounds)
    assert abs(np.mean(totals[1:] * totals[:-1])) < 4 / np.sqrt(rounds)


@pytest.mark.parametrize("name", ["erdos-renyi", "ring", "sparse chung-lu"])
def test_random_weights_are_uniform_whatever_the_chance_of_firing(name):
    network = LAWS[name][1] | {"weights": "uniform"}
    weights = np.triu(drawn(load({"network": network, "seed": 1}).world(), 300))
    assert stats.kstest(weights[weights > 0], "uniform").pvalue > 2 * stats.norm.sf(4)


@pytest.mark.parametrize("directed", [True, False])
def test_links_that_share_players_are_jointly_independent(directed):
    """Triangles and squares are where a hash of two keys would show its structure."""
    keys, ends = derive(KEY, np.arange(400_000)), list(combinations(range(4), 2))
    ends += [(j, i) for i, j in ends] * directed
    fired = [link_draw(keys, i, j, directed) > threshold(0.5) for i, j in ends]
    counts = np.bincount(2 ** np.arange(len(ends)) @ np.array(fired), minlength=2 ** len(ends))
    assert abs(stats.chisquare(counts).statistic - len(counts) + 1) < 4 * np.sqrt(2 * len(counts))


def test_a_rare_link_has_its_probability_and_a_fair_weight():
    draws = link_draw(derive(KEY, np.arange(2_000_000)), 0, 1, True)
    fired = draws[draws > threshold(1e-3)]
    assert abs(len(fired) - 2000) < 4 * np.sqrt(2000)
    assert abs(weigh(1.0, fired, 1.0).mean() - 0.5) < 4 / np.sqrt(12 * len(fired))
    assert 2**64 - 1 - int(threshold(2.0**-40)) == 2**24


@pytest.mark.parametrize("directed", [True, False])
def test_a_large_sparse_network_has_poisson_degrees_in_every_band(directed):
    network = {"players": 200_000, "mean_degree": 3, "directed": directed}
    links = load({"network": network, "seed": 1}).world().sampler.links(KEY, None, None)
    for ends in (links.receivers, links.senders):
        degrees = np.bincount(ends, minlength=200_000).reshape(10, -1)
        assert np.abs(degrees.mean(axis=1) - 3).max() < 4.5 * np.sqrt(3.3 / 20_000)
        assert abs(degrees.var() - 3) < 4 * np.sqrt((3 + 2 * 3**2) / 200_000) * 1.5


def generated(seed=1, **network):
    return GradientPlay(network=network, rng=seed).expected_graph


def test_generated_graphs_have_the_edges_of_their_definitions():
    assert nx.is_isomorphic(generated(kind="ring", players=5, neighbors=4), nx.complete_graph(5))
    assert generated(kind="small-world", players=30, neighbors=6).size() == 30 * 3
    assert generated(kind="scale-free", players=30, attachments=3).size() == (30 - 3) * 3
    assert generated(kind="geometric", players=10, radius=1.5).size() == 45
    assert generated(kind="ring", link_probability=0).size() == 0


@pytest.mark.parametrize("size", [1, 2, 3, 4, 7, 40])
def test_graphs_made_from_arrays_are_networkxs(size):
    for made, theirs in (
        (Ring(), nx.circulant_graph(size, [1])),
        (Ring(neighbors=4), nx.circulant_graph(size, [1, 2])),
        (Star(), nx.star_graph(size - 1)),
        (Geometric(), nx.random_geometric_graph(size, 0.3, seed=5)),
    ):
        wanted = [sorted(ends) for ends in theirs.edges if ends[0] != ends[1]]
        assert sorted(map(sorted, made.edges(size, 5).tolist())) == sorted(wanted)


@pytest.mark.parametrize("kind", ["small-world", "scale-free", "geometric"])
def test_a_seed_fixes_a_generated_graph(kind):
    assert generated(kind=kind).edges == generated(kind=kind).edges != generated(2, kind=kind).edges
    first, second = (GradientPlay(network={"kind": kind, "seed": 9}, rng=rng) for rng in (1, 2))
    assert first.graph.edges == second.graph.edges


@pytest.mark.parametrize(
    ("normalize", "hub", "leaf"),
    [("population", 0.2, 0.2), ("none", 1, 1), ("expected-degree", 0.5, 2)],
)
def test_normalisers(normalize, hub, leaf):
    network = {"kind": "star", "players": 5, "link_probability": 0.5, "normalize": normalize}
    assert load({"network": network, "seed": 1}).world().scale[:2] == pytest.approx([hub, leaf])
