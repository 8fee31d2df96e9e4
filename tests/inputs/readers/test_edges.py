import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recspread.common.errors import InputError
from recspread.inputs.readers import read_edges
from recspread.scenarios.schema.table_format import TableFormat


def listed(source, **options):
    return read_edges(source, **options).edges.to_dict("list")


def pairs(source, **options):
    edges = read_edges(source, **options).edges
    return " ".join(edges["source"] + "-" + edges["target"])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a b\nb a\na a\na b\n", "a-b b-a a-a a-b"),
        ("1\t2", "1-2"),
        ("Ann Lee,Bob Ray\nBob Ray,Cy\n", "Ann Lee-Bob Ray Bob Ray-Cy"),
        ("u v\n1 2\n2 3\n", "1-2 2-3"),
        ("s t\nt w\nw s\n", "s-t t-w w-s"),
        ("node1 node2\nnode2 node3\n", "node1-node2 node2-node3"),
        ("source a\nsource b\na b\n", "source-a source-b a-b"),
        ("My friends at school\n1 2\n2 3\n", "1-2 2-3"),
        ("#Nodes: 3\n1 2\n2 3\n", "1-2 2-3"),
        ("ann,#jazz\n#jazz,bob\n", "ann-#jazz #jazz-bob"),
        ("3 4\n0 1\n1 2\n2 0\n1 0\n", "0-1 1-2 2-0 1-0"),
        ("3 2 0 0 1\n0 1\n1 2\n", "0-1 1-2"),
        ("3\n0 1\n1 2\n", "0-1 1-2"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 0.5\n2 3 1\n", "1-2 2-3"),
        ("1 2\n2 3\n3 1\n", "1-2 2-3 3-1"),
        ("a b {}\nb c {}\n", "a-b b-c"),
    ],
)
def test_lists_with_no_usual_header(write, content, expected):
    assert pairs(write(content)) == expected


def test_a_first_line_that_may_be_a_count(write):
    path = write("3 2\n0 1\n1 2\n")
    with pytest.raises(InputError, match="may be an edge or a count"):
        pairs(path)
    assert pairs(path, columns=["source", "target"]) == "3-2 0-1 1-2"


def test_third_column_by_its_values(write):
    assert listed(write("a b 0.5\nb c 2\n"))["weight"] == [0.5, 2]
    assert listed(write("a b {'weight': 0.5}\nb c {'weight': 2, 'x': 1}\n"))["weight"] == [0.5, 2]
    assert listed(write("a b 1082040961\n"))["time"] == [pd.Timestamp("2004-04-15 14:56:01")]
    assert listed(write("a,b,2024-01-31\n"))["time"] == [pd.Timestamp("2024-01-31")]


@pytest.mark.parametrize(
    "columns",
    [["skip", "target", "source"], {"source": "C", "target": "b"}, {"source": 3, "target": 2}],
)
def test_columns_by_name_or_position(write, columns):
    assert listed(write("a,b,c\n1,2,3\n"), columns=columns) == {"source": ["3"], "target": ["2"]}


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("a b 2004\nb c 2001\n", None, "may be a weight or a time.*network.columns"),
        ("1 1 2 1\n1 2 3 1\n", None, "four columns.*network.columns"),
        ("a,b,c\n1,2,3\n", None, "'a', 'b', 'c'.*network.columns"),
        ("9 9 0 0 1\n0 1\n1 2\n", None, "line 1 is neither an edge"),
        ("a b 1\nb c -1\n", None, "line 2.*0 or more"),
        ("source target weight\na b inf\n", None, "line 2.*finite"),
        ("source,target,weight\na,b,\n", None, "line 2: 'weight' is empty"),
        ("source,target,start,end\na,b,2,1\n", None, "line 2.*end before it starts"),
        ("source,target,end\na,b,2\n", None, "a start and an end"),
        ("source,target,time\na,b,01/02/2024\n", None, "line 2.*dates: day_first"),
        ("source,target,time\na,b,31/01/2024\na,b,01/31/2024\n", None, "line 3.*no such month"),
        ("source,target,time\na,b,2024-01-01\na,b,12:30\n", None, "line 3.*with its year"),
        ("source,target,time\na,b,2024-02-30\n", None, "line 2.*Write a date"),
        ("who,whom\n1,2\n", {"source": "whoo"}, "Did you mean 'who'"),
        ("1,2\n", ["source", "traget"], "Did you mean 'target'"),
        ("1,2\n", {"source": 0}, "no column 0"),
        ("1,2\n", {"source": 1, "target": 1}, "twice"),
    ],
)
def test_refusals(write, content, columns, message):
    with pytest.raises(InputError, match=message):
        read_edges(write(content), columns=columns)


@pytest.mark.parametrize(
    ("first", "second", "order"),
    [
        ("2024-02-01", "2024-03-15", None),
        ("2024-02-01T01:00+01:00", "2024-03-15T00:00Z", None),
        ("01/02/2024", "15/03/2024", None),
        ("2/1/24 12:00 AM", "3/15/24 12:00 AM", None),
        ("01.02.2024", "2024/03/15", "day_first"),
        ("02-01-2024", "2024-03-15", "month_first"),
        ("1 Feb 2024", "15-Mar-24", None),
        ("20240201", "20240315", None),
        ("1706745600000", "1710460800000", None),
    ],
)
def test_date_spellings(write, first, second, order):
    times = listed(
        write(f"source,target,time\na,b,{first}\nb,c,{second}\n"), form=TableFormat(dates=order)
    )["time"]
    assert times == [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-03-15")]


def test_typed_times(tmp_path):
    start = pd.Timestamp("2024-02-01 01:00", tz="Europe/Paris")
    end = pd.Timestamp("2024-03-15")
    frame = pd.DataFrame({"source": ["a"], "target": "b", "start": start, "end": end.date()})
    frame.to_parquet(tmp_path / "edges.parquet")
    for source in (frame, tmp_path / "edges.parquet"):
        edges = listed(source)
        assert edges["start"] + edges["end"] == [pd.Timestamp("2024-02-01"), end]


def test_an_edge_with_no_end_stays(write):
    header = "source,target,start,end\n"
    assert listed(write(header + "a,b,0,2.5\nb,c,1,\n"))["end"] == [2.5, np.inf]
    assert listed(write(header + "a,b,2024-01-01,NA\n"))["end"] == [pd.NaT]


@pytest.mark.parametrize("kind", ["graphml", "gml", "pajek"])
@pytest.mark.parametrize("graph_type", [nx.Graph, nx.DiGraph])
def test_graph_files_from_networkx(tmp_path, kind, graph_type):
    graph = graph_type([("007", "7", {"weight": 0.5}), ("7", "Zoë Ann", {})])
    graph.add_node("NA")
    getattr(nx, f"write_{kind}")(graph, tmp_path / f"graph.{kind}")
    network = read_edges(tmp_path / f"graph.{kind}")
    assert network.edges.to_numpy().tolist() == [["007", "7", 0.5], ["7", "Zoë Ann", 1]]
    assert network.users.index.tolist() == ["007", "7", "Zoë Ann", "NA"]
    assert network.directed == graph.is_directed()


@pytest.mark.parametrize("suffix", ["graphml", "gml"])
def test_graph_files_from_igraph(tmp_path, suffix):
    graph = igraph.Graph([(0, 1)], vertex_attrs={"name": ["ann", "bob"], "City": [3, 4]})
    graph.write(str(tmp_path / f"graph.{suffix}"))
    assert pairs(tmp_path / f"graph.{suffix}") == "ann-bob"
    users = read_edges(tmp_path / f"graph.{suffix}").users
    assert users["city"].to_dict() == {"ann": "3", "bob": "4"}


def test_graphml_attributes_that_mix_types(tmp_path):
    graph = nx.Graph([("a", "b", {"weight": 2}), ("b", "c", {"weight": 0.5})])
    nx.set_node_attributes(graph, {"a": 3, "b": 2.5, "c": 4}, "age")
    nx.set_node_attributes(graph, {"a": 7, "b": "x", "c": "007"}, "room")
    nx.write_graphml(graph, tmp_path / "graph.graphml")
    network = read_edges(tmp_path / "graph.graphml")
    assert network.edges.to_numpy().tolist() == [["a", "b", 2], ["b", "c", 0.5]]
    assert network.users.to_dict("list") == {"age": ["3", "2.5", "4"], "room": ["7", "x", "007"]}


@pytest.mark.parametrize(
    ("sections", "expected", "directed"),
    [
        ("*Arcs\n1 2 2\n*Edges\n1 3 0.5\n2 2 3", ["12 2", "13 0.5", "22 3", "31 0.5"], True),
        ("*edges\r\n% ties\r\n1 3 4\r\n*arcs\r\n1 2 2\r\n", ["12 2", "13 4", "31 4"], True),
        ("*Arcs\n1 2 2\n*Edges\n", ["12 2"], True),
        ("*Edges\n1 2 2\n*Arcs\n", ["12 2"], False),
    ],
)
def test_among_pajek_arcs_an_edge_runs_both_ways(write, sections, expected, directed):
    network = read_edges(write("*Vertices 3\n" + sections, "a.net"))
    assert sorted(f"{a}{b} {weight:g}" for a, b, weight in network.edges.to_numpy()) == expected
    assert network.directed == directed


def test_pajek_numbers_and_faults(write):
    assert pairs(write("*Vertices 3\n*Arcs\n*Edges\n1 3\n", "a.net")) == "1-3"
    mixed = write("*Vertices 3\n*Arcs\n2 3\n*Edgeslist\n1 2 3\n", "a.net")
    assert sorted(pairs(mixed).split()) == ["1-2", "1-3", "2-1", "2-3", "3-1"]
    with pytest.raises(InputError, match="not valid GraphML"):
        pairs(write("<graphml><graph", "a.graphml"))


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    edges=st.lists(st.tuples(st.integers(0, 9999), st.integers(100, 9999)), min_size=1),
    separator=st.sampled_from([",", ";", "\t", " ", "  ", ", "]),
)
def test_bare_lists_round_trip(tmp_path_factory, edges, separator):
    path = tmp_path_factory.getbasetemp() / "round-trip.txt"
    path.write_text("".join(f"{source}{separator}{target}\n" for source, target in edges))
    assert pairs(path) == " ".join(f"{source}-{target}" for source, target in edges)
