from threading import Event

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgames.model import load, simulate
from netgames.model.running.simulation import recorded_rounds

PLAY = [
    *("market", "karate", "shock", "markov-attendance", "bursty-links", "poisson-clocks"),
    *("zero-sum", "best-response", "mirror", "bandit", "mixed-rules"),
]


@pytest.mark.parametrize("name", PLAY)
def test_a_bundled_experiment_is_described_and_learns(name):
    result = simulate(name, replicas=2)
    assert result.experiment.description
    assert np.isfinite(result.series).all(axis=None)
    first, last = result.series.deviation.iloc[[0, -1]]
    assert (last < 0.05 * first) != (name == "zero-sum")


def test_recording_never_changes_the_result():
    full, *others = (
        simulate("shock", replicas=3, **{"record_every": every} if every else {})
        for every in (1, None, 7, 5000)
    )
    for other in others:
        rows = other.series.set_index("round")
        assert rows.index[[0, -1]].tolist() == [0, 1200]
        assert rows.equals(full.series.set_index("round").loc[rows.index])
        assert other.agents.equals(full.agents)


@given(st.integers(1, 10**9))
def test_recording_thins_itself(rounds):
    rows = recorded_rounds(load({"rounds": rounds}))
    assert (rows[0], rows[-1]) == (0, rounds)
    assert (np.diff(rows) > 0).all()
    assert min(rounds, 400) <= len(rows) <= 1700


def test_means_and_errors_are_over_the_replicas():
    """Three runs of one, two and three replicas give away each replica's own value."""
    runs = [simulate("market", rounds=5, replicas=count).series.iloc[-1] for count in (1, 2, 3)]
    values = np.diff([0] + [count * run.regret for count, run in enumerate(runs, start=1)])
    assert runs[2].regret_se == pytest.approx(values.std(ddof=1) / np.sqrt(3))
    assert runs[2].regret_se > 0


def test_the_steady_value_averages_the_last_quarter():
    result = simulate("market", rounds=100, replicas=3)
    assert result.steady["regret"] == pytest.approx(result.series.regret[75:].mean())


def test_a_stopped_run_is_the_start_of_the_whole_one():
    stop = Event()
    stopped = simulate("market", replicas=2, rounds=10**7, stop=stop, progress=lambda _: stop.set())
    whole = simulate("market", replicas=2, rounds=stopped.rounds)
    assert 0 < stopped.rounds < 10**7
    assert stopped.series.iloc[-1].equals(whole.series.iloc[-1])
    assert stopped.agents.equals(whole.agents)


def test_without_an_equilibrium_there_is_regret_and_no_deviation():
    result = simulate(game={"kind": "complements", "synergy": 5}, rounds=10, replicas=2, seed=1)
    assert "deviation" not in result.series
    assert np.isfinite(result.series).all(axis=None)
    assert "no deviation" in result.notes[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"network.players": 1},
        {"network.link_probability": 0},
        {"participation": 0},
        {"network": {"kind": "ring", "players": 1}},
        {"network": {"kind": "ring", "players": 2}},
        {"network": {"kind": "geometric", "radius": 1e-9}},
        {"network": {"kind": "stochastic-blocks", "players": 3, "blocks": 5}},
        {"network": {"kind": "chung-lu", "degrees": [0, 0, 0]}},
        {"network": {"players": 100, "link_probability": 0}},
        {"strategies": {"low": 2, "high": 2}},
    ],
    ids=str,
)
def test_degenerate_experiments_run(settings):
    series = simulate(rounds=200, replicas=2, seed=1, **settings).series
    assert np.isfinite(series).all(axis=None)
    assert series.deviation.iloc[-1] < 0.05
