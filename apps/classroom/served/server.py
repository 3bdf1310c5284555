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
from .. import jobs, limits
from ..lessons import Lesson
from ..visit import Visit
from ..workers import Workers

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
    compilers = Workers(2)
    welcome = partial(Visit, lessons, compilers=compilers, theorists=Workers(1))
    # The first visitor finds the libraries loaded, and the first lesson's theory under way.
    first = welcome("")
    first.catch_up()
    application = _application()
    sys.setswitchinterval(0.001)  # so that one visitor's long sum hardly delays another's frame
    settings = uvicorn.Config(
        application,
        log_level="warning",
        ws_max_size=2 * limits.UPLOAD_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    _compile_ahead([lesson for lesson in lessons.values() if lesson.teaches], compilers)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the workers are tidied away
    ready()
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])


def _compile_ahead(lessons: list[Lesson], compilers: Workers) -> None:
    """One lesson at a time, which leaves a worker free for visitors."""
    if lessons:
        job = compilers.submit(jobs.rehearse, lessons[0].experiment)
        job.add_done_callback(lambda _: _compile_ahead(lessons[1:], compilers))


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
