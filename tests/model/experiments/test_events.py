import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgames.agents import InputError
from netgames.model import Event, GradientPlay, simulate

# With no coupling and a step of 1, a player's strategy is the benefit of the round just played.
ECHO = {
    "game": {"coupling": 0, "benefit": 1},
    "network": {"players": 3},
    "steps": {"kind": "constant", "scale": 1},
    "rounds": 40,
    "seed": 1,
}
RING = {"network": {"kind": "ring", "players": 5}, "seed": 1}


def benefit(value, round, **keys):
    return {"round": round, "set": {"game.benefit": value}, **keys}


def after(rounds, experiment, **options):
    model = GradientPlay(experiment, **options)
    model.run_for(rounds)
    return model


def test_an_event_lands_after_its_round_and_moves_the_equilibrium():
    series = simulate(ECHO, events=[benefit(3, 10)]).series
    assert np.flatnonzero(series.regret).tolist() == [1, 11]
    assert series.regret[11] == (3 - 1) ** 2 / 2
    assert not series.deviation[1:].any()


@given(st.integers(1, 60), st.integers(0, 45), st.booleans())
def test_an_event_lands_on_its_round_for_any_rounds_per_step(rounds_per_step, round, by_agent):
    events = [benefit(3, round)]
    model = GradientPlay(ECHO, events=events, rounds_per_step=rounds_per_step, by_agent=by_agent)
    model.run_model()
    rows = model.datacollector.get_model_vars_dataframe()
    series = simulate(ECHO, events=events).series
    assert (rows.to_numpy() == series.loc[rows["round"], rows.columns].to_numpy()).all()


def test_recurring_events():
    events = [benefit(3, 5, every=10, until=25), benefit(1, 10, every=10)]
    regret = simulate(ECHO, events=events).series.regret
    assert np.flatnonzero(regret).tolist() == [1, 6, 11, 16, 21, 26, 31]
    model = after(10, ECHO, events=events, rounds_per_step=4)
    assert model.average_regret == pytest.approx((0.5 + 6 * 2) / 40)


@given(st.integers(0, 20), st.integers(1, 9), st.integers(0, 30), st.integers(0, 60))
def test_the_next_round_of_a_recurring_event(first, every, span, earliest):
    event, rounds = (
        Event(round=first, every=every, until=first + span),
        range(first, first + span + 1, every),
    )
    assert event.next_round(earliest) == min((r for r in rounds if r >= earliest), default=None)


@pytest.mark.parametrize("rounds_per_step", [1, 3, 49, 1000])
def test_a_users_callback_sees_and_changes_the_state_of_its_round(rounds_per_step):
    model, seen = GradientPlay("market", rounds_per_step=rounds_per_step), []

    def look():
        seen.append((model.round, model.deviation, list(model.graph.edges)))
        model.player(0).strategy = 9

    model.schedule_event(look, at=17 / rounds_per_step)
    model.run_until(20 / rounds_per_step)
    stepped = after(17, "market")
    assert seen == [(17, stepped.deviation, list(stepped.graph.edges))]
    stepped.player(0).strategy = 9
    stepped.run_for(3)
    assert (model.strategies == stepped.strategies).all()


def test_changes_made_by_hand_are_recorded_so_that_the_run_repeats(tmp_path):
    model = GradientPlay(ECHO, events=[benefit(2, 2), benefit(3, 10)], steps="auto")

    def clash():
        model.apply({"set": {"game.benefit": 5.0}})

    model.schedule_event(clash, at=10)
    model.apply({"leave": 1})
    model.run_for(20)
    model.apply({"rejoin": [1], "restart_steps": True, "set": {"participation.probability": 0.5}})
    model.run_model()
    simulate(model.experiment).save(tmp_path)
    assert simulate(tmp_path).agents.strategy.tolist() == model.strategies.tolist()
    assert model.equilibrium == pytest.approx([5] * 3)


def test_a_refused_change_leaves_the_model_as_it_was():
    model = after(3, "market")
    for change in ({"set": {"game.demand_slope": -1}}, {"leave": ["nobody"]}, {"cut": [[0, 999]]}):
        with pytest.raises(InputError):
            model.apply(change)
    model.run_for(3)
    assert not model.experiment.events
    assert model.deviation == after(6, "market").deviation


@pytest.mark.parametrize("kind", ["independent", "markov"])
def test_players_leave_and_return(kind):
    events = [{"round": 2, "leave": np.arange(100)}, {"round": 4, "rejoin": range(100)}]
    participation = {"kind": kind, "probability": 0.8}
    settings = {"events": events, "participation": participation, "rounds": 5, "replicas": 20}
    present = simulate("market", **settings).series.present
    assert present[3:5].tolist() == [0, 0]
    assert abs(present[5] - 80) < 4 * np.sqrt(100 * 0.8 * 0.2 / 20)


def test_deviation_follows_the_equilibrium_of_those_who_stay():
    network = {"players": 3, "link_probability": 1, "normalize": "none"}
    model = after(500, {"game": "cournot", "network": network}, events=[{"round": 5, "leave": 0}])
    assert model.equilibrium[1:] == pytest.approx([9 / 3] * 2)  # a duopoly
    assert model.deviation == pytest.approx(np.linalg.norm(model.strategies[1:] - 3))
    assert model.deviation < 1e-3


def test_links_are_cut_and_added_for_the_rounds_that_follow():
    model = after(2, RING, events=[{"round": 2, "cut": [[1, 0]], "add": [[0, 2]], "weight": 3}])
    assert model.graph.has_edge(0, 1)
    before = model.strategies
    model.step()
    assert dict(model.graph[0]) == {2: {"weight": 3}, 4: {"weight": 1}}
    assert model.player(0).aggregate == pytest.approx((3 * before[2] + before[4]) / 5)


def test_the_latest_change_to_a_link_wins_whichever_end_is_named_first():
    model = GradientPlay(RING)
    for action, ends in (("cut", [0, 1]), ("add", [1, 0]), ("cut", [0, 1]), ("add", [1, 0])):
        model.apply({action: [ends]})
        model.step()
        assert model.graph.has_edge(0, 1) == (action == "add")


def test_before_the_first_round_the_graph_shows_an_event_of_round_0():
    assert not GradientPlay(RING, events=[{"round": 0, "cut": [[0, 1]]}]).graph.has_edge(0, 1)


def test_restarting_the_steps():
    steps = {"kind": "power", "scale": 0.5, "offset": 1}
    model = after(3, ECHO, steps=steps, events=[{"round": 2, "restart_steps": True}])
    assert 1 - model.strategies[0] == pytest.approx((1 - 0.5) * (1 - 0.25) * (1 - 0.5))


def test_a_held_player_stays_put_until_released():
    model = after(5, ECHO, events=[{"round": 2, "hold": {1: 7}}, {"round": 5, "release": 1}])
    assert model.strategies.tolist() == [1, 7, 1]
    model.step()
    assert model.strategies.tolist() == [1, 1, 1]


def test_a_new_set_takes_in_absent_players_too():
    events = [{"round": 2, "leave": 0, "set": {"strategies.high": 0.5}}]
    assert after(2, ECHO, events=events).strategies.tolist() == [0.5] * 3


def test_one_players_setting_can_change_from_its_default():
    model = after(1, RING, events=[{"round": 1, "set": {"game.coupling": 0, "game.benefit.3": 2}}])
    assert model.equilibrium == pytest.approx([1, 1, 1, 2, 1])


def test_an_event_can_change_the_rule():
    events = [{"round": 300, "set": {"rule.kind": "optimistic"}}]
    deviation = simulate("zero-sum", events=events).series.deviation
    assert deviation[300] > 0.9
    assert deviation[600] < 0.01


def test_an_event_can_bring_another_network_file(tmp_path):
    (tmp_path / "before.csv").write_text("source,target\na,b\nb,c\n")
    (tmp_path / "later.csv").write_text("source,target\na,b\na,c\n")
    (tmp_path / "e.toml").write_text(
        'rounds = 5\nnetwork = "before.csv"\n[[events]]\nround = 2\nset.network.path = "later.csv"'
    )
    simulate(tmp_path / "e.toml").save(tmp_path / "out")
    (tmp_path / "later.csv").unlink()
    assert set(after(3, tmp_path / "out").graph["a"]) == {"b", "c"}
