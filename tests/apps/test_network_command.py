import inspect
import json

import pytest
import typer
from typer.testing import CliRunner

from netgames.agents.errors import InputError
from netgames.apps.cli.network import network
from netgames.model.files import ReadOptions


@pytest.fixture
def run(tmp_path):
    app = typer.Typer()
    app.command()(network)

    def run(text, *flags):
        (path := tmp_path / "ties.csv").write_text(text)
        return CliRunner().invoke(app, [str(path), *flags], catch_exceptions=False).output

    return run


def test_counts_as_json_and_for_people(run):
    text = "from,to,weight\na,b,2\nb,c,0.5\nc,c,9\n"
    expected = {"nodes": 3, "edges": 2, "directed": False, "total_weight": 2.5, "self_loops": 1}
    assert json.loads(run(text, "--json")).items() >= expected.items()
    assert run(text, "--directed") == (
        "3 nodes, 2 directed edges, total weight 2.5; 1 self-loop dropped\n"
    )


def test_advice_names_flags_that_work(run):
    with pytest.raises(InputError, match="--header or --no-header"):
        run("lender,borrower\nAnn,Bob\n")
    assert run("lender,borrower\nAnn,Bob\n", "--no-header").startswith("4 nodes")
    with pytest.raises(InputError, match="--weight 3 "):
        run("a b 5 6\nb c 7 8\n")
    assert "total weight 12" in run("a b 5 6\nb c 7 8\n", "--weight", "3")


def test_every_option_has_a_flag_with_its_default():
    parameters = inspect.signature(network).parameters
    assert {name: parameters[name].default for name in ReadOptions.model_fields} == dict(
        ReadOptions()
    )
