"""Slow work goes to other processes, and the page does not wait for it."""

import os
import time
from concurrent.futures import Future

import numba
import pytest

from netgames.agents.errors import InputError
from netgames.apps.classroom import jobs, limits
from netgames.apps.classroom.run import build
from netgames.apps.classroom.workers import Inline, UncompiledError, Workers, without_compiling


class Held(Inline):
    """Workers that do nothing until they are told to."""

    shared = True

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

    workers = Held()
    visit = pupil("fixed-network", compilers=workers, builder=builder)
    assert visit.is_preparing and visit.run.model is None and len(visit.strategies) == 30
    assert "Wait" in visit.is_refused("presence", 0)
    visit.does("step")
    workers.finish()
    assert visit.catch_up() and visit.run.model.round == 1


def test_a_typed_cost_is_tried_in_a_worker_first(pupil):
    workers = Held()
    visit = pupil("fixed-network", "game.kind=formula&game.cost=s^2 - s", compilers=workers)
    assert visit.run.settings.game.kind == "linear-quadratic"
    workers.finish()
    visit.catch_up()
    assert visit.plays(300).strategies == pytest.approx(0.5)
    assert not visit.does("participation.probability", "0.5").run.experiment.events
    workers.finish()
    visit.catch_up()
    assert visit.run.marks() == [(300, "Chance of attending 0.5")]


def test_a_slow_or_huge_setting_is_refused(pupil, lessons, monkeypatch):
    visit = pupil("regret", "network.players=1000&network.mean_outage=5", compilers=Held())
    assert "fewer players" in visit.message.text and len(visit.strategies) == 10
    monkeypatch.setattr(limits, "BUILD_SECONDS", -1)
    with pytest.raises(InputError, match="too slow"):
        jobs.rehearse(lessons["regret"].experiment, timed=True)


def test_a_worker_that_overruns_is_replaced():
    workers = Workers(1)
    first = workers.submit(os.getpid).result()
    workers.seconds = 0.1
    with pytest.raises(InputError, match="too long"):
        workers.submit(time.sleep, 600).result()
    workers.seconds = 600
    assert workers.submit(os.getpid).result() not in (first, os.getpid())
