import re

import pandas as pd
import pytest
from pytest import approx

from netgames.apps.cli import main
from netgames.apps.reproduce.diffusion import slopes
from netgames.apps.reproduce.teams import Teams
from netgames.model.experiments.loading import load


def status(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["reproduce", *map(str, arguments)])
    return stopped.value.code


def test_the_reduced_reproduction(tmp_path):
    """One test, so that parallel workers do not each repeat the runs."""
    folder = tmp_path
    (folder / "notes.txt").write_text("mine")
    assert status("--quick", "--out", folder) == 0

    claims = pd.read_csv(folder / "claims.csv")
    contradicted = claims[claims["verdict"] == "contradicted"]
    assert list(contradicted["result"]) == ["Theorem 2, as printed"]
    assert set(claims[claims["relation"] == "at most"]["verdict"]) == {"confirmed"}
    numbered = set(claims["result"].str.extract(r"(\d\.\d)")[0].dropna())
    assert numbered == {"3.3", "4.2", "4.4", "4.5", "4.6", "4.7", "4.8", "4.9"}

    names = set(claims["figure"])
    for name in names:
        assert (folder / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (folder / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert pd.read_csv(folder / "data" / f"{name}.csv")["y"].notna().any()
    assert set(pd.read_csv(folder / "data" / "figure-1.csv")["panel"]) == set("abcdef")

    page = (folder / "report.html").read_text("utf-8")
    targets = re.findall(r'(?:src|href)="(.{5})', page)
    assert targets.count("data:") == len(names)
    assert sum(target.startswith("#") for target in targets) == len(claims)
    assert len(targets) == len(names) + len(claims)

    world = load(folder / "experiments" / "competing-diffusion.toml").world()
    assert list(world.own.sum(axis=1)) == [5, 5, 10, 10, 10, 10]
    assert len(load(folder / "experiments" / "gradient-play.toml").world().roster) == 10
    assert (folder / "notes.txt").read_text() == "mine"


def test_theorem_1s_slopes_are_within_a_tenth():
    """At full size, since fewer runs cannot resolve the first moment's slope to a tenth."""
    claims = slopes(Teams(seed=1, quick=False)).claims[:3]
    for end in ("low", "high"):
        assert [getattr(claim.measured, end) for claim in claims] == approx([1, 2, 1], abs=0.1)


def test_an_earlier_report_is_kept(tmp_path, capsys):
    (tmp_path / "report.html").write_text("earlier")
    assert status("--out", tmp_path) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert (tmp_path / "report.html").read_text() == "earlier"


def test_a_file_is_refused_as_the_folder(tmp_path, capsys):
    (tmp_path / "taken").write_text("")
    assert status("--out", tmp_path / "taken") == 2
    assert "Cannot write" in capsys.readouterr().err
