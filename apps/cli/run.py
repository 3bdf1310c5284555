"""`netgames run` and `netgames compare`."""

import math
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from .common import (
    Assignments,
    ExperimentName,
    changes,
    console,
    fresh_folder,
    progress_bar,
    stop_on_interrupt,
)

if TYPE_CHECKING:
    from ...model.running.engine import Engine
    from ...model.running.results import Result

Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Where to save. By default, a new folder in results."),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results in DIR.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Cores to use. By default, all of them.")]

INTERRUPTED = 130


def run(
    experiment: ExperimentName,
    assignments: Assignments = None,
    out: Out = None,
    overwrite: Overwrite = False,
    threads: Threads = None,
    graphml: Annotated[
        Literal["round", "expected"] | None,
        typer.Option(help="Also save the last round's graph, or the expected one, for Gephi."),
    ] = None,
) -> None:
    """Run an experiment, and save its series, its agents, a figure and the file that repeats it."""
    from ...model.experiments.loading import load
    from ...model.running.results import require_room
    from ...model.running.threads import cores
    from ..figures.series import draw_result

    loaded = load(experiment, changes(assignments))
    require_room(out or fresh_folder(experiment), overwrite)
    engine = loaded.seeded().engine(threads or cores())
    with stop_on_interrupt() as stop:
        result = _play(engine, Path(experiment).stem, stop)
        extras = {"figure.png": partial(draw_result, result, title=Path(experiment).stem)}
        out = out or fresh_folder(experiment, claim=True)
        result.save(out, overwrite, extras)
    _summarise(result, drew_seed=loaded.seed is None)
    stopped = result.rounds < loaded.rounds
    _say_where(result, out, stopped)
    if graphml:  # last, so that a graph that is too large costs nothing else
        _export(result, graphml == "expected", out / "graph.graphml")
    if stopped:
        raise typer.Exit(INTERRUPTED)


def compare(
    experiment: ExperimentName,
    rules: Annotated[
        str, typer.Option(help="Learning rules, separated by commas. By default, all that apply.")
    ] = "",
    assignments: Assignments = None,
    out: Out = None,
    overwrite: Overwrite = False,
    threads: Threads = None,
) -> None:
    """Run learning rules on the same random draws, and set their results side by side."""
    from ...agents.errors import DivergenceError
    from ...model.experiments.loading import load
    from ...model.files import atomic_path, write_csv
    from ...model.gradient_play.comparison import rule_variants, side_by_side
    from ...model.running.results import require_room
    from ...model.running.threads import cores
    from ..figures.series import draw_comparison

    loaded = load(experiment, changes(assignments)).seeded()
    variants = rule_variants(loaded, [name.strip() for name in rules.split(",") if name.strip()])
    default = f"{Path(experiment).stem}-rules"
    planned = out or fresh_folder(default)
    for folder in (planned, *(planned / name for name in variants)):
        require_room(folder, overwrite)
    results, terminal = {}, console()
    with stop_on_interrupt() as stop:
        for name, variant in variants.items():
            try:
                results[name] = _play(variant.engine(threads or cores()), name, stop)
            except DivergenceError as error:
                if not results and name == list(variants)[-1]:
                    raise
                terminal.print(f"{name}: {error}")
                continue
            out = out or fresh_folder(default, claim=True)
            results[name].save(out / name, overwrite)
            if stop.is_set():
                break
        assert out is not None
        table = side_by_side(results)
        write_csv(table, out / "series.csv")
        with atomic_path(out / "figure.png") as path:
            draw_comparison(results, path, title=Path(experiment).stem)
    last = table.groupby("rule", sort=False, as_index=False).last()
    shown = last.filter(["rule", "round", "deviation", "regret", "average_regret"])
    terminal.print(f"Seed {loaded.seed}\n{shown.to_string(index=False, float_format='%.4g')}")
    _say_where(list(results.values())[-1], out, stop.is_set())
    if stop.is_set():
        raise typer.Exit(INTERRUPTED)


def _play(engine: "Engine", label: str, stop: Event) -> "Result":
    from ...model.running import simulation

    for note in engine.notes():
        console(stderr=True).print(note, soft_wrap=True)
    with progress_bar(label, engine.experiment.rounds) as progress:
        return simulation.run(engine, progress, stop)


def _export(result: "Result", expected: bool, path: Path) -> None:
    """A result keeps no graph, so its first replica is played again."""
    from ... import model
    from ...model.files import atomic_path

    kind = "GradientPlay" if result.experiment.model == "gradient-play" else "CompetingDiffusion"
    replica = getattr(model, kind)(result.experiment, rounds_per_step=result.rounds or 1)
    replica.step()
    with atomic_path(path) as draft:
        draft.write_bytes(replica.graphml(expected))


def _summarise(result: "Result", drew_seed: bool) -> None:
    experiment, last, terminal = result.experiment, result.series.iloc[-1], console()
    replicas = _count(experiment.replicas, "replica")
    terminal.print(
        f"{_count(len(result.agents), 'agent')}, {_count(result.rounds, 'round')}, {replicas}, "
        f"seed {result.seed}{' (drawn at random)' * drew_seed}",
        style="bold",
    )

    def shown(values: Any, name: str) -> str:
        value, error = values[name], values[f"{name}_se"]
        if math.isnan(value):
            return "no equilibrium"
        return f"{value:.5g}" + f" ± {error:.2g}" * bool(error > 1e-12 * abs(value))

    steady = result.steady
    terminal.print(f"{'':22}{'last round':<25}{'last quarter' * bool(steady)}", style="dim")
    for name in result.series.columns[1::2]:
        late = shown(steady, name) if name in steady else ""
        terminal.print(f"  {name:<20}{shown(last, name):<25}{late}")
    for note in result.notes:
        if note.startswith("From round"):
            terminal.print(note, soft_wrap=True)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _say_where(result: "Result", out: Path, stopped: bool) -> None:
    saved = f"Stopped early. Saved {result.rounds:,} rounds" if stopped else "Saved"
    console().print(f"{saved} in {out}", soft_wrap=True)
