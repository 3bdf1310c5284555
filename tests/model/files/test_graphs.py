import gzip
from importlib.resources import files

import networkx as nx
import pytest

from netgames.agents.errors import InputError
from netgames.model.files import read_network

GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize(
    "write", [None, nx.write_graphml, nx.write_gexf, nx.write_gml, nx.write_pajek]
)
def test_what_networkx_holds_or_writes(read, edges, tmp_path, kind, write):
    graph = kind()
    graph.add_nodes_from(["007", "NA", "Zoë #1", "alone"])
    graph.add_weighted_edges_from([("007", "NA", 2.0), ("NA", "Zoë #1", -0.5), ("NA", "NA", 1.0)])
    graph.add_edge("007", "NA", weight=2.0)
    if write is None:
        network = read_network(graph)
    else:
        write(graph, tmp_path / "graph")
        network = read(gzip.compress((tmp_path / "graph").read_bytes()), "no-suffix")
    assert list(network.ids) == ["007", "NA", "Zoë #1", "alone"]
    assert network.directed == graph.is_directed()
    assert edges(network) == {
        ("007", "NA"): 4 if graph.is_multigraph() else 2,
        ("NA", "Zoë #1"): -0.5,
    }
    assert network.summary()["self_loops"] == 1


def test_a_declared_direction_wins_over_symmetry(edges):
    assert read_network(nx.DiGraph([(1, 2), (2, 1)])).directed
    assert edges(read_network(nx.Graph([(1, 2)]), directed=True)) == {("1", "2"): 1, ("2", "1"): 1}


def test_node_attributes_and_ids_from_them():
    graph = nx.karate_club_graph()
    assert read_network(graph).attributes.loc["33", "club"] == "Officer"
    with pytest.raises(InputError, match="more than once"):
        read_network(graph, label="club")
    with pytest.raises(InputError, match="'1' more than once"):
        read_network(nx.Graph([(1, "1")]))


def test_graphml_defaults_and_gaps(read, edges):
    key = '<key id="w" for="edge" attr.name="Weight" attr.type="double">{}</key>'
    graph = (
        '<graph edgedefault="directed"><edge source="a" target="b"><data key="w">2</data></edge>'
        '<edge source="b" target="c"/></graph>'
    )
    with_default = GRAPHML.format(key.format("<default>7</default>") + graph)
    assert edges(read(with_default)) == {("a", "b"): 2, ("b", "c"): 7}
    with pytest.raises(InputError, match="'b' to 'c' has no weight"):
        read(GRAPHML.format(key.format("") + graph))


def test_gml_with_unannounced_parallel_edges(read, edges):
    text = (
        'Creator "x"\ngraph\n[\n directed 1\n node [ id 0 label "5" ]\n node [ id 1 label "0" ]\n'
        " edge [ source 0 target 1 value 2 ]\n edge [ source 0 target 1 value 3 ]\n]\n"
    )
    assert edges(read("\ufeff" + text.replace("\n", "\r\n"))) == {("5", "0"): 5}
    assert edges(read(text, label="id")) == {("0", "1"): 5}


def test_pajek_sections(read, edges):
    vertices = '*Vertices 4\n1 "a a"\n2 "b"\n3 "c"\n'
    mixed = read(vertices + "*Arcs\n1 2 5\n*Edges\n2 3\n")
    assert edges(mixed) == {("a a", "b"): 5, ("b", "c"): 1, ("c", "b"): 1}
    assert list(mixed.ids) == ["a a", "b", "c", "4"]
    assert read(vertices + "*Arcs\n1 2\n*Edges\n").directed
    assert not read(vertices + "*Arcs\n*Edges\n1 2\n").directed
    assert edges(read("*vertices 3\n*arcslist\n1 2 3\n")) == {("1", "2"): 1, ("1", "3"): 1}
    assert edges(read("*Vertices 2\n*Matrix\n0 2\n0 0\n")) == {("1", "2"): 2}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("coordinate pattern symmetric\r\n% x\r\n4 4 2\r\n2 1\r\n3 2", {"12": 1, "23": 1}),
        ("coordinate real general\n4 4 2\n2 1 -0.5\n2 1 2\n", {"21": 1.5}),
        ("array integer general\n4 4\n0\n3\n" + "0\n" * 14, {"21": 3}),
    ],
)
def test_matrix_market(read, edges, text, expected):
    network = read("%%MatrixMarket matrix " + text)
    assert list(network.ids) == ["1", "2", "3", "4"]
    assert edges(network) == {tuple(pair): weight for pair, weight in expected.items()}


@pytest.mark.parametrize(
    ("name", "graph"),
    [
        ("karate", nx.karate_club_graph),
        ("florentine-families", nx.florentine_families_graph),
        ("les-miserables", nx.les_miserables_graph),
    ],
)
def test_bundled_networks_are_those_of_networkx(read, edges, name, graph):
    network = read((files("netgames.data") / "networks" / f"{name}.csv").read_bytes())
    weights = graph().edges(data="weight", default=1)
    assert edges(network) == {tuple(sorted([str(u), str(v)])): w for u, v, w in weights}


@pytest.mark.parametrize("space", ["gexf.net/1.2", "www.gexf.net/1.3", "gexf.net/1.3"])
def test_gexf_as_each_gephi_writes_it(read, edges, space):
    nodes = '<nodes><node id="a"/><node id="b"/></nodes>'
    graph = f'<graph>{nodes}<edges><edge source="a" target="b" weight="2"/></edges></graph>'
    assert edges(read(f'<gexf xmlns="http://{space}">{graph}</gexf>')) == {("a", "b"): 2}
