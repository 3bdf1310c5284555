"""Each learning rule with a closed-form update, beside plain gradient play, on one core.

A small or sparse network is the hard case, since drawing its links hides little of a rule's cost.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

from netgames.model import load, simulate

from .timing import Row, best_seconds, one_core, show

LIMIT = 2
RULES: dict[str, dict[str, Any]] = {
    "optimistic": {"kind": "optimistic"},
    "best response": {"kind": "best-response"},
    "bandit": {"kind": "bandit"},
    "mirror": {"kind": "mirror"},
    "averaged gradient": {"average": True},
    "three rules mixed": {"kind": "mixed", "rules": ["gradient", "optimistic", "best-response"]},
}
WORKLOADS = {
    "10 players": load("market", {"network.players": 10, "replicas": 200, "rounds": 10_000}),
    "100 players": load("market", {"replicas": 20, "rounds": 5000}),
    "10,000 players of degree 4": load(
        "market", {"network": {"players": 10_000, "mean_degree": 4}, "replicas": 1, "rounds": 1000}
    ),
    "40 players on a simplex": load("mirror", {"replicas": 20, "rounds": 5000}),
}


def measure() -> Iterator[Row]:
    one_core()
    for workload, experiment in WORKLOADS.items():
        simplex = experiment.strategies.kind == "simplex"
        rules = {name: rule for name, rule in RULES.items() if simplex or name != "mirror"}
        jobs = [partial(simulate, experiment, rule=rule) for rule in ("gradient", *rules.values())]
        for job in jobs:
            job(rounds=1)  # compiles it
        plain, *others = best_seconds(*jobs)
        played = experiment.replicas * experiment.rounds
        for name, seconds in zip(rules, others, strict=True):
            times = f"{show(seconds / played)} a round; gradient {show(plain / played)}"
            ratio = seconds / plain
            yield Row(
                f"{name}, {workload}", f"{ratio:.2f}× ({times})", f"≤ {LIMIT}×", ratio <= LIMIT
            )
