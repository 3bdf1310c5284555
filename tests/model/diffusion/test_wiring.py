"""Teams, their links and their weights, against closed forms and enumeration."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgames.agents import InputError
from netgames.model import CompetingDiffusion, Result, load, simulate
from netgames.model.diffusion.influence import mean_combination


def world(**settings):
    return load({"model": "competing-diffusion", "seed": 1}, settings).world()


@given(st.integers(0, 10_000), st.integers(2, 12))
def test_each_rule_has_its_known_perron_vector(seed, size):
    graph = nx.compose(nx.path_graph(size), nx.gnp_random_graph(size, 0.3, seed))
    near = nx.to_numpy_array(graph) + np.eye(size)
    n, p = near.sum(axis=1), np.random.default_rng(seed).uniform(0.1, 1, size)
    known = {"uniform": n, "metropolis": n**0, "relative-degree": n * (near @ n), "hastings": p}
    for rule, vector in known.items():
        team = {"graph": graph, "combination": rule} | (
            {"weights": p} if rule == "hastings" else {}
        )
        built = world(teams=[team, {"size": 1, "inference": rule}])
        assert built.perron[:size] == pytest.approx(vector / vector.sum())
        for matrix in (built.combination, built.inference):
            assert matrix.sum(axis=1) == pytest.approx(1)
            assert matrix.min() >= 0
        assert np.array_equal(built.combination.toarray()[:size, :size] * (1 - near), 0 * near)


def test_one_cross_link_gives_the_matrices_of_the_two_teams_case(cases):
    stated = load(cases / "two-teams.toml")
    built = world(teams=[{"combination": team.combination} for team in stated.teams])
    assert built.inference.toarray() == pytest.approx(stated.world().inference.toarray())


def test_a_large_team_has_the_perron_vector_of_its_degrees():
    for graph in (nx.barabasi_albert_graph(1500, 3, seed=1), nx.path_graph(1500)):
        built = world(teams=[{"graph": graph, "combination": "uniform"}, {}])
        sizes = np.array([degree + 1 for _, degree in graph.degree])
        assert built.perron[:1500] == pytest.approx(sizes / sizes.sum(), rel=1e-7)


@pytest.mark.parametrize("links", range(25))
def test_cross_links_are_distinct_and_evenly_spread(links):
    built = world(teams=[{"size": 4}, {"size": 6}], cross={"links": links})
    across = built.inference.toarray()[:4, 4:] > 0
    assert across.sum() == links
    assert np.ptp(across.sum(axis=0)) <= 1 and np.ptp(across.sum(axis=1)) <= 1
    assert bool(built.notes()) == (links == 0)


def test_the_mean_matrix_matches_enumeration():
    matrix = np.array([[0.0, 0.3, 0.2], [0.7, 0.3, 0.1], [0.3, 0.4, 0.7]])
    presence, link = np.array([0.9, 0.5, 0.3, 1.0]), 0.6
    team = {"combination": matrix, "link_probability": link}
    built = world(teams=[team, {"size": 1}], participation=presence)
    mean, chances = np.zeros((3, 3)), np.array([*presence[:3], link, link, link])
    for on in map(np.array, itertools.product((0, 1), repeat=6)):
        up = np.array([[0, on[3], on[4]], [on[3], 0, on[5]], [on[4], on[5], 0]])
        kept = matrix.T * (up * np.outer(on[:3], on[:3]) + np.eye(3))
        kept += np.diag(kept.sum(axis=1) == 0)
        mean += np.where(on, chances, 1 - chances).prod() * kept / kept.sum(axis=1)[:, None]
    found = mean_combination(built.wiring, presence).toarray()[:3, :3]
    assert found == pytest.approx(mean, abs=1e-11)


def test_unreliable_teams_settle_where_the_regulars_pull_them():
    """The bias is of the order of the step, so two steps extrapolate to none."""
    game = {"kind": "quadratic", "jacobian": np.eye(2), "offset": np.arange(10.0)}
    means, variances = [], []
    for step in (0.004, 0.002):
        settings = {"teams.step": step, "rounds": round(20 / step), "record_every": 10_000}
        agents = simulate("unreliable-teams", game=game, replicas=150, **settings).agents
        means.append(agents.strategy.to_numpy())
        variances.append(agents.strategy_se.to_numpy() ** 2)
    error = 4 * np.sqrt(4 * variances[1] + variances[0])
    assert (np.abs(2 * means[1] - means[0] - agents.equilibrium) < error).all()
    presence = np.array([0.9, 0.9, 0.6, 0.4, 0.2])
    for naive in (np.ones(5), presence**2):
        assert abs(np.average(range(5), weights=naive) - agents.equilibrium[0]) > error[0]


def test_stated_weights_get_a_run_that_solves_that_game(cases):
    changes = {"teams.weights": 1.0, "teams.step": 0.001, "rounds": 12_000, "record_every": 12_000}
    agents = simulate(cases / "two-teams.toml", replicas=100, **changes).agents
    assert agents.equilibrium[[0, 2]].to_numpy() == pytest.approx([-1 / 27, 31 / 54])
    assert ((agents.strategy - agents.equilibrium).abs() < 4 * agents.strategy_se).all()


def test_a_player_table_gives_teams_values_and_ids(tmp_path):
    ids = ["007", "NA", "=1+1", "José #2", "e"]
    table = pd.DataFrame({"id": ids, "side": list("yxyxx"), "aim": [1.0, 2, 3, 4, 9]})
    edges = [[ids[0], ids[2]], [ids[1], ids[3]], [ids[3], ids[4]], [ids[4], ids[0]]]
    game = {"kind": "quadratic", "jacobian": np.eye(2), "offset": "aim"}
    settings = {"players": table, "membership": "side", "network": {"edges": edges}, "game": game}
    result = simulate(settings, teams=[{"name": "y"}, {"name": "x"}], rounds=20)
    assert list(result.agents.id) == ["007", "=1+1", "NA", "José #2", "e"]
    assert list(result.agents.team) == list("yyxxx")
    assert result.agents.equilibrium.to_numpy() == pytest.approx([2, 2, 5, 5, 5])
    result.save(tmp_path / "run")
    assert list(Result.load(tmp_path / "run").agents.id) == list(result.agents.id)
    assert simulate(tmp_path / "run").series.equals(result.series)


def test_the_karate_club_splits_as_zachary_recorded():
    karate = nx.karate_club_graph()
    model = CompetingDiffusion(network=karate, membership="club", game="cournot")
    hi = {node for node, club in karate.nodes(data="club") if club == "Mr. Hi"}
    assert set(model.teams[0].get("node")) == hi
    assert len(model.teams[0].cross_edges) == nx.cut_size(karate, hi) == 11


@pytest.mark.parametrize("rounds_per_step", [1, 7])
def test_events_move_the_equilibrium_and_the_links(rounds_per_step):
    game = {"kind": "quadratic", "jacobian": np.eye(2), "offset": [1.0, 2, 6, 0, 0, 0]}
    events = [
        {"round": 3, "leave": 2},
        {"round": 5, "cut": [[0, 3]], "add": [[1, 4]], "set": {"teams.step": 0.2}},
    ]
    settings = {"game": game, "events": events, "rounds": 14, "rng": 1}
    model = CompetingDiffusion(rounds_per_step=rounds_per_step, **settings)
    assert model.equilibrium == pytest.approx([3, 0])
    model.run_for(14 // rounds_per_step)
    assert model.equilibrium == pytest.approx([1.5, 0])
    assert model.teams[0].cross_edges == {(1, 4)}
    assert simulate(model.experiment).series.deviation.iloc[-1] == model.deviation


def test_a_split_team_is_reported():
    graph = {"edges": [[0, 1], [2, 3]]}
    assert "Team A falls into 2 parts" in world(teams=[{"graph": graph}, {}]).notes()[1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"teams.0.combination": [[0.8, 0.2], [0.4, 0.6]]}, "teams.0.combination: .*transpose"),
        ({"teams.0.combination": [[1.2, 0], [-0.2, 1]]}, "teams.0.combination: .*negative"),
        ({"teams.0.combination": [[float("nan")]]}, "teams.0.combination: NaN"),
        ({"teams.1.inference": [[1.0, 1.0]]}, "teams.1.inference: it must have 5 rows"),
        ({"teams.combination": "metropolos"}, 'Did you mean "metropolis"'),
        ({"teams.stepp": 0.1}, 'unknown key "stepp". Did you mean "step"'),
        ({"teams.link_probability": 1.5}, "teams.0.link_probability: .*less than or equal to 1"),
        ({"teams": [{}]}, "teams: there must be at least two"),
        ({"teams.dimension": 200}, "total dimension is 400, and the limit is 256"),
        ({"membership": "club"}, 'membership: there is no player table to have a column "club"'),
        ({"cross.links": [0, 3]}, "pairs of agents such as"),
        ({"teams": 3}, "Did you mean teams.count = 3"),
        ({"teams.graph": "small-world"}, "teams.0.graph.players: 3 is too few"),
        ({"teams.0.weights": [1, 0]}, "teams.0.weights: it must be positive"),
        ({"cross.links": 10}, "cross.links: teams of 3 and 3 can have at most 9"),
        ({"cross.links": [[0, 1]]}, "are teammates"),
        ({"cross.links": [[0, 9]]}, 'no player has the id "9"'),
        ({"participation": "markov"}, "participation: teammates join each round afresh"),
        ({"network": "ring"}, "membership: name the column"),
        ({"game.covariance": [[1, 2], [2, 1]]}, "game.covariance: .*negative eigenvalue"),
        ({"game.target": [1, 2, 3]}, "game.target: it has 3 entries"),
        ({"game": "zero-sum", "teams.count": 3}, "is for two teams"),
        ({"events": [{"round": 5, "set": {"teams.size": 4}}]}, "events.0, at round 5: .*fixed"),
    ],
)
def test_bad_input_names_the_key(settings, message):
    with pytest.raises(InputError, match=message):
        CompetingDiffusion(**settings)


def test_teams_named_by_numbers_come_back_from_a_saved_result_as_text(tmp_path):
    simulate(teams=[{"name": "01"}, {"name": 2}], rounds=1).save(tmp_path)
    assert Result.load(tmp_path).agents.team.unique().tolist() == ["01", "2"]
