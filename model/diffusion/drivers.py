"""The two ways in which the compiled stages are run: whole replicas at once, or stage by stage."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...agents.draws import derive
from ...agents.vectors import row
from ..kernels import kernel
from ..running.threads import split, spread
from . import rounds
from .rounds import Setup, State, Work

type Failure = tuple[int, int]
"""The round and the replica in which a run diverged."""


class Whole:
    """One kernel plays many rounds, and threads share the replicas.

    With `interpreted`, the same equations run as plain Python.
    """

    def __init__(
        self, setup: Setup, draws: int, states: State, keys: np.ndarray, interpreted: bool
    ) -> None:
        self.setup, self.draws, self.fixed = setup, draws, (states, keys)
        self.idle = [Work.of(setup, draws)]
        examples = (0, 0), 0, np.empty(0, int), np.empty((0,) * 3)
        self.play: Callable[..., Failure] = (
            np.errstate(all="ignore")(rounds.play)
            if interpreted
            else kernel(rounds.play, setup, self.idle[0], *self.fixed, *examples)
        )

    def advance(
        self, start: int, stops: np.ndarray, out: np.ndarray, threads: int
    ) -> list[Failure]:
        def play(span: tuple[int, int]) -> Failure:
            work = self.idle.pop()
            try:
                return self.play(self.setup, work, *self.fixed, span, start, stops, out)
            finally:
                self.idle.append(work)

        if len(out) == 1:
            results = [play((0, 1))]
        else:
            while len(self.idle) < min(threads, len(out)):
                self.idle.append(Work.of(self.setup, self.draws))
            results = spread(play, split(len(out), 4 * threads if threads > 1 else 1), threads)
        return [failure for failure in results if failure[0] >= 0]


class Staged:
    """Python calls each stage, so threads can share one round. It suits a long one."""

    def __init__(self, setup: Setup, draws: int, states: State, keys: np.ndarray) -> None:
        self.setup, self.states, self.keys = setup, states, keys
        self.work, state = Work.of(setup, draws), row(states, 0)
        self.draw = kernel(rounds.draw, setup, state, self.work, keys[0], 0, 0)
        self.exchange = kernel(rounds.exchange, setup, state, self.work, keys[0], 0, 0, 0)
        self.measure = kernel(rounds.measure, setup, state, np.empty(0))

    def advance(
        self, start: int, stops: np.ndarray, out: np.ndarray, threads: int
    ) -> list[Failure]:
        def run(replica: int) -> Failure | None:
            state, round = row(self.states, replica), start
            for position, stop in enumerate(stops):
                while round < stop:
                    key, round = derive(self.keys[replica], round), round + 1
                    if not self._round(state, key, threads):
                        return round, replica
                self.measure(self.setup, state, out[replica, position])
            return None

        return [failure for failure in map(run, range(len(out))) if failure]

    def _round(self, state: State, key: Any, threads: int) -> bool:
        spans, fixed = split(len(state.present), threads), (self.setup, state, self.work, key)
        spread(lambda span: self.draw(*fixed, *span), spans, threads)
        spread(lambda span: self.exchange(*fixed, 0, *span), spans, threads)
        return all(spread(lambda span: self.exchange(*fixed, 1, *span), spans, threads))
