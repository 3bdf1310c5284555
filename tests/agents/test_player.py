"""Whatever a user does to a player takes effect."""

import gc

import numpy as np
import pytest

from netgames.agents import DivergenceError, InputError, Player
from netgames.model import GradientPlay

SMALL = {"network": {"players": 5, "link_probability": 0.6}, "participation": 0.8, "seed": 1}
STEADY = SMALL | {"steps": {"kind": "constant", "scale": 0.3}}


def after(rounds, experiment=SMALL, **options):
    model = GradientPlay(experiment, **options)
    model.run_for(rounds)
    return model


def stay(self):
    """An update that goes nowhere."""


class Stubborn(Player):
    update = stay


def test_a_subclass_runs_agent_by_agent():
    model = after(5, player_class=Stubborn)
    assert model.by_agent
    assert not model.strategies.any()


@pytest.mark.parametrize("how", ["method", "class", "patch"])
def test_an_override_made_during_a_run_is_noticed(how, monkeypatch):
    model = after(3)
    player, before = model.player(0), model.strategies
    if how == "method":
        player.update = lambda: None
    elif how == "class":
        player.__class__ = Stubborn
    else:
        monkeypatch.setattr(Player, "update", stay)
    model.run_for(5)
    assert player.strategy == before[0]
    assert (model.strategies[1:] == before[1:]).all() == (how == "patch")


def test_an_override_made_by_a_callback_does_not_reach_back():
    model = GradientPlay(SMALL, rounds_per_step=10)
    player = model.player(0)

    def freeze():
        player.update = lambda: None

    model.schedule_event(freeze, at=0.4)
    model.step()
    assert player.strategy == after(4).strategies[0] != 0


def test_a_callback_sees_and_changes_a_subclasss_own_state_on_its_round():
    class Counting(Player):
        count = 0

        def step(self):
            self.count += 1

    model = GradientPlay(SMALL, rounds_per_step=10, player_class=Counting)
    player = model.player(0)

    def negate():
        player.count = -player.count

    model.schedule_event(negate, at=0.3)
    model.step()
    assert player.count == -3 + 7


def test_overriding_join_and_sense():
    class Punctual(Player):
        def join(self):
            self.present = True

    class Deaf(Player):
        def sense(self):
            self.aggregate = 0.0

    for cls, same in ((Punctual, {"participation": 1}), (Deaf, {"game.coupling": 0})):
        expected = after(8, STEADY, **same).strategies
        np.testing.assert_allclose(after(8, STEADY, player_class=cls).strategies, expected)


class Taxed(Player):
    def cost(self, strategy):
        return super().cost(strategy) + 0.25 * np.sum(strategy)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"rule": {"kind": "best-response", "damping": 0.5}},
        {"rule": {"kind": "bandit", "exploration": 0.2}},
        {"strategies": {"kind": "simplex", "dimension": 3}, "start": [0.1, 0.2, 0.7]},
    ],
    ids=str,
)
def test_overriding_cost_changes_what_every_rule_sees_and_the_regret(settings):
    taxed = after(6, STEADY, player_class=Taxed, **settings)
    poorer = after(6, STEADY, by_agent=True, **settings, **{"game.benefit": 0.75})
    np.testing.assert_allclose(taxed.strategies, poorer.strategies, atol=1e-6)
    assert taxed.average_regret == pytest.approx(poorer.average_regret, abs=1e-8)


def test_overriding_gradient_or_best_response_changes_the_move():
    class Biased(Player):
        def gradient(self):
            return super().gradient() + 0.25

        def best_response(self):
            return 7.0

    expected = after(6, STEADY, **{"game.benefit": 0.75}).strategies
    np.testing.assert_allclose(after(6, STEADY, player_class=Biased).strategies, expected)
    rule = {"kind": "best-response", "damping": 1}
    assert (after(6, STEADY, player_class=Biased, rule=rule).strategies == 7).all()


@pytest.mark.parametrize("by_agent", [False, True])
def test_assigning_a_strategy_takes_effect(by_agent):
    model = GradientPlay(SMALL, by_agent=by_agent)
    for player, value in zip(model.players, [1, 2.0, np.float32(3), np.array(4), 5], strict=True):
        player.strategy = value
    assert model.deviation == pytest.approx(np.linalg.norm(np.arange(1, 6) - model.equilibrium))
    model.step()
    np.testing.assert_allclose(model.strategies, after(1, start=[1, 2, 3, 4, 5]).strategies)


def test_writing_to_a_component_is_measured():
    model = GradientPlay("mirror")
    model.player(0).strategy[:] = [1, 0, 0]
    assert model.strategies[0].tolist() == [1, 0, 0]
    assert model.deviation == pytest.approx(np.linalg.norm(model.strategies - model.equilibrium))


@pytest.mark.parametrize("value", [np.nan, np.inf, "high", [1, 2], None])
def test_a_strategy_that_is_no_number_is_refused(value):
    with pytest.raises(InputError, match="strategy: it must be"):
        GradientPlay(SMALL).player(0).strategy = value


@pytest.mark.parametrize("experiment", [SMALL, "mirror"])
def test_an_update_that_gives_nan_is_a_divergence(experiment):
    class Broken(Player):
        def update(self):
            self.strategy = self.strategy * np.nan

    with pytest.raises(DivergenceError, match="round 1"):
        after(1, experiment, player_class=Broken)


@pytest.mark.parametrize("by_agent", [False, True])
def test_a_removed_player_has_left_the_game(by_agent):
    model = after(3, by_agent=by_agent)
    model.agents.to_list()[1].remove()
    gc.collect()
    model.run_for(5)
    assert len(model.agents) == 4
    expected = after(8, events=[{"round": 3, "leave": 1}])
    np.testing.assert_allclose(model.strategies, expected.strategies)
    model.remove_all_agents()
    model.step()
    assert len(model.agents) == model.present == 0


def test_a_player_who_leaves_in_its_turn_finishes_the_round():
    class Quitter(Player):
        def update(self):
            super().update()
            if self.index == 0 and self.model.round == 3:
                self.remove()

    model = after(8, player_class=Quitter)
    assert [event.round for event in model.experiment.events] == [3]
    np.testing.assert_allclose(model.strategies, after(8, model.experiment).strategies)


def test_a_subclass_may_look_at_the_model_while_it_is_made():
    class Ranked(Player):
        def __init__(self, model, index, node):
            super().__init__(model, index, node)
            self.strategy = len(model.agents)

    assert GradientPlay(SMALL, player_class=Ranked).strategies.tolist() == [1, 2, 3, 4, 5]
