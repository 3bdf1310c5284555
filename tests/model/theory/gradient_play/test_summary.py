"""The report: its independent values, and what it says where the paper's model is left."""

import json

import numpy as np
import pytest

from netgames.model import analyse

DYNAMIC = {"Theorem 4.2", "Theorem 4.4 (2)", "Theorem 4.8 (2)", "Corollary 4.9 (2)"}
STAGE = {"Lemma 4.6", "Proposition 4.7"}


def applying(report):
    return {row["name"] for row in report["results"] if row["verdict"] == "applies"}


@pytest.mark.parametrize("name", ["three-players", "ten-players", "saturating", "five-firms"])
def test_independent_values(cases, expected, name):
    report, wanted = analyse(cases / f"{name}.toml"), expected[name]["theory"]
    assert json.loads(json.dumps(report, allow_nan=False)) == report
    assert report["equilibrium"] == pytest.approx(wanted["equilibrium"], rel=1e-6)
    for constant, value in wanted.get("constants", {}).items():
        assert report["constants"][constant] == pytest.approx(value, rel=1e-6)


@pytest.mark.parametrize(
    ("changes", "word"),
    [
        ({"participation.kind": "markov"}, "Markov"),
        ({"participation.kind": "poisson"}, "Poisson"),
        ({"network.mean_outage": 5}, "bursts"),
        ({"rule.kind": "optimistic"}, "optimistic"),
        ({"rule.average": True}, "average"),
        ({"events": [{"round": 0, "leave": [1]}]}, "event"),
    ],
)
def test_other_dynamics_keep_only_the_stage_results(cases, changes, word):
    report = analyse(cases / "three-players.toml", **changes)
    assert applying(report) & (DYNAMIC | STAGE) == STAGE
    for row in report["results"]:
        assert row["name"] not in DYNAMIC or (word in row["detail"] and row["value"] is None)
    assert report["predictions"] is None
    assert report["constants"]["D"] is None


def test_unbounded_sets_lose_the_bounds_and_keep_the_exact_curve(cases):
    report = analyse(cases / "three-players.toml", **{"strategies.high": np.inf})
    assert not applying(report)
    assert report["predictions"]["squared_deviation"] == pytest.approx(0.01227764)


def test_results_stop_at_the_first_event(cases):
    report = analyse(cases / "three-players.toml", events=[{"round": 20, "leave": [1]}])
    assert report["predictions"]["squared_deviation"] == pytest.approx(0.10768305)
    assert "after round 20" in report["notes"][0]


def test_the_gap_shrinks_with_the_population(cases):
    report = analyse(cases / "ten-players.toml", steps={"kind": "almost-sure"})
    assert {"Theorem 4.4 (1)", "Theorem 4.8 (1)", "Corollary 4.9 (1)"} <= applying(report)
    rows = report["nash_gap"]
    assert [row["players"] for row in rows] == [10, 30, 100, 300]
    assert (np.diff([row["gap"] for row in rows]) < 0).all()
    assert all(row["gap"] < row["bound"] for row in rows)


def test_several_equilibria_are_reported_as_such():
    network = {"players": 2, "link_probability": 1.0, "normalize": "none"}
    report = analyse({"game": {"coupling": 2.0}, "strategies": {"low": 0.0}, "network": network})
    assert (report["equilibrium"], report["uniqueness"]) == (None, "several")
    assert report["policy"] is None
