"""The widget that plays a visitor's run, a frame at a time, as the browser asks for it."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets

from . import limits, plots
from .drawing.charts import draw_chart
from .drawing.network import draw_network
from .drawing.sketch import Sketch
from .visit import Visit

_BROWSER = Path(__file__).parent / "browser"
_PULSE = 0.25  # seconds between updates of the numbers that are written out
_SHARE = 0.006  # seconds that each other visitor's frame is left room for
_FEW = 8  # other visitors, past which frames are rationed
_CHART_GAP = 0.7  # seconds between charts then, which cost more than the network
_LONGEST_QUEUE = 0.15  # seconds that a frame waits for others

_drawing = threading.Lock()
_last_frames: dict[int, float] = {}


@contextmanager
def _in_turn() -> Iterator[None]:
    """Threads that draw at once waste half their time in switching. Nobody waits long, though."""
    has_turn = _drawing.acquire(timeout=_LONGEST_QUEUE)
    try:
        yield
    finally:
        if has_turn:
            _drawing.release()


def _audience(projector: object, now: float) -> int:
    """How many other visitors have had a frame in the last second."""
    _last_frames[id(projector)] = now
    for other, when in list(_last_frames.items()):
        if when < now - 1:
            _last_frames.pop(other, None)
    return len(_last_frames) - 1


class Projector(anywidget.AnyWidget):
    """It shows `Round N`, and paints every canvas of its page."""

    _esm = (_BROWSER / "canvas.js").read_text(encoding="utf-8")
    _css = (_BROWSER / "page.css").read_text(encoding="utf-8")
    revision = traitlets.Int().tag(sync=True)
    """Changing it makes the browser ask for a frame."""
    visit = traitlets.Instance(Visit)
    tell: Callable[[bool], None] = traitlets.Callable()  # pyright: ignore[reportAssignmentType]
    """Called with True when the whole page has news, and False when only its numbers have."""

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self._played_at: float | None = None
        self._owed = self._pulsed_at = self._charted_at = 0.0
        self._note_revision()
        self.on_msg(self._answer)

    @traitlets.observe("revision")
    def _note_revision(self, _: Any = None) -> None:
        self._revised_at = time.perf_counter()

    def _answer(self, _: Any, sizes: dict[str, Any], buffers: Any) -> None:
        visit, sketch, now = self.visit, Sketch(), time.perf_counter()
        message, news, wait = visit.message, False, None
        with _in_turn():
            with visit.reporting():
                wait = self._play(now)
            with visit.reporting(), np.errstate(all="ignore"):
                news = visit.catch_up()
                draw(sketch, visit, sizes, self._owes_charts(now))
        if wait is None and (news or visit.is_preparing or visit.theory.is_waiting):
            # Drawing again and again would take the processor from the worker that is awaited.
            wait = float(np.clip((now - self._revised_at) / 5, 0.04, 0.5))
        frame = {"caption": f"Round {visit.run.round}", "pictures": sketch.pictures, "wait": wait}
        self.send(json.dumps(frame), [sketch.numbers()])
        if news or visit.message != message:
            self.tell(True)
        elif visit.chosen is not None and visit.playing and now > self._pulsed_at + _PULSE:
            self._pulsed_at = now
            self.tell(False)

    def _owes_charts(self, now: float) -> bool:
        rationed = self.visit.playing and _audience(self, now) > _FEW
        if rationed and now < self._charted_at + _CHART_GAP:
            return False
        self._charted_at = now
        return True

    def _play(self, now: float) -> float | None:
        """Play the rounds that have come due, and say how long until the next frame."""
        visit = self.visit
        if not (visit.playing and visit.can_play):
            self._played_at = None
            return None
        if self._played_at is None:
            self._owed = 1.0
        else:  # time spent in a hidden tab is not made up for
            self._owed += visit.speed * min(now - self._played_at, max(0.5, 1.1 / visit.speed))
        self._played_at = now
        rounds, self._owed = divmod(self._owed, 1)
        visit.play(int(rounds), limits.FRAME_SECONDS)
        due = (1 - self._owed) / visit.speed - (time.perf_counter() - now)
        return max(
            due if visit.speed < 50 else 0, min(_SHARE * (_audience(self, now) - _FEW), 0.11), 0
        )


def draw(sketch: Sketch, visit: Visit, sizes: dict[str, Any], with_charts: bool = True) -> None:
    """Draw on each canvas that the page has, given their sizes by name."""
    run = visit.run
    charts = {f"chart {n}": c for n, c in enumerate(plots.charts(visit) if with_charts else ())}
    for name in ("network", "cost", *charts):
        width, height = (min(float(side), 4000) for side in sizes.get(name, (0, 0)))
        if width < 120 or height < 70:
            continue
        sketch.begin(name)
        if name == "network":
            draw_network(sketch, run.scene, width, height, run.reach, visit.chosen, visit.heard())
            visit.network_size = width, height
        elif name != "cost":
            draw_chart(sketch, charts[name], width, height, plots.reach(visit))
        elif visit.chosen is not None:
            chart = run.scene.cost_chart(visit.chosen, run.reach)
            x = chart.lines[0].x
            if x[0] < x[-1] < np.inf:
                draw_chart(sketch, chart, width, height, (x[0], x[-1]))
