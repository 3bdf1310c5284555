"""How long whole commands take, from a cold kernel cache and from a warm one."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .timing import Row, best_seconds, show


def command(line: str, folder: str) -> None:
    program = Path(sys.executable).with_name("netgames")
    settings = os.environ | {"NUMBA_CACHE_DIR": folder}
    subprocess.run(
        [program, *line.split()], cwd=folder, env=settings, capture_output=True, check=True
    )


def timed(line: str, folder: str, limit: float | None, note: str = "", repeats: int = 3) -> Row:
    (seconds,) = best_seconds(partial(command, line, folder), repeats=repeats)
    met = limit and seconds < limit
    return Row(f"`netgames {line}`{note}", show(seconds), show(limit) if limit else "", met)


def measure() -> Iterator[Row]:
    for name in "karate", "duel":
        with tempfile.TemporaryDirectory() as folder:
            yield timed(f"run {name}", folder, 20, ", the first time", repeats=1)
            yield timed(f"run {name}", folder, 3)
            yield timed(f"theory {name}", folder, None)
    with tempfile.TemporaryDirectory() as folder:
        yield timed("--help", folder, 0.3)
        yield timed("list", folder, None)
        yield timed("reproduce", folder, 120, ", the first time", repeats=1)
