"""The runs behind the gradient-play figures. Each is made once, and shared among the figures."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...model.experiments.loading import load
from ...model.running.threads import cores
from ...model.theory.gradient_play.bounds import DELTA, Bounds
from ...model.theory.gradient_play.moments import Moments
from ...model.theory.gradient_play.stage import regret_floor

THETA = 0.25
OFF_EQUILIBRIUM = 0.25
_COUPLING, _LINK, _PRESENCE, _BENEFITS, _HIGH = 0.5, 0.5, 0.5, (0.7, 1.3), 2.0


class Steps(NamedTuple):
    """A kind of step size, with its one parameter."""

    kind: str
    parameter: str
    value: float

    def settings(self) -> dict[str, Any]:
        return {"kind": self.kind, self.parameter: float(self.value)}


ALMOST_SURE = Steps("almost-sure", "theta", THETA)
COROLLARY = Steps("corollary", "exponent", 1.0)


class Stage(NamedTuple):
    """Draws of a single round, with a row for each draw and a column for each player."""

    perturbation: np.ndarray
    """w of (13)."""
    stray: np.ndarray
    """|z_i − E z_i|."""
    regret: np.ndarray


class Regrets(NamedTuple):
    """At s¹, s², ..., with a row for each run."""

    distance: np.ndarray
    mean: np.ndarray
    worst: np.ndarray


class Players:
    def __init__(self, seed: int, quick: bool) -> None:
        self.seed = seed
        self.sizes = np.array([10, 30, 100] if quick else [10, 30, 100, 300])
        self.runs, self.rounds = (40, 3_000) if quick else (200, 30_000)
        self.draws = 200_000 if quick else 1_000_000
        """Of the stage game, times the number of players."""
        self.regret_rounds = _spread(self.rounds // 3)
        self.stage, self.distances = cache(self._stage), cache(self._distances)
        self.regrets, self.bounds = cache(self._regrets), cache(self._bounds)

    @property
    def settings(self) -> dict[str, Any]:
        return self._settings(COROLLARY, self.sizes[0])

    def describe(self) -> str:
        return (
            "The paper has no simulations, so the game is ours. Player i has the cost "
            f"s²/2 + ({_COUPLING} z − bᵢ) s on [0, {_HIGH:g}], with bᵢ evenly spaced from "
            f"{_BENEFITS[0]} to {_BENEFITS[1]}, and starts at 0. In each round a directed link "
            f"is up with probability {_LINK}, and a player joins with probability {_PRESENCE}. "
            f"Unless a figure varies N, there are {self.sizes[0]} players and {self.runs} runs. "
            f"The bounds take δ = {DELTA}."
        )

    # What theory says

    def _bounds(self, steps: Steps = COROLLARY, size: int = 0) -> Bounds:
        return Bounds(self._experiment(steps, size).world())

    def scaled_limit(self, steps: Steps) -> float:
        return Moments(self.bounds(steps).world).scaled_limit()

    def regret_floor(self, size: int = 0) -> float:
        floor = regret_floor(self.bounds(size=size).world)
        assert floor is not None
        return floor.all_rounds

    # What the runs do

    def _stage(self, size: int, at_equilibrium: bool = True) -> Stage:
        """The engine plays one round, with a step so small that no player reaches a boundary."""
        step, s = 1e-3, np.full(size, OFF_EQUILIBRIUM)
        if at_equilibrium:
            s = np.asarray(self.bounds(size=size).world.equilibrium.strategies)
        steps = Steps("constant", "scale", step)
        engine = self._engine(steps, size, start=s, replicas=self.draws // size)
        engine.advance(np.array([1]))
        expected = _LINK * _PRESENCE * (s.sum() - s) / size
        gradient = s + _COUPLING * expected - np.linspace(*_BENEFITS, size)
        perturbation = (s - engine.state.strategy) / (step * _PRESENCE) - gradient
        return Stage(perturbation, np.abs(engine.state.aggregate - expected), engine.state.regret)

    def _distances(self, steps: Steps) -> tuple[np.ndarray, np.ndarray]:
        """Some rounds, and each run's ‖s − s̄‖ at them."""
        rounds = _spread(self.rounds)
        return rounds, self._measure(steps, rounds)["deviation"]

    def _regrets(self, steps: Steps) -> Regrets:
        """The round that is played at s^k is recorded with s^(k+1)."""
        found = self._measure(steps, np.arange(1, self.regret_rounds[-1] + 2))
        return Regrets(
            found["deviation"][:, :-1], found["regret"][:, 1:], found["max_regret"][:, 1:]
        )

    def one_run(self, steps: Steps, rounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The strategies at each round, and the equilibrium."""
        engine, path = self._engine(steps, replicas=1), []
        for round in rounds:
            engine.advance(np.array([round]))
            path.append(engine.state.strategy[0].copy())
        return np.array(path), engine.world.equilibrium.strategies

    def _measure(self, steps: Steps, rounds: np.ndarray) -> Mapping[str, np.ndarray]:
        engine = self._engine(steps)
        return dict(zip(engine.measures, np.moveaxis(engine.advance(rounds), 2, 0), strict=False))

    def _engine(self, steps: Steps, size: int = 0, **changes: Any) -> Any:
        return self._experiment(steps, size).updated(changes).engine(cores())

    def _experiment(self, steps: Steps, size: int) -> Any:
        return load(self._settings(steps, size or self.sizes[0]))

    def _settings(self, steps: Steps, size: int) -> dict[str, Any]:
        benefits = np.linspace(*_BENEFITS, size).tolist()
        return {
            "model": "gradient-play",
            "rounds": self.rounds,
            "replicas": self.runs,
            "seed": self.seed,
            "start": 0.0,
            "game": {
                "kind": "linear-quadratic",
                "curvature": 1.0,
                "coupling": _COUPLING,
                "benefit": benefits,
            },
            "strategies": {"kind": "box", "low": 0.0, "high": _HIGH},
            "network": {
                "kind": "erdos-renyi",
                "players": int(size),
                "link_probability": _LINK,
                "directed": True,
                "normalize": "population",
            },
            "participation": {"probability": _PRESENCE},
            "steps": steps.settings(),
        }


def _spread(last: int) -> np.ndarray:
    """Rounds that fill a logarithmic axis."""
    return np.unique(np.geomspace(1, last, 200).round().astype(np.int64))
