"""What the benchmarks share: a row of the table, and fair timing."""

import multiprocessing
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil
from threadpoolctl import threadpool_limits


class Row(NamedTuple):
    workload: str
    measured: str
    target: str
    met: bool | None
    """None where there is no target."""


def best_seconds(*jobs: Callable[[], object], repeats: int = 3) -> list[float]:
    """Each job's best time. They take turns, so that a slow spell falls on all of them alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for position, job in enumerate(jobs):
            began = time.perf_counter()
            job()
            best[position] = min(best[position], time.perf_counter() - began)
    return best


def show(seconds: float) -> str:
    """A duration to three figures, in its natural unit."""
    unit, size = next(
        (unit, size)
        for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))
        if seconds >= size or unit == "ns"
    )
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def ratio_row(workload: str, ours: float, theirs: dict[str, float], target: float) -> Row:
    """Our time against the fastest of the baselines."""
    ratio = min(theirs.values()) / ours
    others = ", ".join(f"{name} {show(seconds)}" for name, seconds in theirs.items())
    return Row(
        workload, f"{ratio:,.1f}× ({show(ours)}; {others})", f"{target:,g}×", ratio >= target
    )


def one_core() -> None:
    """Confine this process, and every thread pool that it has or will start, to one core."""
    core = {max(os.sched_getaffinity(0))}
    for thread in psutil.Process().threads():
        os.sched_setaffinity(thread.id, core)
    threadpool_limits(1)


def _timed(job: Callable[[], object]) -> tuple[float, float]:
    seconds = best_seconds(job, repeats=1)[0]
    status = Path("/proc/self/status").read_text()  # ru_maxrss would count the parent's peak too
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9, seconds


def peak_gigabytes(job: Callable[[], object]) -> tuple[float, float]:
    """The peak memory and the seconds of a job, in a fresh process."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_timed, (job,))
