"""A local worker process. Nothing heavy is imported until it is safe from Ctrl-C."""

import os
import signal
import threading
import time
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import psutil

if TYPE_CHECKING:
    from .job import Job, Outcome

_packed = b""


def start(packed: bytes, parent: int) -> None:
    global _packed
    _packed = packed
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches us too, and the parent decides
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()


def run(points: Sequence[str], threads: int) -> "list[Outcome]":
    return _job().run(points, threads)


@cache
def _job() -> "Job":
    from .shipping import unpack

    return unpack(_packed)


def _follow(parent: int) -> None:
    """A study that is killed must not leave its workers playing on for hours."""
    try:
        study = psutil.Process(parent)
        while study.status() != psutil.STATUS_ZOMBIE:  # whoever killed it may be waiting for us
            time.sleep(0.2)
    finally:
        os._exit(1)
