"""The theory of competing diffusion at scale, what it adds to a run, and `netgames reproduce`."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

from netgames.model.experiments.loading import load
from netgames.model.running.simulation import recorded_rounds
from netgames.model.theory.analysis import analyse, curves
from netgames.model.theory.diffusion.stability import step_warning

from .timing import Row, best_seconds, peak_gigabytes, show


def two_teams(agents: int) -> dict[str, object]:
    """The regression game in the paper's 15 dimensions, with full covariances that all differ."""
    teams = [{"size": agents // 2, "dimension": dimension} for dimension in (5, 10)]
    return {"model": "competing-diffusion", "seed": 1, "teams": teams}


def report(agents: int) -> None:
    found = analyse(two_teams(agents))
    assert len(found["agent_msd"]["small_step"]) == len(found["agent_msd"]["exact"]) == agents


def reproduce() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "netgames.apps.cli", "reproduce", "--out", folder]
        subprocess.run(command, check=True, capture_output=True)


def measure() -> Iterator[Row]:
    gigabytes, seconds = peak_gigabytes(partial(report, 100))
    yield Row(
        "Theorem 2's and the exact MSD of 100 agents with 15 dimensions",
        f"{show(seconds)}, {gigabytes:.2f} GB",
        "30 s, 2 GB",
        seconds <= 30 and gigabytes < 2,
    )
    (seconds,) = best_seconds(partial(report, 6))
    yield Row("The whole report on 6 agents, with the largest stable step", show(seconds), "", None)
    for agents in (6, 26, 1000):
        experiment = load(two_teams(agents))
        warning, drawing = best_seconds(
            partial(step_warning, experiment.world()),
            partial(curves, experiment, recorded_rounds(experiment)),
        )
        measured = f"{show(warning)} before, {show(drawing)} after"
        yield Row(
            f"The step check and the curves for a run of {agents:,} agents", measured, "", None
        )
    (seconds,) = best_seconds(reproduce, repeats=1)
    yield Row("`netgames reproduce`", show(seconds), "120 s", seconds < 120)
