import pandas as pd
import pytest

from netgames.agents.errors import InputError
from netgames.model.files import csv_bytes, player_column, read_players
from netgames.model.sources import Source


def table(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_players(Source("players.csv", content), **options)


@pytest.mark.parametrize("key", ["Id", "firm", ""])
def test_every_way_of_saving_gives_the_same_values(saved_as, key):
    players = table(saved_as(f"{key},cost,team\n007,1.5,red\nNA,-2,NA\n7,1234.25,red\nx,,\n"))
    assert player_column(players, "Cost", ["7", "NA", "007"]).tolist() == [1234.25, -2, 1.5]
    assert player_column(players, "team", ["7", "NA"]).tolist() == ["red", "NA"]


def test_the_column_of_ids():
    assert list(table("label,cost,ID\nx,1,a\n").index) == ["a"]
    assert list(table("cost,firm\n1,a\n", id="Firm").index) == ["a"]


def test_workbooks_and_frames(workbook):
    book = workbook(A=[["id", "cost"], [1, 9]], B=[["Players"], [], ["id", "cost"], [1.0, 0.1]])
    frames = [
        pd.DataFrame({"cost": [9, 0.1]}),
        pd.DataFrame({"cost": [0.1], "name": ["x"]}, ["1"]),
        pd.DataFrame({"cost": [0.1], "id": [1]}),
    ]
    for players in table(book, sheet="B"), *map(read_players, frames):
        assert player_column(players, "cost", ["1"]).tolist() == [0.1]


def test_results_can_come_back_as_a_table():
    written = csv_bytes(pd.DataFrame({"id": ["=1+1", "007"], "start": [0.1, 0.2]}))
    assert player_column(table(written), "start", ["007", "=1+1"]).tolist() == [0.2, 0.1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,cost\na,1\n", "no row for the id 'b', 'c'"),
        ("id,cost\na,1\nb,\nc,2\n", "'cost' for the id 'b'"),
        ("id,cost\na,1\nb,n/a\nc,2\n", "'cost' for the id 'b'"),
        ("id,cost\na,1\nb,about 2\nc,2\n", "id 'b': 'about 2' is not a number"),
        ("id,price\na,1\nb,1\nc,2\n", "no column 'cost'. It has 'price'"),
        ("id,cost,cost\na,1,1\nb,1,1\nc,2,2\n", "more than one column"),
        ("id,cost\na,1\na,2\n", "'a' more than once"),
        ("id,cost\na,1\n,2\n", "line 3, column 1 has no id"),
        ("id,cost\na,1\nb,1,5\nc,2\n", "line 3 has more cells"),
        ("id,cost\na,1,5\nb,1,5\nc,2,5\n", "line 2 has more cells"),
        ("id;cost\na;1.250\nb;1\nc;2\n", "decimal = "),
        ("id,cost\na,high\nb,High\nc,low\n", "both 'high' and 'High'"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        player_column(table(text), "cost", ["a", "b", "c"])


def test_row_numbers_are_not_taken_for_the_ids_beside_them():
    source = Source("firms.csv", b",firm,cost\n0,2,20\n1,0,0\n2,1,10\n")
    with pytest.raises(InputError, match='id = "firm"'):
        read_players(source)
    assert player_column(read_players(source, "firm"), "cost", ["1", "2"]).tolist() == [10, 20]
    from_r = read_players(Source("firms.txt", b'"name" "cost"\n"1" "x" 2\n"2" "y" 3\n'))
    assert player_column(from_r, "cost", ["y", "x"]).tolist() == [3, 2]
