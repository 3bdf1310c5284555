import os
import re
import shutil
import subprocess
import sys

import pytest

from netgames.apps.classroom.actions import act
from netgames.apps.classroom.lessons import syllabus
from netgames.apps.classroom.visit import Visit


class Pupil(Visit):
    """A visit that is driven as the page drives it, without a browser."""

    def does(self, name, value="", content=b""):
        act(self, name, value, content)
        assert not (self.message and self.message.is_error), self.message
        return self

    def is_refused(self, name, value="", content=b""):
        act(self, name, value, content)
        assert self.message and self.message.is_error
        return self.message.text

    def plays(self, rounds):
        self.play(rounds, float("inf"))
        return self

    def late(self, measure):
        """The mean over the second half of the run."""
        history = self.run.history
        return history.column(measure)[history.rounds > self.run.round / 2].mean()

    @property
    def strategies(self):
        return self.run.scene.values().copy()


@pytest.fixture(scope="session")
def lessons():
    return syllabus()


@pytest.fixture
def pupil(lessons):
    def opens(lesson, query="", lessons=lessons, **options):
        return Pupil(lessons, f"lesson={lesson}&{query}", **options)

    return opens


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which(playwright.chromium.executable_path)
        if path is None:
            required = os.environ.get("NETGAMES_REQUIRE_BROWSER") == "1"
            (pytest.fail if required else pytest.skip)(
                "Chromium is not installed. Run `playwright install chromium`."
            )
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[offline])


@pytest.fixture(scope="session")
def address(browser, tmp_path_factory):
    """One `netgames app` for all the browser tests. It must log no error."""
    command = [sys.executable, "-m", "netgames.apps.cli", "app", "--no-open", "--port", "0"]
    log = tmp_path_factory.mktemp("server") / "errors.txt"
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as server,
    ):
        try:
            found = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())
            assert found, log.read_text()
            yield found[0]
        finally:
            server.terminate()
    assert "Traceback" not in log.read_text()
