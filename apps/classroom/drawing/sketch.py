"""A frame as a list of lines, discs and words for each canvas, which browser/canvas.js paints."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

INK, MUTED, GRID, GREY, WHITE = "#1c2733", "#5b6875", "#e9edf1", "#98a4b0", "#ffffff"


class Pen(NamedTuple):
    colour: str
    width: float = 1.6
    dash: tuple[int, ...] = ()
    alpha: float = 1.0


def number(value: Any, digits: int = 3) -> str:
    """A number as people write it, such as 1,200, −0.25 or 2×10⁻⁵."""
    if not np.isfinite(value):
        return {np.inf: "∞", -np.inf: "−∞"}.get(value, "–")
    if value == 0 or 0.001 <= abs(value) < 1e6:
        return f"{float(f'{value:.{digits}g}') + 0.0:,.10g}".replace("-", "−")
    lead, power = f"{value:.{digits - 1}e}".split("e")
    raised = str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{float(lead):g}×10{raised}".replace("-", "−").removeprefix("1×")


def numbers(vector: Any) -> str:
    """The start of a vector."""
    return ", ".join(map(number, np.ravel(vector)[:2])) + ", …" * (np.size(vector) > 2)


def packed(colour: str) -> int:
    """A colour as the number that `discs` takes."""
    return int(colour[1:], 16)


class Sketch:
    """Coordinates are CSS pixels from the top left. All canvases share one array of numbers."""

    def __init__(self) -> None:
        self.pictures: dict[str, list[dict[str, Any]]] = {}
        self._arrays = [np.zeros(1, np.float32)]  # a message cannot carry an empty buffer
        self._length = 1

    def begin(self, picture: str) -> None:
        """Draw on this canvas from now on."""
        self._marks = self.pictures[picture] = []

    def line(self, x: Any, y: Any, pen: Pen, apart: bool = False) -> None:
        """Join the points, with a gap wherever y is NaN, or with `apart` join them in pairs."""
        self._add("line", (x, y), apart=apart, **pen._asdict())

    def discs(self, x: Any, y: Any, radius: Any, colour: Any) -> None:
        self._add("discs", (x, y, radius, colour))

    def text(
        self,
        words: Iterable[tuple[str, float, float]],
        align: str = "center",
        colour: str = MUTED,
        size: int = 11,
        weight: int = 400,
        halo: bool = False,
        upright: bool = False,
    ) -> None:
        """Write each (text, x, y)."""
        placed = [
            (text, -int(y), int(x)) if upright else (text, round(float(x), 1), round(float(y), 1))
            for text, x, y in words
        ]
        style = {"align": align, "colour": colour, "size": size, "weight": weight}
        self._marks.append(
            {"brush": "text", "words": placed, "halo": halo, "upright": upright, **style}
        )

    def numbers(self) -> bytes:
        return np.concatenate(self._arrays).tobytes()

    def _add(self, brush: str, columns: tuple[Any, ...], **style: Any) -> None:
        table = np.empty((np.size(columns[0]), len(columns)), np.float32)
        for position, column in enumerate(columns):
            table[:, position] = column
        span = self._length, self._length + table.size
        self._arrays.append(table.ravel())
        self._length = span[1]
        self._marks.append({"brush": brush, "span": span, **style})
