"""Published data sets load with their published counts."""

from pathlib import Path

import pytest

from recspread.inputs.readers import read_data, read_edges

from support import adoptions

DATA = Path(__file__).parents[4] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"no public data sets in {DATA}")


@pytest.mark.parametrize(
    ("name", "rows", "nodes", "pairs"),
    [
        ("lastfm-2k/user_friends.dat", 25_434, 1_892, 12_717),
        ("ciaodvd/trusts.txt", 40_133, None, None),
        ("oregon2/oregon2_010331.txt", 31_180, 10_900, 31_179),
        ("oregon2/oregon2_010331_relabelled.txt", 31_180, 10_900, 31_180),
        ("ego-facebook/facebook_combined.txt", 88_234, 4_039, 88_234),
        ("nethept/hep.txt", 58_891, 15_233, 31_376),
        ("polblogs/polblogs.gml", 19_090, 1_490, None),
        ("airlines-graphml/airlines.graphml", 2_101, 235, 1_297),
        ("collegemsg/CollegeMsg.txt", 59_835, 1_899, None),
        ("stackexchange-android/graph.txt", 48_573, None, None),
    ],
)
def test_networks(name, rows, nodes, pairs):
    network = read_edges(DATA / name)
    ends = network.edges[["source", "target"]].to_numpy()
    assert len(ends) == rows
    assert nodes in (None, len({*ends.flat, *network.users.index}))
    assert pairs in (None, len({frozenset(pair) for pair in ends if pair[0] != pair[1]}))


def test_directed_gml():
    network = read_edges(DATA / "polblogs/polblogs.gml")
    assert network.directed
    assert len(network.edges.drop_duplicates()) == 19_025


def test_layers():
    path = DATA / "ckm-multiplex/CKM-Physicians-Innovation_multiplex.edges"
    edges = read_edges(path, columns=["layer", "source", "target", "weight"]).edges
    assert (len(edges), edges["layer"].nunique()) == (1_551, 3)
    assert len({*edges["source"], *edges["target"]}) == 241


@pytest.mark.parametrize(
    ("name", "rows", "users", "items"),
    [
        ("lastfm-2k", 92_834, 1_892, 17_632),
        ("ciaodvd", 72_665 - 320, 17_615, 16_121),
        ("ml-latest-small", 100_836, 610, 9_742),
    ],
)
def test_folders(name, rows, users, items):
    data = read_data(DATA / name, min_rating=0)
    assert (len(adoptions(data)), len(data.users), len(data.items)) == (rows, users, items)
    assert data.features["item"].isin(data.items.index).all()


def test_two_domains():
    books, music = (read_data(DATA / "douban" / f, min_rating=0) for f in ("book.dat", "music.dat"))
    assert (len(adoptions(books)), len(adoptions(music))) == (96_041, 69_709)
    assert len(books.users.index.intersection(music.users.index)) == 1_566
