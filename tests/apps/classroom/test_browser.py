"""The served app in headless Chromium, with every outside host blocked."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from netgames.apps.cli import main

pytestmark = pytest.mark.xdist_group("classroom")  # so that each kernel is compiled once

PATIENCE = 180_000  # milliseconds: a cold cache compiles first, perhaps on a busy machine
expect.set_options(timeout=PATIENCE)

IS_COLOURED = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let k = 0; k < data.length; k += 4)
    count += data[k + 3] > 99 && Math.abs(data[k] - data[k + 2]) > 50;
  return count > 10;
}"""


class Tab:
    def __init__(self, page):
        self.page = page

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def control(self, label):
        return self.page.get_by_label(label, exact=True)

    def shows(self, text):
        expect(self.page.get_by_text(text, exact=isinstance(text, str)).first).to_be_visible()

    def open(self, lesson):
        self.control("Lesson").select_option(lesson)
        expect(self.page).to_have_url(re.compile(f"lesson={lesson}$"))
        self.shows("Round 0")

    @property
    def round(self):
        return int(self.page.locator(".ng-round").inner_text().split()[1])

    def play(self, rounds):
        self.press("Play")
        self.page.wait_for_function(
            "n => document.querySelector('.ng-round').innerText.slice(6) >= n", arg=rounds
        )
        self.press("Pause")
        expect(self.page.get_by_role("button", name="Play")).to_have_class("ng-primary")

    def picture(self, name="network"):
        """Once it has been painted."""
        canvas = self.page.locator(f"[data-picture='{name}']")
        self.page.wait_for_function(IS_COLOURED, arg=canvas.element_handle(), polling=50)
        return canvas.evaluate("c => c.toDataURL()")

    def repaints(self, name, before):
        changed = "([canvas, before]) => canvas.toDataURL() !== before"
        canvas = self.page.locator(f"[data-picture='{name}']").element_handle()
        self.page.wait_for_function(changed, arg=[canvas, before], polling=50)

    def save(self, what, folder):
        with self.page.expect_download() as arriving:
            self.press(f"Download the {what}")
        arriving.value.save_as(path := folder / arriving.value.suggested_filename)
        return path


@pytest.fixture(scope="module")
def window(browser):
    """Its tabs share a cache, which halves the time that a page takes to load."""
    context = browser.new_context()
    yield context
    context.close()


@pytest.fixture
def tab(window, address):
    """Opens the app. Afterwards there must have been no error, and no request to another host."""
    faults = []

    def opens(query="", width=1366, height=768):
        page = window.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda m: m.type == "error" and faults.append(m.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: address in r.url or faults.append(r.url))
        page.goto(f"{address}/{query}")
        Tab(page).shows("Round 0")
        return Tab(page)

    yield opens
    for page in window.pages:
        page.close()
    assert not faults


def test_every_lesson_draws_and_advances_on_a_projector(tab, lessons):
    visitor = tab()
    for lesson in (lesson for lesson in lessons.values() if lesson.teaches):
        visitor.open(lesson.name)
        visitor.shows(lesson.script.question)
        before = visitor.picture()
        visitor.play(5)
        visitor.repaints("network", before)
        for canvas in visitor.page.locator("canvas").all():
            visitor.picture(canvas.get_attribute("data-picture"))
            box = canvas.bounding_box()
            assert box["x"] + box["width"] <= 1366 and box["y"] + box["height"] <= 768
        expect(visitor.page.get_by_role("alert")).to_have_count(0)


def test_two_visitors_are_independent_and_a_phone_is_enough(tab):
    first, phone = tab(), tab(width=390, height=844)
    first.play(10)
    first.control("Coupling").press("ArrowRight")
    expect(first.page).to_have_url(re.compile(r"game\.coupling=0$"))
    for count in 1, 2:
        phone.press("Step")
        phone.shows(f"Round {count}")
    expect(phone.control("Coupling")).to_have_attribute("aria-valuetext", "−0.1")
    assert phone.page.locator(".ng-root").evaluate("root => root.scrollWidth") <= 390
    assert first.round >= 10
    first.press("Reset")
    first.shows("Round 0")
    assert phone.round == 2

    phone.press("Settings")
    phone.control("Seed").fill("seven")
    phone.control("Seed").press("Enter")
    expect(phone.page.get_by_role("alert")).to_be_in_viewport()


@pytest.mark.parametrize("lesson", ["fixed-network", "step-size"])
def test_every_control_acts_and_a_link_restores_it(tab, lesson):
    visitor, moved = tab(f"?lesson={lesson}"), {}
    visitor.press("Settings")
    expect(visitor.control("Seed")).to_be_visible()
    for slider in visitor.page.locator(".ng-panel input[type=range]").all():
        label, before = slider.get_attribute("aria-label"), visitor.page.url
        if label != "Link outages":  # which needs a kernel of its own
            slider.press("ArrowLeft" if int(slider.input_value()) else "ArrowRight")
            expect(visitor.page).not_to_have_url(before)
            moved[label] = slider.get_attribute("aria-valuetext")
    assert len(moved) >= 4
    visitor.control("Seed").fill("7")
    visitor.control("Seed").press("Enter")
    expect(visitor.page).to_have_url(re.compile("seed=7"))
    before = visitor.picture("chart 0")
    visitor.control("Time axis").select_option("logarithmic")
    visitor.repaints("chart 0", before)
    visitor.press("Share")
    visitor.page.goto(visitor.control("Link").input_value())
    visitor.press("Settings")
    for label, value in moved.items():
        expect(visitor.control(label)).to_have_attribute("aria-valuetext", value)
    visitor.press("Restore the original settings")
    expect(visitor.page).to_have_url(re.compile(f"lesson={lesson}$"))


def test_a_steered_run_downloads_and_reruns_to_the_same_numbers(tab, tmp_path):
    visitor = tab("?lesson=removal")
    visitor.control("Speed").press("End")
    visitor.play(100)
    visitor.press("Pin this run")
    visitor.shows("pinned")
    visitor.control("Synergy").press("ArrowLeft")
    visitor.press("Theory")
    visitor.shows("holds")
    visitor.press("Policy")
    visitor.press("Remove 2")
    visitor.page.locator("[data-picture=network]").click()  # member 1 stands in the middle
    visitor.shows("Player 1")
    visitor.press("Take over")
    visitor.control("Your strategy").press("Home")
    visitor.play(visitor.round + 500)
    visitor.shows(re.compile("The learner leads"))
    visitor.picture("cost")
    visitor.press("Add a link")
    visitor.control("Inspect").select_option(label="4")
    visitor.press("Step")
    visitor.shows(re.compile("Hears 4, 6, 7, 11"))

    visitor.press("Share")
    experiment, series, figure = (
        visitor.save(what, tmp_path) for what in ("experiment", "series", "figure")
    )
    assert figure.read_bytes().startswith(b"\x89PNG")
    assert experiment.read_text().count("[[events]]") == 5
    with pytest.raises(SystemExit, match="0"):
        main(["run", str(experiment), "--out", str(tmp_path / "again")])
    seen, again = (
        pd.read_csv(p, index_col="round") for p in (series, tmp_path / "again/series.csv")
    )
    pd.testing.assert_frame_equal(seen, again.loc[seen.index, seen.columns], check_dtype=False)


def test_bad_input_and_divergence_leave_the_page_usable(tab):
    visitor = tab("?lesson=monotonicity&game.coupling=-4")
    alert = visitor.page.get_by_role("alert")
    visitor.press("Play")
    expect(alert).to_contain_text("diverged")
    visitor.open("mean-network")
    visitor.control("Cost").fill("__import__('os')")
    visitor.control("Cost").press("Enter")
    expect(alert).to_contain_text("game.cost")

    visitor.open("fixed-network")
    visitor.press("Settings")
    ties = b"source,target\n007,<img src=x>\n<img src=x>,NA\n"
    upload = {"name": "ties.csv", "mimeType": "text/csv", "buffer": ties}
    visitor.control("Upload a network").set_input_files(upload)
    visitor.shows(re.compile("3 nodes, 2 undirected edges"))
    visitor.control("Inspect").select_option(label="<img src=x>")
    visitor.shows("Player <img src=x>")
    visitor.play(3)
    visitor.shows("Hears 007, NA")
    assert visitor.page.locator(".ng-root img").count() == 0
