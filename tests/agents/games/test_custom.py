import math
import pickle

import numpy as np
import pytest

from netgames.agents import Custom, InputError
from netgames.model import GradientPlay, simulate

FIRMS = {"c": [10, 8, 6, 4, 2], "beta": [1.2, 1.1, 1.0, 0.9, 0.8]}


def loss(s, z, c, beta, scale=5.0):
    making = c * s + beta / (beta + 1) * scale ** (-1 / beta) * s ** (1 + 1 / beta)
    return making - s * math.pow(5000 / (s + z), 1 / 1.1)


def marginal_loss(s, z, beta, c):
    price = (5000 / (s + z)) ** (1 / 1.1)
    return c + (s / 5) ** (1 / beta) - price * (1 - s / (1.1 * (s + z)))


def beyond_numba(s, z, c, beta):
    return loss(s, z, **{"c": c, "beta": beta})


@pytest.mark.parametrize(
    "functions",
    [{"cost": loss, "gradient": marginal_loss}, {"cost": loss}, {"cost": beyond_numba}],
    ids=["gradient", "differences", "interpreted"],
)
def test_five_firms_reach_the_published_equilibrium(functions, expected):
    game = Custom(**functions, parameters=FIRMS, convex=True)
    result, target = simulate("five-firms", game=game), expected["five-firms"]["theory"]
    for column in ("strategy", "equilibrium"):
        assert result.agents[column].tolist() == pytest.approx(target["equilibrium"], rel=1e-7)
    typed = simulate("five-firms").series["regret"].to_numpy()
    assert result.series["regret"].to_numpy() == pytest.approx(typed, rel=1e-6, abs=1e-9)
    assert any("Numba" in note for note in result.notes) == (game.cost is beyond_numba)


def test_a_function_alone_is_a_game_and_sees_its_variables_afresh():
    def cost(s, z):
        return (s - wanted) ** 2 if s > 0 else wanted**2 - s

    for wanted in (20.0, 30.0):
        agents = simulate("five-firms", game=cost).agents
        assert agents["strategy"].tolist() == pytest.approx([wanted] * 5)


def test_vectors_play_as_the_formula_does_on_both_drivers():
    def delay(s, z, free_time, capacity):
        z += s  # a function may change its arguments
        return np.sum(s * free_time * (1 + (z / capacity) ** 2))

    typed = GradientPlay("routes", rng=1)
    game = Custom(cost=delay, parameters=typed.experiment.game.parameters, convex=True)
    models = [GradientPlay("routes", game=game, rng=1, by_agent=flag) for flag in (False, True)]
    for model in (typed, *models):
        model.step()
        model.step()
    for model in models:
        assert not model.engine.interpreted
        assert model.strategies == pytest.approx(typed.strategies, abs=1e-5)
        assert model.regret == pytest.approx(typed.regret, rel=1e-4)


def test_a_pickled_model_carries_on():
    model = GradientPlay("five-firms", game=Custom(cost=loss, parameters=FIRMS))
    model.step()
    copy = pickle.loads(pickle.dumps(model))
    model.step()
    copy.step()
    assert copy.strategies.tolist() == model.strategies.tolist()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cost": lambda s: s}, r"game\.cost: it must take s, z"),
        ({"cost": loss, "parameters": {"c": 1}}, "'beta'"),
        ({"cost": loss, "parameters": FIRMS | {"scael": 1}}, 'Did you mean "scale"'),
        ({"cost": lambda s, z: [s, z]}, "must return one number"),
        ({"cost": lambda s, z: None}, "must return one number"),
        ({"cost": lambda s, z: s[1]}, "raised IndexError"),
        ({"cost": lambda s, z: s * s, "gradient": lambda s, z: -2 * s}, r"game\.gradient: at s"),
    ],
)
def test_a_faulty_function_is_refused_before_the_run(settings, message):
    with pytest.raises(InputError, match=message):
        simulate("five-firms", game=Custom(**settings))
