"""Files that are easy to misread give the right network, or a question with its answer."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import yaml

import recspread
from recspread.common.errors import InputError
from recspread.inputs.readers import read_data, read_edges, read_seeds
from recspread.scenarios.schema.table_format import TableFormat

GRAPHML = (
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}'
    '<graph edgedefault="undirected">{graph}</graph></graphml>'
)
ABC = '<node id="a"/><node id="b"/><node id="c"/>'


def reach(path, seed, **network):
    """Count the users who adopt when everything that can spread does."""
    has_contacts = "time" in network.get("columns", [])
    scenario = {
        "network": {"file": str(path), **network},
        "model": {"probability": 1} if has_contacts else {"beta0": 1e6},
        "seeding": {"users": [seed]},
        "time": {"horizon": 5},
        "replicates": 1,
    }
    return len(recspread.run(scenario).events)


def rows(path, **form):
    return read_edges(path, form=TableFormat(**form)).edges.to_numpy().tolist()


@pytest.mark.parametrize(
    ("content", "name", "seed", "users"),
    [
        ("0 1 {}\n1 2 {'weight': 2}\n", "nx.edgelist", "1", 3),
        (";a;b;c\na;0;1;0\nb;1;0;1\nc;0;1;0\n", "matrix.csv", "c", 3),
        ("Source,Target,Type\na,b,Directed\nb,c,Directed\n", "gephi.csv", "c", 1),
        ("Source,Target,Type\na,b,Directed\nb,c,Undirected\n", "gephi.csv", "c", 2),
        ("% asym unweighted\n1 2\n2 3\n", "out.konect", "3", 1),
        ("% sym unweighted\n% 2 3 3\n1 2\n2 3\n", "out.konect", "3", 3),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n2 3\n", "a.mtx", "3", 1),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n", "a.mtx", "1", 3),
        ("1: 2 3\n2: 1 3\n3: 1 2\n", "lists.txt", "1", 3),
        ("Ann Lee,Bob\nBob,Cy\nCy,Di\nDi\n", "commas.adjlist", "Di", 4),
        ("Name,Friend 1,Friend 2,Friend 3\nAnn,Bob,Cy,\nDi,Ed,Flo,Cy\n", "survey.csv", "Bob", 6),
        (",a,b,c\na,-,1,0\nb,,-,1\nc,,,-\n", "triangle.csv", "a", 3),
        (" user_id | friend_id \n---------+-----------\n 1 | 2\n 2 | 3\n", "psql.txt", "1", 3),
        ("0 1 0\n1 0 1\n0 1 0\n", "matrix.txt", "0", 3),
        ("1 2 3\n2 3\n3 4\n", "friends.adjlist", "4", 4),
        (
            GRAPHML.format(
                keys="",
                graph=ABC
                + '<edge source="a" target="b" directed="true"/><edge source="b" target="c"/>',
            ),
            "mixed.graphml",
            "b",
            2,
        ),
    ],
)
def test_what_a_file_declares_counts(write, content, name, seed, users):
    assert reach(write(content, name), seed) == users


@pytest.mark.parametrize(
    ("content", "answer", "seed", "users"),
    [
        ("from,to\n1,1e+05\n100000,2\n", "ids: numbers", "1", 3),
        ("from,to\n1,1e+05\n100000,2\n", "ids: text", "1", 2),
        ('from,to\n1,"1,305"\n1305,2\n', "ids: numbers", "1", 3),
        ("from;to\n1;1.305\n1.305;2\n", "ids: numbers", "1305", 3),
        ("from;to\n1;1.305\n1.305;2\n", "ids: text", "1.305", 3),
        ("SRC DST\n--- ---\n1 2\n2 3\n\nElapsed: 00:00:00.01\n", "footer: 1", "1", 3),
        ("follower,followee\na,b\nc,b\n", "reverse: true", "a", 1),
        ("1 2 3\n2 3\n3 4\n", "layout: lists", "4", 4),
        ("1 1 0\n1 0 1\n0 1 0\n", "layout: matrix", "0", 3),
        ("Wave 2\n1 2\n2 3\n", "skip: 1", "1", 3),
        ("1,2 3\n2,4 5\n", "separator: space", "3", 2),
        (
            "source,target\n0,1\n" + "".join(f"{user},NULL\n" for user in range(1, 101)),
            "missing: ['NULL']",
            "0",
            2,
        ),
        (
            "1385982020 11 12\n1385982040 12 13\n1385982060 11 13\n",
            "columns: [time, source, target]",
            "11",
            3,
        ),
    ],
)
def test_a_question_shows_the_line_that_settles_it(write, content, answer, seed, users):
    path = write(content)
    with pytest.raises(InputError) as question:
        reach(path, seed)
    assert f"`{answer}`" in str(question.value)
    assert reach(path, seed, **yaml.safe_load(answer)) == users


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Fri Mar 01 2024 10:00:00 GMT+0200", "2024-03-01 08:00"),
        ("Fri Mar 01 2024 10:00:00 GMT-0500 (Eastern Standard Time)", "2024-03-01 15:00"),
        ("2024-03-01 10:00 UTC+2", "2024-03-01 08:00"),
        ("2024013110", "2024-01-31 10:00"),
        ("20240131103000", "2024-01-31 10:30"),
    ],
)
def test_times_keep_their_meaning(write, written, meant):
    assert rows(write(f"source,target,time\na,b,{written}\n"))[0][2] == pd.Timestamp(meant)
    days = read_data(write(f"user,item,time\na,b,{written}\n")).pairs["time"].item()
    assert days == pytest.approx(pd.Timestamp(meant).timestamp() / 86400, abs=1e-6)


def test_long_numbers_in_a_workbook_do_not_merge(tmp_path):
    ids = {"source": [1234567890123456789, 1234567890123456790], "target": [1, 2]}
    pd.DataFrame(ids).to_excel(tmp_path / "edges.xlsx", index=False)
    with pytest.raises(InputError, match="lost digits"):
        rows(tmp_path / "edges.xlsx")


def test_networkx_edge_list_with_numpy_weights(tmp_path):
    graph = nx.Graph([(0, 1, {"weight": np.float64(0.5)}), (1, 2, {})])
    nx.write_edgelist(graph, tmp_path / "edges.txt")
    assert rows(tmp_path / "edges.txt") == [["0", "1", 0.5], ["1", "2", 1]]


def test_graphml_attributes_do_not_replace_ids(write):
    keys = (
        '<key id="k" for="edge" attr.name="source_id" attr.type="string"/>'
        '<key id="n" for="node" attr.name="id" attr.type="string"/>'
    )
    graph = (
        '<node id="a"><data key="n">x</data></node><node id="b"><data key="n">x</data></node>'
        '<edge source="a" target="b"><data key="k">c</data></edge>'
    )
    network = read_edges(write(GRAPHML.format(keys=keys, graph=graph), "a.graphml"))
    assert network.edges.to_numpy().tolist() == [["a", "b"]]
    assert network.users["id"].to_dict() == {"a": "x", "b": "x"}


def test_pajek_relations_are_layers(write):
    content = '*Vertices 3\n*Arcs :1 "likes"\n1 2\n*Arcs :2 "avoids"\n2 3\n'
    assert rows(write(content, "a.net")) == [["1", "2", "likes"], ["2", "3", "avoids"]]


@pytest.mark.parametrize("header", ["Rating (1-5)", "My Rating", "stars out of 5"])
def test_a_rating_is_known_by_the_words_of_its_name(write, header):
    data = read_data(write(f"user,item,{header}\na,x,1\nb,x,5\n"))
    assert data.pairs["adopted"].tolist() == [False, True]


def test_an_unread_column_that_may_be_the_rating_is_asked_about(write):
    with pytest.raises(InputError, match=r'columns: {rating: "score given"}'):
        read_data(write("user,item,score given\na,x,1\nb,x,5\n"))


def test_one_stray_rating_does_not_change_the_scale(write):
    ratings = [*np.random.default_rng(1).integers(1, 6, 7999), 6]
    path = write("user,item,rating\n" + "".join(f"u{at},x,{r}\n" for at, r in enumerate(ratings)))
    with pytest.raises(InputError, match=r"line 8001.*`min_rating: 4`"):
        read_data(path)
    assert read_data(path, min_rating=4).pairs["adopted"].sum() == sum(r >= 4 for r in ratings)


def test_ascii_is_not_taken_for_utf_7(write):
    assert rows(write("source,target\n+AGEAYgBj-,b\n")) == [["+AGEAYgBj-", "b"]]


def test_rs_row_names_are_no_users(write):
    content = '"from" "to"\n"first" "a" "b"\n"second" "b" "c"\n'
    assert rows(write(content)) == [["a", "b"], ["b", "c"]]


@pytest.mark.parametrize("start", ["0", "2024-01-01"])
def test_an_end_of_inf_is_no_end(write, start):
    end = rows(write(f"source,target,start,end\na,b,{start},Inf\n"))[0][3]
    assert end == np.inf or end is pd.NaT


def test_yaml_merge_keys(write):
    scenario = write(
        "network: {generator: complete, users: 5}\n"
        "model: {beta0: 1}\n"
        "items:\n  - &usual {id: a, launch: 2}\n  - {<<: *usual, id: b}\n"
        "seeding: {users: ['0']}\n"
        "time: {horizon: 3}\n",
        "merged.yaml",
    )
    assert recspread.run(scenario).events.groupby("item")["time"].min().to_dict() == {
        "a": 2,
        "b": 2,
    }


@pytest.fixture
def movielens_10m(tmp_path):
    rows = [
        f"{user}::{1 + user % 2}::{2 + user % 4}::{10**9 + 86400 * user}\n" for user in range(40)
    ]
    (tmp_path / "ratings.dat").write_text("".join(rows))
    (tmp_path / "movies.dat").write_text("1::Up (2009)::Comedy\n2::Heat (1995)::Crime\n")
    (tmp_path / "tags.dat").write_text("3::1::Balloons::1000000000\n")
    return tmp_path


def test_movielens_10m_has_tags(movielens_10m):
    assert read_data(movielens_10m).features["feature"].str.contains("balloons").any()


@pytest.mark.parametrize("name", ["", "ratings.dat"])
def test_a_log_is_anything_dated_that_data_reads(movielens_10m, name):
    adoptions = read_data(movielens_10m / name).pairs["adopted"].sum()
    scenario = {"network": {"generator": "complete", "users": 40}}
    result = recspread.cascades(scenario, log=movielens_10m / name)
    assert result.tables["cascades"]["size"].sum() == adoptions == 20


def test_one_user_in_two_spellings_across_files(write):
    scenario = {
        "network": {"file": write("from,to\n1,1e+05\n1,bo\n", "edges.csv")},
        "data": {"path": write("user,item\n1,x\nbo,x\n100000,x\n")},
        "model": {"beta0": 1},
        "seeding": {"strategies": "degree", "budget": 1, "affinity": "uniform"},
        "time": {"horizon": 1},
    }
    with pytest.raises(InputError, match="Under network, add `ids: numbers`"):
        recspread.run(scenario)
    assert recspread.run(scenario, overrides={"network.ids": "numbers"}).manifest["users"] == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("(0, 1)\n(1, 2)\n", "printed code"),
        ('<?xml version="1.0"?>\n<gexf/>\n', "XML"),
        ("user,friend\nAnn,Bob;Cy\nBob,Ann\n", "several users"),
        ("Ann Lee Bob {'weight': 0.5}\n", "If ids have spaces"),
        ("source,target,time\na,b,0\nb,c,1706695200\nc,d,1706781600\n", "line 2.*Unix times"),
        ("source,target,time\na,b,202401\nb,c,202412\n", "a year and a month"),
    ],
)
def test_edges_that_would_be_misread_are_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        rows(write(content))


def test_a_matrix_with_labels_only_at_its_top(tmp_path):
    nx.to_pandas_adjacency(nx.path_graph("abcdef"), dtype=int).to_csv(
        tmp_path / "m.csv", index=False
    )
    assert rows(tmp_path / "m.csv") == [[*pair] for pair in zip("abcde", "bcdef", strict=True)]


def test_a_header_in_another_language(write):
    edges = [[f"u{at}", f"u{at + 1}"] for at in range(6)]
    assert rows(write("Quelle;Ziel\n" + "".join(f"{a};{b}\n" for a, b in edges))) == edges


def test_row_numbers_are_no_ids(write):
    assert read_seeds(write('"","x"\n"1",3\n"2",4\n')).seeds.to_dict("list") == {"user": ["3", "4"]}
    with pytest.raises(InputError, match="only numbers the rows"):
        read_data(None, users=write(",student,age\n0,2,30\n1,0,30\n2,1,50\n"))


def test_a_seeds_day_is_its_time(write):
    assert read_seeds(write("user,day\n1,0\n3,5\n")).seeds["time"].tolist() == ["0 day", "5 day"]


def test_whether_a_user_adopted_is_not_passed_over(write):
    path = write("user,item,adopted\n1,x,t\n2,x,f\n")
    assert read_data(path).pairs["adopted"].tolist() == [True, False]
    with pytest.raises(InputError, match="may be a rating or a time"):
        read_data(write("user,item,adopted\n1,x,3\n2,x,7\n"))
    with pytest.raises(InputError, match='rating: "bought"'):
        read_data(write("user,item,bought\n1,x,t\n2,x,f\n"))


@pytest.mark.parametrize("ids", [None, "numbers"])
@pytest.mark.parametrize(
    ("user", "sender"), [("1e+05", "1e+05"), ("1e+05", "100000"), ("100000", "100000.0")]
)
def test_a_logs_senders_are_spelt_as_its_users(write, user, sender, ids):
    log = write(f"item,user,time,source\nx,{user},0,\nx,2,1,{sender}\nx,3,2,2\n")
    assert recspread.cascades({"log": {"file": log, "ids": ids}}).manifest["users"] == 3
