"""The figure of a run, read back from what Matplotlib is asked to save."""

import io

import pytest
from matplotlib.figure import Figure

from netgames.apps.figures.series import draw_result
from netgames.model import simulate


@pytest.mark.parametrize("name", ["three-players", "two-teams"])
def test_the_exact_curve_is_drawn_beside_the_run(monkeypatch, cases, expected, name):
    saved = []
    monkeypatch.setattr(Figure, "savefig", lambda sheet, path: saved.append(sheet))
    draw_result(simulate(cases / f"{name}.toml", replicas=4), io.BytesIO())
    lines = {line.get_label(): line for line in saved[0].axes[0].lines}
    drawn = lines["exact"].get_ydata()[-1]
    drawn = 10 ** (drawn / 10) if name == "two-teams" else drawn
    assert drawn == pytest.approx(expected[name]["series"]["200"]["squared_deviation"])
    assert "simulated" in lines
