"""Handing points to workers in batches, and carrying on when a worker dies."""

import os
import time
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, Protocol

from loky import BrokenProcessPool, ProcessPoolExecutor

from . import worker
from .job import Job, Outcome
from .shipping import pack, serial_algebra

_LARGEST_BATCH = 256
_DIED = "The worker died while it ran this point. It may have run out of memory."


class Pool(Protocol):
    def room(self) -> int:
        """How many batches should be under way."""
        ...

    def submit(self, points: Sequence[str]) -> Any:
        """A future of what `Job.run` gives."""
        ...

    def collect(self, future: Any) -> list[Outcome] | None:
        """The outcomes of a future that is done, or None if its worker died."""
        ...


def dispatch(pool: Pool, points: Iterator[str], stop: Event) -> Iterator[list[Outcome]]:
    """Yield outcomes as they come. Only the points that are under way are held in memory.

    When a worker dies, each of its points is tried alone, and fails if a worker dies again.
    """
    running: dict[Any, tuple[list[str], bool]] = {}
    done: SimpleQueue[Any] = SimpleQueue()
    unreached: deque[str] = deque()
    suspects: deque[str] = deque()
    size, outcomes = 1, []
    while not stop.is_set():
        for _ in range(pool.room() - len(running)):
            unreached.extend(islice(points, max(size - len(unreached), 0)))
            alone = bool(suspects)
            source, count = (suspects, 1) if alone else (unreached, min(size, len(unreached)))
            if batch := [source.popleft() for _ in range(count)]:
                running[future := pool.submit(batch)] = batch, alone
                future.add_done_callback(done.put)
        yield outcomes  # only now, so that the workers are busy while these are stored
        if not running:
            return
        try:
            future, outcomes = done.get(timeout=0.2), []
        except Empty:
            outcomes = []
            continue
        batch, alone = running.pop(future)
        if (finished := pool.collect(future)) is not None:
            outcomes, size = finished, min(2 * len(finished), _LARGEST_BATCH)
            unreached.extendleft(reversed(batch[len(finished) :]))
        elif alone:
            outcomes = [Outcome(batch[0], "failed", _DIED, {})]
        else:
            suspects.extend(batch)
    yield outcomes


class _Until(Event):
    """Set when another event is, or when the time is up."""

    def __init__(self, stop: Event, seconds: float) -> None:
        super().__init__()
        self.stop, self.deadline = stop, time.monotonic() + seconds

    def is_set(self) -> bool:
        return self.stop.is_set() or time.monotonic() > self.deadline


def run_here(
    job: Job, points: Iterator[str], threads: int, stop: Event, seconds: float
) -> Iterator[list[Outcome]]:
    """Run points in this process, for so many seconds at most."""
    until, batch = _Until(stop, seconds), []
    with serial_algebra():
        while not until.is_set():
            batch += islice(points, _LARGEST_BATCH - len(batch))
            if not batch:
                return
            yield (outcomes := job.run(batch, threads, until))
            del batch[: len(outcomes)]


class Processes:
    """Local workers. Each has its own executor, so that one's death is not the others'.

    loky does not run the user's script again in a worker, so a notebook or a script with no
    `__main__` guard works.
    """

    def __init__(self, job: Job, count: int, threads: int) -> None:
        self.packed, self.threads = pack(job), threads
        self.idle = [self._new() for _ in range(count)]
        self.busy: dict[Any, ProcessPoolExecutor] = {}

    def _new(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(
            max_workers=1,
            initializer=worker.start,
            initargs=(self.packed, os.getpid()),
            # loky would take Numba's growth for a leak, and BLAS would start a thread per core.
            env={"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15", "OPENBLAS_NUM_THREADS": "1"},
        )

    def room(self) -> int:
        return len(self.idle) + len(self.busy)

    def submit(self, points: Sequence[str]) -> Any:
        try:
            future = self.idle[-1].submit(worker.run, points, self.threads)
        except BrokenProcessPool:  # its worker has died, in the last batch or since
            self.idle[-1] = self._new()
            future = self.idle[-1].submit(worker.run, points, self.threads)
        self.busy[future] = self.idle.pop()
        return future

    def collect(self, future: Any) -> list[Outcome] | None:
        self.idle.append(self.busy.pop(future))
        return None if isinstance(future.exception(), BrokenProcessPool) else future.result()

    def close(self) -> None:
        for executor in (*self.idle, *self.busy.values()):
            executor.shutdown(kill_workers=True)
