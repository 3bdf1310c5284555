"""A job: all that a worker needs to turn a point into a row, with no disk in common."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from ...agents.errors import DivergenceError, InputError
from .. import limits
from ..experiments.experiment import Experiment
from ..running import simulation
from ..sources import Source
from ..theory.analysis import predictions
from .design import Point, describe
from .study import BUDGET, Study

VERSION = version("netgames")
BATCH_SECONDS = 0.25  # how long a finished point may wait for others, to be stored with them
MOST_ROWS = 1_000_000  # of one point's series
_POLICY = (
    "total_activity",
    "welfare",
    "optimal_welfare",
    "price_of_anarchy",
    "welfare_with_incentives",
)


class Outcome(NamedTuple):
    point: str
    """The point as JSON."""
    status: str
    """`ok`, `diverged` or `failed`."""
    note: str
    numbers: dict[str, Any]
    """All are numbers but the id of the key player."""
    columns: Sequence[str] = ()
    series: bytes = b""
    """Little-endian doubles, a column after another."""


@dataclass
class Job:
    study: Study
    experiment: Experiment
    """The study's experiment, with a seed."""
    files: dict[str, Source] = field(default_factory=dict)
    """The files that varied values name. They are read once, when the points are checked."""

    def at(self, point: Point) -> Experiment:
        """The experiment at a point."""

        def read(name: Any) -> Source:
            if str(name) not in self.files:
                holders = (key for key, value in point.items() if str(name) in str(value))
                folder = self.study.folders.get(next(holders, ""), Path())
                self.files[str(name)] = Source.read(folder / name)
            return self.files[str(name)]

        if not self.study.options.paired:
            digest = hashlib.sha256(repr((self.experiment.seed, sorted(point.items()))).encode())
            point = point | {"seed": int.from_bytes(digest.digest()[:6])}
        return self.experiment.updated({k: v for k, v in point.items() if k != BUDGET}, read)

    def check(self, point: Point, thoroughly: bool = True) -> None:
        """Refuse a point whose settings or events are wrong, without playing a round."""
        try:
            experiment = self.at(point)
            if BUDGET in point:
                _budget(point)
            rows = experiment.rounds / (experiment.record_every or experiment.rounds)
            limits.require("rounds / record_every", rows, MOST_ROWS)
            if thoroughly:  # whether every replica fits in memory is for the worker to say
                experiment.model_copy(update={"replicas": 1}).engine()
        except InputError as error:
            raise InputError(f"At {describe(point)}: {error}") from None
        except (ArithmeticError, MemoryError, np.linalg.LinAlgError):
            pass  # the settings are valid, and the point's row will say what became of it

    def is_whole(self, key: str, point: Point) -> bool:
        """Whether a key takes only integers, found by offering it a fraction."""
        try:
            self.check({key: 1.5} | {k: v for k, v in point.items() if k != key and _is_kind(v)})
        except InputError as error:
            return "integer" in str(error) or "whole number" in str(error)
        return False

    def run(self, points: Sequence[str], threads: int, stop: Event | None = None) -> list[Outcome]:
        """The outcomes of the first of these points: as many as are done in a short while."""
        outcomes, began = [], time.monotonic()
        for point in points:
            outcome = self._outcome(point, threads, stop)
            if stop and stop.is_set():  # the run may have been cut short
                break
            outcomes.append(outcome)
            if time.monotonic() - began > BATCH_SECONDS:
                break
        return outcomes

    def _outcome(self, point: str, threads: int, stop: Event | None) -> Outcome:
        numbers: dict[str, Any] = {}
        notes, columns, series, status, world = [], [], b"", "ok", None
        try:
            experiment = self.at(json.loads(point))
        except Exception as error:
            return Outcome(point, "failed", explain(error), {})
        if not self.study.options.paired:
            numbers["seed"] = experiment.seed or 0
        try:
            engine: Any = experiment.engine(threads)
            world = None if experiment.events else engine.world
            measured, steady, notes = simulation.play(engine, stop=stop)
            columns, table = list(measured), np.array(list(measured.values()), "<f8")
            series = table.tobytes()
            numbers |= dict(zip(columns[1:], table[1:, -1].tolist(), strict=True))
            numbers |= {f"steady_{name}": value for name, value in steady.items()}
        except Exception as error:  # one point's trouble must not end a study of days
            status = "diverged" if isinstance(error, DivergenceError) else "failed"
            notes.append(explain(error))
        extras = {
            "theory": lambda: {
                name: float(v) for name, v in predictions(experiment, world).items()
            },
            "policy": lambda: _policy(world or experiment.world(), json.loads(point), notes),
        }
        for extra, answers in extras.items():
            try:
                if getattr(self.study.options, extra) and not (stop and stop.is_set()):
                    numbers |= {f"{extra}_{name}": value for name, value in answers().items()}
            except Exception as error:
                notes.append(f"No {extra}: {explain(error)}")
        note = " ".join(each if each.endswith((".", "?")) else f"{each}." for each in notes)
        return Outcome(point, status, note, numbers, columns, series)


def _policy(world: Any, point: Point, notes: list[str]) -> dict[str, Any]:
    """The policy answers that fit in a cell."""
    from ..theory.gradient_play.policy import Policy

    policy = Policy(world)
    answers = policy.summary(_budget(point))
    notes += policy.notes
    numbers = {k: float(answers[k]) for k in _POLICY if answers[k] is not None}
    player = answers["key_player"]
    return numbers if player is None else numbers | {"key_player": str(player)}


def _budget(point: Point) -> float:
    from ..theory.gradient_play.policy import require_budget

    if not isinstance(budget := point.get(BUDGET, 1.0), int | float):
        raise InputError("budget: it must be a number.")
    require_budget(budget)
    return budget


def explain(error: BaseException) -> str:
    ours = isinstance(error, InputError | DivergenceError)
    return str(error) if ours else f"{type(error).__name__}: {error}"[:500]


def _is_kind(value: Any) -> bool:
    """Text and tables may decide which keys exist. A number might itself be a wrong fraction."""
    return isinstance(value, str | dict)
