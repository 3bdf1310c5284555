"""The figure of a run: each measure against the round, with theory and events beside it."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from ...model.experiments.experiment import Experiment
from ...model.running.results import Result
from ...model.theory.analysis import curves
from ...model.theory.findings import Curve
from .style import FAINT, INK, PALETTE, decibels, figure, literal, thin_ticks

_SIZE = (4.6, 4.3)
_MOST_MARKS = 25
_MOST_FOR_THEORY = 20_000  # agents; theory builds the network again, which would keep a run waiting


class Panel(NamedTuple):
    title: str
    axis: str
    lines: Mapping[str, str]
    """The label of each measure that is drawn."""
    in_decibels: bool = False


_PANELS = {
    "gradient-play": (
        Panel(
            "Distance from equilibrium", r"$\|s - \bar s\|^2$", {"squared_deviation": "simulated"}
        ),
        Panel(
            "Regret",
            "regret per round",
            {
                "regret": "mean player",
                "max_regret": "worst player",
                "average_regret": "time average",
            },
        ),
    ),
    "competing-diffusion": (
        Panel(
            "Mean-square deviation",
            r"$E\|\tilde z\|^2$ (dB)",
            {"squared_deviation": "simulated"},
            True,
        ),
        Panel("Fourth moment", r"$E\|\tilde z\|^4$ (dB)", {"fourth_moment": "simulated"}, True),
        Panel("Mean error", r"$\|E\tilde z\|^2$ (dB)", {"mean_error": "simulated"}, True),
    ),
}
_ATTENDANCE = Panel("No equilibrium to measure from", "agents present", {"present": "simulated"})


def draw_result(result: Result, path: Path | IO[bytes], title: str = "") -> None:
    """Draw a run beside what theory predicts for it. Bands are two standard errors."""
    experiment, rounds = result.experiment, result.series["round"].to_numpy()
    theory = curves(experiment, rounds) if len(result.agents) <= _MOST_FOR_THEORY else []
    panels = _panels(result)
    with figure(path, 1, len(panels), _SIZE) as (sheet, axes):
        for panel, plot in zip(panels, axes, strict=True):
            for (measure, label), colour in zip(panel.lines.items(), PALETTE, strict=False):
                behind = {"zorder": 1.9, "alpha": 0.6} if measure == "max_regret" else {}
                _line(plot, panel, result, measure, color=colour, label=label, **behind)
            _predictions(plot, panel, rounds, theory)
            _finish(plot, panel, experiment, rounds[-1])
        sheet.suptitle(_heading(title, experiment), x=0.01, ha="left", fontweight="bold")


def draw_comparison(results: Mapping[str, Result], path: Path, title: str = "") -> None:
    """Draw several runs of one experiment, each in its own colour."""
    first = next(iter(results.values()))
    panels = _panels(first)
    with figure(path, 1, len(panels), _SIZE) as (sheet, axes):
        for panel, plot in zip(panels, axes, strict=True):
            # Two rules can make the very same moves, so later ones are dashed.
            styles = zip(cycle(PALETTE), cycle(("-", "-", (0, (3, 3)), "-", ":")))
            for (name, result), (colour, dashes) in zip(results.items(), styles, strict=False):
                style = {"color": colour, "label": literal(name), "linestyle": dashes}
                _line(plot, panel, result, next(iter(panel.lines)), **style)
            _finish(plot, panel, first.experiment, first.rounds)
        sheet.suptitle(_heading(title, first.experiment), x=0.01, ha="left", fontweight="bold")


def _panels(result: Result) -> list[Panel]:
    panels = _PANELS[result.experiment.model]
    measured = set(result.series) - ({"mean_error"} if result.experiment.replicas < 3 else set())
    return [panel for panel in panels if next(iter(panel.lines)) in measured] or [_ATTENDANCE]


def _heading(title: str, experiment: Experiment) -> str:
    runs = "one run" if experiment.replicas == 1 else f"mean of {experiment.replicas:,} runs"
    return f"{literal(title) or experiment.model} ({runs}, seed {experiment.seed})"


def _scaled(panel: Panel, measure: str, values: np.ndarray) -> np.ndarray:
    if not panel.in_decibels:
        return np.where(values > 0, values, np.nan)
    return decibels(values) * (2 if measure == "mean_error" else 1)


def _line(plot: Any, panel: Panel, result: Result, measure: str, **style: Any) -> None:
    rounds, mean = result.series["round"].to_numpy(), result.series[measure].to_numpy()
    margin = 2 * result.series[f"{measure}_se"].to_numpy()
    if measure == "mean_error" and (lost := mean < margin).mean() > 0.05:
        # Down here the estimate jumps between zero and its own error, which would draw a comb.
        floor = np.median((mean + margin)[lost])
        mean = np.where(mean > floor, mean, np.nan)
        words = f"too small for {result.experiment.replicas:,} runs to show"
        level = _scaled(panel, measure, floor)
        plot.axhspan(level - 20, level, color=FAINT, alpha=0.2, linewidth=0, label=words)
    plot.plot(rounds, _scaled(panel, measure, mean), linewidth=1.2, **style)
    if result.experiment.replicas > 1:
        band = np.maximum(mean - margin, mean / 4), mean + margin
        edges = (_scaled(panel, measure, edge) for edge in band)
        plot.fill_between(rounds, *edges, color=style["color"], alpha=0.2, linewidth=0)


def _predictions(plot: Any, panel: Panel, rounds: np.ndarray, theory: Sequence[Curve]) -> None:
    dashes = {"exact": "--", "limit": ":", "bound": "-."}
    # Theory goes on falling where rounding has stopped a run, and must not flatten the panel.
    drawn = np.concatenate([line.get_ydata() for line in plot.lines])
    lowest = drawn[np.isfinite(drawn)].min(initial=np.inf)
    lowest = lowest - 40 if panel.in_decibels else lowest / 1e4
    for curve in theory:
        values = _scaled(panel, curve.measure, curve.values)
        if curve.measure in panel.lines and (shown := values >= lowest).any():
            values = np.where(shown, values, np.nan)
            colour = FAINT if curve.kind == "bound" else INK
            plot.plot(rounds, values, dashes[curve.kind], color=colour, label=curve.label, lw=1.1)


def _finish(plot: Any, panel: Panel, experiment: Experiment, last: int) -> None:
    plot.set(title=panel.title, xlabel="round", ylabel=panel.axis)
    linear = panel.in_decibels or panel is _ATTENDANCE
    if not any(np.isfinite(line.get_ydata()).any() for line in plot.lines) and not plot.patches:
        plot.text(0.5, 0.5, "zero throughout", ha="center", transform=plot.transAxes)
        plot.set_yticks([])
    elif not linear:
        plot.set_yscale("log")
    if linear or experiment.events or last < 20:
        plot.set_xlim(0, last)
        plot.locator_params("x", nbins=5, integer=True)
    else:
        plot.set(xscale="log", xlim=(1, last))
    thin_ticks(plot)
    for number, event in enumerate(experiment.events[:_MOST_MARKS]):
        end = min(last, event.until or last) if event.every else event.round
        marks = range(event.round, min(end, last) + 1, event.every or 1)
        text = literal(event.describe()[:32])
        if len(marks) > _MOST_MARKS:
            marks, text = marks[:1], f"{text}, every {event.every:,}"
        for round in marks:
            plot.axvline(round, color=FAINT, linewidth=0.8, zorder=0)
        if marks and number < 6:
            where = {"xycoords": ("data", "axes fraction"), "textcoords": "offset points"}
            plot.annotate(
                text,
                (marks[0], 1),
                (-2, -2),
                rotation=90,
                ha="right",
                va="top",
                fontsize=8,
                **where,
            )
    # Below the panel, where it can hide no curve.
    plot.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=2)
