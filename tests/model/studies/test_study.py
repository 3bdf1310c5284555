import numpy as np
import pytest

from netgames.agents.errors import InputError
from netgames.model.studies.study import read_study


def test_paths_are_relative_to_the_file_that_names_them(quick, tmp_path, monkeypatch):
    files = {
        "models/base.toml": 'rounds = 3\nseed = 1\nplayers = "two.csv"\n',
        "models/two.csv": "id\na\nb\n",
        "studies/three.csv": "id\na\nb\nc\n",
        "studies/set.toml": 'experiment = "../models/base.toml"\nset.players = "three.csv"\n'
        "vary.rounds = [1]\n",
        "studies/vary.toml": 'experiment = "../models/base.toml"\nvary.players = ["three.csv"]\n',
        "four.csv": "id\na\nb\nc\nd\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    tables = [
        quick("models/base.toml", {"rounds": [1]}),
        quick("studies/set.toml"),
        quick("studies/vary.toml"),
        quick("studies/set.toml", players="four.csv"),
        quick("studies/vary.toml", {"players": ["four.csv"]}),
    ]
    assert [table["present"][0] for table in tables] == [2, 3, 3, 4, 4]


def test_arguments_override_a_study_file():
    written = {"set": {"rounds": 5}, "vary": {"seed": [1, 2], "replicas": [1, 2]}, "paired": True}
    study = read_study(written, {"replicas": [3]}, {"seed": 9}, paired=False)
    assert (study.experiment.rounds, study.experiment.seed) == (5, 9)
    assert study.options.vary == {"replicas": [3]}
    assert not study.options.paired


def test_a_misspelt_key_or_name_is_refused():
    with pytest.raises(InputError, match='Did you mean "paired"'):
        read_study({"vary": {"seed": [1]}, "pared": False})
    with pytest.raises(InputError, match='Did you mean "attendance"'):
        read_study("atendance")


def test_attendance_speeds_convergence_as_theory_says(quick):
    table = quick("attendance", replicas=20, rounds=500, **{"network.players": 30})
    assert table["squared_deviation"][::3].is_monotonic_decreasing
    gaps = (table["squared_deviation"] - table["theory_squared_deviation"]).abs()
    assert (gaps < 4 * table["squared_deviation_se"]).all()


def test_regret_falls_as_one_over_the_population(quick):
    """The floor is a² Var(z) / 2q, with q = a = 2 and links that count with chance 0.3 × 0.8."""
    table = quick("population", {"network.players": "10:100:3:log"}, rounds=1000)
    size = table["network.players"].to_numpy()
    equilibrium = 8 / (2 + 2 * 0.24 * (size - 1) / size)
    floor = 0.24 * 0.76 * equilibrium**2 * (size - 1) / size**2
    assert (np.abs(table["steady_regret"] - floor) < 4 * table["steady_regret_se"]).all()


def test_runs_blow_up_exactly_where_too_few_cross_links_leave_the_step_unstable(quick):
    table = quick("cross-links", replicas=4)
    assert table["theory_largest_stable_step"].is_monotonic_increasing
    unstable = table["theory_largest_stable_step"] < 0.0125
    assert 0 < unstable.sum() < len(table)
    assert (table["squared_deviation"].fillna(np.inf) > 10).tolist() == unstable.tolist()
    # A worker process gives the same bits, also in the theory's linear algebra.
    there = quick("cross-links", {"cross.links": [8]}, replicas=4, workers=2)
    assert dict(there.iloc[0].drop("point")) == dict(table.iloc[7].drop("point"))


def test_the_number_of_teams_can_be_varied_where_they_are_alike():
    alike = read_study("one-link", {"teams.count": [3]}).experiment
    assert [team.size for team in alike.updated({"teams.count": 3}).teams] == [12, 12, 12]
    with pytest.raises(InputError, match="all alike"):
        read_study("duel", {"teams.count": [3]}).experiment.updated({"teams.count": 3})
