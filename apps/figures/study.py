"""The figure of a study: curves for one key, heat maps for two, and a scatter for each of more."""

from pathlib import Path
from typing import IO, Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import MaxNLocator

from ...agents.errors import InputError
from ...agents.parts import suggest
from .style import FAINT, INK, PALETTE, figure, literal

type Table = Any
"""A DataFrame of results. Without stubs, a type checker takes its columns for frames."""

_USUAL = {
    "gradient-play": ("squared_deviation", "steady_regret"),
    "competing-diffusion": ("steady_squared_deviation", "theory_largest_stable_step"),
}
_POLICY = ("policy_total_activity", "policy_price_of_anarchy", "policy_welfare_with_incentives")
_COMPUTED = ("theory_", "policy_")
_MOST_CURVES, _MOST_TICKS, _MOST_KEYS = 12, 10, 6


def chosen_columns(table: Table) -> list[str]:
    """The columns that the study asked to have drawn, or else the model's usual ones."""
    known = [c for c in table.loc[:, "status":].columns if table[c].dtype == float]
    asked = table.attrs["plot"]
    if (unknown := [name for name in asked if name not in known]) and "ok" in set(table["status"]):
        raise InputError(f'plot: there is no column "{unknown[0]}". {suggest(unknown[0], known)}')
    wanted = asked or [name for name in _POLICY if name in known] or _USUAL[table.attrs["model"]]
    return [name for name in wanted if name in known and np.isfinite(table[name]).any()]


def draw_study(
    table: Table, path: str | Path | IO[bytes], title: str = "", folder: Path | None = None
) -> None:
    """Draw what `sweep` or `load_study` gave. Bands and bars are two standard errors.

    Given the study's `folder`, a study of a few points also shows each one round by round.
    """
    keys = [key for key in table.attrs["keys"] if table[key].nunique(dropna=False) > 1]
    keys, columns = keys[:_MOST_KEYS] or table.attrs["keys"][:1], chosen_columns(table)
    few = len(keys) == 1 and len(table) <= _MOST_CURVES and "ok" in set(table["status"])
    rounds = bool(columns) and few and folder is not None
    shape = (len(columns), len(keys)) if len(keys) > 2 else (1, len(columns) + rounds)
    with figure(path, *(shape if columns else (1, 1))) as (sheet, axes):  # pyright: ignore
        panels = iter(axes)
        for column in columns:
            if len(keys) == 1:
                _curve(next(panels), table, keys[0], column)
            elif len(keys) == 2:
                _map(next(panels), table, keys, column)
            else:
                for key in keys:
                    _scatter(next(panels), table, key, column)
        if rounds and folder:
            _by_round(next(panels), folder, keys[0])
        if not columns:
            axes[0].set_axis_off()
            axes[0].text(0.5, 0.5, "No point has a result to draw.", ha="center")
        heading = f"{literal(title) or table.attrs['model']} (seed {table.attrs['seed']})"
        sheet.suptitle(heading, x=0.01, ha="left", fontweight="bold")


def _curve(plot: Any, table: Table, key: str, column: str) -> None:
    joined = _is_numeric(table[key])
    table = table.sort_values(key) if joined else table
    where, mean = _positions(plot, "x", table[key]), _finite(table[column])
    margin = 2 * _finite(table.get(f"{column}_se", 0 * table[column]))
    logarithmic = _is_wide(mean, 10)
    band = np.maximum(mean - margin, mean / 4 if logarithmic else -np.inf), mean + margin
    style = {"marker": "o" if len(table) <= 40 else "", "ms": 4, "ls": "-" if joined else ""}
    if column.startswith(_COMPUTED):
        plot.plot(where, mean, color=INK, label="theory", **style)
    else:
        plot.plot(where, mean, color=PALETTE[0], label="simulated", **style)
    if joined:
        plot.fill_between(where, *band, color=PALETTE[0], alpha=0.2, linewidth=0)
    else:
        plot.vlines(where, *band, color=PALETTE[0])
    if (theory := _prediction(table, column)) is not None:
        plot.plot(where, theory, "--" if joined else "_", color=INK, lw=1.1, ms=16, label="theory")
    plot.set(title=_words(column), yscale="log" if logarithmic else "linear")
    _mark_lost(plot, table, where, np.full(len(table), 0.97), transform=plot.get_xaxis_transform())
    plot.legend()


def _prediction(table: Table, column: str) -> np.ndarray | None:
    """Gradient play's deviation is predicted at the last round, and its regret has a floor."""
    measure = column.removeprefix("steady_")
    if table.attrs["model"] == "gradient-play" and "deviation" in column and measure != column:
        return None
    floor = table.get(f"theory_{measure}_floor") if measure != column else None
    theory = table.get(f"theory_{measure}") if floor is None else floor
    return None if theory is None or not np.isfinite(theory).any() else _finite(theory)


def _map(plot: Any, table: Table, keys: list[str], column: str) -> None:
    """A cell for each point of a grid, or a dot for each point of a sample."""
    values = _finite(table[column])
    norm = LogNorm() if _is_wide(values, 10) else Normalize()
    (across, columns), (up, rows) = (_levels(table[key]) for key in keys)
    if len(columns) * len(rows) <= 2 * len(table):
        cells = np.full((len(rows), len(columns)), np.nan)
        cells[up, across] = values
        drawn = plot.imshow(cells, norm=norm, origin="lower", aspect="auto", interpolation="none")
        _name_ticks(plot, "x", columns)
        _name_ticks(plot, "y", rows)
        plot.grid(False)
    else:
        across, up = _positions(plot, "x", table[keys[0]]), _positions(plot, "y", table[keys[1]])
        plot.set_axisbelow(True)
        drawn = plot.scatter(across, up, c=values, norm=norm, s=min(8000 / len(table), 80))
    plot.figure.colorbar(drawn, ax=plot)
    plot.set(title=_words(column), xlabel=literal(keys[0]), ylabel=literal(keys[1]))
    if _mark_lost(plot, table, across, up):
        plot.legend(loc="upper left", bbox_to_anchor=(0, -0.18), ncols=2)


def _scatter(plot: Any, table: Table, key: str, column: str) -> None:
    where, values = _positions(plot, "x", table[key]), _finite(table[column])
    plot.plot(where, values, "o", ms=3, alpha=0.6)
    plot.set(title=_words(column), yscale="log" if _is_wide(values, 10) else "linear")
    top = np.full(len(table), 0.97)
    if _mark_lost(plot, table, where, top, transform=plot.get_xaxis_transform()):
        plot.legend()


def _by_round(plot: Any, folder: Path, key: str) -> None:
    from ...model.studies.tables import load_study

    series: Table = load_study(folder, series=True)
    measure = "squared_deviation" if "squared_deviation" in series else "regret"
    levels, names = _levels(series[key])
    colours = mpl.colormaps["viridis"](np.linspace(0, 0.9, len(names)))
    for level, (name, colour) in enumerate(zip(names, colours, strict=True)):
        own = series[(levels == level) & (series["round"] > 0) & (series[measure] > 0)]
        mean, margin = own[measure], 2 * own[f"{measure}_se"]
        plot.plot(own["round"], mean, color=colour, linewidth=1.1, label=f" {name}")
        band = np.maximum(mean - margin, mean / 4), mean + margin
        plot.fill_between(own["round"], *band, color=colour, alpha=0.2, linewidth=0)
    plot.set(title=f"{_words(measure, '')} by round", xlabel="round")
    if any(len(line.get_xdata()) for line in plot.lines):
        plot.set(xscale="log", yscale="log")
    short = literal(key.rpartition(".")[2])
    plot.legend(title=short, title_fontsize=8, fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))


def _mark_lost(plot: Any, table: Table, x: np.ndarray, y: np.ndarray, **place: Any) -> bool:
    """Show the points that have no result, and say whether there are any."""
    marked = False
    for status, marker, colour in (("diverged", "x", PALETTE[1]), ("failed", "s", FAINT)):
        if (lost := (table["status"] == status).to_numpy()).any():
            plot.plot(x[lost], y[lost], marker, color=colour, label=status, **place)
            marked = True
    return marked


def _positions(plot: Any, axis: str, values: pd.Series) -> np.ndarray:
    """Set up an axis for a key, and give each point's place on it."""
    plot.set(**{f"{axis}label": literal(values.name)})
    if not _is_numeric(values):
        levels, names = _levels(values)
        _name_ticks(plot, axis, names)
        plot.set(**{f"{axis}lim": (-0.5, len(names) - 0.5)})
        return levels
    numbers = values.to_numpy(float)
    if _is_wide(numbers, 8) and np.median(numbers) < 0.75 * (numbers.min() + numbers.max()) / 2:
        plot.set(**{f"{axis}scale": "log"})
    elif values.dtype.kind == "i":
        getattr(plot, f"{axis}axis").set_major_locator(MaxNLocator(integer=True))
    return numbers


def _levels(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each point's rank among a key's distinct values, and their names."""
    levels, distinct = pd.factorize(values, sort=_is_numeric(values), use_na_sentinel=False)
    return levels, [f"{v:.3g}" if isinstance(v, float) else literal(str(v)[:24]) for v in distinct]


def _name_ticks(plot: Any, axis: str, names: list[str]) -> None:
    stride = -(-len(names) // _MOST_TICKS)
    crowded = axis == "x" and sum(map(len, names[::stride])) > 30
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    getattr(plot, f"set_{axis}ticks")(range(0, len(names), stride), names[::stride], **slant)


def _is_numeric(values: pd.Series) -> bool:
    return values.dtype.kind in "if" and bool(np.isfinite(values).all())


def _is_wide(values: np.ndarray, ratio: float) -> bool:
    """Whether values are positive and spread enough to want a logarithmic scale."""
    values = values[np.isfinite(values)]
    return bool(len(values) and 0 < ratio * values.min() <= values.max())


def _finite(values: Any) -> np.ndarray:
    """To ten figures, or an axis would blow the rounding errors of a constant up into a curve."""
    fraction, exponent = np.frexp(np.where(np.isfinite(values), values, np.nan))
    return np.ldexp(fraction.round(10), exponent)


def _words(column: str, final: str = ", last round") -> str:
    text = column.removeprefix("theory_").removeprefix("policy_").replace("_", " ").capitalize()
    return text if column.startswith(("steady_", *_COMPUTED)) else text + final
