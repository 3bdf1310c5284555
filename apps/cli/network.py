"""`netgames network`: what netgames makes of a network file."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from ...agents.errors import InputError
from ...model.files.options import BothWays, Decimal, Format, Layout, Missing, ReadOptions


def _flag(field: str, *names: str) -> Any:
    """The flag for a field of `ReadOptions`, with that field's description as its help."""
    description = ReadOptions.model_fields[field].description
    return typer.Option(*names, help=description, show_default=False, rich_help_panel="Reading")


def network(
    file: Annotated[Path, typer.Argument(help="An edge list, a matrix or a graph file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts as JSON.")] = False,
    directed: Annotated[bool | None, _flag("directed", "--directed/--undirected")] = None,
    reverse: Annotated[bool, _flag("reverse", "--reverse")] = False,
    format: Annotated[Format | None, _flag("format")] = None,
    layout: Annotated[Layout | None, _flag("layout")] = None,
    sheet: Annotated[str | None, _flag("sheet")] = None,
    block: Annotated[str | None, _flag("block")] = None,
    header: Annotated[bool | None, _flag("header", "--header/--no-header")] = None,
    source_column: Annotated[str | None, _flag("source_column")] = None,
    target_column: Annotated[str | None, _flag("target_column")] = None,
    weight: Annotated[str | None, _flag("weight")] = None,
    probability: Annotated[str | None, _flag("probability")] = None,
    label: Annotated[str | None, _flag("label")] = None,
    missing: Annotated[Missing, _flag("missing")] = "error",
    both_ways: Annotated[BothWays | None, _flag("both_ways")] = None,
    separator: Annotated[str | None, _flag("separator")] = None,
    decimal: Annotated[Decimal | None, _flag("decimal")] = None,
    encoding: Annotated[str, _flag("encoding")] = "utf-8",
) -> None:
    """Read a network file, and report its nodes, edges, direction and what was dropped."""
    options = {name: value for name, value in locals().items() if name in ReadOptions.model_fields}
    from ...model.files import read_network

    try:
        loaded = read_network(file, **options)
    except InputError as error:
        raise InputError(_with_flags(str(error))) from None
    typer.echo(json.dumps(loaded.summary(), indent=2) if as_json else loaded.describe())


def _with_flags(message: str) -> str:
    """Reword advice for experiment files, such as `sheet = "Z"`, as flags: `--sheet "Z"`."""

    def flag(setting: re.Match[str]) -> str:
        name, value = setting[1].replace("_", "-"), setting[2]
        return {"true": f"--{name}", "false": f"--no-{name}"}.get(value, f"--{name} {value}")

    return re.sub(
        rf"\b({'|'.join(ReadOptions.model_fields)}) = (true|false|(?=[\"\d]))", flag, message
    )
