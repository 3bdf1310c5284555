"""The two ways in which the compiled stages are run: whole replicas at once, or stage by stage."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...agents.draws import derive
from ...agents.vectors import row
from ..kernels import kernel
from ..running.engine import Failure
from ..running.threads import split, spread
from . import rounds
from .rounds import Setup, State, Work


class Job(NamedTuple):
    """Take each span of replicas from round `start` to the stops, and fill the two arrays."""

    spans: list[tuple[int, int]]
    start: int
    stops: np.ndarray
    out: np.ndarray
    errors: np.ndarray
    """z̃ summed over each span, by span and stop."""


class Whole:
    """One kernel plays many rounds, and threads share the spans of replicas.

    With `interpreted`, the same equations run as plain Python.
    """

    def __init__(
        self, setup: Setup, draws: int, states: State, keys: np.ndarray, interpreted: bool
    ) -> None:
        self.setup, self.draws, self.fixed = setup, draws, (states, keys)
        self.idle = [Work.of(setup, draws)]
        examples = (0, 0), 0, np.empty(0, int), np.empty((0,) * 3), np.empty((0,) * 3)
        self.play: Callable[..., Failure] = (
            np.errstate(all="ignore")(rounds.play)
            if interpreted
            else kernel(rounds.play, setup, self.idle[0], *self.fixed, *examples)
        )

    def advance(self, job: Job, threads: int) -> list[Failure]:
        def play(group: int) -> Failure:
            work, spans = self.idle.pop(), job.spans
            failure = self.play(
                self.setup, work, *self.fixed, spans[group], *job[1:4], job.errors[group]
            )
            self.idle.append(work)
            return failure

        while len(self.idle) < min(threads, len(job.spans)):
            self.idle.append(Work.of(self.setup, self.draws))
        return [found for found in spread(play, range(len(job.spans)), threads) if found[0] >= 0]


class Staged:
    """Python calls each stage, so threads can share one round. It suits a long one."""

    def __init__(self, setup: Setup, draws: int, states: State, keys: np.ndarray) -> None:
        self.setup, self.states, self.keys = setup, states, keys
        self.work, state = Work.of(setup, draws), row(states, 0)
        self.draw = kernel(rounds.draw, setup, state, self.work, keys[0], 0, 0)
        self.exchange = kernel(rounds.exchange, setup, state, self.work, keys[0], 0, 0, 0)
        self.measure = kernel(rounds.measure, setup, state, np.empty(0), np.empty((0, 0)))

    def advance(self, job: Job, threads: int) -> list[Failure]:
        def run(group: int, replica: int) -> Failure | None:
            state, round = row(self.states, replica), job.start
            for place, stop in enumerate(job.stops):
                while round < stop:
                    key, round = derive(self.keys[replica], round), round + 1
                    if not self._round(state, key, threads):
                        return round, replica
                self.measure(self.setup, state, job.out[replica, place], job.errors[group, place])
            return None

        results = (run(g, replica) for g, span in enumerate(job.spans) for replica in range(*span))
        return [failure for failure in results if failure]

    def _round(self, state: State, key: Any, threads: int) -> bool:
        spans, fixed = split(len(state.present), 4 * threads), (self.setup, state, self.work, key)
        spread(lambda span: self.draw(*fixed, *span), spans, threads)
        spread(lambda span: self.exchange(*fixed, 0, *span), spans, threads)
        return all(spread(lambda span: self.exchange(*fixed, 1, *span), spans, threads))
