import shutil

import networkx as nx
import pandas as pd
import pytest

from netgames.agents import InputError
from netgames.model import Result, simulate

IDS = ["007", "7", "=1+1", "-5", "@ann", "NA", "1e3", "Zoë, Jr.", 'say "hi"', "O'Neil"]


@pytest.fixture(scope="module")
def result():
    network = {"graph": nx.cycle_graph(IDS), "link_probability": 0.5}
    return simulate(network=network, rounds=8, replicas=2, **{"game.benefit": {"007": 2, "*": 1}})


def assert_same(first, second):
    pd.testing.assert_frame_equal(first.series, second.series, check_exact=True)
    pd.testing.assert_frame_equal(first.agents, second.agents, check_exact=True)
    assert first.steady == second.steady


def test_a_saved_result_opens_and_reruns_the_same_with_awkward_ids(result, tmp_path):
    result.save(tmp_path / "new" / "folder")
    opened = Result.load(tmp_path / "new" / "folder")
    assert opened.agents.id.tolist() == IDS
    assert "\n'=1+1," in (tmp_path / "new" / "folder" / "agents.csv").read_text(encoding="utf-8")
    assert_same(opened, result)
    assert_same(simulate(opened.experiment), result)


def test_nodes_in_any_order_and_a_table_from_python_rerun_the_same(tmp_path):
    graph = nx.DiGraph([(9, 2), (2, 5), (5, 9), (2, 9)])
    table = pd.DataFrame({"talent": [0.1, 1 / 3, 3.0]}, index=[2, 5, 9])
    network = {"graph": graph, "link_probability": 0.5}
    result = simulate(
        network=network, players=table, rounds=8, replicas=2, game={"benefit": "talent"}
    )
    result.save(tmp_path)
    assert_same(simulate(tmp_path), result)


def test_a_result_of_format_1_still_opens_and_reruns(cases):
    saved = Result.load(cases / "format-1")
    assert (saved.seed, saved.rounds, saved.agents.id.tolist()) == (5, 6, ["007", "=1+1", "Zoë"])
    again = simulate(saved.experiment)
    pd.testing.assert_frame_equal(again.series[saved.series.columns], saved.series, rtol=1e-9)


def test_saving_replaces_nothing_unasked_and_never_a_users_other_files(result, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    result.save(tmp_path, extras={"figure.png": lambda path: path.write_text("old")})
    other = simulate(rounds=3)
    with pytest.raises(InputError, match="already holds"):
        other.save(tmp_path)
    assert Result.load(tmp_path).rounds == 8
    other.save(tmp_path, overwrite=True)
    assert Result.load(tmp_path).rounds == 3
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert not (tmp_path / "figure.png").exists()


def test_a_save_that_fails_leaves_things_as_they_were(result, tmp_path):
    def fail(path):
        raise OSError("The disk is full")

    result.save(tmp_path / "old")
    for name in ("old", "new"):
        with pytest.raises(OSError, match="full"):
            simulate(rounds=3).save(tmp_path / name, overwrite=True, extras={"figure.png": fail})
    assert [path.name for path in tmp_path.iterdir()] == ["old"]
    assert_same(Result.load(tmp_path / "old"), result)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("summary.json", "{", "damaged"),
        ("series.csv", "", "damaged"),
        ("experiment.toml", "format = 2\nnew_key = 1", "reads format 1, not 2"),
    ],
)
def test_a_damaged_or_later_result_is_refused(cases, tmp_path, name, content, message):
    shutil.copytree(cases / "format-1", tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        Result.load(tmp_path)
