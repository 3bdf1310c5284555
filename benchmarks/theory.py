"""Theory at scale: a large sparse game, and the mean-square deviation of large teams."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from netgames.model import analyse, load

from .timing import Row, peak_gigabytes, show

PLAYERS = 100_000
NETWORKS = {
    "small-world": {"kind": "small-world"},
    "scale-free": {"kind": "scale-free"},
    "Chung–Lu": {"kind": "chung-lu", "mean_degree": 10},
}


def sparse_game(network: dict[str, Any]) -> dict[str, Any]:
    """Players who all differ, some of whom end up against a constraint."""
    random = np.random.default_rng(0)
    return {
        "seed": 1,
        "game": {"coupling": 0.5, "benefit": random.uniform(0, 2, PLAYERS)},
        "strategies": {"low": 0.0, "high": 1.5},
        "network": network | {"players": PLAYERS, "normalize": "expected-degree"},
        "participation": {"probability": random.uniform(0.3, 0.9, PLAYERS)},
    }


def equilibrium_and_mu(experiment: dict[str, Any]) -> None:
    world = load(experiment).world()
    if not (world.equilibrium.residual < 1e-9 and np.isfinite(world.conditioning.monotonicity)):
        raise RuntimeError("The game was not solved.")


def row(workload: str, job: Any, seconds_allowed: float | None) -> Row:
    gigabytes, seconds = peak_gigabytes(job)
    measured = f"{show(seconds)}, {gigabytes:.2f} GB"
    if seconds_allowed is None:
        return Row(workload, measured, "", None)
    met = seconds <= seconds_allowed and gigabytes < 2
    return Row(workload, measured, f"{seconds_allowed:g} s, 2 GB", met)


def measure() -> Iterator[Row]:
    for name, network in NETWORKS.items():
        job = partial(equilibrium_and_mu, sparse_game(network))
        yield row(f"equilibrium and μ, {PLAYERS:,} players, {name}", job, 5)
    whole = partial(analyse, sparse_game(NETWORKS["small-world"]))
    yield row(f"the whole report, {PLAYERS:,} players, small-world", whole, None)
