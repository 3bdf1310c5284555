import multiprocessing
import pickle
from contextlib import nullcontext
from functools import partial

import mesa
import pandas as pd
import pytest

from netgames import model as netgames

batch_run = partial(mesa.batch_run, display_progress=False)


@pytest.fixture(params=["GradientPlay", "CompetingDiffusion"])
def study(request, cases):
    """A model, and its parameters, of which the last is varied."""
    if request.param == "GradientPlay":
        name, varied = "ten-players", {"participation.probability": [0.2, 0.8]}
    else:
        name, varied = "two-teams", {"teams.0.step": [0.05, 0.1]}
    return getattr(netgames, request.param), {"experiment": str(cases / f"{name}.toml"), **varied}


def test_rows_are_small_and_each_is_the_run_that_simulate_gives(study):
    model, parameters = study
    rows = batch_run(model, parameters, rng=[1, 2, 3], max_steps=30)
    key = list(parameters)[-1]
    assert len(rows) == len({row["squared_deviation"] for row in rows}) == 6
    for row in rows:
        assert all(isinstance(cell, int | float | str) for cell in row.values())
        assert len(pickle.dumps(row)) < 1000
        settings = {key: row[key], "seed": row["rng"], "rounds": 30, "replicas": 1}
        last = netgames.simulate(row["experiment"], **settings).series.iloc[-1]
        assert (row["round"], row["squared_deviation"]) == (30, last["squared_deviation"])


@pytest.fixture(scope="module")
def two_processes():
    """A pool like the one that Mesa starts. Both models share it, since it is slow to start."""
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        yield pool


@pytest.mark.xdist_group("two_processes")
def test_two_processes_give_the_rows_of_one(study, two_processes, monkeypatch):
    monkeypatch.setattr(mesa.batchrunner, "Pool", lambda _: nullcontext(two_processes))
    one, two = (
        pd.DataFrame(batch_run(*study, number_processes=count, rng=[1, 2], max_steps=20))
        for count in (1, 2)
    )
    pd.testing.assert_frame_equal(
        two.sort_values("RunId", ignore_index=True), one, check_exact=True
    )


@pytest.mark.parametrize(
    ("settings", "period", "rounds"),
    [
        ({"rounds": 25}, -1, [25]),
        ({"rounds": 25, "rounds_per_step": 10}, 1, [0, 10, 20, 25]),
        ({"rounds": 25, "record_every": 12}, 1, [0, 12, 24, 25]),
    ],
)
def test_the_last_row_is_the_last_round(study, settings, period, rounds):
    model, parameters = study
    parameters = {"experiment": parameters["experiment"], "record_every": 1, **settings}
    rows = batch_run(model, parameters, rng=[1], data_collection_period=period)
    assert [row["round"] for row in rows] == rounds


def test_a_part_is_one_value_and_not_a_list_of_its_fields(small):
    parameters = {"experiment": netgames.load(small), "participation": netgames.Independent()}
    [row] = batch_run(netgames.GradientPlay, parameters, rng=[1], max_steps=2)
    assert row["present"] == 10
