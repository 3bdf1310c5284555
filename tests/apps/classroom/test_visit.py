import gc
import gzip
import io
import weakref
import zipfile

import numpy as np
import pandas as pd
import pytest

from netgames.apps.classroom import limits, panels
from netgames.apps.classroom.controls import CONTROLS, lookup, spell, with_values
from netgames.apps.classroom.downloads import download
from netgames.apps.classroom.fields import fields_of
from netgames.apps.classroom.history import MOST_ROWS, History
from netgames.apps.classroom.visit import Visit
from netgames.model import simulate

pytestmark = pytest.mark.xdist_group("classroom")  # so that each kernel is compiled once

TIES = "source,target\n007,NA\nNA,<b>Zoë</b>\n<b>Zoë</b>,=1+1\n".encode()


def assert_the_download_repeats(visit, folder):
    name, content = download(visit, "experiment")
    if name.endswith(".zip"):
        zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
    else:
        (folder / "experiment.toml").write_bytes(content)
    seen = pd.read_csv(io.BytesIO(download(visit, "series")[1]))
    again = simulate(folder / "experiment.toml").series.set_index("round")
    assert seen["round"].iloc[-1] == again.index[-1] == visit.run.round
    seen = seen.set_index("round")
    np.testing.assert_allclose(seen, again.loc[seen.index, seen.columns], rtol=1e-12)


def test_a_download_repeats_a_run_that_was_steered(pupil, tmp_path):
    visit = pupil("demand-shock").plays(50).does("participation.probability", "0.5").plays(1)
    visit.does("take over", 3).plays(20).does("strategy", "1.5").plays(1200).does("presence", 7)
    visit.does("hand back").plays(33).does("game.demand_intercept", "5").does("restart steps")
    assert visit.run.scene.engine.situation.restarted == 1304
    assert [round for round, _ in visit.run.marks()] == [50, 51, 71, 300, 1271, 1271, 1304, 1304]
    visit.plays(20)
    assert_the_download_repeats(visit, tmp_path)


def test_three_unreliable_teams_repeat_and_show_the_graph_that_was_played(pupil, tmp_path):
    visit = pupil("two-teams", "teams.count=3&teams.size=4").plays(10)
    for key in "teams.link_probability", "cross.link_probability", "participation.probability":
        visit.does(key, "0.7").plays(10)
    visit.does("algorithm", "combine-then-adapt").does("presence", 5).plays(10)
    scene, graph = visit.run.scene, visit.run.model.graph
    assert scene.group_names == ["Team A", "Team B", "Team C"]
    heard = {(u, v) for u in range(12) if scene.present()[u] for v in scene.neighbours(u)}
    assert heard == set(graph.edges) and 0 < len(heard) < 30
    assert_the_download_repeats(visit, tmp_path)


@pytest.mark.parametrize(
    ("lesson", "before", "after"),
    [("removal", [1, 5, 6, 10], [2, 5, 6, 10]), ("two-teams", [1, 7, 8], [2, 7, 8])],
)
def test_a_link_is_cut_or_added_by_picking_its_other_end(pupil, tmp_path, lesson, before, after):
    visit = pupil(lesson).plays(5).does("inspect", 0)
    assert visit.heard().tolist() == before
    visit.does("cut", 0).does("inspect", 1).does("add", 0).does("inspect", 2).plays(5)
    assert visit.chosen == 0 and visit.heard().tolist() == after
    assert visit.does("inspect", 3).chosen == 3
    assert_the_download_repeats(visit, tmp_path)


@pytest.mark.parametrize(
    ("lesson", "change", "events"),
    [
        ("demand-shock", {"game.kind": "complements"}, 0),
        ("demand-shock", {"network.players": 5}, 1),
        ("key-player", {"network.kind": "ring"}, 0),
        ("key-player", {"seed": 2}, 1),
    ],
)
def test_an_event_goes_with_what_it_named(lessons, lesson, change, events):
    assert len(with_values(lessons[lesson].experiment, change)[0].events) == events


def test_a_formulas_parameters_stretch_to_more_players(lessons):
    five = lessons["five-firms"].experiment
    ten, _ = with_values(five, {"network.players": 10})
    assert np.array_equal(ten.game.parameters["c"], np.repeat(five.game.parameters["c"], 2))


@pytest.mark.parametrize(
    ("lesson", "words"), [("bandit", '"bandit"'), ("unreliable-teams", "do not apply")]
)
def test_theory_says_why_it_predicts_nothing(pupil, lesson, words):
    visit = pupil(lesson, builder=lambda experiment: experiment)
    visit.catch_up()
    assert any(words in block["note"] for block in panels.assumptions(visit))


def test_an_upload_keeps_its_ids_and_travels_with_the_download(pupil, tmp_path):
    visit = pupil("shrinking-steps").does("upload", "../../ties.csv", TIES)
    assert set(visit.run.scene.labels) == {"007", "NA", "<b>Zoë</b>", "=1+1"}
    assert "4 nodes, 3 undirected edges" in visit.message.text
    assert_the_download_repeats(visit.plays(30), tmp_path)
    assert (tmp_path / "inputs" / "ties.csv").read_bytes() == TIES
    visit.does("reading options", "directed = true")
    assert visit.run.model.graph.is_directed()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"x" * (limits.UPLOAD_BYTES + 1), "up to 5 MB"),
        (gzip.compress(b"a,b\n" * limits.UPLOAD_BYTES, mtime=0), "limit"),
        ("".join(f"{n},{n + 5000}\n" for n in range(1001)).encode(), "limit is 2,000"),
        (b"", "ties.csv"),
    ],
    ids=["large", "packed", "crowded", "empty"],
)
def test_a_bad_upload_leaves_the_run_alone(pupil, content, words):
    visit = pupil("fixed-network").plays(5)
    assert words in visit.is_refused("upload", "ties.csv", content)
    assert visit.run.round == 5


def test_nothing_from_a_page_names_a_file(pupil, tmp_path):
    (path := tmp_path / "private.csv").write_bytes(TIES)
    for query in f"network.kind=file&network.path={path}", f"players={path}", f"network={path}":
        assert len(pupil("fixed-network", query).run.scene.labels) == 30
    visit = pupil(str(path))
    assert "no lesson" in visit.message.text
    for key in "network.path", "players", "network", "events":
        assert "no place" in visit.is_refused(key, str(path))
    visit.does("upload", "own.csv", b"a,b\nb,c\n")
    assert 'no option "path"' in visit.is_refused("reading options", f"path = '{path}'")


@pytest.mark.parametrize(
    ("key", "text", "words"),
    [
        ("network.players", "1000000", "from 2 to 1,000"),
        ("game.coupling", "nan", "from -4 to 4"),
        ("seed", "-1", "whole number"),
        ("rule.kind", "mirror", "simplex"),
        ("speed", "1e9", "Choose from"),
        ("inspect", "30", "no such agent"),
    ],
)
def test_a_refused_setting_changes_nothing(pupil, key, text, words):
    visit = pupil("fixed-network").plays(5)
    assert words in visit.is_refused(key, text)
    assert visit.plays(5).run.round == 10 and not visit.values and not visit.run.experiment.events


def test_a_link_restores_the_settings(pupil, lessons):
    visit = pupil("fixed-network").does("network.players", "50").does("network.kind", "ring")
    visit.does("network.neighbors", "4").does("network.kind", "star").does("seed", "9")
    visit.plays(5).does("game.benefit", "1.5").does("reset")
    other = Visit(lessons, visit.query)
    other.play(20, np.inf)
    assert other.run.settings.network.kind == "star" and other.run.settings.game.benefit == 1.5
    np.testing.assert_array_equal(other.run.scene.values(), visit.plays(20).strategies)


def test_every_control_can_be_reached_and_sets_its_key(lessons):
    waiting, reached = [lesson.experiment for lesson in lessons.values()], set()
    while waiting:
        experiment = waiting.pop()
        for field in fields_of(experiment, CONTROLS.keys() - reached):
            control = CONTROLS[field["key"]]
            reached.add(control.key)
            ends = map(spell, control.stops[:1] + control.stops[-1:])
            offered = [name for name, _ in field.get("options", ()) if name in control.options]
            for text in [*offered, *ends] or [field["value"]]:
                changed, _ = with_values(experiment, {control.key: control.read(text)})
                assert spell(lookup(changed, control.key)) == text
                waiting += [changed] if control.options else []
    assert reached == CONTROLS.keys()


def test_the_learner_in_a_contest_is_the_run_without_the_visitor(pupil):
    visit, alone = (pupil("rare-attendance").plays(40) for _ in range(2))
    before = alone.run.model.players.to_list()[3].average_regret * 40
    visit.does("take over", 3).does("strategy", "0.5")
    for run in visit, alone:
        run.plays(30).does("game.marginal_cost", "3").plays(30)
    yours, theirs = visit.run.contest.scores(visit.run.model.engine)
    assert theirs == pytest.approx(
        (alone.run.model.players.to_list()[3].average_regret * 100 - before) / 60
    )
    assert visit.strategies[3] == 0.5 and yours > theirs
    assert "The learner leads" in panels.inspection(visit.does("inspect", 3), 3)["score"]


def test_the_inspector_shows_what_the_agent_sensed(pupil):
    visit = pupil("demand-shock").plays(25)
    model, scene = visit.run.model, visit.run.scene
    heard = sorted(other for other in model.graph[4] if model.players.to_list()[other].present)
    assert scene.neighbours(4).tolist() == heard
    curve, best, _ = scene.cost_chart(4, visit.run.reach).lines
    assert best.x[0] == pytest.approx((8 - 2 * model.players.to_list()[4].aggregate) / 2)
    assert best.y[0] <= curve.y.min()


def test_a_model_is_freed_with_its_visit(pupil):
    visit = pupil("fixed-network").plays(5)
    visit.catch_up()
    model = weakref.ref(visit.run.model)
    del visit
    gc.collect()
    assert model() is None


def test_smoothing_carries_nothing_across_an_event():
    history = History(["level"], 0)
    for round in range(200):
        history.add(np.array([round, 1e20 if round <= 90 else 1e-9]))
        if round == 90:
            history.mark(round)
    np.testing.assert_allclose(history.smoothed("level"), history.column("level"))


def test_smoothing_calms_noise_and_leaves_a_steady_fall_alone():
    history = History(["fall", "noise"], 0)
    for round in range(100):
        history.add(np.array([round, 0.5**round, round % 2]))
    np.testing.assert_array_equal(history.smoothed("fall"), history.column("fall"))
    assert history.smoothed("noise")[50:] == pytest.approx(0.5, abs=0.08)


def test_history_stays_small_and_spans_the_run():
    history, round = History(["twice"], 0), 0
    while round < 10**9:
        history.add(np.array([round, 2 * round]))
        last, round = round, history.due
    assert MOST_ROWS / 2 < len(history.rounds) <= MOST_ROWS
    assert history.rounds[0] == 0 and history.rounds[-1] == last
    assert np.array_equal(history.column("twice"), 2 * history.rounds)
    assert (np.diff(history.rounds) <= 1 + 0.2 * history.rounds[1:]).all()
