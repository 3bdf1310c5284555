"""The app, served by `netgames app` and watched in headless Chromium on the same machine.

The class of 30 speaks the page's protocol without painting, as thirty laptops would look to the
server. Thirty browsers here would measure the browsers. In such a crowd, the server draws the
network in every frame and the charts in about one of four.
"""

import asyncio
import json
import os
import re
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import Browser, Page, sync_playwright
from websockets.asyncio.client import connect

from .timing import Row, show

_SIZES = {"network": [550, 620]} | {f"chart {n}": [420, 170] for n in range(3)}

_NETWORK_IS_PAINTED = """() => {
  const canvas = document.querySelector("[data-picture=network]");
  const image = canvas?.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return image?.data.some(Boolean);
}"""

# When each frame that shows a new round was painted, in seconds.
_FRAME_TIMES = """async (seconds) => {
  const times = [performance.now()], caption = document.querySelector(".ng-round");
  let shown = caption.textContent;
  new MutationObserver(() => {
    if (shown !== (shown = caption.textContent)) times.push(performance.now());
  }).observe(caption, { childList: true, subtree: true });
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  return [...times, performance.now()].map((time) => time / 1000);
}"""

# From moving a slider until the frame that follows Python's answer is painted.
_TIME_SLIDER = """(slider, position) => new Promise((done) => {
  const began = performance.now(), caption = document.querySelector(".ng-round");
  new MutationObserver(() => done((performance.now() - began) / 1000))
    .observe(caption, { childList: true, subtree: true });
  slider.value = position;
  slider.dispatchEvent(new Event("change"));
})"""


@contextmanager
def _server(**variables: str) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "netgames.apps.cli", "app", "--no-open", "--port", "0"]
    environment = os.environ | variables
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            address = re.findall(r"http://\S+", server.stdout.readline())[0]  # pyright: ignore
            yield address, psutil.Process(server.pid)
        finally:
            server.terminate()


@contextmanager
def _browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        browser.new_page().screenshot()
        yield browser


def _settle(server: psutil.Process) -> None:
    """Wait until the workers have compiled the lessons and answered."""
    while True:
        workers = server.children()
        before = sum(worker.cpu_times().user for worker in workers)
        time.sleep(0.5)
        used = sum(worker.cpu_times().user for worker in workers) - before
        if used < 0.05 and all(worker.status() != psutil.STATUS_RUNNING for worker in workers):
            return


def _open(browser: Browser, address: str) -> Page:
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    page.goto(address)
    page.wait_for_function(_NETWORK_IS_PAINTED, polling=50)
    return page


def _first_picture(browser: Browser, address: str, when: str) -> tuple[Page, Row]:
    """The browser is running, as a visitor's is, but has nothing of the page in its cache."""
    began = time.perf_counter()
    page = _open(browser, address)
    seconds = time.perf_counter() - began
    return page, Row(f"First picture, {when}", show(seconds), "3 s", seconds <= 3)


def _press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def _slider(page: Page, server: psutil.Process, label: str, positions: range, effect: str) -> Row:
    times = []
    for position in positions:
        _settle(server)
        times.append(page.get_by_label(label, exact=True).evaluate(_TIME_SLIDER, position))
    measured = f"{show(max(times))} at worst, {show(statistics.median(times))} as a rule"
    return Row(f"A slider that {effect}", measured, "200 ms", max(times) <= 0.2)


async def _pupil(address: str, everyone: asyncio.Barrier, seconds: float) -> float:
    """Open the first lesson, press Play, and count the frames a second."""
    kernel, widgets = uuid.uuid4().hex, {}
    url = f"ws{address[4:]}/jupyter/api/kernels/{kernel}/channels?session_id={kernel}"
    cookie = {"Cookie": f"solara-session-id={kernel}"}
    async with connect(url, additional_headers=cookie, open_timeout=60) as socket:

        async def send(kind: str, comm: str, **content: Any) -> None:
            header = {"msg_id": uuid.uuid4().hex, "msg_type": kind, "session": kernel}
            message = {"header": header, "channel": "shell", "metadata": {}, "buffers": []}
            await socket.send(json.dumps(message | {"content": {"comm_id": comm, **content}}))

        async def receive(method: str) -> Any:
            while True:
                raw = await socket.recv()
                if isinstance(raw, bytes):  # a count, the offsets, the JSON, and then buffers
                    raw = raw[slice(*struct.unpack_from("!II", raw, 4))]
                content = json.loads(raw)["content"]
                data = content.get("data", {})
                widgets.update(dict.fromkeys(data.get("state", ()), content.get("comm_id")))
                if data.get("method") == method:
                    return data.get("content")

        async def tell(trait: str, content: Any) -> None:
            await send("comm_msg", widgets[trait], data={"method": "custom", "content": content})

        async def frame() -> dict[str, Any]:
            await tell("_esm", _SIZES)
            answer = json.loads(await receive("custom"))
            await asyncio.sleep(max(answer["wait"] or 0, 1 / 60))
            return answer

        await send("comm_open", "control", target_name="solara.control", data={})
        run = {"method": "run", "args": {"path": "/", "themes": None, "dark": False}}
        await send("comm_msg", "control", data=run)
        await receive("finished")
        while (await frame())["wait"] is not None:  # round 0, until its theory has arrived
            pass
        await everyone.wait()
        await tell("playing", {"event": "act", "data": ["play", ""]})
        captions, end = set(), time.perf_counter() + seconds
        while time.perf_counter() < end:
            captions.add((await frame())["caption"])
        return len(captions) / seconds


async def _class_of(count: int, address: str) -> list[float]:
    everyone = asyncio.Barrier(count)
    return await asyncio.gather(*(_pupil(address, everyone, 10) for _ in range(count)))


def measure() -> Iterator[Row]:
    with _browser() as browser:
        yield from _first_ever_visit(browser)
    with _server() as (address, server):
        _settle(server)
        with _browser() as browser:
            yield from _in_a_browser(browser, address, server)
        rates = asyncio.run(_class_of(30, address))
        measured = (
            f"{min(rates):.1f} a second for the slowest, {statistics.mean(rates):.1f} on average"
        )
        yield Row("Frames for 30 visitors playing the first lesson", measured, "5", min(rates) >= 5)


def _first_ever_visit(browser: Browser) -> Iterator[Row]:
    """The page is opened the moment that the address is printed, with no kernel on disk."""
    with tempfile.TemporaryDirectory() as empty, _server(NUMBA_CACHE_DIR=empty) as (address, _):
        began = time.perf_counter()
        page, row = _first_picture(browser, address, "while the first kernel compiles")
        yield row
        _press(page, "Step")
        page.get_by_text("Round 1", exact=True).wait_for(timeout=0)
        seconds = time.perf_counter() - began
        yield Row("First round, once that kernel has compiled", show(seconds), "", None)


def _in_a_browser(browser: Browser, address: str, server: psutil.Process) -> Iterator[Row]:
    page, row = _first_picture(browser, address, "with the kernels on disk")
    yield row
    for effect in "restarts the run", "acts on the run":
        yield _slider(page, server, "Coupling", range(40, 45), effect)
        _press(page, "Step")
    page.close()

    page = _open(browser, f"{address}/?lesson=regret")
    yield _slider(page, server, "Players", range(8, 13), "restarts with 100 to 1,000 players")
    _settle(server)
    _press(page, "Play")
    rate = (len(page.evaluate(_FRAME_TIMES, 5)) - 2) / 5
    yield Row("Frames at 1,000 players", f"{rate:.0f} a second", "30", rate >= 30)
    page.close()

    page, other = (_open(browser, f"{address}/?lesson={n}") for n in ("regret", "mean-network"))
    _press(page, "Play")
    other.get_by_label("Cost").fill(f"s^2/2 - s*tanh(z + {time.time() % 1:.6f})")  # never cached
    other.get_by_label("Cost").press("Enter")
    seconds = float(np.diff(page.evaluate(_FRAME_TIMES, 4)).max())
    workload = "Longest pause while another visitor's typed cost compiles"
    yield Row(workload, show(seconds), "200 ms", seconds <= 0.2)
    other.close()

    page.get_by_label("Speed").press("End")
    _press(page, "Play")
    sizes = []
    for seconds in 4, 14:
        page.wait_for_timeout(1000 * seconds)
        sizes.append(server.memory_info().rss / 1e6)
    rounds, growth = int(page.locator(".ng-round").inner_text().split()[1]), sizes[1] - sizes[0]
    measured = f"{growth:+.1f} MB on {sizes[0]:.0f} MB"
    yield Row(f"Server memory over {rounds:,} rounds", measured, "under 5 MB", growth < 5)
