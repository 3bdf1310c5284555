"""What a compiled driver offers to `simulate` and to the Mesa models."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

import numpy as np

from ...agents.draws import replica_keys
from ...agents.errors import DivergenceError
from ...agents.vectors import row
from ..experiments.events import Event, Situation
from ..experiments.experiment import Experiment

if TYPE_CHECKING:
    import pandas as pd

BLOW_UP = 1e12
"""A run has diverged once a strategy is this many times the size of its start and its target."""

type Failure = tuple[int, int]
"""The round and the replica in which a run diverged."""


class Engine(ABC):
    """The state of every replica of a seeded experiment, in arrays, and the means to advance it."""

    measures: ClassVar[tuple[str, ...]]
    """The columns of the series, in the order in which `advance` gives them."""
    built: ClassVar[tuple[str, ...]] = ("world", "setup", "driver", "own", "_checked")
    """What is built from the situation, and so is not pickled."""
    state: Any
    """A record of arrays, each by replica."""

    def __init__(self, experiment: Experiment, threads: int = 1) -> None:
        assert experiment.seed is not None
        self.experiment = experiment
        self.threads = threads
        self.round = 0
        self.keys = replica_keys(experiment.seed, range(experiment.replicas))
        self.situation = Situation(experiment)
        self.failure: DivergenceError | None = None
        self._applied_in = -1
        self.start()
        self.situation.rehearse(self.check)
        self.apply_due()

    @abstractmethod
    def start(self) -> None:
        """Build the world of `self.situation`, and the state at round 0."""

    @abstractmethod
    def check(self, situation: Situation, event: Event) -> None:
        """Raise `InputError` if the run could not go on in the situation that `event` leaves."""

    @abstractmethod
    def change(self, situation: Situation, event: Event) -> None:
        """Carry on from the present state in a new situation."""

    @abstractmethod
    def advance(self, stops: np.ndarray) -> np.ndarray:
        """Play up to each round of `stops` in turn, and measure there.

        `stops` is an increasing int64 array that may begin with the present round. The result has
        shape (replicas, stops, measures). Raises `DivergenceError`.
        """

    @abstractmethod
    def agents(self) -> "pd.DataFrame":
        """The rows of `agents.csv`: where each agent stands now, over all replicas."""

    @cached_property
    def own(self) -> Any:
        """The state of the first replica, which is the one that a Mesa model shows."""
        return row(self.state, 0)

    def diverge(self, round: int, advice: str) -> NoReturn:
        """Stop for good."""
        self.round, self.failure = round, DivergenceError(round, advice)
        raise self.failure

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in self.built}

    def summarise(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The means and standard errors, each (stops, measures), of what `advance` gave."""
        return mean_and_error(values)

    def notes(self) -> list[str]:
        """What a user should know before trusting the run, in sentences. Cheap to work out."""
        return []

    def apply(self, event: Event) -> None:
        """Make a change now. If it is refused, the run is as it was."""
        situation = self.situation.after(event, self.round)
        self.check(situation, event)
        self.change(situation, event)
        self.situation = situation

    def apply_due(self) -> None:
        """Apply the experiment's events that fall on the present round, unless that is done."""
        if self._applied_in == self.round:
            return
        self._applied_in = self.round
        for event in self.experiment.events:
            if event.next_round(self.round) == self.round:
                self.apply(event)


def mean_and_error(samples: np.ndarray) -> tuple[Any, Any]:
    """The mean over axis 0 and its standard error, which one sample leaves unknown (NaN)."""
    count, mean = len(samples), samples.mean(axis=0, dtype=float)
    if count == 1:
        return mean, np.full_like(mean, np.nan)
    gaps = samples - mean
    return mean, np.sqrt(np.square(gaps, out=gaps).sum(axis=0) / (count * (count - 1)))
