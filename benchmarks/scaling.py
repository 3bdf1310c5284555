"""How time and memory grow with the job, and what a second core brings."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from netgames.model import load, simulate

from .play import experiment, given, large_graph
from .timing import Row, best_seconds, peak_gigabytes, show


def second_core(name: str, job: Any) -> Row:
    simulate(job, rounds=1)
    one, two = best_seconds(*(partial(simulate, job, threads=n) for n in (1, 2)), repeats=5)
    measured = f"{one / two:.2f}× ({show(two)}; one core {show(one)})"
    return Row(f"two cores: {name}", measured, "1.7×", one / two >= 1.7)


def tenfold(name: str, small: Any, large: Any) -> Row:
    simulate(small, rounds=1), simulate(large, rounds=1)
    short, long = best_seconds(*(partial(simulate, job, threads=1) for job in (small, large)))
    measured = f"{long / short:.1f}× ({show(short)} to {show(long)})"
    return Row(f"ten times the {name}", measured, "at most 12×", long / short <= 12)


def run_for(name: str, rounds: int) -> None:
    simulate(name, rounds=rounds, replicas=1)


def measure() -> Iterator[Row]:
    def sparse(players: int, degree: int, rounds: int) -> Any:
        return experiment({"players": players, "mean_degree": degree}, 1, rounds)

    def market(replicas: int, rounds: int) -> Any:
        return load("market", {"replicas": replicas, "rounds": rounds})

    yield second_core("256 replicas of 100 players", market(256, 4000))
    yield second_core("256 replicas of diffusion", load("duel", {"replicas": 256, "rounds": 40000}))
    yield second_core("one run of 4,000 players", experiment({"players": 4000}, 1, 1000))
    yield second_core("one run of a million players", sparse(10**6, 10, 100))
    teams = {"teams.size": 10_000, "teams.graph": "small-world", "cross.links": 400}
    large = load("duel", {"replicas": 1, "rounds": 4000, **teams})
    yield second_core("one run of 20,000 teammates", large)

    yield tenfold("rounds", market(16, 10_000), market(16, 100_000))
    yield tenfold("replicas", market(100, 1000), market(1000, 1000))
    yield tenfold("random links", sparse(100_000, 10, 100), sparse(100_000, 100, 100))
    yield tenfold("players and random links", sparse(100_000, 10, 50), sparse(10**6, 10, 50))
    yield tenfold("given links", *(given(large_graph(100_000, d), 100) for d in (10, 100)))

    for name in "market", "duel":
        run_for(name, 1)
        short, long = (peak_gigabytes(partial(run_for, name, 10**k))[0] for k in (4, 7))
        measured = f"{1000 * short:.0f} MB, then {1000 * long:.0f} MB"
        workload = f"peak memory of `{name}` at 10,000 and 10 million rounds"
        yield Row(workload, measured, "no growth", long < 1.05 * short)
