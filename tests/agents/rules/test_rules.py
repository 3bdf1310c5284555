"""One table of checks over every rule, and then what sets each of them apart."""

import pickle

import numpy as np
import pandas as pd
import pytest

from netgames.agents import InputError, Player, Rule
from netgames.agents.parts import Values
from netgames.model import GradientPlay, load, simulate

SETTINGS = {"mixed": {"rules": ["mirror", "bandit"]}}
RULES = [
    {"kind": kind, **SETTINGS.get(kind, {})}
    for kind, rule in Rule.kinds().items()
    if rule.__module__.startswith("netgames.")
]
BENEFIT = np.array([1.0, 0.8, 0.5])
# Each of 8 players meets 7 × 0.5 × 0.8 others, and the marginal cost is equal on every route.
EQUILIBRIUM = 1 / 3 + (BENEFIT - BENEFIT.mean()) / (1 + 2 * 7 * 0.5 * 0.8 / 8)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["kind"])
class TestEveryRule:
    @pytest.fixture
    def routes(self, rule):
        network = {"players": 8, "link_probability": 0.5}
        return load("mirror", {"rule": rule, "network": network, "replicas": 1, "rounds": 30})

    def test_converges_untuned(self, routes):
        result = simulate(routes, rounds=20_000, replicas=64, **{"rule.average": True})
        shares = result.agents.filter(regex=r"^average_strategy_\d$")
        assert np.abs(shares.to_numpy() - EQUILIBRIUM).max() < 0.02

    def test_stays_in_the_set_and_rests_when_absent(self, routes):
        model, absences = GradientPlay(routes), 0
        for _ in range(30):
            before = model.strategies
            model.step()
            absent = ~np.array(model.players.get("present"))
            absences += absent.sum()
            assert (model.strategies[absent] == before[absent]).all()
            assert model.strategies.min() >= 0
            np.testing.assert_allclose(model.strategies.sum(axis=1), 1)
        assert absences

    def test_the_drivers_agree(self, routes):
        compiled, by_agent = GradientPlay(routes), GradientPlay(routes, by_agent=True)
        compiled.run_model(), by_agent.run_model()
        np.testing.assert_allclose(by_agent.strategies, compiled.strategies, atol=1e-10)

    def test_its_memory_survives_pickling(self, routes):
        model = GradientPlay(routes)
        model.run_for(10)
        copy = pickle.loads(pickle.dumps(model))
        model.run_model(), copy.run_model()
        assert (copy.strategies == model.strategies).all()

    def test_meets_the_draws_that_gradient_play_meets(self, routes):
        ours, plain = GradientPlay(routes), GradientPlay(routes, rule="gradient")
        ours.run_for(7), plain.run_for(7)
        assert list(ours.graph.edges) == list(plain.graph.edges)
        assert ours.players.get("present") == plain.players.get("present")

    def test_is_saved_whole(self, routes, tmp_path):
        (result := simulate(routes)).save(tmp_path)
        pd.testing.assert_frame_equal(simulate(tmp_path).series, result.series, check_exact=True)


def path(experiment, rounds, **settings):
    model = GradientPlay(experiment, **settings)
    return np.array([model.strategies] + [model.step() or model.strategies for _ in range(rounds)])


def test_gradient_play_cycles_in_a_zero_sum_game_where_optimistic_play_converges():
    late = path("zero-sum", 600)[300:]
    turns = np.ptp(np.unwrap(np.arctan2(*late.T))) / (2 * np.pi)
    assert turns > 5
    assert np.hypot(*late.T).min() > 0.9
    assert np.abs(path("zero-sum", 600, rule="optimistic")[-1]).max() < 1e-5


def test_optimistic_play_steps_along_twice_the_gradient_less_the_last():
    played = path("zero-sum", 8, rule="optimistic")
    gradients = played @ np.array([[0.01, 1], [-1, 0.01]]).T
    expected = played[1:-1] - 0.2 * (2 * gradients[1:-1] - gradients[:-2])
    np.testing.assert_allclose(played[2:], expected)
    np.testing.assert_allclose(played[1], played[0] - 0.2 * gradients[0])


DUOPOLY = {
    "game": {"kind": "cournot", "demand_intercept": 13},
    "network": {"players": 2, "link_probability": 1, "normalize": "none"},
    "steps": {"kind": "constant", "scale": 0.1},
    "seed": 1,
}


@pytest.mark.parametrize(("damping", "outputs"), [(1, [0, 6, 3, 4.5]), (0.5, [0, 3, 3.75, 3.9375])])
def test_best_response_is_cournots_adjustment(damping, outputs):
    rule = {"kind": "best-response", "damping": damping}
    assert path(DUOPOLY, 3, rule=rule)[:, 0] == pytest.approx(outputs)


def test_mirror_descent_is_exponential_weights():
    steps = {"kind": "constant", "scale": 0.3}
    model = GradientPlay("mirror", steps=steps, participation=1, start=[0.2, 0.3, 0.5])
    before = model.strategies
    model.step()
    weights = before * np.exp(
        -0.3 * (before + 2 * np.array(model.players.get("aggregate")) - BENEFIT)
    )
    np.testing.assert_allclose(model.strategies, weights / weights.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("kind", ["gradient", "optimistic", "best-response", "bandit"])
def test_the_defaults_do_not_depend_on_the_units(kind):
    small, large = (
        simulate(rule=kind, rounds=200, seed=1, **{"game.benefit": unit}).agents.strategy / unit
        for unit in (2.0**-10, 2.0**10)
    )
    np.testing.assert_allclose(small, large)
    assert abs(large.mean() - 1 / (1 + 0.5 * 0.3 * 19 / 20)) < 0.1


def test_a_bandit_sees_nothing_but_the_cost_that_it_paid():
    class Blind(Player):
        gradient = best_response = None

    blind = path("bandit", 30, player_class=Blind)
    np.testing.assert_allclose(blind, path("bandit", 30), atol=1e-10)
    assert blind[-1].mean() > 0.3


@pytest.mark.parametrize(
    "choice",
    [{"shares": [1, 0, 1]}, {"assignment": [0, 2]}, {"assignment": ["gradient", "best-response"]}],
)
def test_each_player_of_a_mixed_population_follows_its_own_rule(choice):
    rules = ["gradient", "optimistic", {"kind": "best-response", "damping": 1}]
    moved = path(DUOPOLY, 1, rule={"kind": "mixed", "rules": rules, **choice})[1]
    assert moved == pytest.approx([0.1 * 12, 6])


def test_averaging_measures_the_mean_of_the_iterates():
    series = simulate("zero-sum", rounds=100, **{"rule.average": True}).series
    means = np.cumsum(path("zero-sum", 100)[1:], axis=0) / np.arange(1, 101)[:, None]
    np.testing.assert_allclose(series.deviation[1:], np.hypot(*means.T))


def test_averaging_that_an_event_turns_on_counts_from_the_event():
    events = [{"round": 50, "set": {"rule.average": True}}]
    deviation = simulate("zero-sum", rounds=100, events=events).series.deviation
    assert deviation[100] == pytest.approx(np.hypot(*path("zero-sum", 100)[51:].mean(axis=0)))


def test_a_users_rule_runs_compiled_with_a_setting_for_each_player():
    class Hasty(Rule):
        kind: str = "hasty"
        haste: Values = 1.0
        nostalgic: bool = False

        def pace(self, turn):
            return turn.step * (turn.recall(0) if self.nostalgic else self.haste)

        def update(self, turn):
            return turn.project(turn.strategy - self.pace(turn) * turn.gradient())

    result = simulate(DUOPOLY, rule={"kind": "hasty", "haste": [1, 2]}, rounds=1)
    assert result.agents.strategy.tolist() == pytest.approx([1.2, 2.4])
    assert not result.notes
    with pytest.raises(InputError, match="memory slot that it lacks"):
        simulate(DUOPOLY, rule=Hasty(nostalgic=True))


def test_a_rule_that_forgets_to_return_is_told_so():
    class Silent(Rule):
        kind: str = "silent"

        def update(self, turn):
            turn.project(turn.strategy)

    with pytest.raises(InputError, match="must return"):
        simulate(DUOPOLY, rule=Silent())


def test_a_rule_that_numba_cannot_compile_runs_as_python_and_says_so():
    class Foreign(Rule):
        kind: str = "foreign"

        def update(self, turn):
            return turn.project(turn.strategy - pd.Series([turn.step]).sum() * turn.gradient())

    result = simulate(DUOPOLY, rule=Foreign(), rounds=20)
    np.testing.assert_allclose(result.agents.strategy, path(DUOPOLY, 20)[-1])
    assert "as Python" in result.notes[0]
