"""Studies: against idiomatic Mesa, on two workers, and the cost of a point outside its run."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import mesa
import numpy as np
import pandas as pd

from netgames.model import GradientPlay, load, simulate, sweep

from .baselines.idiomatic import IdiomaticModel, settings
from .timing import Row, best_seconds, one_core, peak_gigabytes, ratio_row, show

KEY = "participation.probability"


def experiment(players: int, replicas: int, rounds: int) -> Any:
    return load(settings(players, 0.3, 0.8), {"replicas": replicas, "rounds": rounds, "seed": 1})


def saved_sweep(
    base: Any, values: Any, workers: int = 1, key: str = KEY, **options: Any
) -> pd.DataFrame:
    """All of a study: checks, runs, storage, `results.csv` and `series.parquet`."""
    with tempfile.TemporaryDirectory() as out:
        table = sweep(base, {key: values}, out=out, workers=workers, progress=False, **options)
    if set(table["status"]) != {"ok"}:
        raise AssertionError(table["note"].max())
    return table


def against_mesa() -> Iterator[Row]:
    """Idiomatic Mesa runs one of the seeds, and its time is multiplied: its runs share nothing."""
    values, seeds, rounds = [0.4, 0.6, 0.8], 50, 1000
    base, regrets = experiment(100, seeds, rounds), {}
    batch = partial(mesa.batch_run, max_steps=rounds, display_progress=False)

    def idiomatic() -> None:
        regrets["idiomatic"] = pd.DataFrame(batch(IdiomaticModel, {"presence": values}, rng=[0]))

    def batched() -> None:
        rows = batch(GradientPlay, {"experiment": base, KEY: values}, rng=range(seeds))
        regrets["batch_run"] = pd.DataFrame(rows).groupby(KEY).mean(numeric_only=True)

    def swept(**options: Any) -> None:
        regrets["sweep"] = saved_sweep(base, values, **options)

    swept()  # compiles
    (theirs,) = best_seconds(idiomatic, repeats=1)
    (stepped,) = best_seconds(batched, repeats=1)
    whole, bare = best_seconds(swept, partial(swept, theory=False))
    mean, error = regrets["sweep"]["regret"].to_numpy(), regrets["sweep"]["regret_se"].to_numpy()
    for name, runs in (("idiomatic", 1), ("batch_run", seeds)):
        gap = np.abs(regrets[name]["regret"].to_numpy() - mean)
        if (gap > 5 * error * np.sqrt(1 + seeds / runs)).any():
            raise AssertionError(f"{name} and sweep disagree on the regret")
    study = f"100 players, {len(values)} points, {seeds} seeds, {rounds:,} rounds"
    baseline = {"idiomatic Mesa, from one seed,": theirs * seeds}
    yield ratio_row(f"`batch_run`: {study}", stepped, baseline, 40)
    yield ratio_row("`sweep`: the same study", whole, baseline, 500)
    yield ratio_row("`sweep`: the same, without theory", bare, baseline, 500)


def two_workers() -> Row:
    """A study of about a minute. The time includes starting the workers."""
    base, values = experiment(300, 80, 2000), "0.2:1:48"
    simulate(base, rounds=1)
    one, two = best_seconds(*(partial(saved_sweep, base, values, n) for n in (1, 2)), repeats=1)
    return ratio_row("two workers: 48 points of 300 players", two, {"one worker": one}, 1.7)


def small_points(count: int, theory: bool = True) -> None:
    saved_sweep(experiment(10, 4, 50), f"0.2:1:{count}", theory=theory)


def kernel_seconds(base: Any) -> float:
    """Only the rounds themselves count as simulation. Building a point's world does not."""
    best = float("inf")
    for _ in range(30):
        engine = base.engine()
        engine.advance(np.arange(1))
        began = time.perf_counter()
        engine.advance(np.arange(base.rounds + 1))
        best = min(best, time.perf_counter() - began)
    return best


def overhead_row(name: str, seconds: float) -> Row:
    workload = f"outside the simulation: {name}"
    return Row(workload, f"{show(seconds)} a point", "under 5 ms", seconds < 5e-3)


def many_points() -> Iterator[Row]:
    small_points(2)
    kernel = kernel_seconds(experiment(10, 4, 50))
    few, bare = peak_gigabytes(partial(small_points, 1000, theory=False))
    many, seconds = peak_gigabytes(partial(small_points, 10_000))
    yield overhead_row("10,000 points of 10 players and 50 rounds", seconds / 10_000 - kernel)
    yield overhead_row("1,000 such points, without theory", bare / 1000 - kernel)
    measured = f"{many * 1000:.0f} MB for 10,000 points, and {few * 1000:.0f} MB for 1,000"
    yield Row("their peak memory", measured, "within 20%", many < 1.2 * few)


def diffusion_points() -> Iterator[Row]:
    base = load({"teams": {"size": 3}, "rounds": 50, "replicas": 4, "seed": 1})
    kernel = kernel_seconds(base)
    for theory, name in ((True, "with theory"), (False, "without theory")):
        study = partial(saved_sweep, base, "0.01:0.1:100", key="teams.step", theory=theory)
        (seconds,) = best_seconds(study, repeats=1)
        yield overhead_row(f"100 points of two teams of three, {name}", seconds / 100 - kernel)


def measure() -> Iterator[Row]:
    yield two_workers()
    one_core()
    yield from against_mesa()
    yield from many_points()
    yield from diffusion_points()
