"""One run of a Mesa model, with what the app remembers of it."""

import time
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from mesa.time import Priority

from ...agents.errors import InputError
from ...model.experiments.events import next_round
from ...model.experiments.experiment import Experiment
from ...model.running.clock import RoundsModel
from . import limits
from .history import History
from .scenes.scene import Scene

ROUNDS_PER_STEP = 1024
"""Mesa's clock is run for fractions of a step. A power of two keeps them exact."""

type Builder = Callable[[Experiment], RoundsModel]


def build(experiment: Experiment) -> RoundsModel:
    from ... import model

    kind = "GradientPlay" if experiment.model == "gradient-play" else "CompetingDiffusion"
    rounds = -(-experiment.rounds // ROUNDS_PER_STEP) * ROUNDS_PER_STEP
    return getattr(model, kind)(experiment, rounds=rounds, rounds_per_step=ROUNDS_PER_STEP)


def _scene(experiment: Experiment, source: Callable[[], Any]) -> Scene:
    if experiment.model == "gradient-play":
        from .scenes.players import Players

        return Players(source)
    from .scenes.teams import Teams

    return Teams(source)


class Contest:
    """A visitor in one player's place, against a copy of the run in which it goes on learning."""

    def __init__(self, engine: Any, agent: int, span: tuple[float, float]) -> None:
        self.agent, self.span, self.began = agent, span, engine.round
        self.twin = deepcopy(engine)
        self._before = engine.own.regret_sum[agent]

    def catch_up(self, round: int) -> None:
        twin = self.twin
        while twin.round < round:
            due = next_round(twin.experiment.events, twin.round + 1)
            twin.advance(np.array([min(round, due or round)]))
            twin.apply_due()

    def scores(self, engine: Any) -> list[float]:
        """The mean regret of the visitor and of the learner, over the same draws."""
        rounds = engine.round - self.began or np.nan
        return [(e.own.regret_sum[self.agent] - self._before) / rounds for e in (engine, self.twin)]


class Run:
    """Given an experiment and no model, it is a picture of round 0 that needs nothing compiled."""

    def __init__(self, model: RoundsModel | Experiment) -> None:
        if isinstance(model, Experiment):
            engine = model.updated({"replicas": 1}).engine()
            self.model, self._experiment = None, model
            self.scene = _scene(model, lambda: engine)
            self.scene.has_links = False
        else:
            self.model = model
            self.scene = _scene(model.experiment, lambda: model.engine)
        limits.require_drawable(len(self.scene.labels))
        self.history = History(self.scene.engine.measures, len(self.scene.traces()[0]))
        self.contest: Contest | None = None
        self._seen = self.reach = (np.inf, -np.inf)
        """The span of the colours, which holds every strategy so far and the equilibrium."""
        self.look()

    @property
    def experiment(self) -> Experiment:
        """The settings at round 0, with every change since as an event."""
        return self.model.experiment if self.model else self._experiment

    @property
    def settings(self) -> Experiment:
        """The settings now in force."""
        return self.scene.engine.situation.experiment

    @property
    def round(self) -> int:
        return self.scene.engine.round

    def look(self) -> None:
        """Do all that drawing will need, so that whatever has to be compiled shows itself now."""
        self.scene.links(1)
        self.record()
        self.fit_colours()

    def record(self) -> None:
        names = self.history.measures[1:]
        readings = self.model.readings if self.model else dict.fromkeys(names, np.nan)
        values, targets, _ = self.scene.traces()
        self.history.add(np.concatenate([[self.round, *map(readings.get, names)], values, targets]))

    def fit_colours(self) -> None:
        """Colours keep their meaning unless the strategies leave their span."""
        shown = np.concatenate([self.scene.values(), self.scene.traces()[1]])
        low, high = min(np.nanmin(shown), self._seen[0]), max(np.nanmax(shown), self._seen[1])
        self._seen = low, high
        unit = 10 ** np.floor(np.log10(high - low or abs(high) or 1)) / 2
        first = np.floor(low / unit)
        self.reach = first * unit, max(np.ceil(high / unit), first + 1) * unit

    def play(self, rounds: int, seconds: float = np.inf) -> None:
        """Play so many rounds, or as many as there is time for."""
        model, history = self.model, self.history
        assert model is not None
        last, deadline = min(self.round + rounds, limits.ROUNDS), time.perf_counter() + seconds
        stride = 1
        while (round := self.round) < last:
            event = next_round(model.engine.experiment.events, round + 1) or last + 1
            stop = min(last, max(history.due, round + 1), event, round + stride)
            began, per_step = time.perf_counter(), model.rounds_per_step
            until = (int(model.time * per_step + 0.5) + stop - round) / per_step
            if stop == event:  # a round's row is measured before its event
                model.schedule_event(self.record, at=until, priority=Priority.HIGH)
            model.run_until(until)
            self.record()
            if self.round == event:
                history.mark(event)
            if self.contest:
                self.contest.catch_up(self.round)
            if (now := time.perf_counter()) > deadline:
                break
            stride = int(min(8 * stride, (deadline - now) * (stop - round) / (now - began))) + 1
        self.fit_colours()

    def apply(self, change: Mapping[str, Any]) -> None:
        """Make a change now, as an event that the download repeats."""
        assert self.model is not None
        if len(self.experiment.events) >= limits.EVENTS:
            raise InputError(f"A run can take {limits.EVENTS} changes. Press Reset to go on.")
        self.model.apply(change)
        self.history.mark(self.round)
        if self.contest and not {"hold", "release"} & change.keys():
            self.contest.twin.apply(self.experiment.events[-1])

    def marks(self) -> list[tuple[int, str]]:
        """The latest events so far."""
        now, found = self.round, []
        for event in self.experiment.events[-40:]:
            last = min(now, event.until or now) if event.every else min(now, event.round)
            rounds = range(event.round, last + 1, event.every or 1)[-40:]
            found += [(round, event.describe()[:36]) for round in rounds]
        return sorted(found)[-40:]
