"""`netgames sweep`."""

import logging
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ...agents.errors import InputError
from .common import Assignments, changes, console, stop_on_interrupt
from .run import INTERRUPTED

_MOST_LINES, _MOST_NOTES = 16, 4


def sweep(
    experiment: Annotated[
        str,
        typer.Argument(
            metavar="EXPERIMENT", help="An experiment or a study: a TOML file, or a bundled name."
        ),
    ],
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=V1,V2",
            help="A key and its values: 0.2,0.8, or FIRST:LAST:COUNT, or FIRST:LAST:COUNT:log. "
            "Repeat it for a grid.",
        ),
    ] = None,
    assignments: Assignments = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to save, or resume. By default, under results."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Cores to use. By default, all of them.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    sample: Annotated[
        Literal["sobol", "latin-hypercube"] | None,
        typer.Option(help="Sample the ranges that have no count, such as 0.1:1 or 1:100:log."),
    ] = None,
    samples: Annotated[
        int | None, typer.Option(metavar="N", help="The size of the sample. By default, 64.")
    ] = None,
    paired: Annotated[
        bool | None,
        typer.Option(
            "--paired/--unpaired", help="Whether points share random numbers, as is usual."
        ),
    ] = None,
    theory: Annotated[
        bool | None,
        typer.Option("--theory/--no-theory", help="Whether to add the theory's predictions."),
    ] = None,
    policy: Annotated[
        bool | None,
        typer.Option(
            "--policy/--no-policy",
            help="Whether to add welfare, the price of anarchy and the key player.",
        ),
    ] = None,
    plot: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column of results.csv to draw. It can be repeated."),
    ] = None,
) -> None:
    """Run an experiment at many settings. The same command resumes a study that was stopped."""
    from ...model.studies.study import read_study
    from ...model.studies.sweeping import run_study

    options = {"sample": sample, "samples": samples, "paired": paired, "theory": theory}
    varied = _varied(vary)
    study = read_study(
        experiment, varied, changes(assignments), policy=policy, plot=plot, **options
    )
    name = Path(experiment).stem
    out = out or Path("results", _folder_name(name, list(varied)))
    logging.getLogger("distributed.client").disabled = True  # it logs a lost scheduler's tracebacks
    with stop_on_interrupt() as stop:
        table = run_study(study, out, workers, scheduler, stop=stop)
    if stop.is_set():
        stored = f"{(table['status'] != 'pending').sum():,} of {len(table):,} points"
        message = f"Stopped with {stored} saved in {out}. The same command does the rest."
        console().print(message, soft_wrap=True)
        raise typer.Exit(INTERRUPTED)
    _report(table, out, name)


def _varied(vary: list[str] | None) -> dict[str, str]:
    varied = {}
    for text in vary or ():
        key, equals, values = (part.strip() for part in text.partition("="))
        if not equals or not key:
            raise InputError(f'"{text}" is not of the form KEY=V1,V2, such as rounds=100,200.')
        if key in varied:
            raise InputError(f"{key}: it is varied twice. Give all of its values in one --vary.")
        varied[key] = values
    return varied


def _folder_name(name: str, keys: list[str]) -> str:
    """The same for the same keys, so that a command finds its own points again."""
    suffix = f"by-{'-'.join(sorted(keys))}" if keys else "study"
    return re.sub(r"[^\w.-]", "_", f"{name}-{suffix}")[:120]


def _notes(table: Any) -> Iterator[str]:
    """What each point's note adds to those before it. One that is `ok` may carry a warning too."""
    from ...model.studies.design import describe

    noted, said = table.drop_duplicates("note"), set()
    noted = noted.sort_values("status", key=lambda status: status != "failed", kind="stable")
    for row in noted.to_dict("records"):
        new = [each for each in re.split(r"(?<=\.) ", row["note"]) if each not in said]
        said.update(new)
        if text := " ".join(new):
            point = describe({key: row[key] for key in table.attrs["keys"]})
            where = "" if table["note"].str.contains(text, regex=False).all() else f"At {point}: "
            yield where + text + " It will be tried again next time." * (row["status"] == "failed")


def _report(table: Any, out: Path, name: str) -> None:
    from ...model.files import atomic_path
    from ..figures.study import chosen_columns, draw_study

    terminal, keys = console(), table.attrs["keys"]
    counts = [f"{count:,} {status}" for status, count in table["status"].value_counts().items()]
    counts += [f"{table.attrs['reused']:,} already saved"] * bool(table.attrs["reused"])
    points = f"{len(table):,} point{'s' * (len(table) > 1)}"
    terminal.print(f"{points} ({', '.join(counts)}), seed {table.attrs['seed']}", style="bold")
    try:
        columns = chosen_columns(table)
    except InputError as error:
        raise InputError(f"{error} The results are saved in {out}.") from None
    shown = table.filter([*keys, "status", *columns, "policy_key_player"])
    text = shown.to_string(
        index=False, max_rows=_MOST_LINES, float_format="{:.4g}".format, na_rep=""
    )
    terminal.print(text, soft_wrap=True)
    for count, line in enumerate(islice(_notes(table), _MOST_NOTES + 1)):
        terminal.print(
            line if count < _MOST_NOTES else "results.csv has more notes.", soft_wrap=True
        )
    with atomic_path(out / "figure.png") as path:
        draw_study(table, path, title=name, folder=out)
    terminal.print(f"Saved in {out}", soft_wrap=True)
