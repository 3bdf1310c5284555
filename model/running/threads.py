"""Spread kernels, which release the GIL, over the cores, and keep linear algebra on one."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import pairwise

import psutil
from threadpoolctl import ThreadpoolController


def cores() -> int:
    """The cores that this process may use, or NUMBA_NUM_THREADS if that is set."""
    if (stated := os.environ.get("NUMBA_NUM_THREADS", "")).isdecimal():
        return max(int(stated), 1)
    affinity = getattr(psutil.Process(), "cpu_affinity", None)  # macOS has none
    return len(affinity()) if affinity else os.cpu_count() or 1


def split(count: int, pieces: int) -> list[tuple[int, int]]:
    """`range(count)` as at most `pieces` even spans (first, last)."""
    pieces = max(min(pieces, count), 1)
    return list(pairwise(count * piece // pieces for piece in range(pieces + 1)))


def spread[T, R](work: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """`[work(item) for item in items]`, shared among threads, of which the caller is one."""
    if threads == 1 or len(items) == 1:
        return [work(item) for item in items]
    results: dict[int, R] = {}
    queue = iter(list(enumerate(items)))

    def serve() -> None:
        for position, item in queue:
            results[position] = work(item)

    others = [_pool(os.getpid()).submit(serve) for _ in range(min(threads, len(items)) - 1)]
    try:
        serve()
    finally:
        wait(others)
    for other in others:
        other.result()
    return [results[position] for position in range(len(items))]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked child does not inherit its parent's threads."""
    return ThreadPoolExecutor(max_workers=1024, thread_name_prefix="netgames")


@contextmanager
def one_thread() -> Iterator[None]:
    """Our products and factorisations gain little from BLAS's threads, and crawl on busy cores."""
    with _libraries(len(sys.modules)).limit(limits=1, user_api="blas"):
        yield


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import can bring a new one."""
    return ThreadpoolController()
