import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgames.apps.classroom.drawing import layout
from netgames.apps.classroom.drawing.charts import Chart, Line, draw_chart
from netgames.apps.classroom.drawing.network import MOST_LINKS, place
from netgames.apps.classroom.drawing.sketch import Pen, Sketch, number
from netgames.apps.classroom.panels import inspection
from netgames.apps.classroom.projector import draw
from netgames.apps.classroom.visit import Visit

pytestmark = pytest.mark.xdist_group("classroom")  # so that each kernel is compiled once


def points(sketch, mark, columns=2):
    return np.frombuffer(sketch.numbers(), np.float32)[slice(*mark["span"])].reshape(-1, columns)


def words(marks):
    return [text for mark in marks for text, *_ in mark.get("words", ())]


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (1234.5, "1,230"), (-0.25, "−0.25"), (1e-5, "10⁻⁵"), (-2.5e7, "−2.5×10⁷")],
)
def test_numbers_read_as_people_write_them(value, text):
    assert number(value) == text


@given(
    st.lists(st.floats(-1e30, 1e30) | st.just(np.nan), min_size=1, max_size=8),
    st.booleans(),
    st.integers(70, 600),
)
def test_any_line_stays_on_its_chart(values, log, height):
    sketch, pen = Sketch(), Pen("#123456")
    sketch.begin("chart")
    line = Line("", np.arange(len(values)), np.array(values), pen)
    draw_chart(sketch, Chart("", "y", [line], log_y=log), 400, height, (0, 8))
    (mark,) = (m for m in sketch.pictures["chart"] if m.get("colour") == pen.colour)
    y = points(sketch, mark)[:, 1]
    assert ((y >= 0) & (y <= height) | np.isnan(y)).all()
    assert log or np.isfinite(y).sum() == np.isfinite(values).sum()


def test_a_point_lies_level_with_its_ticks():
    sketch = Sketch()
    sketch.begin("chart")
    line = Line("", np.array([1, 10, 100]), np.array([1, 0.1, 0.01]), Pen("#123456"))
    draw_chart(sketch, Chart("", "y", [line], log_y=True, log_x=True), 400, 200, (1, 100))
    marks = sketch.pictures["chart"]
    at = {text: (x, y) for mark in marks for text, x, y in mark.get("words", ())}
    assert points(sketch, marks[-1])[1] == pytest.approx([at["10"][0], at["0.1"][1]], abs=0.1)


def test_the_links_drawn_are_the_graph_that_was_played(pupil):
    visit, sketch = pupil("shrinking-steps").plays(7), Sketch()
    draw(sketch, visit, {"network": [600, 600]})
    placed, drawn = place(visit.run.scene, 600, 600), {}
    for mark in sketch.pictures["network"]:
        if mark["brush"] == "line":
            ends = [placed.nearest(x, y) for x, y in points(sketch, mark)]
            drawn |= dict.fromkeys(zip(ends[::2], ends[1::2], strict=True), mark["colour"])
    assert set(drawn) == set(visit.run.model.graph.edges)
    assert all((colour == "#D55E00") == (u // 15 != v // 15) for (u, v), colour in drawn.items())


def test_a_dense_network_is_a_stated_sample(pupil):
    sketch = Sketch()
    draw(sketch, pupil("regret", "network.players=1000").plays(1), {"network": [600, 600]})
    marks = sketch.pictures["network"]
    count = sum(len(points(sketch, mark)) for mark in marks if mark["brush"] == "line") // 2
    assert 0.8 * MOST_LINKS < count < 1.2 * MOST_LINKS
    assert any(text.startswith(f"a sample: {count:,} of about") for text in words(marks))


def test_communities_stand_apart():
    groups = np.repeat([0, 1, 2], [5, 40, 20])
    places = layout.clusters(groups)
    centres = np.array([places[groups == group].mean(axis=0) for group in range(3)])
    assert np.array_equal(np.linalg.norm(places[:, None] - centres, axis=2).argmin(axis=1), groups)


def test_every_bundled_experiment_can_be_drawn_and_inspected_uncompiled(lessons):
    sizes = dict.fromkeys(["network", "cost", "chart 0", "chart 1", "chart 2"], (400, 300))
    for lesson in lessons.values():
        # Building the engine alone gives the picture that a visitor sees while a worker compiles.
        visit, sketch = (
            Visit({lesson.name: lesson}, builder=lambda experiment: experiment),
            Sketch(),
        )
        visit.chosen = 1
        draw(sketch, visit, sizes)
        assert sketch.pictures.keys() == sizes.keys(), lesson.name
        assert inspection(visit, 1)["name"].endswith(visit.run.scene.labels[1])
        assert np.isfinite(visit.run.scene.places).all()
