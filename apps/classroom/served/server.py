"""The web server: Solara's, with nothing that reaches outside or runs what a visitor sends."""

import contextlib
import os
import signal
import socket
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ....agents.errors import InputError
from ....model.experiments.experiment import Experiment
from .. import jobs, limits
from ..controls import lookup
from ..drawing.sketch import Sketch
from ..lessons import Lesson
from ..visit import Visit
from ..workers import Inline, Staff, Worker

if TYPE_CHECKING:
    from starlette.applications import Starlette

welcome: Callable[[str], Visit]
"""Makes a visit from the query of its address. `serve` sets it."""

_SOLARA = {
    "SOLARA_APP": f"{__package__}.entry",
    "SOLARA_MODE": "production",  # which also turns off the check for updates
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
    "SOLARA_ASSETS_PROXY": "true",
    "SOLARA_ASSETS_FONTAWESOME_ENABLED": "false",
    "SOLARA_KERNEL_CULL_TIMEOUT": "3m",  # for a visitor who vanishes without closing the page
    "SOLARA_KERNEL_MAX_COUNT": str(limits.VISITORS),
    "SOLARA_THEME_LOADER": "plain",
    "SOLARA_THEME_SHOW_BANNER": "false",
    "SOLARA_THEME_TITLE": "netgames",
}


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {str(error.strerror).split(' (')[0]}. "
            "Choose another with --host or --port."
        ) from None


def serve(lessons: dict[str, Lesson], listener: socket.socket, ready: Callable[[], None]) -> None:
    """Serve until Ctrl-C. `ready` is called once a page can be opened."""
    global welcome
    import uvicorn

    os.environ.update(_SOLARA)
    warnings.filterwarnings("ignore", "Cookies with samesite")  # it matters only inside a frame
    staff = Staff(Worker(), Worker(), Worker(), shared=True)
    welcome = partial(Visit, lessons, staff=staff)
    _open_the_first_lesson()
    application = _application()
    sys.setswitchinterval(0.001)  # so that one visitor's long sum hardly delays another's frame
    settings = uvicorn.Config(
        application,
        log_level="warning",
        ws_max_size=2 * limits.UPLOAD_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    taught = [lesson.experiment for lesson in lessons.values() if lesson.teaches]
    typed = [each for each in taught if lookup(each, "game.kind") == "formula"]
    _rehearse([(staff.compiler, each) for each in taught] + [(staff.examiner, e) for e in typed])
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the workers are tidied away
    ready()
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])


def _open_the_first_lesson() -> None:
    """So the first visitor finds the libraries loaded, and the theory under way."""
    from ..projector import draw

    visit = welcome("")
    visit.catch_up()
    draw(Sketch(), visit, {"network": visit.network_size})


def _rehearse(waiting: list[tuple[Inline, Experiment]]) -> None:
    """Warm the workers up, with one job at a time so that a visitor's can come between."""
    if waiting:
        (worker, experiment), *rest = waiting
        worker.submit(jobs.rehearse, experiment).add_done_callback(lambda _: _rehearse(rest))


def _application() -> "Starlette":
    import solara.server.app
    import solara.server.server
    import solara.server.settings
    from solara.server import starlette as stock
    from starlette.applications import Starlette
    from starlette.middleware import Middleware
    from starlette.middleware.gzip import GZipMiddleware
    from starlette.routing import Mount
    from starlette.staticfiles import StaticFiles

    accept_only_events()
    # Left to the first visitor, these would delay their page.
    solara.server.app.ensure_apps_initialized()
    solara.server.server.read_root("/")
    # Solara would fetch from the internet any file that is missing here.
    assets = StaticFiles(directory=solara.server.settings.assets.proxy_cache_dir)
    routes = [Mount("/_solara/cdn", assets)]
    routes += [route for route in stock.routes if route.path not in ("/_solara/cdn", "/resourcez")]
    # Solara's own level of compression takes longer than a classroom's network saves.
    compression = Middleware(GZipMiddleware, compresslevel=1)
    return Starlette(routes=routes, lifespan=stock.lifespan, middleware=[compression])


def accept_only_events() -> None:
    """ipyvue also lets a page import any module and call anything in it, to make a widget."""
    from ipyvue.VueTemplateWidget import Events

    handle = Events._handle_event

    def guarded(self: Any, widget: Any, content: Any, buffers: Any) -> None:
        if isinstance(content, dict) and content.keys() <= {"event", "data"}:
            handle(self, widget, content, buffers)

    Events._handle_event = guarded  # pyright: ignore[reportAttributeAccessIssue]
