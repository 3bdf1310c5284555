"""Numerical best responses, against closed forms, grids and SciPy's optimisers."""

import numpy as np
import pytest
from scipy.optimize import minimize

from netgames.agents import Ball, Box, Formula, Simplex, equation
from netgames.agents.roster import Roster
from netgames.agents.vectors import put, row
from netgames.model.kernels import kernel


def player(text, region):
    roster = Roster([0], region.dimension)
    return row(Formula(cost=text).bind(roster), 0), row(region.bind(roster, -np.inf), 0)


@pytest.mark.parametrize(
    ("text", "region", "best"),
    [
        ("exp(s) - z*s", Box(), np.log(2)),
        ("s - z*sqrt(s)", Box(low=0), 1.0),
        ("s*log(s) + z*s", Box(low=0, high=9), np.exp(-3)),
        ("s - z*log(s)", Box(), 2.0),
        ("abs(s - z) + s/2", Box(), 2.0),
        ("s - 8*s/(s + z)", Box(low=0), 2.0),
        ("(s - 1e5*z)^4", Box(), 2e5),
        ("z*s", Ball(center=1, radius=3), -2.0),
        ("-z*s^2", Box(low=-1, high=4), 4.0),
        ("z*s", Box(), -np.inf),
    ],
)
@pytest.mark.parametrize("start", [-1.0, 0.0, 3.0])
def test_numbers_match_closed_forms(text, region, best, start):
    cost, region = player(text, region)
    assert cost.best_response(start, 2.0, region) == pytest.approx(
        best, rel=1e-4 if "^4" in text else 1e-7
    )


@pytest.mark.parametrize("text", ["(s^2 - 4)^2 + z*s", "sin(5*s + z) + s^2/9", "s*cos(z*s^2)"])
def test_the_deepest_of_several_dips_is_found(text):
    cost, region = player(text, Box(low=-3, high=3))
    for s, z in np.random.default_rng(1).uniform(-2, 2, (5, 2)):
        least = min(cost.value(x, z) for x in np.linspace(-3, 3, 601))
        assert cost.value(cost.best_response(s, z, region), z) <= least + 1e-12


SETS = {
    "box": (Box(dimension=3, low=0, high=1), {"bounds": [(0, 1)] * 3}),
    "ball": (
        Ball(dimension=3, center=0.5, radius=0.5),
        {"constraints": {"type": "ineq", "fun": lambda s: 0.25 - np.sum((s - 0.5) ** 2)}},
    ),
    "simplex": (
        Simplex(dimension=3),
        {"bounds": [(0, 1)] * 3, "constraints": {"type": "eq", "fun": lambda s: s.sum() - 1}},
    ),
}
COSTS = {
    "log(sum(exp(3*s))) - dot(s, z)": lambda s, z: np.log(np.exp(3 * s).sum()) - s @ z,
    "dot(s, s)*2 - dot(s, z)": lambda s, z: 2 * s @ s - s @ z,
    "sum(s)^2 + 99*(s[0] - s[1])^2 - dot(s, z)": (
        lambda s, z: s.sum() ** 2 + 99 * (s[0] - s[1]) ** 2 - s @ z
    ),
    "dot(s, z) - dot(s, s)": lambda s, z: s @ z - s @ s,
}


@pytest.mark.parametrize("text", COSTS)
@pytest.mark.parametrize("name", SETS)
def test_vectors_match_slsqp(text, name):
    (cost, region), random = player(text, SETS[name][0]), np.random.default_rng(2)
    for s, z in random.uniform(-1, 3, (2, 2, 3)):
        best = cost.best_response(s, z, region)
        theirs = [
            minimize(COSTS[text], start, (z,), "SLSQP", tol=1e-13, **SETS[name][1]).x
            for start in random.random((12, 3))
        ]
        least = min(COSTS[text](region.project(each), z) for each in theirs)
        assert region.project(best) == pytest.approx(best, abs=1e-12)
        assert COSTS[text](best, z) == pytest.approx(least, abs=1e-8)


Z = np.array([0.2, 1.5, -0.9])


@pytest.mark.parametrize(
    ("text", "region", "best"),
    [
        ("sum(s*log(s)) - dot(s, z)", Simplex(dimension=3), np.exp(Z) / np.exp(Z).sum()),
        ("sum((s - z)^2)/2 + sum(abs(s))/2", Box(dimension=3), [0, 1, -0.4]),
        ("max(s - z)", Simplex(dimension=3, total=6), Z + (6 - Z.sum()) / 3),
        ("-dot(s, z)", Ball(dimension=3), Z / np.linalg.norm(Z)),
        ("sum(s - exp(z)*log(s))", Box(dimension=3, low=0), np.exp(Z)),
    ],
)
def test_kinks_and_edges_match_closed_forms(text, region, best):
    cost, region = player(text, region)
    found = cost.best_response(np.array([1.0, 0.0, 0.0]), Z, region)
    assert found == pytest.approx(best, abs=1e-5)
    assert cost.value(found, Z) == pytest.approx(cost.value(np.array(best), Z), abs=1e-10)


def test_a_vector_cost_with_no_minimum_has_an_infinite_response():
    cost, region = player("dot(s, z)", Box(dimension=3))
    assert not np.isfinite(cost.best_response(np.zeros(3), Z, region)).any()


@equation
def _respond(cost, region, s, z, form):
    cost, region = row(cost, 0, form), row(region, 0, form)
    for i in range(len(s)):
        put(s, i, cost.best_response(row(s, i, form), row(z, i, form), region))


def test_compiled_code_copes_with_kinks():
    roster, (s, z) = Roster([0], 3), np.random.default_rng(3).uniform(-2, 2, (2, 200, 3))
    cost = Formula(cost="sum((s - z)^2)/2 + sum(abs(s))/2").bind(roster)
    arguments = cost, Box(dimension=3, low=-1, high=1).bind(roster, 0), s, z, (0.0,) * 3
    kernel(_respond, *arguments)(*arguments)
    shrunk = np.sign(z) * np.maximum(np.abs(z) - 0.5, 0)
    assert s == pytest.approx(shrunk.clip(-1, 1), abs=1e-5)
