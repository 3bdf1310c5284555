import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from netgames.agents.errors import InputError
from netgames.model.files import read_network

VALUES = [[0, 1.5, 0], [2, 0, -3], [0, 0, 0]]
EDGES = {("NA", "007"): 1.5, ("007", "NA"): 2, ("007", "Zoë B"): -3}


@pytest.mark.parametrize("corner", ["", "country"])
def test_every_way_of_saving_gives_the_same_network(read, edges, saved_as, corner):
    text = f"{corner},Zoë B,NA,007\nNA,0,0,1.5\n007,-3,2,0\nZoë B,0,0,0\n"
    network = read(saved_as(text))
    assert (list(network.ids), edges(network)) == (["NA", "007", "Zoë B"], EDGES)


def test_without_labels_no_row_is_lost(read, saved_as):
    network = read(saved_as("0,1.5,0,0\n1.5,0,2,0\n0,2,0,0\n0,0,0,0\n"))
    assert (list(network.ids), network.directed) == (["1", "2", "3", "4"], False)
    assert network.summary()["total_weight"] == 3.5


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("0 1.5 0\n2 0 -3\n0 0 0\n", "123"),
        ("a,b,c\n0,1.5,0\n2,0,-3\n0,0,0\n", "abc"),
        ("0,1,2\n0,1.5,0\n2,0,-3\n0,0,0\n", "012"),
        ("a,0,1.5,0\nb,2,0,-3\nc,0,0,0\n", "abc"),
        ('"a" "b" "c"\n"a" 0 1.5 0\n"b" 2 0 -3\n"c" 0 0 0\n', "abc"),
        (",9,5,7\n5,0,0,1.5\n7,-3,2,0\n9,0,0,0\n", "579"),
        ("id,5,7,9\n5,0,1.5,0\n7,2,0,-3\n9,0,0,0\n", "579"),
        (",a,b,c\na,,1.5,-\nb,2,,−3\nc,---,0,\n", "abc"),
    ],
)
def test_labels_in_any_place(read, text, ids):
    network = read(text)
    assert (list(network.ids), network.weights.toarray().tolist()) == (list(ids), VALUES)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c,\n0,1.5,0,a\n2,0,-3,b\n0,0,0,c\n",
        "a,b,c,name\n0,1,0,a\n2,0,3,b\n1,0,0,c\n",
        "importer,exporter,year,value\nUS,CN,2020,5\nCN,US,2020,6\n",
    ],
)
def test_a_square_table_of_another_kind_is_not_misread(read, text):
    with pytest.raises(InputError, match="share no label"):
        read(text)


def test_a_triangle_is_directed_unless_stated(read, edges):
    text = ",a,b,c\na,0,1,2\nb,0,0,3\nc,0,0,0\n"
    assert read(text).directed
    assert edges(read(text, directed=False)) == {("a", "b"): 1, ("a", "c"): 2, ("b", "c"): 3}
    with pytest.raises(InputError, match="both_ways"):
        read(",a,b\na,0,1\nb,3,0\n", directed=False)


def test_an_empty_cell_is_named(read, edges):
    text = "Title\n,a,b\na,0,2\nb,,0\n"
    with pytest.raises(InputError, match=r"line 4, column 2.*'b' to 'a'.*missing"):
        read(text)
    assert edges(read(text, missing="zero")) == {("a", "b"): 2}


@pytest.mark.parametrize("block", ["A2:C4", "b3:c4"])
@pytest.mark.parametrize("extra", ["", "Wages,5,5,10\n"])
def test_totals_need_a_block(read, edges, block, extra):
    text = 'Use table\nName,"Farms, fish",Mines,Total\n"Farms, fish",9,2,11\nMines,---,4,4\n'
    text += "Total,9,6,15\n" + extra
    with pytest.raises(InputError, match='block = "A2:C4"'):
        read(text)
    network = read(text, block=block)
    assert edges(network) == {("Farms, fish", "Mines"): 2}
    assert network.summary()["self_loops"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b,c\na,0,1,1\nb,1,0,1\nd,1,1,0\n", "only a row for 'd', and only a column for 'c'"),
        (",a,b,b\na,0,1,1\nb,1,0,1\nb,1,1,0\n", "'b' more than once"),
        ("0,1,1,0\n1,0,1,0\n1,1,0,1\n", "3 rows and 4 columns"),
        ("0,1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0\n", "header = "),
        (",a,b\na,0,x\nb,1,0\n", "line 2, column 3: 'x'"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_sheets(read, edges, workbook):
    matrix = [[], [None, None, 7, "NA"], [None, 7.0, 0, 0.1], [None, "NA", 2, 0]]
    one_table = workbook(Cover=[["About"]], Z=matrix)
    assert edges(read(one_table, "book.xlsx")) == {("7", "NA"): 0.1, ("NA", "7"): 2}
    two_tables = workbook(Z=matrix, Ties=[["Source", "Target"], ["007", 12]])
    with pytest.raises(InputError, match=r"'Z', 'Ties'.*sheet = "):
        read(two_tables)
    for sheet in "ties", 2:
        assert edges(read(two_tables, sheet=sheet)) == {("007", "12"): 1}
    assert read(two_tables, sheet="Z", block="C3:D4").summary()["total_weight"] == 2.1
    with pytest.raises(InputError, match="no sheet 'Y'"):
        read(two_tables, sheet="Y")


@given(
    st.integers(2, 5).flatmap(
        lambda n: arrays(float, (n, n), elements=st.sampled_from([0, 1, 2, -0.1, 1e-300]))
    )
)
def test_arrays_frames_and_their_files_agree(read, matrix):
    expected = matrix - np.diag(matrix.diagonal())
    assume(expected.any())
    labels = list("vwxyz")[: len(matrix)]
    plain, labelled = pd.DataFrame(matrix), pd.DataFrame(matrix, labels, labels).iloc[:, ::-1]
    sources = [matrix, sparse.csc_matrix(matrix), plain, labelled]
    for network in [*map(read_network, sources), read(labelled.to_csv()), read(plain.to_csv())]:
        assert np.array_equal(network.weights.toarray(), expected)
        assert network.directed == (expected != expected.T).any()
        assert network.summary()["self_loops"] == np.count_nonzero(matrix.diagonal())


def test_a_frame_of_edges(edges):
    frame = pd.DataFrame({"source": [1.0, 2.0], "target": ["007", "1"], "weight": [0.1, 3]}, [4, 9])
    assert edges(read_network(frame)) == {("007", "1"): 0.1, ("1", "2"): 3}
    assert edges(read_network(frame.set_index("source"))) == edges(read_network(frame))
    assert edges(read_network(pd.DataFrame([(0, 1), (1, 2), (2, 3)]))) == {
        ("0", "1"): 1,
        ("1", "2"): 1,
        ("2", "3"): 1,
    }


@pytest.mark.parametrize(
    ("above", "beside"),
    [("V1 V2 V3 V4", "1 2 3 4"), ("X5 X6 X7 X8", "5 6 7 8"), ("u v w x",) * 2, ("V1 V2 V3 V4", "")],
)
def test_labels_from_r_and_labels_that_could_head_a_list(read, above, beside):
    cells = np.array([[0, 1, 2, 0], [3, 0, 0, 4], [0, 5, 0, 0], [6, 0, 7, 0]])
    frame = pd.DataFrame(cells, beside.split() or None, above.split())
    network = read(frame.to_csv(index=bool(beside)))
    assert list(network.ids) == (beside or above).split()
    assert network.weights.toarray().tolist() == cells.tolist()


def test_a_sparse_matrix_is_neither_changed_nor_shared():
    for columns in ([1, 2, 0], [2, 1, 0]):  # sorted, and not
        matrix = sparse.csr_array((np.ones(3), np.array(columns, np.int32), [0, 2, 3, 3]), (3, 3))
        network = read_network(matrix)
        assert matrix.indices.tolist() == columns
        matrix.data[:], matrix.indices[:] = 9, 0
        assert network.weights.toarray().tolist() == [[0, 1, 1], [1, 0, 0], [0, 0, 0]]


def test_a_masked_cell_is_missing():
    with pytest.raises(InputError, match="'0' to '1' has no weight"):
        read_network(np.ma.masked_equal([[0, -99], [1, 0]], -99))
