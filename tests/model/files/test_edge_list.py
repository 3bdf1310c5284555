import gzip
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgames.agents.errors import InputError

CLEAN = "Source,Target,Weight\nAnn Lee,007,1.5\n007,NA,-2\nNA,Zoë #1,1234.25\n007,Ann Lee,4\n"
EDGES = {
    ("Ann Lee", "007"): 1.5,
    ("007", "NA"): -2,
    ("NA", "Zoë #1"): 1234.25,
    ("007", "Ann Lee"): 4,
}
PATH = {("1", "2"): 1, ("2", "3"): 1, ("3", "4"): 1}
WEIGHTED_PATH = {("1", "2"): 0.5, ("2", "3"): 2, ("3", "4"): 3, ("4", "5"): 4}


def test_every_way_of_saving_gives_the_same_network(read, edges, saved_as):
    network = read(saved_as(CLEAN))
    assert list(network.ids) == ["Ann Lee", "007", "NA", "Zoë #1"]
    assert edges(network) == EDGES


def test_gzip_and_other_encodings(read, edges):
    assert edges(read(gzip.compress(CLEAN.encode()), "edges.csv.gz")) == EDGES
    assert edges(read(CLEAN.encode("utf-16"))) == EDGES
    with pytest.raises(InputError, match="encoding = "):
        read(CLEAN.encode("cp1252"))
    assert edges(read(CLEAN.encode("cp1252"), encoding="cp1252")) == EDGES


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n3 4\n",
        "  1   2 \n2\t3\n3 \t4\n",
        "https://example.org/data\r\n# Nodes: 4\r\n# From\tTo\r\n1\t2\r\n2\t3\r\n3\t4\r\n",
        "#my network\n1 2\n#9 9\n2 3 # a note\n3 4\n",
        "A small test network\n1 2\n2 3\n3 4\n",
        "lender,borrower\n1,2\n2,3\n3,4\n",
        "u v\n1 2\n2 3\n3 4\n",
        ",source,target\n0,1,2\n1,2,3\n2,3,4\n",
        "Id,Target,Source,Year,Note\n0,2,1,1999,x\n1,3,2,2001,\n2,4,3,2003,y\n",
        ",0,1\n0,1,2\n1,2,3\n2,3,4\n",
        "| from | to |\n|:---|---:|\n| 1 | 2 |\n| 2 | 3 |\n| 3 | 4 |\n",
        "1 2 {}\n2 3 {}\n3 4 {}\n",
        "% sym unweighted\n% 3 4 4\n1 2 1 99\n2 3 1 98\n3 4 1 97\n2 1 1 96\n",
    ],
)
def test_unweighted_forms(read, edges, text):
    network = read(text, "data")
    assert (list(network.ids), edges(network)) == (["1", "2", "3", "4"], PATH)


@pytest.mark.parametrize(
    "text",
    [
        "1 2 0.5\n2 3 2\n3 4 3\n4 5 4\n",
        "1 2 0,5\n2 3 2,0\n3 4 3,0\n4 5 4,0\n",
        "1;2;0,5\n2;3;2,0\n3;4;3,0\n4;5;4,0\n",
        "1|2|5e-1\n2|3|2\n3|4|3\n4|5|+4\n",
        "from;to;weight\n1;2;50,0 %\n2;3;200%\n3;4;300%\n4;5;400%\n",
        "1,2,$0.50\n2,3,$2.00\n3,4,$3.00\n4,5,$4.00\n",
        "# weight,target,source\n0.5,2,1\n2,3,2\n3,4,3\n4,5,4\n",
        "exporter,importer,Value\n1,2,0.5\n2,3,2\n3,4,3\n4,5,4\n",
        "1 2 {'weight': 0.5, 'c': 'x'}\n2 3 {'weight': np.int64(2)}\n3 4 {'weight': 3}\n"
        "4 5 {'weight': 4}\n",
    ],
)
def test_weighted_forms(read, edges, text):
    assert edges(read(text)) == WEIGHTED_PATH


def test_a_long_file_keeps_its_rows_and_line_numbers_round_odd_ones(read, edges):
    rows = [f"{n},{n + 1},{n + 2}\n" for n in range(9000)]
    text = "".join(["Title\nfrom,to,weight\n", *rows[:4000], "\n", *rows[4000:]])
    assert edges(read(text, directed=True)) == {(str(n), str(n + 1)): n + 2 for n in range(9000)}
    with pytest.raises(InputError, match="line 9004: the edge from 'x' to 'y'"):
        read(text + "x,y\n")


def test_ids_are_text(read):
    assert list(read("7,007\n007,10\n10,2\n2,7\n").ids) == ["2", "7", "007", "10"]
    assert list(read("source,target\n#py,#js\n#js,null\n").ids) == ["#py", "#js", "null"]
    assert list(read("#py #js\n#js %c\n").ids) == ["#py", "#js", "%c"]
    assert list(read('"Ann Lee" Bo\nBo "Cy, Jr"\n').ids) == ["Ann Lee", "Bo", "Cy, Jr"]
    assert list(read("a,5\nb,c\nc,5\n").ids) == ["a", "5", "b", "c"]
    assert list(read("go,to\nfrom,to\nto,go\n").ids) == ["go", "to", "from"]


def test_an_accent_stored_two_ways_is_one_node_and_other_likenesses_are_reported(read):
    network = read("source,target\nZo\u00eb,Bob\nZoe\u0308,BOB\n")
    assert list(network.ids) == ["Zo\u00eb", "Bob", "BOB"]
    assert network.summary()["similar_ids"] == 1


def test_konect_declares_direction_nodes_and_sides(read, edges):
    network = read("% asym posweighted\n% 2 4 4\n1 2 5 1234567890\n2 3 7 1234567891\n")
    assert (network.directed, list(network.ids)) == (True, ["1", "2", "3", "4"])
    assert edges(network) == {("1", "2"): 5, ("2", "3"): 7}
    sides = read("% bip unweighted\n1 1\n1 2\n")
    assert edges(sides) == {("left 1", "right 1"): 1, ("left 1", "right 2"): 1}


def test_snap_says_directed_also_of_lists_that_go_both_ways(read):
    assert read("# Directed graph\n1 2\n2 3\n1 3\n").directed
    assert not read("# Directed graph\n1 2\n2 1\n1 3\n3 1\n").directed


def test_gephi_types(read, edges):
    assert read("Source,Target,Type\na,b,Directed\n").directed
    assert not read("Source,Target,Type\na,b,Undirected\nb,a,Undirected\nb,c,Undirected\n").directed
    mixed = read("Source,Target,Type\na,b,Directed\nb,c,Undirected\n")
    assert edges(mixed) == {("a", "b"): 1, ("b", "c"): 1, ("c", "b"): 1}


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("source,target,weight\na,b,2\n\nb,c,\n", "line 4.*missing", {"missing": "one"}, [2, 1]),
        ("source,target,weight\na,b,2\nb,c,n/a\n", "line 3.*missing", {"missing": "zero"}, [2]),
        ("source,target,weight\na,b,2\nTotal,,2\n", "line 3.*missing", {"missing": "skip"}, [2]),
        ("source,target,km\na,b,5\n", 'weight = "km"', {"weight": "KM"}, [5]),
        ("source,target,km\na,b,5\n", 'weight = "none"', {"weight": "none"}, [1]),
        ("lender,borrower\nAnn,Bob\n", "line 1.*header = ", {"header": True}, [1]),
        ("4 4\n1 2\n2 3\n3 4\n1 4\n", "header = ", {"header": True}, [1, 1, 1, 1]),
        ("a b 5 6\nb c 7 8\n", "weight = 3", {"weight": 4}, [6, 8]),
        ("a b 1500000000\nb c 1500000009\n", "weight = ", {"weight": "none"}, [1, 1]),
        ("a b 1500000000000\nb c 1500000009000\n", "weight = ", {"weight": "none"}, [1, 1]),
        ("a b 20240131\nb c 19991201\n", "weight = ", {"weight": "none"}, [1, 1]),
        ("from,to,share\na,b,7%\n", 'weight = "share"', {"weight": "share"}, [0.07]),
        (
            "0,1,2\n1,2,1.0\n2,3,1.0\n3,4,1.0\n4,5,2.5\n",
            "header = ",
            {"header": True, "weight": "2"},
            [1, 1, 1, 2.5],
        ),
        ("a -> b\na -> c\nb -> c\n", "target_column = 3", {"target_column": 3}, [1, 1, 1]),
        (
            "20 1 2\n40 2 3\n40 3 4\n60 4 5\n80 1 5\n",
            "source_column = 2",
            {"source_column": 2, "target_column": 3, "weight": "none"},
            [1] * 5,
        ),
        ("from,to\n1,2.0\n2,3.0\n", "end in .0", {"layout": "edges"}, [1, 1]),
        ("from,to\na,b;c\nb,c\n", "several ids in the cell 'b;c'", {"layout": "edges"}, [1, 1]),
        ("source;target;weight\na;b;1.234\n", "line 2, column 3", {"decimal": ","}, [1234]),
        ('source,target,weight\na,b,"1,234"\n', "decimal = ", {"decimal": ","}, [1.234]),
        ("1 2 3\n2 3 4\n3 4 5\n", "layout = ", {"layout": "edges"}, [3, 4, 5]),
        ("a:b\nb:c\n", "separator = ", {"separator": ":"}, [1, 1]),
        (
            "year,seller,buyer,value\n2020,a,b,3\n",
            "source_column",
            {"source_column": "seller", "target_column": 3},
            [3],
        ),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(read, edges, text, message, options, expected):
    with pytest.raises(InputError, match=message):
        read(text)
    assert list(edges(read(text, **options)).values()) == expected


def test_a_time_before_the_two_ends_is_not_taken_for_their_weight(read):
    with pytest.raises(InputError, match='weight = "none"'):
        read("20 1 2\n40 2 3\n40 3 4\n60 4 5\n80 1 5\n", source_column=2, target_column=3)


def test_an_id_keeps_the_zeros_that_a_workbook_shows(read, workbook):
    book = openpyxl.load_workbook(io.BytesIO(workbook(ties=[["from", "to"], [7, 8]])))
    book["ties"]["A2"].number_format = "000"
    book.save(file := io.BytesIO())
    assert list(read(file.getvalue()).ids) == ["007", "8"]


def test_a_lone_id_can_be_an_isolated_node(read):
    text = "source,target\na,b\nc\n"
    assert list(read(text, missing="zero").ids) == ["a", "b", "c"]
    assert list(read(text, missing="skip").ids) == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no data"),
        ("# only a comment\n", "no data"),
        ("source,target\n", "no edges"),
        ("name,Ann,007,Bob\n", "no edges"),
        ("source,target\na,a\n", "no edge between"),
        ("source,target,weight\na,b,1\nb,c,lots\n", "line 3, column 3: 'lots'"),
        ("source,target,weight\na,b,inf\n", "line 2.*finite"),
        ("source,target,weight\na,b,1\nb,c,1,5\nc,d,2\n", "line 3 has more cells"),
        ("Ann Bob\nBob Cy\nCy Dee Dee\nAnn Cy\n", "line 3 has more cells"),
        ('source,target\na,b\nb,"c\nc,d\n', "line 3.*never closed"),
        ("source,target\na,b\nsource,target\nb,c\n", "line 3 repeats the header"),
        ("source,target,probability\na,b,50\n", "line 2.*between 0 and 1"),
        ("(0, 1)\n(1, 2)\n(0, 2)\n(2, 3)\n", "brackets round its edges"),
        ("from,to\na,b\n\nSource: a survey, 2020\n", "line 4 looks like a note"),
        (",gala,ball\nAnn,1,0\nBo,0,1\nCy,1,1\nDi,1,0\nEd,0,1\n", "numbers under 'ball'"),
        ("Id,Label\na,A\nb,B\n", "table of players"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@given(st.lists(st.text("aé #%,;\"=07N'", min_size=1).map(str.strip), min_size=2, unique=True))
def test_any_quoted_id_arrives_unchanged(read, ids):
    ids = [id for id in ids if id] + ["y", "z"]
    quoted = ['"' + id.replace('"', '""') + '"' for id in ids]
    rows = [f"{quoted[0]},{other}\n" for other in quoted[1:]]
    assert list(read("source,target\n" + "".join(rows), layout="edges").ids) == ids
