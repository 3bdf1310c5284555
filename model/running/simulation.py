"""`simulate`: run every replica of an experiment on the compiled driver."""

import time
from collections.abc import Callable
from threading import Event
from typing import Any

import numpy as np

from ...agents.errors import InputError
from .. import limits
from ..experiments.events import next_round
from ..experiments.experiment import Experiment, seed_from
from ..experiments.loading import Described, load
from .engine import Engine
from .results import Result
from .threads import cores

_SLICE_SECONDS = 0.2  # how long progress and a request to stop may have to wait
_SLICE_NUMBERS = 500_000  # measured in one slice, so that they are still in cache to be averaged


def simulate(
    experiment: Described = None,
    *,
    threads: int | None = None,
    progress: Callable[[int], object] | None = None,
    stop: Event | None = None,
    **settings: Any,
) -> Result:
    """Run an experiment, and give means over its replicas with their standard errors.

    `settings` are its keys, dotted or not, such as `replicas=200` or `network=graph`. All cores are
    used unless `threads` says otherwise, and the result is the same either way. `progress` is told
    each round reached. Setting `stop` ends the run early with what it has.
    """
    if threads is not None and threads < 1:
        raise InputError(f"threads: it must be 1 or more, and is {threads}.")
    if (rng := settings.pop("rng", None)) is not None:  # Mesa's word for it
        settings["seed"] = seed_from(rng)
    engine = load(experiment, settings).seeded().engine(threads or cores())
    return run(engine, progress, stop)


def run(
    engine: Engine, progress: Callable[[int], object] | None = None, stop: Event | None = None
) -> Result:
    """Take a new engine to the end of its experiment."""
    import pandas as pd

    series, steady, notes = play(engine, progress, stop)
    return Result(engine.experiment, pd.DataFrame(series), engine.agents(), steady, notes)


def play(
    engine: Engine, progress: Callable[[int], object] | None = None, stop: Event | None = None
) -> tuple[dict[str, np.ndarray], dict[str, float], list[str]]:
    """A run's series, steady values and notes, without the cost of making DataFrames."""
    experiment, notes = engine.experiment, engine.notes()
    wanted = recorded_rounds(experiment)
    record = _Record(engine, steady_from=experiment.rounds - experiment.rounds // 4)
    most_stops = max(_SLICE_NUMBERS // (experiment.replicas * len(engine.measures)), 1)
    length, done = 1, 0
    while done < len(wanted):
        event = next_round(experiment.events, engine.round + 1) or experiment.rounds
        end = min(engine.round + length, event, wanted[min(done + most_stops, len(wanted)) - 1])
        stops = wanted[done : np.searchsorted(wanted, end, side="right")]
        began, played = time.perf_counter(), end - engine.round
        measured = stops if end in stops[-1:] else np.append(stops, end)
        values = engine.advance(measured)
        pace = (time.perf_counter() - began) / max(played, 1)
        length = min(max(int(_SLICE_SECONDS / max(pace, 1e-9)), 1), 1000 * length)
        stopping = stop is not None and stop.is_set()
        kept = measured if stopping else stops
        record.add(kept, values[:, : len(kept)])
        done += len(stops)
        if progress:
            progress(engine.round)
        if stopping:
            break
        if engine.round == event < experiment.rounds:
            engine.apply_due()
            notes += [f"From round {event}: {n}" for n in engine.notes() if _is_new(n, notes)]
    return *record.columns(), notes


def _is_new(note: str, notes: list[str]) -> bool:
    return not any(earlier.endswith(note) for earlier in notes)


def recorded_rounds(experiment: Experiment) -> np.ndarray:
    """Every `record_every` rounds, and the first and last.

    By default a run of over 1,000 rounds keeps about that many evenly spaced rows, with a few
    hundred more that fill in a logarithmic axis and show each event.
    """
    last = experiment.rounds
    if experiment.record_every:
        limits.require_memory("Recording", 400 * last / experiment.record_every)
        return np.append(np.arange(0, last, experiment.record_every), last)
    if last <= 1000:
        return np.arange(last + 1)
    stride = min(
        s for d in range(8) for s in (2 * 10**d, 5 * 10**d, 10 * 10**d) if s >= last / 1000
    )
    early = np.outer(10 ** np.arange(len(str(stride))), np.arange(10, 100)).ravel()
    marked = [event.round + after for event in experiment.events for after in (0, 1)]
    rounds = np.concatenate([np.arange(0, last, stride), np.arange(10), early, marked, [last]])
    return np.unique(rounds[rounds <= last]).astype(np.int64)


class _Record:
    """The rows so far, and each replica's running sum over the last quarter of the run."""

    def __init__(self, engine: Engine, steady_from: int) -> None:
        self.engine = engine
        self.steady_from = steady_from
        self.rows: list[tuple[np.ndarray, ...]] = []
        self.steady_sum = np.zeros((engine.experiment.replicas, 1, len(engine.measures)))
        self.steady_rows = 0

    def add(self, rounds: np.ndarray, values: np.ndarray) -> None:
        if len(rounds):
            self.rows.append((rounds, *self.engine.summarise(values)))
        if (late := values[:, np.searchsorted(rounds, self.steady_from) :]).size:
            # Strictly in order, so that the sum does not depend on where the slices fell.
            terms = np.concatenate([self.steady_sum, late], axis=1)
            self.steady_sum = np.add.accumulate(terms, axis=1)[:, -1:]
            self.steady_rows += late.shape[1]

    def columns(self) -> tuple[dict[str, np.ndarray], dict[str, float]]:
        engine = self.engine
        rounds, means, errors = (np.concatenate(column) for column in zip(*self.rows, strict=True))
        series, steady = {"round": rounds}, {}
        late, late_errors = engine.summarise(self.steady_sum / max(self.steady_rows, 1))
        for column, name in enumerate(engine.measures):
            if not np.isnan(means[:, column]).all():
                series |= {name: means[:, column], f"{name}_se": errors[:, column]}
                if self.steady_rows:
                    steady[name] = float(late[0, column])
                    steady[f"{name}_se"] = float(late_errors[0, column])
        return series, steady
