"""The two ways in which the compiled stages are run: whole replicas at once, or stage by stage."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...agents.compiled import Record
from ...agents.draws import derive
from ...agents.vectors import row
from ..kernels import kernel
from ..running.engine import Failure
from ..running.threads import split, spread
from . import rounds
from .rounds import Setup, State


class Whole:
    """One kernel plays many rounds, and threads share the replicas. It suits a short round."""

    def __init__(self, setup: Setup, sampler: Record, states: State, keys: np.ndarray) -> None:
        self.fixed = setup, sampler, states, keys
        self.play = kernel(
            rounds.play, *self.fixed, (0, 0), 0, np.empty(0, int), np.empty((0,) * 3)
        )

    def advance(
        self, start: int, stops: np.ndarray, out: np.ndarray, threads: int
    ) -> list[Failure]:
        if len(out) == 1:
            results = [self.play(*self.fixed, (0, 1), start, stops, out)]
        else:
            spans = split(len(out), 4 * threads if threads > 1 else 1)
            results = spread(
                lambda span: self.play(*self.fixed, span, start, stops, out), spans, threads
            )
        return [failure for failure in results if failure[0] >= 0]


class Staged:
    """Python calls each stage, so threads can share one round. It suits a long one.

    The spans depend on the population alone, and so the sums do not depend on the threads. With
    `interpreted`, the game and the rule run as plain Python.
    """

    def __init__(
        self, setup: Setup, sampler: Record, states: State, keys: np.ndarray, interpreted: bool
    ) -> None:
        self.setup, self.sampler, self.states, self.keys = setup, sampler, states, keys
        self.spans = split(len(setup.scale), min(2 * (len(setup.scale) >> 15), 64))
        state, key = row(states, 0), keys[0]
        self.announce = kernel(rounds.announce, setup.attendance, setup.form, state, key, 0, 0)
        self.sense = kernel(rounds.sense, sampler, setup.form, state, key, 0)
        self.respond: Callable[..., Any] = rounds.respond
        self.tally: Callable[..., Any] = rounds.tally
        if not interpreted:
            self.respond = kernel(rounds.respond, setup, state, key, 0, 0, 0)
            self.tally = kernel(rounds.tally, setup, state, 0, 0)

    def advance(
        self, start: int, stops: np.ndarray, out: np.ndarray, threads: int
    ) -> list[Failure]:
        across, within = (threads, 1) if len(out) % threads == 0 else (1, threads)

        def run(replica: int) -> Failure | None:
            state, round = row(self.states, replica), start
            for position, stop in enumerate(stops):
                while round < stop:
                    round += 1
                    if not self._round(
                        state, derive(self.keys[replica], round - 1), round - 1, within
                    ):
                        return round, replica
                out[replica, position] = self._measures(state, round, within)
            return None

        with np.errstate(all="ignore"):
            return [failure for failure in spread(run, range(len(out)), across) if failure]

    def _round(self, state: State, key: Any, round: int, threads: int) -> bool:
        setup, form, spans = self.setup, self.setup.form, self.spans
        spread(
            lambda span: self.announce(setup.attendance, form, state, key, *span), spans, threads
        )
        parts = range(self.sampler.parts())
        spread(lambda part: self.sense(self.sampler, form, state, key, part), parts, threads)
        return all(
            spread(lambda span: self.respond(setup, state, key, round, *span), spans, threads)
        )

    def _measures(self, state: State, round: int, threads: int) -> tuple[float, ...]:
        tallies = spread(lambda span: self.tally(self.setup, state, *span), self.spans, threads)
        *sums, worst = zip(*tallies, strict=True)
        return rounds.measures((*map(sum, sums), max(worst)), len(self.setup.scale), round)
