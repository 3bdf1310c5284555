"""Slow work, done where it cannot hold up other visitors."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from queue import SimpleQueue
from typing import Any

from numba.core import event

from ...agents.errors import InputError
from . import limits


class Inline:
    """Does each job at once. It suits a notebook, which has one user and their own classes."""

    shared = False

    def submit(self, job: Callable[..., Any], *arguments: Any) -> Future:
        future = Future()
        _settle(future, job, *arguments)
        return future


class Workers(Inline):
    """Processes that start on demand. One that outlasts its job's time is replaced."""

    shared = True

    def __init__(self, count: int, seconds: float = limits.JOB_SECONDS) -> None:
        self._queue: SimpleQueue = SimpleQueue()
        self.seconds = seconds
        for _ in range(count):
            threading.Thread(target=self._serve, daemon=True).start()

    def submit(self, job: Callable[..., Any], *arguments: Any) -> Future:
        self._queue.put((future := Future(), job, arguments))
        return future

    def _serve(self) -> None:
        pools = []

        def remotely(job: Callable[..., Any], arguments: tuple) -> Any:
            if not pools:
                pools.append(multiprocessing.get_context("spawn").Pool(1, _stand_back))
            try:
                return pools[0].apply_async(job, arguments).get(self.seconds)
            except multiprocessing.TimeoutError:
                pools.pop().terminate()
                raise InputError("That took too long. Try something smaller or simpler.") from None

        while True:
            future, job, arguments = self._queue.get()
            _settle(future, remotely, job, arguments)


def _settle(future: Future, job: Callable[..., Any], *arguments: Any) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job(*arguments))
        except Exception as error:
            future.set_exception(error)


def _stand_back() -> None:
    """Leave Ctrl-C and the first call on the processor to the server."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)


class UncompiledError(Exception):
    """A kernel is neither in memory nor on disk."""


_refusing = ContextVar("refusing", default=False)


class _Refusal(event.Listener):
    """Numba announces a compilation only after it has looked in its cache."""

    def on_start(self, event: Any) -> None:
        if _refusing.get():
            raise UncompiledError

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Refusal())


@contextmanager
def without_compiling(refuse: bool = True) -> Iterator[None]:
    """Raise `UncompiledError` in place of compiling, which holds a lock that all visitors need."""
    token = _refusing.set(refuse)
    try:
        yield
    finally:
        _refusing.reset(token)
