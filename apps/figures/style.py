"""The look that every figure shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, NullLocator

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
INK, FAINT = "#222222", "#888888"

_STYLE: Any = {
    "axes.grid": True,
    "axes.prop_cycle": mpl.cycler(color=PALETTE),  # pyright: ignore[reportAttributeAccessIssue]
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.size": 10,
    "grid.color": "#e8e8e8",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "savefig.dpi": 130,
}


@contextmanager
def figure(
    path: Path | IO[bytes], rows: int, columns: int, size: tuple[float, float] = (4.6, 3.6)
) -> Iterator[tuple[Figure, Any]]:
    """Yields a figure and a flat array of its panels, each of `size` inches, and then saves it."""
    with mpl.rc_context(_STYLE):
        sheet = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
        yield sheet, sheet.subplots(rows, columns, squeeze=False).ravel()
        sheet.savefig(path)


def thin_ticks(plot: Any) -> None:
    """Over many decades minor ticks are only clutter, and they are the slowest thing to draw."""
    for axis in (plot.xaxis, plot.yaxis):
        low, high = axis.get_view_interval()
        if axis.get_scale() == "log" and high > 300 * low:
            axis.set_minor_locator(NullLocator())
    plot.xaxis.set_minor_formatter(NullFormatter())


def literal(text: object) -> str:
    """A user's text, such that Matplotlib does not read it as mathematics."""
    return str(text).replace("$", r"\$")


def decibels(power: Any) -> Any:
    return 10 * np.log10(np.where(power > 0, power, np.nan))
