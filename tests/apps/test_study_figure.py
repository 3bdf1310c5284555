import io
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from netgames.apps.figures import study, style


@pytest.fixture
def drawn(monkeypatch):
    """Draws a study of the given keys and columns, and gives its panels."""
    panels = []

    @contextmanager
    def kept(*arguments):
        with style.figure(*arguments) as (sheet, axes):
            panels.extend(axes)
            yield sheet, axes

    def draw(keys, status="ok", **columns):
        table = pd.DataFrame({**keys, "status": status, **columns})
        table.attrs = {"model": "gradient-play", "seed": 1, "keys": list(keys), "plot": []}
        study.draw_study(table, io.BytesIO(), title=r"$\broken$")
        return panels

    monkeypatch.setattr(study, "figure", kept)
    return draw


def test_one_key_is_a_curve_with_a_band_and_the_theory(drawn):
    [panel] = drawn(
        {"a": [2, 1]}, steady_regret=[5.0, 3.0], steady_regret_se=0.5, theory_regret=[4.5, 3.5]
    )
    assert [line.get_xydata().tolist() for line in panel.lines] == [
        [[1, 3], [2, 5]],
        [[1, 3.5], [2, 4.5]],
    ]
    corners = set(map(tuple, panel.collections[0].get_paths()[0].vertices))
    assert corners == {(1, 2), (1, 4), (2, 4), (2, 6)}


def test_rounding_errors_are_not_drawn_as_a_curve(drawn):
    [panel] = drawn({"a": [1, 2]}, steady_regret=[0.4, 0.4 + 1e-13])
    assert np.ptp(panel.get_ylim()) > 0.01


def test_two_keys_are_a_heat_map_that_marks_divergence(drawn):
    keys = {"a": [2, 2, 1, 1], "b": [r"$\x$", "y", r"$\x$", "y"]}
    [panel] = drawn(keys, ["ok", "diverged", "ok", "ok"], steady_regret=[1, np.nan, 3, 4])
    assert panel.images[0].get_array().tolist() == [[3, 1], [4, None]]
    assert panel.lines[0].get_xydata().tolist() == [[1, 1]]


def test_a_sample_of_two_keys_is_a_dot_for_each_point(drawn):
    [panel] = drawn({"a": [0.1, 0.2, 0.3], "b": [6, 4, 5]}, steady_regret=[1.0, 2.0, 3.0])
    assert panel.collections[0].get_offsets().tolist() == [[0.1, 6], [0.2, 4], [0.3, 5]]


def test_more_keys_get_a_panel_each_unless_they_are_constant(drawn):
    panels = drawn({"a": [1, 2], "b": [3, 4], "c": [5, 6], "d": 0}, steady_regret=[0.0, 0.0])
    assert [panel.get_xlabel() for panel in panels] == ["a", "b", "c"]


def test_a_study_in_which_everything_diverged_says_so(drawn):
    [panel] = drawn({"a": [1, 2]}, "diverged")
    assert "No point has a result" in panel.texts[0].get_text()
