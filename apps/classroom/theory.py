"""The theory beside a run, which is worked out elsewhere and arrives when it is ready."""

from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...model.experiments.events import Situation
from ...model.theory.findings import Curve
from . import jobs
from .run import Run
from .workers import Inline

_FIRST_HORIZON, _LAST_HORIZON = 3_000, 3_000_000
_MOST_SPELLS = 20


class Inquiry:
    """One question to a worker. The last answer stands until the next one arrives."""

    def __init__(self) -> None:
        self.future: Future | None = None
        self.answer: Any = None
        self.error: BaseException | None = None

    def ask(self, worker: Inline, job: Any, *arguments: Any) -> None:
        self.cancel()
        self.future = worker.submit(job, *arguments)

    def cancel(self) -> None:
        if self.future:
            self.future.cancel()
        self.future = None

    def arrived(self) -> bool:
        """Take in the answer, if there is a new one."""
        if not (self.future and self.future.done()):
            return False
        self.error = self.future.exception()
        self.answer, self.future = None if self.error else self.future.result(), None
        return True


@dataclass
class Spell:
    """The rounds from one event to the next."""

    start: int
    situation: Situation
    inquiry: Inquiry
    horizon: int = 0

    @property
    def is_plain(self) -> bool:
        """Whether the settings tell the whole story."""
        return not (self.situation.away or self.situation.held or self.situation.links)


class Theory:
    def __init__(self, run: Run, theorist: Inline) -> None:
        self.run, self.theorist = run, theorist
        self.spells: list[Spell] = []
        self.policy = Inquiry()
        self._advised: Any = None

    @property
    def inquiries(self) -> list[Inquiry]:
        return [self.policy, *(spell.inquiry for spell in self.spells)]

    @property
    def is_waiting(self) -> bool:
        return any(inquiry.future for inquiry in self.inquiries)

    def cancel(self) -> None:
        for inquiry in self.inquiries:
            inquiry.cancel()

    def follow(self, budget: float | None) -> bool:
        """Keep up with the run, and with policy if there is a budget. Says if there is news."""
        run, situation = self.run, self.run.scene.engine.situation
        news = not self.spells or self.spells[-1].situation is not situation
        if news:
            for spell in self.spells[1:]:
                spell.inquiry.cancel()
            start = max((round for round, _ in run.marks()), default=0)
            self.spells.append(Spell(start, situation, Inquiry()))
            del self.spells[:-_MOST_SPELLS]
        spell = self.spells[-1]
        horizon = 2 if spell.start else spell.horizon or _FIRST_HORIZON
        while not spell.start and horizon < min(1.5 * run.round, _LAST_HORIZON):
            horizon *= 10
        if horizon != spell.horizon:
            spell.horizon = horizon
            spell.inquiry.ask(self.theorist, jobs.study, situation.experiment, horizon)
        if budget is not None and self._advised != (spell.inquiry, budget):
            self._advised = spell.inquiry, budget
            self.policy.ask(self.theorist, jobs.advise, situation, budget)
        return sum(inquiry.arrived() for inquiry in self.inquiries) > 0 or news

    def curves(self, measure: str, last: float) -> list[tuple[np.ndarray, Curve]]:
        """Rounds and values up to `last`. After an event, only the steady levels still apply."""
        found = []
        for spell, following in zip(self.spells, [*self.spells[1:], None], strict=False):
            findings, end = spell.inquiry.answer, following.start if following else last
            for curve in findings.curves if findings and spell.is_plain else ():
                if curve.measure != measure:
                    continue
                rounds, values = findings.rounds, curve.values
                if curve.kind == "limit" and values[0] == values[-1]:
                    rounds, values = np.array([spell.start or 1, end]), values[:2]
                elif spell.start:
                    continue
                elif (count := rounds.searchsorted(end)) < len(rounds):
                    values = np.append(values[:count], np.interp(end, rounds, values))
                    rounds = np.append(rounds[:count], end)
                found.append((rounds, curve._replace(values=values)))
        return found
