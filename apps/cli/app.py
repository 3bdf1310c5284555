"""`netgames app`."""

import webbrowser
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer


def classroom(
    experiment: Annotated[
        str | None,
        typer.Argument(metavar="[EXPERIMENT]", help="A TOML file, a bundled name or a lesson."),
    ] = None,
    host: Annotated[str, typer.Option(help="Use 0.0.0.0 to let a class connect.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    open_browser: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the page in a browser.")
    ] = True,
    lessons: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder of your own lessons.")
    ] = None,
) -> None:
    """Watch, steer and teach with both models in a browser."""
    from ..classroom.lessons import syllabus
    from ..classroom.served.server import listen, serve

    offered, listener = syllabus(experiment, lessons), listen(host, port)
    everywhere = host in ("0.0.0.0", "::")
    name = "localhost" if everywhere else f"[{host}]" if ":" in host else host
    address = f"http://{name}:{listener.getsockname()[1]}"

    def ready() -> None:
        print(f"netgames is at {address} (Ctrl-C stops it)", flush=True)
        if everywhere:
            print("Others can open it at this computer's address, on the same port.", flush=True)
        if open_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(offered, listener, ready)
