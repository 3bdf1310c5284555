"""What the commands share: their arguments, the terminal, and stopping on Ctrl-C."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rich.console import Console

ExperimentName = Annotated[
    str, typer.Argument(metavar="EXPERIMENT", help="A TOML file, or a name from `netgames list`.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, such as rounds=500."),
]


def changes(assignments: list[str] | None) -> dict[str, Any]:
    from ...model.experiments.keys import parse_assignment

    return dict(map(parse_assignment, assignments or ()))


def console(stderr: bool = False) -> "Console":
    """A terminal on which users' text is never read as markup."""
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)


def fresh_folder(name: str, claim: bool = False) -> Path:
    """`results/NAME`, or the first of `results/NAME-2` and so on that does not exist.

    To `claim` it is to make it, so that two commands side by side never choose the same one.
    """
    stem = Path(name).absolute().stem
    folders = (Path("results", stem if n == 1 else f"{stem}-{n}") for n in count(1))
    return next(f for f in folders if not f.exists() and (not claim or _made(f)))


def _made(folder: Path) -> bool:
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
        return True
    return False


@contextmanager
def progress_bar(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes how much is done. The bar shows the time left."""
    from rich import progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with progress.Progress(*columns, console=console(stderr=True)) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)


@contextmanager
def stop_on_interrupt() -> Iterator[threading.Event]:
    """Turn a first Ctrl-C into a request to stop. A second one interrupts at once."""
    stop = threading.Event()

    def ask(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, before)

    before = signal.signal(signal.SIGINT, ask)
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, before)
