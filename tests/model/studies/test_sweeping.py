from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from netgames.agents.errors import InputError
from netgames.model import load_study, simulate
from netgames.model.running import simulation
from netgames.model.studies import job, pools, sweeping

PRESENCE = "participation.probability"
CERTAIN = {"network.link_probability": 1, PRESENCE: 1}
UNBOUNDED = {"strategies.low": -np.inf, "strategies.high": np.inf}


def test_rows_follow_the_closed_form_of_a_game_without_noise(small, quick):
    steps = np.array([0.05, 0.1, 0.2])
    table = quick(small, {"steps.scale": steps}, **CERTAIN)
    slope = 1 + 0.5 * 9 / 10
    squares = 10 / slope**2 * (1 - slope * steps[:, None]) ** (2 * np.arange(41))
    assert table["squared_deviation"].tolist() == pytest.approx(squares[:, -1], rel=1e-7)
    assert table["theory_squared_deviation"].tolist() == pytest.approx(squares[:, -1], rel=1e-6)
    steady = squares[:, 30:].mean(axis=1)
    assert table["steady_squared_deviation"].tolist() == pytest.approx(steady, rel=1e-7)


def test_a_point_is_the_run_that_simulate_gives(small, quick, tmp_path):
    table = quick(small, {PRESENCE: [0.2, 0.8], "rounds": "10:25:2"}, out=tmp_path)
    alone = simulate(small, rounds=10, **{PRESENCE: 0.8})
    row = table.iloc[2]
    assert (row[PRESENCE], row["rounds"]) == (0.8, 10)
    assert row["regret_se"] == alone.series["regret_se"].iloc[-1]
    assert row["steady_regret_se"] == alone.steady["regret_se"]
    series = load_study(tmp_path, series=True)
    own = series[series["point"] == 2].reset_index(drop=True)
    pd.testing.assert_frame_equal(own[alone.series.columns], alone.series, check_exact=True)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "series.parquet"), series)
    pd.testing.assert_frame_equal(load_study(tmp_path), table)
    written = pd.read_csv(tmp_path / "results.csv")
    pd.testing.assert_frame_equal(written.iloc[:, :-1], table.iloc[:, :-1], rtol=1e-12)


def test_points_share_their_draws_unless_unpaired(small, quick):
    vary = {"game.benefit": [0.5, 1, 1.5]}
    assert quick(small, vary)["steady_present"].nunique() == 1
    table = quick(small, vary, paired=False)
    assert table["steady_present"].nunique() == 3
    again = simulate(small, seed=table["seed"][1])
    assert again.steady["regret"] == table["steady_regret"][1]


def test_events_rules_and_attendance_are_swept_by_dotted_key(small, quick):
    events = [{"round": 5, "set": {"game.benefit": 1.0}}]
    vary = {"events.0.round": "10:31:3", "events.0.set.game.benefit": "1.5:2:2"}
    table = quick(small, vary, events=events, **CERTAIN)
    assert table["events.0.round"].tolist() == [10, 10, 20, 20, 31, 31]
    rounds, benefit = (table[key].to_numpy() for key in vary)
    gap = (benefit - 1 + 0.855**rounds) / 1.45 * 0.855 ** (40 - rounds)
    assert table["squared_deviation"].tolist() == pytest.approx(10 * gap**2)

    vary = {"rule": "gradient,optimistic", "participation.mean_absence": [2, 9]}
    table = quick(small, vary, **{"participation.kind": "markov"})
    alone = {"participation.kind": "markov", "participation.mean_absence": 9}
    assert table["steady_regret"][3] == simulate(small, rule="optimistic", **alone).steady["regret"]
    assert table["steady_regret"].nunique() == 4


def test_policy_answers_follow_the_closed_form_of_a_symmetric_game(small, quick):
    """Each has the cost s²/2 + a s z − s with z = 0.9 s, so s = 1/(1 + c), where c = 0.9 a."""
    vary = {"game.coupling": [0.25, 0.5], "budget": [0, 2.5]}
    table = quick(small, vary, policy=True, rounds=2, **CERTAIN)
    c = 0.9 * table["game.coupling"].to_numpy()
    assert table["policy_total_activity"].tolist() == pytest.approx(10 / (1 + c))
    assert table["policy_price_of_anarchy"].tolist() == pytest.approx((1 + c) ** 2 / (1 + 2 * c))
    gain = table["policy_welfare_with_incentives"] - table["policy_welfare"]
    assert (gain > 1e-9).tolist() == [False, True] * 2
    assert table["policy_key_player"].tolist() == ["0"] * 4


def test_whole_and_fractional_keys_are_told_apart(small, quick):
    table = quick(small, {"network.players": "4:9:3", "game.benefit": "1:2:3"}, rounds=2)
    assert sorted(set(table["network.players"])) == [4, 6, 9]
    assert sorted(set(table["game.benefit"])) == [1, 1.5, 2]


@pytest.mark.parametrize(
    ("vary", "options", "words"),
    [
        ({PRESENCE: [0.5, 1.5]}, {}, r"At participation.probability = 1.5: .*between 0 and 1"),
        ({"game.benefitt": [1]}, {}, 'Did you mean "benefit"'),
        ({"replicas": [2, 0]}, {}, "At replicas = 0"),
        ({"events.0.leave": [1, 77]}, {"events": [{"round": 3}]}, "At events.0.leave = 77"),
        ({"rounds": [10, 10**8]}, {"record_every": 1}, "record_every"),
        ({}, {}, "Nothing is varied"),
        ({"rounds": [1]}, {"rounds": 2}, "both set and varied"),
        ({"rounds": [1]}, {"sample": "sobol"}, "range without a count"),
        ({"rounds": [1]}, {"samples": 8}, "choose a sample"),
        ({"budget": [1]}, {}, "add --policy"),
        ({"budget": [1, -1]}, {"policy": True}, "At budget = -1"),
        ({"rounds": [1]}, {"workers": 0}, "workers"),
    ],
)
def test_bad_input_is_refused_before_any_run(small, quick, played, tmp_path, vary, options, words):
    with pytest.raises(InputError, match=words):
        quick(small, vary, out=tmp_path / "new" / "study", **options)
    assert not played
    assert not list(tmp_path.iterdir())


def test_a_point_that_diverges_is_a_row_and_stays_one(small, quick, played, tmp_path):
    for _ in range(2):
        table = quick(small, {"steps.scale": [50, 0.1]}, out=tmp_path, **UNBOUNDED)
    assert table["status"].tolist() == ["diverged", "ok"]
    assert "diverged in round" in table["note"][0]
    assert table["regret"].isna().tolist() == [True, False]
    assert len(played) == 2


def test_a_point_that_fails_is_a_row_and_is_tried_again(small, quick, monkeypatch, tmp_path):
    def short_of_memory(experiment):
        if experiment.rounds == 7:
            raise MemoryError("no room")
        return recorded(experiment)

    recorded, vary = simulation.recorded_rounds, {"rounds": [7, 8]}
    with monkeypatch.context() as patch:
        patch.setattr(simulation, "recorded_rounds", short_of_memory)
        table = quick(small, vary, out=tmp_path / "a")
    assert table["status"].tolist() == ["failed", "ok"]
    assert table["note"][0] == "MemoryError: no room."
    for name in "ab":
        quick(small, vary, out=tmp_path / name)
    assert (tmp_path / "a/results.csv").read_bytes() == (tmp_path / "b/results.csv").read_bytes()


def test_trouble_in_the_theory_does_not_cost_the_run(small, quick, monkeypatch):
    monkeypatch.setattr(job, "predictions", lambda *_: 1 / 0)
    row = quick(small, {"rounds": [5]}).iloc[0]
    assert row["status"] == "ok"
    assert row["note"].startswith("No theory: ZeroDivisionError")


class Threads(ThreadPoolExecutor):
    """Stands in for worker processes, which take seconds to start."""

    def __init__(self, job, count, threads):
        super().__init__(count)
        self.job, self.room, self.close = job, lambda: count, self.shutdown

    def submit(self, points):
        return super().submit(self.job.run, points, 1)

    def collect(self, future):
        return future.result()


def test_a_run_that_is_cut_short_for_the_workers_is_not_kept(small, quick, monkeypatch):
    """By default a study begins in this process. Here its time is up at the second look."""
    looks = iter([False])
    vary = {"rounds": [5000, 6000]}
    whole = quick(small, vary, theory=False)
    monkeypatch.setattr(pools._Until, "is_set", lambda _: next(looks, True))
    monkeypatch.setattr(sweeping, "cores", lambda: 2)
    monkeypatch.setattr(pools, "Processes", Threads)
    pd.testing.assert_frame_equal(quick(small, vary, workers=None, theory=False), whole)
