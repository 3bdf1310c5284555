import os
import subprocess
import sys
from concurrent.futures import Future
from threading import Event

from hypothesis import given
from hypothesis import strategies as st

from netgames.model.studies import worker
from netgames.model.studies.job import Outcome
from netgames.model.studies.pools import dispatch


class Unreliable:
    """Workers that get through `reach` points of a batch, and die of any `fatal` one."""

    def __init__(self, workers, reach, fatal):
        self.workers, self.reach, self.fatal = workers, reach, fatal

    def room(self):
        return self.workers

    def submit(self, points):
        future = Future()
        future.set_result(points[: self.reach])
        return future

    def collect(self, future):
        points = future.result()
        return None if self.fatal & set(points) else [Outcome(p, "ok", "", {}) for p in points]


@given(st.integers(1, 4), st.integers(1, 9), st.sets(st.integers(0, 49).map(str), max_size=6))
def test_each_point_gets_one_outcome_and_only_the_fatal_ones_fail(workers, reach, fatal):
    points = list(map(str, range(50)))
    batches = dispatch(Unreliable(workers, reach, fatal), iter(points), Event())
    found = sorted((outcome.point, outcome.status) for batch in batches for outcome in batch)
    assert found == sorted((point, "failed" if point in fatal else "ok") for point in points)


def test_a_point_that_kills_its_worker_is_a_row_and_the_study_goes_on(small, quick, monkeypatch):
    def run(points, threads):  # it imports nothing, so that a new worker starts at once
        if '{"rounds": 2}' in points:
            os._exit(1)
        return [(point, "ok", "", {}, (), b"") for point in points]

    monkeypatch.setattr(worker, "run", run)
    table = quick(small, {"rounds": [1, 2, 3, 4, 5]}, workers=2)
    assert table["status"].tolist() == ["ok", "failed", "ok", "ok", "ok"]
    assert "worker died" in table["note"][1]


SCRIPT = """
from netgames.agents.rules.rule import Rule
from netgames.model import sweep

class Creep(Rule):
    kind: str = "creep"
    pace: float = 0.0

    def update(self, turn):
        return turn.strategy + self.pace

vary = {"rule.kind": ["creep"], "rule.pace": [0.1]}
settings = {"game.coupling": 0, "game.benefit": 1, "network.players": 4, "rounds": 5}
row = sweep(None, vary, workers=2, **settings).iloc[0]
print(row["status"], round(row["deviation"], 9), row["note"], sep="|")
"""


def test_a_script_with_no_guard_sends_its_own_rule_to_a_worker(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    status, deviation, note = done.stdout.strip().split("|")
    assert (status, deviation) == ("ok", "1.0")  # four players, each 0.5 short
    assert "slowly" not in note
