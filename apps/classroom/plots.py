"""The charts beside the network: what the run did, what theory says, and the pinned run."""

import numpy as np

from ..figures.style import PALETTE, decibels
from .drawing.charts import Chart, Line
from .drawing.sketch import GREY, INK, Pen
from .history import History
from .scenes.scene import Measure
from .visit import Visit

_THEORY = {
    "exact": Pen(PALETTE[1], 1.8, (6, 4)),
    "limit": Pen(INK, 1.3, (2, 3)),
    "bound": Pen(PALETTE[3], 1.4, (8, 4)),
}
_GROUPS = (PALETTE[0], PALETTE[4], PALETTE[2], PALETTE[3], PALETTE[5], PALETTE[1])


def reach(visit: Visit) -> tuple[float, float]:
    """The rounds that the charts span."""
    last = max(visit.run.round, visit.pinned.rounds[-1] if visit.pinned else 0)
    return (1, max(last, 100)) if visit.axis == "logarithmic" else (0, max(last, 50))


def charts(visit: Visit) -> list[Chart]:
    scene = visit.run.scene
    arrays = (*visit.run.history.traces(), scene.traces()[2])
    parts = (np.hsplit(array, len(scene.trace_titles)) for array in arrays)
    found = [_traces(visit, *part) for part in zip(scene.trace_titles, *parts, strict=True)]
    found += [_measured(visit, measure) for measure in scene.measures]
    shared = {"log_x": visit.axis == "logarithmic", "marks": visit.run.marks()}
    return [chart._replace(**shared) for chart in found]


def _traces(
    visit: Visit, title: str, values: np.ndarray, targets: np.ndarray, groups: np.ndarray
) -> Chart:
    scene, rounds = visit.run.scene, visit.run.history.rounds
    # An equilibrium is drawn only where it changes, and on to the edge of the chart.
    moved = np.flatnonzero(np.diff(np.nan_to_num(targets), axis=0).any(axis=1))
    rows = np.column_stack([np.append(0, moved + 1), np.append(moved, -1)]).ravel()
    x = rounds[rows]
    x[0], x[-1] = max(x[0], reach(visit)[0]), reach(visit)[1]
    lines = []
    for group in map(int, np.unique(groups)):
        label = scene.trace_names[group][:24] if group < len(scene.trace_names) else ""
        pen = Pen(_GROUPS[group % len(_GROUPS)], 1.3, alpha=0.75)
        lines.append(Line(label, rounds, values[:, groups == group], pen, dot=2))
    if np.isfinite(targets).any():
        lines.insert(0, Line("equilibrium", x, targets[rows], Pen(INK, 1, (4, 4), 0.6)))
    return Chart(title, scene.value_name, lines)


def _measured(visit: Visit, measure: Measure) -> Chart:
    def scaled(values: np.ndarray) -> np.ndarray:
        return decibels(values) if measure.in_decibels else values

    def line(label: str, history: History, pen: Pen) -> Line:
        values = (history.smoothed if measure.smoothed else history.column)(measure.name)
        return Line(label, history.rounds, scaled(values), pen, dot=2.5)

    history, lines = visit.run.history, []
    if measure.smoothed:
        raw = scaled(history.column(measure.name))
        lines.append(Line("", history.rounds, raw, Pen(PALETTE[5], 1, alpha=0.6)))
    if visit.pinned:
        lines.append(line("pinned", visit.pinned, Pen(GREY, 2)))
    lines.append(
        line(
            "this run, smoothed" if measure.smoothed else "this run", history, Pen(PALETTE[0], 1.8)
        )
    )
    named = set()
    for rounds, curve in visit.theory.curves(measure.name, reach(visit)[1]):
        if curve.kind != "bound" or visit.tab == "Theory":  # a bound would dwarf the rest
            label = "expected" if curve.label == "exact" else curve.label
            pen = _THEORY[curve.kind]
            lines.append(Line("" if label in named else label, rounds, scaled(curve.values), pen))
            named.add(label)
    return Chart(measure.title, measure.axis, lines, log_y=not measure.in_decibels)
