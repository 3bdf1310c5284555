import subprocess
import sys
from concurrent.futures import Future
from threading import Event

from hypothesis import given
from hypothesis import strategies as st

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


SCRIPT = """
import os
from netgames.agents.rules.rule import Rule
from netgames.model import sweep

PARENT = os.getpid()

class Creep(Rule):
    kind: str = "creep"
    pace: float = 0.0

    def update(self, turn):
        return turn.strategy + self.pace

    def bind(self, setting):
        if self.pace == 0.3 and os.getpid() != PARENT:
            os._exit(1)
        return super().bind(setting)

vary = {"rule.kind": ["creep"], "rule.pace": [0.3, 0.1]}
settings = {"game.coupling": 0, "game.benefit": 1, "network.players": 4, "rounds": 5}
table = sweep(None, vary, workers=2, **settings)
print(*table["status"], round(table["deviation"][1], 9), *table["note"], sep="|")
"""


def test_a_script_with_no_guard_sweeps_its_own_rule_and_outlives_a_worker(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    first, second, deviation, died, note = done.stdout.strip().split("|")
    assert (first, second, deviation) == ("failed", "ok", "1.0")  # four players, each 0.5 short
    assert "worker died" in died
    assert "slowly" not in note
