"""Each lesson's stated outcome happens when a pupil does what it says."""

import numpy as np
import pytest

from netgames.agents.errors import DivergenceError, InputError
from netgames.apps.classroom import panels
from netgames.apps.classroom.fields import fields_of
from netgames.apps.classroom.lessons import syllabus

pytestmark = pytest.mark.xdist_group("classroom")  # so that each kernel is compiled once


def test_every_lesson_is_whole(lessons):
    taught = [lesson for lesson in lessons.values() if lesson.teaches]
    assert len(taught) >= 11
    for lesson in taught:
        script = lesson.script
        assert script.question.endswith("?") and script.attempt and script.explanation
        assert fields_of(lesson.experiment, script.controls), lesson.name


def test_a_fixed_network_is_learnt_sooner_with_a_larger_step(pupil):
    visit = pupil("fixed-network").plays(100)
    slow = visit.run.model.squared_deviation
    assert visit.plays(1500).run.model.squared_deviation < 1e-10
    assert visit.run.model.regret < 1e-10
    quick = visit.does("steps.scale", "0.2").does("reset").plays(100)
    assert quick.run.model.squared_deviation < slow / 100
    assert visit.does("steps.scale", "2").does("reset").plays(500).late("squared_deviation") > 1


def test_constant_steps_stall_and_shrinking_steps_do_not(pupil):
    visit = pupil("shrinking-steps")
    early, late = (visit.plays(rounds).late("squared_deviation") for rounds in (400, 3600))
    assert 0.7 < late / early < 1.4
    visit.does("steps.kind", "auto")
    early, shrunk = (visit.plays(rounds).late("squared_deviation") for rounds in (400, 3600))
    assert 0.05 < shrunk / early < 0.2  # ten times the rounds
    assert shrunk < late / 50


def test_rare_attendance_is_slower_and_ends_elsewhere(pupil):
    visit, found = pupil("rare-attendance"), []
    for chance, stated in (0.2, 3.6), (0.9, 2.8):
        visit.does("participation.probability", str(chance)).does("reset")
        found.append(visit.plays(200).late("squared_deviation"))
        settled = visit.plays(3000).strategies.mean()
        assert settled == pytest.approx(8 / (2 + chance), abs=0.02)  # 2 s + chance s = 10 − 2
        assert round(settled, 1) == stated
    assert found[1] < found[0] / 2


def test_regret_falls_with_players_and_not_with_time(pupil):
    visit = pupil("regret").plays(1000)
    regret, distance = visit.late("regret"), visit.late("squared_deviation")
    assert 0.7 < visit.plays(19_000).late("regret") / regret < 1.4
    assert visit.late("squared_deviation") < distance / 4
    for players in 100, 1000:
        fewer, regret = regret, visit.does("network.players", players).plays(2000).late("regret")
        assert 6 < fewer / regret < 14


def test_the_mean_network_misleads_unless_the_slope_is_affine(pupil):
    visit = pupil("mean-network")
    assert visit.plays(30_000).strategies == pytest.approx(1.38, abs=0.03)
    assert 1 + 2 * np.tanh(6 * 2 * 0.2 * 0.5 * 2.53 / 3) == pytest.approx(2.53, abs=0.005)
    visit.does("game.cost", "s^2/2 - s*(1 + 6*z)")
    assert visit.plays(30_000).strategies == pytest.approx(1 / (1 - 0.4), abs=0.05)


def test_past_a_coupling_of_minus_one_the_run_diverges(pupil):
    visit = pupil("monotonicity")

    def verdict():
        visit.catch_up()
        blocks = panels.assumptions(visit)
        return next(b["verdict"] for b in blocks if "monotonicity" in b.get("title", ""))

    assert visit.plays(200).strategies.mean() == pytest.approx(2, rel=0.05)
    visit.does("game.coupling", "-0.9")
    assert visit.plays(600).strategies.mean() == pytest.approx(10, rel=0.1)
    assert verdict() == "holds"
    visit.does("game.coupling", "-1.2")
    with pytest.raises(DivergenceError):
        visit.plays(2000)
    assert verdict() == "fails"


def test_one_link_is_enough_and_none_is_not(pupil):
    visit, found = pupil("two-teams"), {}
    for links in 1, 8, 0:
        visit.does("cross.links", links).does("reset").plays(150)
        early, dearer = visit.run.model.squared_deviation, visit.strategies[8:].mean()
        found[links] = early, visit.plays(40_000).late("squared_deviation")
        stated = [4, 2] if links else [5, 4]  # 2 x + y = 10 and x + 2 y = 8, or each alone
        assert visit.strategies.reshape(2, 8).mean(axis=1) == pytest.approx(stated, abs=0.1)
        assert links != 1 or dearer > 2.2
    assert found[8][0] < found[1][0]
    assert 0.5 < found[8][1] / found[1][1] < 2


def test_a_tenth_of_the_step_gains_ten_decibels_and_takes_ten_times_as_long(pupil):
    visit, levels, waits = pupil("step-size"), [], []
    for step in 0.02, 0.002:
        history = visit.does("teams.step", step).does("reset").plays(100_000).run.history
        errors = history.column("squared_deviation")
        levels.append(10 * np.log10(errors[history.rounds > 10_000].mean()))
        waits.append(history.rounds[np.argmax(errors < errors[0] / 20)])
        visit.catch_up()
        curves = visit.theory.curves("squared_deviation", 100_000)
        (predicted,) = (curve.values[0] for _, curve in curves if curve.label == "Theorem 2")
        assert levels[-1] == pytest.approx(10 * np.log10(predicted), abs=1)
    assert levels[0] - levels[1] == pytest.approx(10, abs=1)
    assert 7 < waits[1] / waits[0] < 13


def test_shrinking_steps_are_accurate_before_a_shock_and_slow_after_it(pupil):
    visit, found = pupil("demand-shock"), {}
    for steps in "auto", "constant":
        visit.does("steps.kind", steps)
        before = visit.plays(299).late("squared_deviation")
        after = [visit.plays(rounds).run.model.squared_deviation for rounds in (21, 280)]
        found[steps] = before, *after
    assert found["auto"][0] < found["constant"][0] / 10
    assert found["constant"][1] < 3 * found["constant"][0]
    assert found["auto"][2] > 3 * found["constant"][0]


@pytest.mark.parametrize(("synergy", "key"), [(0.2, {"1"}), (0.1, {"2", "6", "7", "11"})])
def test_the_key_player_is_the_one_whose_removal_costs_most(pupil, synergy, key):
    visit = pupil("removal", f"game.synergy={synergy}").plays(400)
    labels, before, falls = visit.run.scene.labels, visit.strategies, []
    assert {labels[row] for row in np.argsort(before)[-4:]} == {"2", "6", "7", "11"}
    visit.does("tab", "Policy").catch_up()
    leader = panels.policy(visit)[1]["ranking"][0]
    for row in range(len(labels)):
        after = visit.does("reset").does("presence", row).plays(400).strategies
        falls.append(before.sum() - np.delete(after, row).sum())
    assert {labels[row] for row in np.flatnonzero(np.isclose(falls, max(falls)))} == key
    assert leader["name"] in key
    assert float(leader["value"]) == pytest.approx(max(falls), rel=0.005)


def test_gradient_play_cycles_until_it_turns_optimistic(pupil):
    visit = pupil("cycling").plays(400)
    assert visit.late("squared_deviation") > 0.5  # where it began
    visit.does("rule.kind", "optimistic")
    assert visit.run.round == 400
    assert visit.plays(400).run.model.squared_deviation < 1e-5


def test_an_instructors_lessons_come_first_and_read_files_beside_them(tmp_path, pupil):
    (tmp_path / "ties.csv").write_text("source,target\nAda,007\n007,Bo\n")
    (tmp_path / "1-ours.toml").write_text(
        'title = "Ours"\nattempt = ["Play."]\n[experiment]\nnetwork = "ties.csv"\n'
    )
    lessons = syllabus(folder=tmp_path)
    assert next(iter(lessons)) == "ours"
    assert set(pupil("ours", lessons=lessons).run.scene.labels) == {"Ada", "007", "Bo"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('title = "A"\nquestoin = "?"', 'Did you mean "question"'),
        ('title = "A"\ncontrols = ["game.couplng"]', 'Did you mean "game.coupling"'),
        ('title = "A"\n[experiment]\nparticipation = 2', "Lesson bad: participation.probability"),
    ],
)
def test_a_faulty_lesson_is_refused_before_the_class(tmp_path, text, words):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        syllabus(folder=tmp_path)
