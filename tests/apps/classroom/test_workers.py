"""Slow work goes to other processes, and the page does not wait for it."""

import os
import time
from concurrent.futures import Future

import numba
import pytest

from netgames.agents.errors import InputError
from netgames.apps.classroom import jobs, limits
from netgames.apps.classroom.run import build
from netgames.apps.classroom.workers import (
    Inline,
    Staff,
    UncompiledError,
    Worker,
    without_compiling,
)

pytestmark = pytest.mark.xdist_group("classroom")  # so that each kernel is compiled once


class Held(Inline):
    """A worker that does nothing until it is told to."""

    def __init__(self):
        self.jobs = []

    def submit(self, job, *arguments):
        self.jobs.append((future := Future(), job, arguments))
        return future

    def finish(self):
        future, job, arguments = self.jobs.pop()
        future.set_result(job(*arguments))


def test_compiling_is_refused_but_what_is_compiled_runs():
    double = numba.njit(lambda x: 2 * x)
    with pytest.raises(UncompiledError), without_compiling():
        double(1)
    assert double(1) == 2
    with without_compiling():
        assert double(2) == 4


def test_round_0_is_shown_while_a_worker_compiles(pupil):
    def builder(experiment):
        numba.njit(lambda: 0)()  # stands for a kernel that is not on disk
        return build(experiment)

    compiler = Held()
    visit = pupil("fixed-network", staff=Staff(compiler, shared=True), builder=builder)
    assert visit.is_preparing and visit.run.model is None and len(visit.strategies) == 30
    assert "Wait" in visit.is_refused("presence", 0)
    visit.does("step")
    compiler.finish()
    assert visit.catch_up() and visit.run.model.round == 1


def test_a_typed_cost_is_tried_in_a_worker_first(pupil):
    staff = Staff(examiner=(examiner := Held()), shared=True)
    visit = pupil("mean-network", "game.cost=s^2/2 - s*(1 %2B 6*z)", staff=staff)
    assert "tanh" in visit.run.settings.game.cost
    examiner.finish()
    visit.catch_up()
    assert "tanh" not in visit.run.settings.game.cost
    assert not visit.plays(300).does("participation.probability", "0.4").run.experiment.events
    examiner.finish()
    visit.catch_up()
    assert visit.run.marks() == [(300, "Chance of attending 0.4")]


def test_a_slow_or_huge_setting_is_refused(pupil, lessons, monkeypatch):
    visit = pupil("regret", "network.players=1000&network.mean_outage=5", staff=Staff(shared=True))
    assert "fewer players" in visit.message.text and len(visit.strategies) == 10
    visit.does("network.players", "1000").does("cut", 0)
    assert "fewer players" in visit.is_refused("inspect", 1)
    monkeypatch.setattr(limits, "BUILD_SECONDS", -1)
    with pytest.raises(InputError, match="too slow"):
        jobs.rehearse(lessons["regret"].experiment, timed=True)


def test_a_worker_is_replaced_if_it_overruns_or_dies_and_not_if_it_is_kept_waiting():
    worker = Worker(seconds=0.2)
    first = worker.submit(os.getpid).result()
    worker.submit(time.sleep, 0.5).result()
    assert worker.submit(os.getpid).result() == first != os.getpid()
    for job in (sum, range(10**15)), (os._exit, 1):
        with pytest.raises(InputError, match="too much work"):
            worker.submit(*job).result()
