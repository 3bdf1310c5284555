"""Dotted keys, files as people save them, and one message for each mistake."""

import numpy as np
import pytest

from netgames.agents import Cournot, InputError
from netgames.model import GradientPlay, load, simulate
from netgames.model.experiments.keys import parse_assignment

SIMPLEX = {"strategies.kind": "simplex"}
MIXED = {"rule.kind": "mixed", "rule.rules": ["gradient", "optimistic"]}


def events(**keys):
    return {"events": [{"round": 5, **keys}]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"round": 5}, 'Unknown key "round". Did you mean "rounds"?'),
        ({"game.benefitt": 1}, 'game: unknown key "benefitt". Did you mean "benefit"?'),
        ({"game.kind": "cournout"}, 'game: unknown kind "cournout". Did you mean "cournot"?'),
        ({"model": "gradient"}, 'model: unknown model "gradient". Did you mean "gradient-play"?'),
        ({"steps.scale": 0.1}, 'steps: the kind "auto" has no key "scale". Set kind to "constant"'),
        ({"players": 50}, "players: it names a table of players. For their number, set network."),
        ({"game": 3}, "game: it must be a table of settings, and is 3."),
        ({"rounds": 0}, "rounds: it must be greater than or equal to 1, and is 0."),
        ({"rounds": 2.5}, "rounds: it must be a valid integer"),
        ({"format": 2}, "format: this netgames reads format 1, not 2."),
        ({"rng": "one"}, "rng: it must be a whole number"),
        (
            {"participation": 1.5},
            "participation.probability: it must be between 0 and 1, and is 1.5",
        ),
        ({"participation": [0.5, 0.5]}, "participation.probability: it has 2 entries. Give one"),
        ({"network.link_probability": -0.1}, "network.link_probability: it must be greater than"),
        ({"network.link_probability": np.nan}, "network.link_probability: it must be a finite"),
        ({"game.benefit": [1, np.nan]}, "game.benefit: NaN is not allowed."),
        ({"game.benefit": np.inf}, "game.benefit: it must be finite."),
        ({"game.benefit": [[1], [1, 2]]}, "game.benefit: its rows must all have the same length."),
        (
            {"game.benefit": "talent"},
            'game.benefit: "talent" is not a number, and there is no player',
        ),
        ({"game.benefit": {"*": 1, "99": 2}}, 'game.benefit: no player has the id "99".'),
        (
            {"game.curvature": [1] * 19 + [0]},
            "game.curvature: it must be positive, and is 0 for play",
        ),
        (
            {"strategies": {"low": 2, "high": 1}},
            "strategies.low: it must not be above strategies.h",
        ),
        (
            {"start": [1, 2, 3], **SIMPLEX},
            "start: it has 3 entries. Give a number, 2 numbers for all",
        ),
        ({"rule": "mirror"}, 'rule.kind: "mirror" needs [strategies] kind = "simplex".'),
        ({"rule.shares": [1], **MIXED}, "rule.shares: give a share for each rule"),
        (
            {"rule.rules.0.average": True, **MIXED},
            "rule.rules: averaging is for all players or none",
        ),
        ({"steps": "corollary", "game.coupling": -9}, 'steps.kind: "corollary" takes its scale'),
        ({"network.kind": "matrix"}, "network.link_probability: this key is required."),
        (
            {"network": {"kind": "matrix", "link_probability": [[0, 2], [0, 0]]}},
            "network.link_probability: a probability must be between 0 and 1, and row 0, column 1",
        ),
        (
            {"network": {"kind": "matrix", "link_probability": [[0, 1, 1]]}},
            "network.link_probability: it must be a square matrix",
        ),
        (
            {"network": {"kind": "matrix", "link_probability": np.tri(2), "directed": False}},
            "network.link_probability: it must be symmetric",
        ),
        (
            {"network": {"kind": "stochastic-blocks", "sizes": [2, 3], "players": 9}},
            "network.players: it is 9, and network.sizes add up to 5.",
        ),
        ({"network": {"kind": "scale-free", "players": 2}}, "network.players: 2 is too few"),
        ({"network.edges": [[1]]}, "network.edges.0.1: this key is required."),
        ({"network.mean_outage": 1}, "network.mean_outage: at a probability of 0.3 it must be at"),
        (
            {"participation": {"kind": "markov", "probability": 0.1}},
            "participation.mean_absence: at a probability of 0.1 it must be at least 9 rounds.",
        ),
        (events(set={"game.benfit": 1}), 'events.0, at round 5: game: unknown key "benfit".'),
        (events(set={"seed": 1}), 'events.0.set: "seed" cannot change during a run.'),
        (events(set={"network.players": 9}), "events.0, at round 5: the players and their dimens"),
        (events(leave="ann"), 'events.0, at round 5: leave: no player has the id "ann".'),
        (events(cut=[[0, 99]]), 'events.0, at round 5: cut: no player has the id "99".'),
        (events(add=[[1, 1]]), "events.0: a player cannot be linked to itself"),
        (events(hold={99: 1}), 'events.0, at round 5: hold: no player has the id "99".'),
        ({"events": {"round": 3}}, "events: it must be a list of tables. In a file, head each one"),
        (events(until=9), "events.0: until needs every."),
        (events(every=1, until=2), "events.0: until must be at least the event's round, 5."),
        ({"network.players": 10**9}, "network.players: it must be less than or equal to 50000000"),
        ({"network.players": 10**5, "replicas": 10**6}, "A run of 1,000,000 replicas of 100,000"),
        ({"network.players": 10**6}, "The mean number of links in a round is 299,999,700,000"),
        (
            {"network": {"kind": "graphon", "players": 10**6}},
            "A graphon on 1,000,000 players would",
        ),
        ({"rounds": 10**9, "record_every": 1}, "Recording would need"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_mistake_gets_one_message_that_names_the_key(settings, message):
    with pytest.raises(InputError) as caught:
        simulate(**settings)
    assert str(caught.value).startswith(message)
    assert "\n" not in str(caught.value)


def test_mistakes_in_python_get_the_same_kind_of_message():
    with pytest.raises(InputError, match='Did you mean "demand_slope"'):
        Cournot(demand_slop=1)
    with pytest.raises(InputError, match="rounds_per_step: it must be a whole number"):
        GradientPlay(rounds_per_step=0.5)
    with pytest.raises(InputError, match="player_class: it must be a subclass of Player"):
        GradientPlay(player_class=dict)
    with pytest.raises(InputError, match='Did you mean "market"'):
        GradientPlay("markt")


@pytest.mark.parametrize(
    ("text", "value"),
    [("5", 5), (".5", 0.5), ("True", True), ("ring", "ring"), ("[1, 2]", [1, 2]), ("a=b", "a=b")],
)
def test_values_typed_on_the_command_line(text, value):
    assert parse_assignment(f"key={text}") == ("key", value)


def test_a_new_kind_keeps_the_keys_that_it_shares():
    ring = load("market", {"network.kind": "ring"}).network
    assert (ring.players, ring.link_probability) == (100, 0.3)
    assert load("market", {"game.kind": "complements"}).game.synergy == 0.5
    assert load("market", {"network.kind": "stochastic-blocks"}).world().law.size == 100
    with pytest.raises(InputError, match="demand_slope"):
        load("market", {"game.demand_slope": 2, "game.kind": "complements"})


@pytest.mark.parametrize(
    ("network", "change", "links"),
    [
        ({"mean_degree": 2}, {"link_probability": 1}, 20 * 19),
        ({"link_probability": 1}, {"mean_degree": 2}, 20 * 2),
        ({"kind": "stochastic-blocks", "players": 9, "between": 0}, {"sizes": [2, 2]}, 4 * 0.5),
        ({"kind": "stochastic-blocks", "link_probability": np.eye(2)}, {"within": 0}, 200 * 0.05),
    ],
)
def test_a_key_that_is_set_later_is_not_overruled_by_an_earlier_one(network, change, links):
    changes = {f"network.{key}": value for key, value in change.items()}
    for earlier in ({"network": network}, load({"network": network})):
        assert load(earlier, changes).world().law.expected_links == pytest.approx(links)


def test_dotted_keys_reach_into_shorthands_and_leave_the_original_alone():
    original = {"participation": 0.5, "game": "cournot", "events": [{"round": 1}]}
    changes = {"participation.kind": "markov", "game.demand_slope": 2, "events.0.round": 9}
    loaded = load(original, changes)
    assert (loaded.participation.kind, loaded.participation.probability) == ("markov", 0.5)
    assert (loaded.game.demand_slope, loaded.events[0].round) == (2, 9)
    assert original == {"participation": 0.5, "game": "cournot", "events": [{"round": 1}]}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("path", [r"'data\ties.csv'", r'"data\\ties.csv"', r'"data\ties.csv"'])
def test_a_file_saved_on_windows(tmp_path, encoding, path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "ties.csv").write_bytes(b"source,target\r\na,b\r\n")
    text = f'description = "Zoë"\r\n[network]\r\npath = {path}\r\n'
    (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
    experiment = load(tmp_path / "mine.toml")
    assert (experiment.description, experiment.world().roster.labels) == ("Zoë", ["a", "b"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"rounds = \n", r"not valid TOML.*line 1"),
        (b'network = "C:\\Users\\ties.csv"', "'single quotes'"),
        ('description = "Zoë"'.encode("cp1252"), "Save it as UTF-8"),
        (b'network = "missing.csv"', r"network\.path: Cannot read .*missing\.csv"),
    ],
)
def test_a_file_that_cannot_be_used(tmp_path, content, message):
    (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load(tmp_path / "mine.toml")
