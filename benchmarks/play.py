"""Gradient play through `simulate` on one core, beside the best NumPy, SciPy or JAX script.

Runs have the default 1,000 rounds, and both sides measure every one. Our time includes building
the experiment and solving for its equilibrium, which the scripts are handed. Compilation is left
out on both sides.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from netgames.model import load, simulate

from .baselines import play as scripts
from .baselines.idiomatic import settings
from .timing import Row, best_seconds, one_core, peak_gigabytes, ratio_row, show

MILLION = 1_000_000


def experiment(network: dict[str, Any], replicas: int, rounds: int) -> Any:
    base = settings(0, 0, scripts.PRESENCE) | {"network": network}
    return load(base, {"replicas": replicas, "rounds": rounds, "record_every": 1, "seed": 1})


def race(name: str, ours: Any, numpy_draw: Any, jax_draw: Any, target: float) -> Row:
    """Time a round of one replica, having checked that all three give the same regret."""
    world = ours.world()
    work = ours.replicas * (len(world.roster) + world.law.expected_links)
    rounds = min(int(4e8 / work), ours.rounds)  # a script has no set-up, so a part of it will do
    shared = world.scale[0], world.equilibrium.strategies, ours.replicas, rounds
    jobs: dict[str, Callable[[], Any]] = {
        "NumPy": partial(scripts.numpy_script, numpy_draw, *shared),
        "JAX": scripts.jax_script(jax_draw, *shared),
    }
    series = simulate(ours, rounds=rounds).series
    for script, job in jobs.items():
        _require_agreement(f"{name}, {script}", series, job(), len(world.roster) * ours.replicas)
    times = np.array(best_seconds(partial(simulate, ours), *jobs.values()))
    mine, *theirs = times / ours.replicas / [ours.rounds, rounds, rounds]
    return ratio_row(name, mine, dict(zip(jobs, theirs, strict=True)), target)


def _require_agreement(name: str, series: Any, theirs: np.ndarray, players: int) -> None:
    """Over the second half of the run. A player's squared error has a spread of about its mean."""
    half = len(theirs) // 2
    for position, column in enumerate(("squared_deviation", "regret")):
        ratio = theirs[half:, position].mean() / series[column].iloc[1 + half :].mean()
        if abs(ratio - 1) > 10 / np.sqrt(players) + 0.005:
            raise AssertionError(f"{name} disagrees on {column} by a factor of {ratio:.3f}")


def dense(name: str, size: int, replicas: int, rounds: int, target: float, **network: Any) -> Row:
    chances: Any = 0.3
    if "within" in network:
        block = np.arange(size) * network["blocks"] // size
        chances = np.where(block[:, None] == block, network["within"], network["between"])
    shape = network.get("directed", True), network.get("weights") == "uniform"
    return race(
        name,
        experiment({"players": size, **network}, replicas, rounds),
        scripts.numpy_dense(chances, size, replicas, *shape),
        scripts.jax_dense(chances, size, *shape),
        target,
    )


def large_graph(size: int = MILLION, degree: int = 20) -> Any:
    """A directed graph in which each player has `degree` distinct neighbours, at random."""
    gaps = np.random.default_rng(0).integers(1, size // degree, (size, degree), dtype=np.int32)
    senders = (
        np.arange(size, dtype=np.int32)[:, None] + gaps.cumsum(axis=1, dtype=np.int32)
    ) % size
    starts = np.arange(0, size * degree + 1, degree, dtype=np.int32)
    senders.sort(axis=1)
    return sparse.csr_array((np.ones(size * degree), senders.ravel(), starts), shape=(size, size))


def given(graph: Any, rounds: int) -> Any:
    return experiment({"graph": graph, "link_probability": 0.5}, 1, rounds)


def run_large_graph() -> None:
    simulate(given(large_graph(), 10))


def measure() -> Iterator[Row]:
    one_core()
    yield dense("20 players, 256 replicas", 20, 256, 1000, 2)
    yield dense("20 players, one replica", 20, 1, 1000, 2)
    yield dense("20 players, one replica of 100,000 rounds", 20, 1, 100_000, 2)
    yield dense("100 players, 32 replicas", 100, 32, 1000, 8)
    yield dense("1,000 players", 1000, 1, 1000, 10)
    yield dense("4,000 players", 4000, 1, 1000, 10)
    yield dense("1,000 players, undirected", 1000, 1, 1000, 5, directed=False)
    blocks = {"kind": "stochastic-blocks", "blocks": 4, "within": 0.6, "between": 0.2}
    yield dense("1,000 players, four blocks", 1000, 1, 1000, 5, **blocks)
    yield dense("1,000 players, random weights", 1000, 1, 1000, 5, weights="uniform")
    yield race(
        "Erdős–Rényi: 1 million players, mean degree 10",
        experiment({"players": MILLION, "mean_degree": 10}, 1, 1000),
        scripts.scipy_sparse_random(MILLION, 10),
        scripts.jax_sparse_random(MILLION, 10),
        2,
    )
    graph = large_graph()
    ours = given(graph, 1000)
    name = "a given graph: 1 million players, 20 million links"
    yield race(name, ours, scripts.scipy_given(graph, 0.5), scripts.jax_given(graph, 0.5), 3)
    peak, seconds = peak_gigabytes(run_large_graph)
    measured = f"{peak:.2f} GB, and {show(seconds)} for all of a 10-round run"
    yield Row("its peak memory, with the user's own copy", measured, "under 2 GB", peak < 2)
