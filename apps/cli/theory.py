"""`netgames theory`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .common import Assignments, ExperimentName, changes, console

if TYPE_CHECKING:
    from rich.console import RenderableType

_SHOWN = 6
_COLOURS = {"holds": "green", "applies": "green", "fails": "red", "estimated only": "yellow"}


def theory(
    experiment: ExperimentName,
    assignments: Assignments = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every number, as JSON.")] = False,
    budget: Annotated[
        float | None,
        typer.Option(help="What a planner may spend on players' incentives. By default, 1."),
    ] = None,
) -> None:
    """Say what theory predicts for an experiment, and whether its assumptions hold."""
    from ...model.experiments.loading import load
    from ...model.theory.analysis import analyse

    loaded = load(experiment, changes(assignments))
    with console(stderr=True).status("Working out the theory"):
        report = analyse(loaded, budget=budget)
    if as_json:
        print(json.dumps(report, allow_nan=False))
    else:
        show(Path(experiment).stem, report)


def show(title: str, report: dict[str, Any]) -> None:
    """Print any report: its plain entries first, and then a section for each of the others."""
    from rich.padding import Padding

    terminal = console()
    sections = {key: value for key, value in report.items() if _is_section(key, value)}
    heading = {key: value for key, value in report.items() if key not in sections}
    for name, body in (
        (title, heading),
        *((_words(k), v) for k, v in sections.items()),
    ):
        if any(entry is not None for entry in (body.values() if isinstance(body, dict) else body)):
            terminal.print(name if body is heading else name[0].upper() + name[1:], style="bold")
            terminal.print(Padding(_render(body), (0, 0, 1, 2), expand=False))


def _is_section(key: str, value: Any) -> bool:
    rows = isinstance(value, list) and all(isinstance(row, dict) for row in value)
    return rows or isinstance(value, dict) or key == "notes"


def _render(body: Any) -> "RenderableType":
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, show_header=False, pad_edge=False, header_style="dim")
    if isinstance(body, dict):
        for key, value in body.items():
            if value is not None:
                nested = value and _is_section(key, value)
                table.add_row(Text(_words(key)), _render(value) if nested else Text(_text(value)))
    elif not isinstance(body[0], dict):
        for note in body:
            table.add_row("-", Text(note))
    elif "verdict" in body[0]:
        for row in body:
            verdict = Text(row["verdict"], _COLOURS.get(row["verdict"], "dim"))
            value = "" if row.get("value") is None else f" ({_text(row['value'])})"
            line = Text.assemble(row["name"], " … ", verdict, value, "\n", (row["detail"], "dim"))
            table.add_row(line)
    else:
        table.show_header = True
        for key in body[0]:
            table.add_column(Text(_words(key)), justify="right")
        for row in body:
            table.add_row(*(Text(_text(value)) for value in row.values()))
    for column in table.columns:
        column.overflow = "fold"
    return table


def _words(key: str) -> str:
    return key if key == "s_max" else key.replace("_", " ").replace("msd", "MSD")


def _text(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.5g}"
    if not isinstance(value, list):
        return "".join(letter if letter.isprintable() else " " for letter in str(value))
    entries = [f"({_text(v)})" if isinstance(v, list) else _text(v) for v in value[:_SHOWN]]
    if len(value) <= _SHOWN:
        return ", ".join(entries)
    if all(isinstance(entry, float) for entry in value):
        low, high = _text(min(value)), _text(max(value))
        if low == high:
            return f"{low} for all {len(value):,}"
        return f"{', '.join(entries[:3])}, … ({len(value):,} from {low} to {high})"
    return f"{', '.join(entries[:3])}, … ({len(value):,} in all)"
