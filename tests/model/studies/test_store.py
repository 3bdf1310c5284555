import json
import shutil
from pathlib import Path

import pytest

from netgames.agents.errors import InputError
from netgames.model import load_study
from netgames.model.studies import store

PRESENCE = "participation.probability"
FORMAT_1 = Path(__file__).parent / "format-1"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_added_values_reuse_what_is_there(small, quick, played, tmp_path):
    quick(small, {PRESENCE: "0.1:0.5:3", "game.benefit": [1]}, out=tmp_path / "a")
    vary = {"game.benefit": [1.0], PRESENCE: [0.5, 0.4, 0.3]}
    assert quick(small, vary, out=tmp_path / "a").attrs["reused"] == 2
    assert [json.loads(point)[PRESENCE] for point in played] == [0.1, 0.3, 0.5, 0.4]
    quick(small, vary, out=tmp_path / "b")
    assert (tmp_path / "a/results.csv").read_bytes() == (tmp_path / "b/results.csv").read_bytes()
    assert quick(small, vary | {PRESENCE: [0.1]}, out=tmp_path / "a").attrs["reused"] == 1


def test_a_drawn_seed_is_kept_for_the_resume(small, quick, played, tmp_path):
    del small["seed"]
    quick(small, {"game.benefit": [1]}, out=tmp_path)
    table = quick(small, {"game.benefit": [1, 2]}, out=tmp_path)
    assert len(played) == 2
    assert table["steady_present"].nunique() == 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"rounds": 41}, "rounds is 40 there, and 41 here"),
        ({"seed": 4}, "seed is 3 there"),
        ({"network.mean_degree": 2}, "not set there"),
        ({"events": [{"round": 2, "leave": [0]}]}, "events"),
        ({"paired": False}, "paired"),
        ({"policy": True}, "policy"),
        ({"vary": {"game.benefit": [1]}}, "what varies"),
    ],
)
def test_a_different_study_is_refused_and_nothing_changes(small, quick, tmp_path, change, words):
    options = {"vary": {PRESENCE: [0.5]}, "out": tmp_path}
    quick(small, **options)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"different study: .*{words}"):
        quick(small, **options | change)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("varied", [False, True])
def test_a_changed_input_file_is_refused(small, quick, tmp_path, varied):
    table = tmp_path / "players.csv"
    rows = "".join(f"{id},1\n" for id in range(10))
    options = (
        {"vary": {"players": [table]}} if varied else {"vary": {"seed": [1]}, "players": table}
    )
    table.write_text(f"id,benefit\n{rows}")
    quick(small, out=tmp_path / "out", **options)
    [copy] = (tmp_path / "out/inputs").rglob("*players.csv")
    assert copy.read_bytes() == table.read_bytes()
    table.write_text(f"id,benefit\n{rows[:-2]}2\n")
    with pytest.raises(InputError, match=r"players\.csv has changed"):
        quick(small, out=tmp_path / "out", **options)


def test_a_folder_of_other_results_is_refused(small, quick, tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="is no study"):
        quick(small, {"rounds": [1]}, out=tmp_path)
    assert contents(tmp_path) == {tmp_path / "results.csv": b"mine"}


def test_a_second_writer_is_refused(small, quick, tmp_path):
    with store.claimed(tmp_path), pytest.raises(InputError, match="Another study is writing"):
        quick(small, {"rounds": [1]}, out=tmp_path)


def test_a_study_of_format_1_opens():
    """Two players without noise: each round multiplies the error by 1 − 1.25 × the step."""
    table, series = load_study(FORMAT_1), load_study(FORMAT_1, series=True)
    assert table["steps.scale"].tolist() == [0.2, 0.4, 1e7]
    assert table["status"].tolist() == ["ok", "ok", "diverged"]
    assert table["squared_deviation"][:2].tolist() == pytest.approx([1.28 * 0.75**8, 1.28 * 0.5**8])
    squares = series[series["steps.scale"] == 0.4]["squared_deviation"]
    assert squares.tolist() == pytest.approx([1.28 * 0.25**k for k in range(5)])


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("study.json", '{"format": 2}', "format 2.*Upgrade"),
        ("study.json", '{"form', "damaged"),
        ("study.json", '{"format": 1}', "damaged"),
        ("study.json", None, "holds no study"),
        ("points.sqlite", "not a database " * 20, "damaged"),
        ("points.sqlite", None, "has no points"),
    ],
)
def test_a_newer_or_damaged_study_is_refused(tmp_path, name, content, words):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).unlink()
    if content:
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=words):
        load_study(tmp_path)
