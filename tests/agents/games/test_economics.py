"""Each game against the payoff that its field writes down, and a textbook equilibrium."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

from netgames.agents import (
    Box,
    Complements,
    Cournot,
    LinearQuadratic,
    PriceCompetition,
    PublicGoods,
)
from netgames.agents.roster import Roster
from netgames.agents.vectors import row
from netgames.model import load

PAYOFFS = [
    (LinearQuadratic(curvature=3, coupling=-2, benefit=5), lambda s, z: (5 + 2 * z - 1.5 * s) * s),
    (
        Complements(productivity=2, synergy=0.3, effort_cost=5),
        lambda s, z: (2 + 0.3 * z) * s - 2.5 * s**2,
    ),
    (
        Cournot(demand_intercept=9, demand_slope=2, substitutability=0.7, marginal_cost=3),
        lambda s, z: (9 - 2 * (s + 0.7 * z)) * s - 3 * s,
    ),
    (
        PriceCompetition(base_demand=7, price_sensitivity=3, cross_sensitivity=2),
        lambda s, z: (7 - 3 * s + 2 * z) * s,
    ),
    (
        PublicGoods(value=5, contribution_cost=2, spillover=0.4, satiation=3),
        lambda s, z: 5 * (s + 0.4 * z) - 1.5 * (s + 0.4 * z) ** 2 - 2 * s,
    ),
]


@pytest.mark.parametrize(("game", "payoff"), PAYOFFS, ids=[game.kind for game, _ in PAYOFFS])
@given(s=st.floats(0, 2), z=st.floats(-5, 5))
def test_cost_gradient_and_best_response_follow_the_payoff(game, payoff, s, z):
    cost = row(game.bind(Roster([0])), 0)
    assert cost.value(s, z) == pytest.approx(payoff(0, z) - payoff(s, z), abs=1e-10)
    slope = (payoff(s - 1, z) - payoff(s + 1, z)) / 2  # exact for a quadratic
    assert cost.gradient(s, z) == pytest.approx(slope, abs=1e-10)
    best = minimize_scalar(lambda x: -payoff(x, z), bounds=(0, 2), options={"xatol": 1e-8}).x
    region = row(Box(low=0, high=2).bind(Roster([0]), 0), 0)
    assert cost.best_response(s, z, region) == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize(
    ("game", "firms", "textbook"),
    [
        (Cournot(demand_intercept=10, demand_slope=2, marginal_cost=1), 5, (10 - 1) / (2 * 6)),
        (Cournot(demand_intercept=10, marginal_cost=[1, 4]), 2, [4, 1]),
        (Cournot(demand_intercept=10, marginal_cost=[2, 9]), 2, [4, 0]),
        (PriceCompetition(base_demand=9, price_sensitivity=2, cross_sensitivity=1), 2, 9 / (4 - 1)),
        (Complements(productivity=1, synergy=0.2), 4, 1 / (1 - 0.2 * 3)),
        (PublicGoods(value=3, contribution_cost=1, spillover=0.5), 3, 2 / (1 + 0.5 * 2)),
    ],
)
def test_textbook_equilibria_on_a_complete_network(game, firms, textbook):
    network = {"players": firms, "link_probability": 1, "normalize": "none"}
    world = load({"game": game, "network": network, "seed": 1}).world()
    np.testing.assert_allclose(world.equilibrium.strategies, textbook, atol=1e-9)
