"""The runs behind the competing-diffusion figures. Each is made once, and shared."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import solve_discrete_lyapunov

from ...model.experiments.loading import load
from ...model.running.threads import cores, one_thread
from ...model.theory.diffusion.learning import Learning, learning_curve
from ...model.theory.diffusion.lyapunov import spread
from ...model.theory.diffusion.moments import Moments
from ...model.theory.diffusion.recursion import Recursion
from .claims import Estimate

type Pair = tuple[float, float]
"""The two teams' steps."""

ROUNDS = np.arange(0, 10_001, 25)
SETTLED = ROUNDS > 6_000
"""By then, what is left of the start is far smaller than the bias, even at the smallest step."""

_PAIR = [[0.9, 0.2], [0.1, 0.8]]
_RING = [[0.8, 0.1, 0, 0.1], [0.1, 0.8, 0.1, 0], [0, 0.1, 0.8, 0.1], [0.1, 0, 0.1, 0.8]]
_GAME = {"noise_variance": 0.1, "target_spread": 0.3, "correlation": 0.5}


class Runs(NamedTuple):
    """Unless stated, an array has a row for each run."""

    squares: np.ndarray
    """‖z̃‖² at each of `ROUNDS`."""
    agent_squares: np.ndarray
    """The same for each agent's own action, along the last axis."""
    mean_error: Estimate
    """‖E z̃‖ at each round, with the noise of a finite sample taken out."""
    settled_error: np.ndarray
    """z̃, averaged over the settled rounds."""
    last_error: np.ndarray


class Theory(NamedTuple):
    moments: Moments
    curve: Learning
    exact: np.ndarray
    """Each agent's steady MSD."""
    small_step: np.ndarray
    printed: np.ndarray
    """From the product in the order in which (23a) prints it."""


class Teams:
    def __init__(self, seed: int, quick: bool) -> None:
        self.seed, self.count = seed, 40 if quick else 400
        self.runs, self.theory = cache(self._runs), cache(self._theory)
        self.team_of = np.repeat([0, 1], [len(_PAIR), len(_RING)])

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "model": "competing-diffusion",
            "rounds": int(ROUNDS[-1]),
            "replicas": self.count,
            "seed": self.seed,
            "start": 0.0,
            "game": {"kind": "regression", "seed": 1, **_GAME},
            "teams": [
                {"dimension": 5, "step": 0.004, "combination": _PAIR},
                {"dimension": 10, "step": 0.004, "combination": _RING},
            ],
            "cross": {"links": 1, "weight": 0.5},
        }

    def describe(self) -> str:
        return (
            "The paper gives the regression game (26) and the sizes M₁ = 5, M₂ = 10, K₁ = 2 and "
            f"K₂ = 4. The rest is ours. Team 1 combines with the matrix {_PAIR}, and team 2 is a "
            f"ring whose members give themselves {_RING[0][0]}. One link joins the teams, with "
            f"weight {self.settings['cross']['weight']}. The agents' targets are drawn once, with "
            f"a standard deviation of {_GAME['target_spread']} around a common one. Each "
            f"covariance has its eigenvalues within {_GAME['correlation']} of 1, the noise "
            f"variance is {_GAME['noise_variance']}, and all start at 0. Steady values average "
            f"{self.count} runs over rounds {ROUNDS[SETTLED][0]:,} to {ROUNDS[-1]:,}."
        )

    def _runs(self, steps: Pair) -> Runs:
        engine = self._experiment(steps).engine(cores())
        world, rows, agent_squares, settled = engine.world, [], [], []
        for round, is_settled in zip(ROUNDS, SETTLED, strict=True):
            rows.append(engine.advance(np.array([round])))
            errors = engine.views - world.equilibrium
            agent_squares.append(np.einsum("rkm,rkm,km->rk", errors, errors, world.own))
            if is_settled:
                settled.append(errors.reshape(self.count, -1))
        values, column = np.concatenate(rows, axis=1), engine.measures.index
        means, uncertainty = (table[:, column("mean_error")] for table in engine.summarise(values))
        return Runs(
            values[..., column("squared_deviation")],
            np.stack(agent_squares, axis=1),
            Estimate.around(means, uncertainty, self.count),
            np.mean(settled, axis=0),
            settled[-1],
        )

    def _theory(self, steps: Pair) -> Theory:
        with one_thread():
            recursion = Recursion.of(self._experiment(steps).world())
            moments, own = Moments(recursion), recursion.owned
            noise = spread(recursion.gain, recursion.noise_at(np.zeros(own.size)))
            printed = solve_discrete_lyapunov(recursion.transition.T, np.eye(own.size)) @ noise
            diagonals = moments.exact.squares, moments.small_step.squares, np.diag(printed)
            by_agent = [np.sum(entries.reshape(own.shape) * own, axis=1) for entries in diagonals]
            return Theory(moments, learning_curve(recursion, ROUNDS, moments.exact), *by_agent)

    def _experiment(self, steps: Pair) -> Any:
        return load(self.settings, {"teams.0.step": steps[0], "teams.1.step": steps[1]})
