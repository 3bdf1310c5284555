"""Policy answers, against brute force and SciPy's optimisers on dense matrices."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from netgames.model import analyse, load
from netgames.model.theory.gradient_play.policy import Policy


class Game:
    """A random game, solved by best responses, which contract."""

    def __init__(self, seed, low=-np.inf, high=np.inf, size=5, dimension=1):
        random = np.random.default_rng(seed)
        self.q, self.a = random.uniform(1, 2, (size, 1)), random.uniform(-1.2, 1.2, (size, 1))
        self.b, self.box = random.uniform(-0.5, 2, (size, dimension)), (low, high)
        links, presence = random.random((size, size)), random.uniform(0.3, 1, size)
        self.mean = links * (1 - np.eye(size)) * presence / size
        game = {"curvature": self.q[:, 0], "coupling": self.a[:, 0], "benefit": self.b}
        self.experiment = load(
            {
                "seed": 1,
                "game": game,
                "strategies": {"low": low, "high": high, "dimension": dimension},
                "network": {"kind": "matrix", "link_probability": links},
                "participation": {"probability": presence},
            }
        )
        self.policy = Policy(self.experiment.world())

    def solved(self, extra=0.0, removed=None):
        s, kept = np.zeros_like(self.b), (np.arange(len(self.b)) != removed)[:, None]
        for _ in range(45):
            s = kept * np.clip((self.b + extra - self.a * (self.mean @ s)) / self.q, *self.box)
        return s

    def welfare(self, s, extra=0.0):
        s = s.reshape(self.b.shape)
        return -np.sum(s * (self.q * s / 2 + self.a * (self.mean @ s) - self.b - extra))

    def funded(self, x):
        x = x.reshape(self.b.shape)
        return self.welfare(self.solved(x), x)


BOXES = [(-np.inf, np.inf), (0.0, np.inf), (0.2, 1.0)]


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from(BOXES), st.integers(1, 6), st.sampled_from([1, 2]))
def test_intercentrality_matches_removal(seed, box, size, dimension):
    game = Game(seed, *box, size, dimension)
    falls = [game.solved().sum() - game.solved(removed=i).sum() for i in range(size)]
    assert game.policy.intercentrality == pytest.approx(falls, abs=1e-8)
    assert falls[game.policy.key_player] == pytest.approx(max(falls))


@pytest.mark.parametrize("box", BOXES)
@pytest.mark.parametrize("seed", range(3))
def test_social_optimum_matches_an_optimiser(seed, box):
    game = Game(seed, *box, dimension=1 + seed % 2)
    start = game.solved().ravel()
    best = minimize(lambda s: -game.welfare(s), start, bounds=[box] * start.size, tol=1e-14)
    assert game.policy.welfare == pytest.approx(game.welfare(start))
    assert game.policy.social_optimum.ravel() == pytest.approx(best.x, abs=1e-5)
    assert game.policy.price_of_anarchy == pytest.approx(-best.fun / game.welfare(start))


@pytest.mark.parametrize("box", BOXES)
@pytest.mark.parametrize(("seed", "budget"), [(0, 0.1), (1, 1.0), (2, 4.0)])
def test_budget_matches_an_optimiser(seed, budget, box):
    game = Game(seed, *box, size=4, dimension=1 + seed % 2)
    plan, limit = game.policy.spend(budget), {"type": "ineq", "fun": lambda x: budget - x @ x}
    starts = np.random.default_rng(0).normal(0.1, 0.2, (2, game.b.size))
    tries = [minimize(lambda x: -game.funded(x), x, constraints=limit, tol=1e-11) for x in starts]
    assert np.sum(plan.incentives**2) <= budget * (1 + 1e-9)
    assert plan.welfare == pytest.approx(game.funded(plan.incentives))
    assert plan.welfare == pytest.approx(max(-found.fun for found in tries), rel=1e-6)


def test_with_no_benefits_the_budget_follows_the_first_eigenvector():
    graph = nx.path_graph(4)
    network = {"graph": graph, "normalize": "none"}
    experiment = load({"seed": 1, "game": {"coupling": -0.3, "benefit": 0.0}, "network": network})
    values, vectors = np.linalg.eigh(nx.to_numpy_array(graph))
    plan = Policy(experiment.world()).spend(4.0)
    assert np.abs(plan.incentives) == pytest.approx(2 * np.abs(vectors[:, -1]))
    assert plan.welfare == pytest.approx(2 / (1 - 0.3 * values[-1]) ** 2)


@pytest.mark.parametrize(
    "game",
    [
        {"kind": "public-goods"},
        {"kind": "formula", "cost": "(s + z/2)^2/2 - 2*(s + z/2) + s"},
    ],
)
def test_welfare_counts_what_neighbours_provide(game):
    """Each of two players senses the other half of the time."""
    network = {"players": 2, "link_probability": 0.5, "normalize": "none"}
    policy = Policy(load({"seed": 1, "game": game, "network": network}).world())

    def welfare(s):
        return sum(2 * x - x**2 / 2 - s for x in (s, 1.5 * s))

    assert policy.welfare == pytest.approx(welfare(0.8))
    assert policy.optimal_welfare == pytest.approx(welfare(3 / 3.25))


@pytest.mark.parametrize("synergy", [0.5, 0.6])
def test_welfare_with_no_maximum_is_said_to_have_none(synergy):
    network = {"players": 4, "link_probability": 1.0, "normalize": "expected-degree"}
    game = {"kind": "complements", "synergy": synergy}
    report = analyse({"game": game, "network": network})
    assert report["policy"]["welfare"] == pytest.approx(2 / (1 - synergy) ** 2)
    assert report["policy"]["price_of_anarchy"] is None
    assert any("without bound" in note for note in report["notes"])


def test_a_player_who_never_attends_counts_for_nothing():
    network = {"players": 3, "link_probability": 1.0, "normalize": "none"}
    settings = {"seed": 1, "start": 7.0, "network": network, "participation": [1, 1, 0]}
    policy = Policy(load(settings).world())
    assert policy.intercentrality == pytest.approx([1 / 3, 1 / 3, 0])
    assert (policy.welfare, policy.optimal_welfare) == pytest.approx((4 / 9, 1 / 2))
    assert policy.spend(2.0).incentives[2] == pytest.approx(0)


def test_the_bundled_event_removes_the_key_player():
    assert [analyse("key-player")["policy"]["key_player"]] == load("key-player").events[0].leave
