"""The `netgames` command. Each command imports what it needs when it runs, so `--help` is quick."""

import sys

import typer

from ...agents.errors import DivergenceError, InputError
from .app import classroom
from .listing import list_bundled
from .network import network
from .reproduce import reproduce
from .run import compare, run
from .sweep import sweep
from .theory import theory

commands = typer.Typer(
    help="Simulate agents who learn in games played over networks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
commands.command()(run)
commands.command()(compare)
commands.command()(sweep)
commands.command()(theory)
commands.command()(network)
commands.command("app")(classroom)
commands.command()(reproduce)
commands.command("list")(list_bundled)


def main(arguments: list[str] | None = None) -> None:
    """Bad input exits with status 2, and a run that diverges with status 3."""
    try:
        commands(arguments, prog_name="netgames")
    except (InputError, DivergenceError, OSError, MemoryError) as error:
        print(f"Error: {str(error) or 'out of memory.'}", file=sys.stderr)
        sys.exit(3 if isinstance(error, DivergenceError) else 2)
