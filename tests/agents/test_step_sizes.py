"""The step families as a run uses them."""

import numpy as np
import pytest

from netgames.model import GradientPlay, simulate

C2 = 0.9875  # of ten-players: 2 μ P̄ with μ = 1 − 0.5 × 0.5 × 0.5 / 10


@pytest.mark.parametrize(
    ("steps", "size"),
    [
        ({"kind": "constant", "scale": 0.1}, lambda k: 0.1),
        ({"kind": "power", "scale": 3, "offset": 8, "exponent": 0.6}, lambda k: 3 / (k + 8) ** 0.6),
        ({"kind": "almost-sure", "theta": 0.3}, lambda k: 1 / max(k, 1) ** 0.7),
        ({"kind": "mean-square", "margin": 3, "offset": 5}, lambda k: 3 / C2 / (k + 5)),
        ({"kind": "corollary"}, lambda k: 2 / C2 / max(k, 1)),
        ({"kind": "corollary", "exponent": 0.5}, lambda k: 2**0.5 / C2 / max(k, 1) ** 0.5),
    ],
)
def test_each_family_takes_the_step_of_its_formula(cases, steps, size):
    model = GradientPlay(cases / "ten-players.toml", steps=steps)
    for k in range(12):
        before = model.strategies
        model.step()
        z, present = np.array(model.players.get(["aggregate", "present"])).T
        moved = np.clip(before - size(k) * (before + 0.5 * z - 1), 0, 2)
        np.testing.assert_allclose(model.strategies, np.where(present, moved, before), atol=1e-12)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"game.kind": "cournot"},
        {"game.kind": "complements"},
        {"game.kind": "price-competition"},
        {"game.kind": "public-goods"},
        {"game.curvature": 1e4, "game.benefit": 1e9},
        {"game.curvature": 1e-4, "game.coupling": 1e-4},
        {"game.curvature": np.geomspace(0.5, 10, 20)},
        {"game.coupling": -3},
        {"game.kind": "cournot", "network.normalize": "none", "network.link_probability": 1},
        {"participation.probability": 0.1},
        {"participation.kind": "markov", "participation.probability": 0.5},
        {"participation.kind": "poisson"},
        {"network.kind": "star", "network.normalize": "expected-degree"},
        {"network.kind": "scale-free", "network.link_probability": 0.5},
    ],
    ids=str,
)
def test_the_default_converges_untuned(settings):
    result = simulate(rounds=5000, replicas=8, seed=1, **settings)
    deviation = result.series.set_index("round").deviation
    assert deviation[5000] < 0.03 * deviation[0]
    assert deviation[5000] < max(0.6 * deviation[500], 1e-9 * deviation[0])
