"""Step sizes that are taken from the game."""

import numpy as np
import pytest

from netgames.agents.errors import InputError
from netgames.model import load, simulate


@pytest.mark.parametrize(
    ("steps", "fourth"),
    [
        ({"kind": "corollary", "exponent": 0.5}, 2**0.5 / 0.9875 / 2),
        ({"kind": "mean-square", "margin": 3.0, "offset": 2}, 3 / 0.9875 / 6),
        ({"kind": "almost-sure", "theta": 0.25}, 4**-0.75),
    ],
)
def test_the_papers_step_sizes(cases, steps, fourth):
    world = load(cases / "ten-players.toml", {"steps": steps}).world()
    assert world.schedule.size(4) == pytest.approx(fourth)


def test_steps_that_need_monotonicity_are_refused_without_it(cases):
    changes = {"steps": {"kind": "corollary"}, "game.coupling": -5.0}
    with pytest.raises(InputError, match="not strongly monotone"):
        simulate(cases / "ten-players.toml", **changes)


@pytest.mark.parametrize("units", [1e-3, 1.0, 1e3])
@pytest.mark.parametrize("coupling", [-3.0, 0.5, 8.0])
def test_default_steps_converge_in_any_units(units, coupling):
    game = {"curvature": units, "coupling": coupling * units, "benefit": np.linspace(1, 2, 20)}
    series = simulate(game=game, participation=0.7, seed=1, rounds=3000, replicas=4).series
    deviation = series["deviation"]
    assert deviation.iloc[-1] < 0.1 * deviation.iloc[0]
    assert deviation.max() < 2 * deviation.iloc[0]
