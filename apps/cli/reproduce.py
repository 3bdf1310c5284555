"""`netgames reproduce`."""

from typing import Annotated

import typer

from .common import console, fresh_folder, progress_bar
from .run import Out, Overwrite


def reproduce(
    out: Out = None,
    overwrite: Overwrite = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Fixes every random draw.")] = 1,
    quick: Annotated[
        bool, typer.Option("--quick", help="Use fewer runs, so some claims stay inconclusive.")
    ] = False,
) -> None:
    """Reproduce both papers: figures, their data, and a report with a verdict on each claim."""
    from ..reproduce import papers, report

    out = out or fresh_folder("reproduction")
    report.require_free(out, overwrite)
    with progress_bar("Both papers", papers.STAGES) as progress:
        claims = papers.reproduce(out, seed, quick, overwrite, progress)
    terminal = console()
    terminal.print(f"{len(claims)} claims: {report.tally(claims)}", style="bold")
    for row in claims[claims["verdict"] != "confirmed"].to_dict("records"):  # pyright: ignore
        terminal.print(f"  {row['verdict']}: {row['result']}. {row['claim']}", soft_wrap=True)
    terminal.print(f"Open {out / 'report.html'}", soft_wrap=True)
