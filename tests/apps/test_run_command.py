"""`netgames run`, `compare` and `list`."""

import signal
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

from netgames.apps.cli import main
from netgames.apps.figures import series as figures
from netgames.model import GradientPlay, Result
from netgames.model.experiments.catalogue import bundled
from netgames.model.running import simulation

SHORT = "--set rounds=20 --set replicas=2"


@pytest.fixture
def netgames(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder, and gives all that it printed."""
    monkeypatch.chdir(tmp_path)

    def netgames(command, status=0):
        with pytest.raises(SystemExit) as exit:
            main(command.split())
        printed = "".join(capsys.readouterr())
        assert exit.value.code == status, printed
        return printed

    return netgames


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes longer than all the rest."""
    for name in ("draw_result", "draw_comparison"):
        monkeypatch.setattr(figures, name, lambda _, path, title: path.touch())


def during_the_run(monkeypatch, action):
    run = simulation.run
    monkeypatch.setattr(simulation, "run", lambda e, _, stop: run(e, lambda _: action(), stop))


def test_run_saves_its_files_and_prints_a_summary(netgames):
    printed = netgames(f"run market {SHORT}")
    assert "100 agents, 20 rounds, 2 replicas, seed 1" in printed
    assert f"{Result.load('results/market').series.deviation.iloc[-1]:.5g} ±" in printed
    assert "20/20" in printed
    assert Path("results/market/figure.png").read_bytes().startswith(b"\x89PNG")
    assert "format = 1" in Path("results/market/experiment.toml").read_text()


@pytest.mark.usefixtures("no_figures")
class TestRun:
    def test_the_summary_has_the_steady_level_and_no_unknown_error(self, netgames):
        printed = netgames(f"run duel {SHORT} --out out")
        assert f"{Result.load('out').steady['squared_deviation']:.5g} ±" in printed
        assert "nan" not in printed

    def test_an_unseeded_run_reruns_to_the_same_numbers_after_its_inputs_move(self, netgames):
        Path("ties.csv").write_text("source,target\n007,=1+1\n=1+1,7\n")
        Path("people.csv").write_text("id,talent\n7,1\n007,2\n=1+1,3\n")
        Path("mine.toml").write_text(
            'players = "people.csv"\ngame.benefit = "talent"\n'
            'network = { path = "ties.csv", link_probability = 0.5 }'
        )
        printed = netgames(f"run mine.toml {SHORT} --out first")
        assert f"seed {Result.load('first').seed} (drawn at random)" in printed
        Path("ties.csv").unlink(), Path("people.csv").unlink(), Path("first").rename("moved")
        netgames("run moved/experiment.toml --out second --threads 1")
        for name in ("series.csv", "agents.csv", "experiment.toml"):
            assert Path("second", name).read_bytes() == Path("moved", name).read_bytes()
        assert Result.load("second").agents.id.tolist() == ["007", "=1+1", "7"]

    def test_earlier_results_are_kept_unless_asked(self, netgames):
        netgames(f"run market {SHORT}")
        assert "market-2" in netgames("run market --set rounds=3")
        assert "--overwrite" in netgames("run market --set rounds=4 --out results/market", 2)
        assert Result.load("results/market").rounds == 20
        netgames("run market --set rounds=4 --out results/market --overwrite")
        assert Result.load("results/market").rounds == 4

    def test_a_folder_that_another_run_takes_meanwhile_costs_nothing(self, netgames, monkeypatch):
        def other_run():
            Path("results/market").mkdir(parents=True, exist_ok=True)
            Path("results/market/series.csv").write_text("theirs")

        during_the_run(monkeypatch, other_run)
        assert "market-2" in netgames(f"run market {SHORT}")
        assert Path("results/market/series.csv").read_text() == "theirs"

    @pytest.mark.parametrize(("command", "saved"), [("run", "out"), ("compare", "out/gradient")])
    def test_ctrl_c_keeps_what_was_played(self, netgames, monkeypatch, command, saved):
        presses, handler = [signal.SIGINT], signal.getsignal(signal.SIGINT)
        during_the_run(monkeypatch, lambda: presses and signal.raise_signal(presses.pop()))
        printed = netgames(f"{command} market --set rounds=100000000 --out out", 130)
        assert f"Stopped early. Saved {Result.load(saved).rounds:,} rounds" in printed
        assert signal.getsignal(signal.SIGINT) is handler

    @pytest.mark.parametrize(
        ("arguments", "status", "message"),
        [
            ("markt", 2, 'Did you mean "market"?'),
            ("market --set rounds", 2, "KEY=VALUE"),
            ("market --set participation.probability=2", 2, "between 0 and 1"),
            ("market --set network.players=100000 --set replicas=1000000", 2, "GB of memory"),
            ("market --out /dev/null/out", 2, "Cannot write"),
            ("karate --set game.synergy=9 --set strategies.high=inf", 3, "diverged in round"),
        ],
    )
    def test_a_failure_is_one_line_and_leaves_nothing(self, netgames, arguments, status, message):
        assert message in netgames(f"run {arguments}", status).split("Error: ")[1]
        assert not list(Path().iterdir())

    def test_graphml_holds_the_last_round_or_the_expected_network(self, netgames):
        netgames(f"run karate {SHORT} --out round --graphml round")
        model = GradientPlay("karate")
        model.run_for(20)
        graph = nx.read_graphml("round/graph.graphml")
        assert nx.utils.edges_equal(graph.edges, model.graph.edges)
        assert dict(graph.nodes(data="strategy")) == {p.label: p.strategy for p in model.players}
        netgames(f"run karate {SHORT} --out expected --graphml expected")
        assert nx.read_graphml("expected/graph.graphml").size("weight") == 78 * 0.5

    def test_a_graph_too_large_to_export_does_not_cost_the_result(self, netgames):
        sparse = "--set network.players=70000 --set network.mean_degree=1 --set replicas=1"
        assert "GB" in netgames(f"run market {sparse} --set rounds=1 --graphml expected", 2)
        assert Result.load("results/market").rounds == 1

    def test_compare_runs_every_rule_on_the_same_draws(self, netgames):
        Path("mine.toml").write_text("participation = 0.5")
        netgames(f"compare mine.toml {SHORT}")
        table = pd.read_csv("results/mine-rules/series.csv")
        assert table.rule.unique().tolist() == ["gradient", "optimistic", "best-response", "bandit"]
        rounds = table.groupby("round")
        assert (rounds.present.nunique() == 1).all()
        assert rounds.deviation.nunique()[20] > 2
        assert Result.load("results/mine-rules/bandit").experiment.rule.kind == "bandit"

    def test_compare_carries_on_past_a_rule_that_diverges(self, netgames):
        free = "zero-sum --set strategies.low=-inf --set strategies.high=inf --set rounds=3000"
        printed = netgames(f"compare {free} --rules optimistic,gradient --out out")
        assert "gradient: The run diverged" in printed
        assert set(pd.read_csv("out/series.csv").rule) == {"optimistic"}
        netgames(f"compare {free} --rules gradient", 3)
        assert not Path("results").exists()

    def test_compare_refuses_a_rule_before_running_any(self, netgames):
        assert "simplex" in netgames("compare market --rules gradient,mirror", 2)
        assert 'mean "bandit"' in netgames("compare market --rules bandti", 2)
        assert not list(Path().iterdir())


def test_list_describes_every_bundled_experiment(netgames):
    printed = netgames("list")
    assert all(f" {name} " in printed for name in bundled())
    assert "Zachary's karate club" in printed
