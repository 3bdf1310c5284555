"""A line chart with labelled axes and marks for events."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .sketch import GREY, GRID, INK, Pen, Sketch, number, packed

_DECADES = 14  # below this, a logarithmic axis would show only rounding


class Line(NamedTuple):
    label: str
    """For the legend, which leaves out a line without one."""
    x: np.ndarray
    y: np.ndarray
    """One value for each x, or a column of them for each of several lines."""
    pen: Pen
    dot: float = 0.0
    """The radius of a dot on the last point."""


class Chart(NamedTuple):
    title: str
    y_label: str
    lines: Sequence[Line]
    log_y: bool = False
    x_label: str = "round"
    log_x: bool = False
    marks: Sequence[tuple[int, str]] = ()
    """The round of each event, and its words."""

    def legend(self) -> list[dict[str, Any]]:
        return [key(line.label, line.pen, len(line.x) == 1 and line.dot > 4)
                for line in self.lines if line.label]  # fmt: skip


def key(label: str, pen: Pen, dot: bool = False) -> dict[str, Any]:
    """An entry of a legend."""
    shape = "dot" if dot else "solid" if not pen.dash else "dashed" if pen.dash[0] > 2 else "dotted"
    return {"label": label, "colour": pen.colour, "shape": shape}


class Axis(NamedTuple):
    """Maps the values from `low` to `high`, logarithms if `log`, onto a span of pixels."""

    low: float
    high: float
    log: bool
    start: float
    end: float

    def pixels(self, warped: Any) -> Any:
        return self.start + (warped - self.low) * ((self.end - self.start) / (self.high - self.low))

    def step(self, gap: float) -> float:
        """The least round step between ticks that keeps them `gap` pixels apart."""
        least = (self.high - self.low) * gap / abs(self.end - self.start)
        if self.log:
            return math.ceil(least)
        unit = 10.0 ** math.floor(math.log10(least))
        return next(unit * m for m in (1, 2, 5, 10, 20) if unit * m >= least)

    def ticks(self, step: float) -> list[tuple[str, float]]:
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [(_label(k * step, self.log), self.pixels(k * step)) for k in range(first, last + 1)]


@lru_cache(maxsize=1024)
def _label(warped: float, log: bool) -> str:
    return number(10.0**warped if log else warped, 6)


def draw_chart(sketch: Sketch, chart: Chart, width: float, height: float, reach: tuple) -> None:
    """`reach` is the span of the x axis."""
    right, top, bottom = width - 18, 8, height - 32
    with np.errstate(all="ignore"):
        xs = [_warped(line.x, chart.log_x) for line in chart.lines]
        ys = [_warped(line.y, chart.log_y) for line in chart.lines]
    shown = [y[np.isfinite(x)] for x, y in zip(xs, ys, strict=True)]
    up, step = _fitted(shown, chart.log_y, bottom, top)
    rows = up.ticks(step)
    left = max([56, *(26 + 6 * len(text) for text, _ in rows)])
    first, last = np.log10(reach) if chart.log_x else reach
    across = Axis(first, last, chart.log_x, left, right)
    columns = across.ticks(across.step(50))

    grid = [(x, y) for _, x in columns for y in (top, bottom)]
    grid += [(x, y) for _, y in rows for x in (left, right)]
    crisp = np.floor(grid) + 0.5
    sketch.line(crisp[:, 0], crisp[:, 1], Pen(GRID, 1), apart=True)
    sketch.line((left, right), bottom + 0.5, Pen(GREY, 1))
    names = [(text, x, bottom + 11) for text, x in columns]
    sketch.text([*names, (chart.x_label, (left + right) / 2, height - 7)])
    sketch.text([(text, left - 6, y) for text, y in rows], align="right")
    sketch.text([(chart.y_label, 8, (top + bottom) / 2)], upright=True)

    for line, x, y in zip(chart.lines, xs, ys, strict=True):
        if len(x):
            on_chart = np.where(y >= up.low, y, np.nan)
            _draw_line(sketch, line, across.pixels(x), up.pixels(on_chart))
    _draw_marks(sketch, chart, across, top, bottom)


def _warped(values: np.ndarray, log: bool) -> np.ndarray:
    return np.log10(np.where(values > 0, values, np.nan)) if log else values


def _fitted(ys: list[np.ndarray], log: bool, start: float, end: float) -> tuple[Axis, float]:
    """An axis that holds every value. It ends on round numbers, so it seldom moves."""
    values = np.concatenate([y.ravel() for y in ys] or [[]])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (-1.0 * log, 1.0)
    if log:
        low = math.floor(max(low, min(high, 2) - _DECADES))
        axis = Axis(low, max(math.ceil(high), low + 1), log, start, end)
        return axis, axis.step(20)
    margin = 0.03 * (high - low) if high - low > 1e-9 * max(abs(high), 1e-9) else abs(high) or 1.0
    low, high = low if low == 0 else low - margin, high + margin
    step = Axis(low, high, log, start, end).step(22)
    half = step / 2
    return Axis(math.floor(low / half) * half, math.ceil(high / half) * half, log, start, end), step


def _draw_line(sketch: Sketch, line: Line, x: np.ndarray, y: np.ndarray) -> None:
    """Several lines go as one, with a gap after each."""
    table = np.full((y.size // len(x), len(x) + 1), np.nan)
    table[:, :-1] = y.T + 0 * x
    sketch.line(np.tile(np.append(x, 0), len(table)), table.ravel(), line.pen)
    if line.dot:
        tips = table[:, -2]
        sketch.discs(np.full(len(tips), x[-1]), tips, line.dot, packed(line.pen.colour))


def _draw_marks(sketch: Sketch, chart: Chart, across: Axis, top: float, bottom: float) -> None:
    """The latest events get their words first, where there is room."""
    free = math.inf
    for round, words in reversed(chart.marks):
        x = across.pixels(math.log10(max(round, 1)) if chart.log_x else round)
        sketch.line((x, x), (top, bottom), Pen(INK, 1, (2, 3), 0.6))
        room = 5.6 * len(words) + 4
        start = x + 4 if x + room < min(free, across.end + 16) else x - room
        if words and across.start < start < free - room:
            sketch.text([(words, start, top + 5)], "left", INK, size=10, halo=True)
            free = start
