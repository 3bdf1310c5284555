"""A figure as data. The picture and its CSV file come from the same lines, so they agree."""

from collections.abc import Sequence
from pathlib import Path
from string import ascii_lowercase
from typing import Any, Literal, NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd

from ..figures.style import INK, PALETTE, figure, thin_ticks
from .claims import Claim, Estimate

type Kind = Literal["simulated", "points", "exact", "limit", "bound", "level", "ring", "printed"]

_STYLES: dict[Kind, dict[str, Any]] = {
    "simulated": {"linewidth": 1.2},
    "points": {"linestyle": "none", "marker": "o", "markersize": 4, "capsize": 2.5, "zorder": 3},
    "exact": {"linestyle": "--", "linewidth": 1.1},
    "limit": {"linestyle": ":", "linewidth": 1.5},
    "bound": {"linestyle": "-.", "linewidth": 1.2},
    "level": {"linestyle": "none", "marker": "_", "markersize": 18},
    "ring": {"linestyle": "none", "marker": "o", "markersize": 9, "fillstyle": "none"},
    "printed": {"linestyle": "none", "marker": "x", "markersize": 6},
}


class Line(NamedTuple):
    label: str
    x: Any
    y: Any
    """An `Estimate`, an array, or one number for a level."""
    kind: Kind = "simulated"
    colour: int | None = None
    """A place in the palette. None is black."""
    legend: str | None = None
    """The legend's words if they are not the label. Empty words leave the line out of it."""

    def table(self) -> pd.DataFrame:
        y, low, high = self.y[:3] if isinstance(self.y, Estimate) else (self.y, np.nan, np.nan)
        columns = {"x": self.x, "y": y, "low": low, "high": high}
        return pd.DataFrame({"line": self.label, "kind": self.kind} | columns)


class Panel(NamedTuple):
    title: str
    across: str
    up: str
    lines: Sequence[Line]
    logarithmic: Literal["", "x", "y", "xy"] = "xy"
    ticks: Sequence[float] | np.ndarray = ()


class Exhibit(NamedTuple):
    name: str
    """The stem of its files."""
    title: str
    caption: str
    panels: Sequence[Panel]
    claims: Sequence[Claim]
    columns: int = 2

    def table(self) -> pd.DataFrame:
        """Every plotted point, a row for each."""
        tables: dict[str | None, pd.DataFrame] = {
            letter: pd.concat([line.table() for line in panel.lines])
            for letter, panel in zip(ascii_lowercase, self.panels, strict=False)
        }
        return pd.concat(tables, names=["panel", None]).droplevel(1).reset_index()

    def draw(self, folder: Path) -> None:
        """Save NAME.png and NAME.pdf."""
        rows = -(-len(self.panels) // self.columns)
        # Journals refuse Type 3 fonts, which are Matplotlib's default.
        with figure(folder / f"{self.name}.png", rows, self.columns, (4.6, 3.5)) as (sheet, axes):
            for letter, panel, plot in zip(ascii_lowercase, self.panels, axes, strict=False):
                _draw(plot, panel._replace(title=f"({letter}) {panel.title}"))
            sheet.set_dpi(200)
            mpl.rcParams.update({"pdf.fonttype": 42, "savefig.dpi": 200})
            sheet.savefig(folder / f"{self.name}.pdf", metadata={"CreationDate": None})
            sheet.set_layout_engine("none")  # the picture keeps the layout just found


def _draw(plot: Any, panel: Panel) -> None:
    plot.set(title=panel.title, xlabel=panel.across, ylabel=panel.up)
    plot.set(**{f"{axis}scale": "log" for axis in panel.logarithmic})
    named = {}
    for line in panel.lines:
        x, y, low, high = line.table()[["x", "y", "low", "high"]].to_numpy(float).T
        colour = INK if line.colour is None else PALETTE[line.colour]
        style = _STYLES[line.kind] | {"color": colour}
        if line.kind == "points":
            mark = plot.errorbar(x, y, np.abs([y - low, high - y]), **style)
        else:
            if "y" in panel.logarithmic:  # where the interval reaches zero, the line would plunge
                y, low, high = np.where(low <= 0, np.nan, [y, low, high])
            (mark,) = plot.plot(x, y, **style)
            if isinstance(line.y, Estimate):
                plot.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)
        words = line.label if line.legend is None else line.legend
        named.pop(words, None)  # words that several lines share go after all of them
        named[words] = mark
    named.pop("", None)
    if len(panel.ticks):
        plot.set_xticks(panel.ticks, [f"{tick:g}" for tick in panel.ticks])
    thin_ticks(plot)
    plot.legend(named.values(), named.keys(), fontsize=8, frameon=True, edgecolor="#dddddd")
