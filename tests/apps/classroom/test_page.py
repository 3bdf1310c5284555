import socket
import sys
from pathlib import Path

import ipyvue
import nbformat
import pytest
from nbclient import NotebookClient

from netgames.agents import Player
from netgames.apps.classroom import Classroom
from netgames.apps.classroom.actions import act
from netgames.apps.classroom.served.server import accept_only_events
from netgames.apps.cli import main
from netgames.model import GradientPlay

TUTORIAL = Path(__file__).parents[3] / "docs" / "tutorial.ipynb"


class Stubborn(Player):
    def update(self):
        self.strategy = 0.25


def test_a_notebook_plays_the_users_own_model():
    model = GradientPlay(rng=1, rounds=25, rounds_per_step=10, player_class=Stubborn)
    model.step()
    classroom = Classroom(model)
    act(classroom.visit, "step")
    assert classroom.model is model and model.round == 11
    classroom.visit.play(30, float("inf"))
    assert model.round == 41
    act(classroom.visit, "reset")
    act(classroom.visit, "step")
    assert classroom.model.round == 1 and (classroom.model.strategies == 0.25).all()


def test_the_tutorial_runs_and_shows_the_app(tmp_path):
    notebook = nbformat.read(TUTORIAL, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("application/vnd.jupyter.widget-view+json" in o.get("data", ()) for o in outputs)
    widgets = str(notebook.metadata.widgets)
    assert "ng-root" in widgets and "solara.dev" not in widgets


def test_a_page_can_send_events_and_cannot_have_a_module_imported(tmp_path, monkeypatch):
    (tmp_path / "stranger.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    accept_only_events()
    heard = []

    class Template(ipyvue.VueTemplate):
        vue_ring = heard.append

    widget = Template(template="<template><p /></template>")
    widget._handle_custom_msg({"create_widget": ["stranger", "W"], "props": {}, "id": "1"}, [])
    widget._handle_custom_msg({"event": "ring", "data": 7}, [])
    assert heard == [7] and "stranger" not in sys.modules


def test_a_taken_port_is_explained(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="2"):
        main(["app", "--no-open", "--port", str(taken.getsockname()[1])])
    assert "--port" in capsys.readouterr().err
