"""The picture of one round's network."""

from typing import NamedTuple

import numpy as np
from matplotlib import colormaps

from ...figures.style import PALETTE
from ..scenes.scene import Scene
from .charts import key
from .sketch import INK, WHITE, Pen, Sketch, number, packed

MOST_LINKS = 2000
LINK, CROSSING, CHOSEN = Pen("#64778a"), Pen(PALETTE[1]), Pen(INK, 1.6, alpha=0.85)

_RGB = colormaps["viridis"](np.linspace(0.05, 0.95, 256))[:, :3]
_SHADES = (np.array([0.7 + 0.24 * _RGB, _RGB]) * 255).astype(int) @ [65536, 256, 1]
"""Packed colours, by presence and then by shade."""


class Placed(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    radius: np.ndarray

    def nearest(self, x: float, y: float) -> int | None:
        """The agent under a pointer, which need not be exact."""
        gaps = np.hypot(self.x - x, self.y - y) - self.radius
        return int(gaps.argmin()) if gaps.min() < 14 else None


def place(scene: Scene, width: float, height: float) -> Placed:
    """Fit the layout to a canvas. It may be stretched a little from its true shape."""
    places = scene.places
    few = len(places) <= 3
    radius = np.clip(0.17 * np.sqrt(width * height / len(places)), 1.5, 28 if few else 17)
    margin = 1.5 * radius + 12 + few * width / 10
    top, foot = 22 * bool(scene.group_names), 26
    room = np.maximum([width - 2 * margin, height - 2 * margin - top - foot], 1)
    scale = room / np.maximum(np.ptp(places, axis=0), 1e-6)
    middle = (places.max(axis=0) + places.min(axis=0)) / 2
    x, y = ((places - middle) * np.minimum(scale, 1.15 * scale.min())).T
    radius = np.clip(0.4 * scene.spacing * scale.min(), radius / 2, radius)
    return Placed(x + width / 2, y + (height + top - foot) / 2, radius * scene.sizes)


def legend(scene: Scene) -> list[dict]:
    entries = [key("link", LINK)]
    if scene.groups is not None:
        entries.append(key(scene.crossing_name, CROSSING))
    return [*entries, key("absent", Pen(f"#{_SHADES[0, 110]:06x}"), dot=True)]


def draw_network(
    sketch: Sketch,
    scene: Scene,
    width: float,
    height: float,
    reach: tuple[float, float],
    chosen: int | None,
    heard: np.ndarray | None,
) -> None:
    """`reach` is the span of the colours, and `heard` whom the `chosen` agent heard."""
    placed, present = place(scene, width, height), scene.present()
    x, y, radius = placed
    note = _draw_links(sketch, scene, placed, present, faint=heard is not None)
    if heard is not None:
        pen = CHOSEN if len(heard) < 40 else CHOSEN._replace(width=1.0, alpha=0.4)
        _join(sketch, placed, np.full(len(heard), chosen), heard, pen)
    low, high = reach
    shades = np.clip(np.nan_to_num((scene.values() - low) / (high - low)) * 255, 0, 255).astype(int)
    if radius.min() > 4:
        sketch.discs(x, y, radius + 1.5, packed(WHITE))
    if chosen is not None:
        rings = radius[chosen] + np.array([5, 2.5])
        sketch.discs(x[[chosen] * 2], y[chosen], rings, [packed(INK), packed(WHITE)])
    sketch.discs(x, y, radius, _SHADES[present.astype(int), shades])
    if radius.min() >= 5:
        _draw_names(sketch, scene, placed, present & (shades < 170), width)
    for group, name in enumerate(scene.group_names):
        members = scene.groups == group
        at = (x[members].min() + x[members].max()) / 2, (y - radius)[members].min() - 15
        sketch.text([(name[:30], *at)], colour=INK, size=13, weight=600, halo=True)
    _draw_scale(sketch, scene.value_name, reach, height - 12)
    sketch.text([(note, width - 14, height - (12 if width > 480 else 28))], "right", halo=True)


def _draw_links(
    sketch: Sketch, scene: Scene, placed: Placed, present: np.ndarray, faint: bool
) -> str:
    """Returns the words that say how many links there are, and how many are drawn."""
    receivers, senders, _, share = scene.links(MOST_LINKS)
    count = len(senders)
    live = present[receivers] & present[senders]
    alpha = min(0.6, 6 / np.sqrt(live.sum() + 1)) * (0.45 if faint else 1)
    width = 1.0 if count > 150 else 1.5
    crossing = np.zeros(count, bool)
    if scene.groups is not None:
        crossing = scene.groups[receivers] != scene.groups[senders]
    bold = CROSSING._replace(width=1.5 * width if count <= 150 else 1.0, alpha=min(1.7 * alpha, 1))
    for kept, pen in (
        (~live, LINK._replace(width=1.0, alpha=min(alpha / 3, 2 / np.sqrt(count + 1)))),
        (live & ~crossing, LINK._replace(width=width, alpha=alpha)),
        (live & crossing, bold),
    ):
        _join(sketch, placed, receivers[kept], senders[kept], pen)
    if share < 1:
        return f"a sample: {count:,} of about {number(count / share, 2)} links"
    return f"{count:,} link{'s' * (count != 1)}" if count else ""


def _join(sketch: Sketch, placed: Placed, first: np.ndarray, second: np.ndarray, pen: Pen) -> None:
    ends = np.column_stack([first, second]).ravel()
    sketch.line(placed.x[ends], placed.y[ends], pen, apart=True)


def _draw_names(
    sketch: Sketch, scene: Scene, placed: Placed, dark: np.ndarray, width: float
) -> None:
    """Short ids go inside their discs. Longer ones go below, where there is room."""
    x, y, radius = placed
    roomy = radius.min() > 11
    if max(map(len, scene.labels)) <= (3 if roomy else 2):
        for colour, kept in (WHITE, dark), (INK, ~dark):
            names = [(scene.labels[i], x[i], y[i] + 0.5) for i in map(int, np.flatnonzero(kept))]
            sketch.text(names, "center", colour, 12 if roomy else 9, 600)
        return
    texts = [name if len(name) <= 20 else name[:19] + "…" for name in scene.labels]
    half = 3.0 * np.array([len(text) for text in texts])
    x, y = np.clip(x, half, width - half), y + radius + 11
    clash = (np.abs(x - x[:, None]) < half + half[:, None]) & (np.abs(y - y[:, None]) < 12)
    shown = np.zeros(len(x), bool)
    for agent in np.argsort(-radius, kind="stable"):
        shown[agent] = not (clash[agent] & shown).any()
    names = [(texts[i], x[i], y[i]) for i in map(int, np.flatnonzero(shown))]
    sketch.text(names, colour=INK, size=10, halo=True)


def _draw_scale(sketch: Sketch, name: str, reach: tuple, y: float) -> None:
    low, high = f"{name}   {number(reach[0])}", number(reach[1])
    start = 22 + 6 * len(low)
    sketch.discs(start + 2.0 * np.arange(43), y, 4.5, _SHADES[1, ::6])
    sketch.text([(low, start - 10, y)], "right")
    sketch.text([(high, start + 94, y)], "left")
