import csv
import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgames.model.files import atomic_path, csv_bytes, export, graphml_bytes, write_csv


def rows(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode(), newline="")))


@given(st.lists(st.floats(), min_size=1))
def test_floats_read_back_exactly(values):
    cells = [cell for (cell,) in rows(pd.DataFrame({"x": values}))[1:]]
    np.testing.assert_array_equal([float(cell or "nan") for cell in cells], values)
    assert not any(cell.lstrip("-").isdigit() for cell in cells)


def test_formulas_stay_text_and_ordinary_ids_are_unchanged():
    formulas = ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t=1", '=F("a,b")']
    ordinary = ["007", "NA", "-5", "+1.5e3", "a-b", "Zoë, Jr", 'say "hi"', "two\nlines", ""]
    written = rows(pd.DataFrame({"=id": formulas + ordinary}))
    assert written == [[cell] for cell in ["'=id", *("'" + f for f in formulas), *ordinary]]
    assert csv_bytes(pd.DataFrame({"id": ["a;=1+1"]})) == b'id\n"a;=1+1"\n'


def test_a_file_of_mixed_columns(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "ROWS_AT_A_TIME", 2)
    frame = pd.DataFrame(
        {
            "on": [True, False, True],
            "team": pd.Categorical(["a", None, "=b"]),
            "x": [1, np.nan, -0.5],
        },
        pd.Index([0, 5, 10], name="round"),
    )
    write_csv(frame, path := tmp_path / "out.csv")
    assert path.read_text() == "round,on,team,x\n0,True,a,1.0\n5,False,,\n10,True,'=b,-0.5\n"
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "figure.png").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(path) as temporary:
        assert temporary.suffix == ".png"
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_graphml_holds_strategies_as_numbers():
    graph = nx.DiGraph()
    graph.add_node("<007>", strategy=np.array([0.1, 2.0]), present=np.True_, team=None)
    graph.add_node(5, cost=np.array([3.0]))
    graph.add_edge("<007>", 5, weight=np.float64(-0.5))
    back = nx.read_graphml(io.BytesIO(graphml_bytes(graph)))
    assert dict(back.nodes(data=True)) == {
        "<007>": {"label": "<007>", "strategy_0": 0.1, "strategy_1": 2.0, "present": True},
        "5": {"label": "5", "cost": 3.0},
    }
    assert back.is_directed()
    assert list(back.edges(data="weight")) == [("<007>", "5", -0.5)]
