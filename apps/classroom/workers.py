"""Slow work, done where it cannot hold up other visitors."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from multiprocessing.pool import Pool
from queue import SimpleQueue
from typing import Any, NamedTuple

import psutil
from numba.core import event

from ...agents.errors import InputError
from . import limits


class Inline:
    """Does each job at once. It suits a notebook, which has one user and their own classes."""

    def submit(self, job: Callable[..., Any], *arguments: Any) -> Future:
        future = Future()
        _settle(future, job, *arguments)
        return future


class Worker(Inline):
    """A process that starts on demand, and is replaced if it dies or a job outlasts `seconds`.

    They are seconds of processor time, so that a busy computer only makes a job late.
    """

    def __init__(self, seconds: float = limits.JOB_SECONDS) -> None:
        self.seconds = seconds
        self._queue: SimpleQueue = SimpleQueue()
        self._pool: Pool | None = None
        threading.Thread(target=self._serve, daemon=True).start()

    def submit(self, job: Callable[..., Any], *arguments: Any) -> Future:
        self._queue.put((future := Future(), job, arguments))
        return future

    def _serve(self) -> None:
        while True:
            future, job, arguments = self._queue.get()
            _settle(future, self._remotely, job, arguments)

    def _remotely(self, job: Callable[..., Any], arguments: tuple) -> Any:
        self._pool = self._pool or multiprocessing.get_context("spawn").Pool(1, _stand_back)
        process = psutil.Process(self._pool.apply(os.getpid))
        deadline = sum(process.cpu_times()[:2]) + self.seconds
        result = self._pool.apply_async(job, arguments)
        with suppress(psutil.NoSuchProcess):
            while not result.ready() and sum(process.cpu_times()[:2]) < deadline:
                result.wait(0.1)
        if result.ready():
            return result.get()
        self._pool.terminate()
        self._pool = None
        raise InputError("That was too much work. Try something smaller or simpler.")


class Staff(NamedTuple):
    """Who does which slow work. By default, the caller does it all."""

    compiler: Inline = Inline()
    """There is only one, so that no kernel is compiled twice."""
    examiner: Inline = Inline()
    """Tries out what visitors type or upload, which so holds up nobody's lesson."""
    theorist: Inline = Inline()
    shared: bool = False
    """Whether there are other visitors to think of."""


def _settle(future: Future, job: Callable[..., Any], *arguments: Any) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job(*arguments))
        except Exception as error:
            future.set_exception(error)


def _stand_back() -> None:
    """Leave signals to the server, which ends its workers, and give it the processor first."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)
        os.setpgrp()  # a pool whose process dies of the group's SIGTERM cannot be shut down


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
