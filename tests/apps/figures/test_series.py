"""The figure of a run, read back from what Matplotlib is asked to save."""

import io

import numpy as np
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


@pytest.fixture
def panels(monkeypatch):
    saved = []
    monkeypatch.setattr(Figure, "savefig", lambda sheet, path: saved.append(sheet))
    return lambda result: draw_result(result, io.BytesIO()) or saved[-1].axes


def test_a_mean_error_that_the_runs_cannot_resolve_is_shaded_and_not_drawn(panels, cases):
    """With one target for all, the true mean error dies away to nothing."""
    result = simulate(cases / "two-teams.toml", replicas=64, **{"game.target": [[1.0, 1.0]]})
    plot = panels(result)[2]
    drawn = np.isfinite(plot.lines[0].get_ydata())
    assert drawn[:10].all() and drawn[100:].mean() < 0.1
    assert "too small for 64 runs" in plot.patches[0].get_label()
    assert len(panels(simulate(cases / "two-teams.toml", replicas=1))) == 2


def test_teams_without_an_equilibrium_still_get_a_figure(panels, cases):
    game = {"game.covariance": np.ones((2, 2))}
    (plot,) = panels(simulate(cases / "two-teams.toml", replicas=1, **game))
    assert set(plot.lines[0].get_ydata()[1:]) == {5}


def test_an_event_that_recurs_often_is_marked_once(panels, cases):
    events = [{"round": 2, "every": 4, "restart_steps": True}]
    plot = panels(simulate(cases / "three-players.toml", replicas=1, events=events))[0]
    assert [text.get_text() for text in plot.texts] == ["restart steps, every 4"]
