import json

import pytest

from netgames.apps.cli import main


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["theory", *map(str, arguments)])
    return stopped.value.code, *capsys.readouterr()


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


def test_json_is_strict_where_constants_are_infinite(capsys, cases):
    options = "--json", "--set", "strategies.high=inf", "--budget", 4
    status, out, _ = command(capsys, cases / "three-players.toml", *options)
    report = json.loads(out, parse_constant=refuse)
    assert (status, report["constants"]["J1"], len(report["intercentrality"])) == (0, None, 3)
    assert sum(x**2 for x in report["policy"]["incentives"]) == pytest.approx(4)


def test_summary_is_readable(capsys, cases):
    status, out, _ = command(capsys, cases / "three-players.toml")
    assert status == 0
    for text in ("0.26477, 1.5464, 2.6709", "strong monotonicity … holds (0.72039)", "key player"):
        assert text in out


def test_a_players_name_is_not_read_as_markup(capsys):
    network = 'network={edges=[["[/bold]", "b"]]}'
    status, out, _ = command(capsys, "market", "--set", network)
    assert (status, "[/bold]" in out) == (0, True)


@pytest.mark.parametrize("budget", ["-1", "nan", "inf"])
def test_a_bad_budget_is_refused(capsys, budget):
    status, out, error = command(capsys, "karate", f"--budget={budget}")
    assert (status, out) == (2, "")
    assert error.startswith("Error: budget:")


def test_diffusion_has_both_forms_and_no_budget(capsys, cases, expected):
    case, wanted = cases / "two-teams.toml", expected["two-teams"]["theory"]
    report = json.loads(command(capsys, case, "--json")[1], parse_constant=refuse)
    assert {*wanted, "assumptions", "stable"} <= report.keys()
    assert f"{wanted['msd']['exact']:.5g}" in command(capsys, case)[1]
    assert command(capsys, case, "--budget", 2)[0] == 2


def test_a_result_that_does_not_apply_leaves_no_empty_heading(capsys):
    out = command(capsys, "one-link", "--set", "cross.links=0")[1]
    assert "MSD" not in out and "No news of team A" in out


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("rule=mirror", "needs [strategies]"),
        ("events=[{round=5, set={game.demand_slop=2}}]", "events.0, at round 5: game: unknown key"),
    ],
)
def test_theory_refuses_what_a_run_would(capsys, setting, message):
    status, _, error = command(capsys, "market", "--set", setting)
    assert status == 2 and message in error
