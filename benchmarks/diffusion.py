"""Competing diffusion through `simulate` on one core, beside the best NumPy or JAX script.

Our time includes building the teams, solving for the equilibrium and checking the step, which
the scripts are handed. Both sides measure every round.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from netgames.model import load, simulate

from .baselines import diffusion as scripts
from .timing import Row, best_seconds, one_core, ratio_row


def race(name: str, replicas: int, rounds: int, target: float, **changes: Any) -> Row:
    """Time a round of one replica, having checked that all three settle at the same error."""
    ours = load("duel", {"replicas": replicas, "rounds": rounds, "record_every": 1, **changes})
    shared = ours.world(), replicas, rounds
    jobs = {"NumPy": scripts.numpy_script(*shared), "JAX": scripts.jax_script(*shared)}
    settled = simulate(ours).series.squared_deviation[rounds // 2 + 1 :].mean()
    for script, job in jobs.items():
        if abs((ratio := job()[rounds // 2 :].mean() / settled) - 1) > 0.1:
            raise AssertionError(f"{name}, {script} disagrees by a factor of {ratio:.3f}")
    times = np.array(best_seconds(partial(simulate, ours), *jobs.values()))
    mine, *theirs = times / (replicas * rounds)
    return ratio_row(name, mine, dict(zip(jobs, theirs, strict=True)), target)


def measure() -> Iterator[Row]:
    one_core()
    for regressors, changes in (("R = I", {"game.covariance": 1.0}), ("full R", {})):
        yield race(f"the paper's sizes, 256 replicas, {regressors}", 256, 2000, 3, **changes)
        yield race(f"the paper's sizes, one replica, {regressors}", 1, 100_000, 2, **changes)
    sparse = {"teams.size": 500, "teams.graph": "small-world", "cross.links": 20}
    yield race("1,000 agents on small-world graphs, full R", 1, 4000, 3, **sparse)
