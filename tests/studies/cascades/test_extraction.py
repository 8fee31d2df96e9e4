"""Small logs whose cascades can be worked out by hand, and larger ones checked by NetworkX."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from support import assert_same_tables, edges

MEASURES = ["size", "depth", "breadth", "virality", "shape"]


def links(result):
    table = result.tables["links"]
    return sorted(table["source"] + ">" + table["user"])


def test_sources_give_trees_and_need_no_network(study):
    result = study(
        "x a 0 -, x b 1 a, x c 2 a, x d 3 a, x e 4 -, "
        "y a 0 -, y b 1 a, y c 1 b, y d 5 c, z a 2 -, z b 3 a, z c 4 b, z d 5 b, z e 6 c"
    )
    assert result.cascades[MEASURES].fillna(0).to_numpy().tolist() == [
        [4, 1, 3, 9 / 6, "star"],
        [1, 0, 1, 0, "single"],
        [4, 3, 1, 10 / 6, "chain"],
        [5, 3, 2, 18 / 10, "tree"],
    ]
    assert result.cascades["duration"].tolist() == [3, 0, 5, 4]
    assert result.cascades["collisions"].isna().all()
    assert "success" not in result.tables
    caveats = " ".join(result.manifest["caveats"])
    assert "cannot be computed without an exposure log. Give one as log.exposures" in caveats
    assert "without a network" in caveats


def test_the_latest_earlier_friend_is_the_sender_and_ties_are_not_links(study):
    log, network = "x a 0, x b 1, x c 2, x d 2, x e 9", edges("a-b a-c b-c c-d c-e d-e")
    assert links(study(log, network=network)) == ["a>b", "b>c", "c>e"]
    assert links(study(log, network=network, cascades={"window": "1 day"})) == ["a>b", "b>c"]


def test_only_edges_that_carry_content_make_a_sender(study):
    network = {"file": edges("b-a a-c a-d", weight=[1, 0, 2]), "directed": True}
    assert links(study("x a 0, x b 1, x c 1, x d 1", network=network)) == ["a>d"]


def test_late_recommendations_go_and_several_earlier_ones_collide(study):
    result = study(
        "x a 0, x b 0, x c 3, x d 4",
        "x a c 1, x b c 2, x b c 3, x a d 5, x c a 3, x a e 1, x c c 3",
    )
    assert links(result) == ["a>c", "b>c"]
    assert result.tables["links"].query("credited")["source"].tolist() == ["b"]
    first = result.cascades.iloc[0]
    assert first[[*MEASURES, "roots", "collisions"]].tolist() == [3, 1, 2, 4 / 3, "collision", 2, 1]
    whole = result.tables["success"].iloc[0]
    assert whole[["recommendations", "late", "successes", "rate"]].tolist() == [4, 2, 1, 0.25]


def test_a_named_source_gets_the_credit_and_old_recommendations_none(study):
    log, exposures = "x a 0 -, x b 0 -, x c 3 a", "x a c 1, x b c 2"
    assert study(log, exposures).tables["links"].query("credited")["source"].tolist() == ["a"]
    assert links(study(log, exposures, cascades={"window": 1})) == ["b>c"]


def test_impossible_sources_and_circles_are_left_out_and_counted(study):
    result = study("x a 0 b, x b 0 a, x c 1 d, x d 2 ghost, x e 3 e")
    assert links(result) == ["a>b"]
    assert "had not adopted first: 4." in " ".join(result.manifest["caveats"])
    assert "not in the network" not in " ".join(result.notes)


def test_the_giant_component_joins_items(study):
    result = study("x a 0 -, x b 25 a, y c 50 -, y d 75 c, y b 100 d")
    giant = result.tables["giant"].set_index("time").loc[[0, 25, 50, 75, 100]]
    assert giant["users"].tolist() == [1, 2, 3, 4, 4]
    assert giant["giant"].tolist() == [1, 2, 2, 2, 4]


def test_a_log_in_which_nothing_spread(study):
    result = study("x a 0, x b 0", network=edges("a-b"))
    assert result.verdict.startswith("Nobody passed an item on")
    assert result.tables["shapes"].empty


@pytest.fixture(scope="module")
def tangle():
    """Adoptions, and recommendations that often collide."""
    random, adoptions, exposures = np.random.default_rng(0), [], []
    for item in range(150):
        users = random.permutation(random.integers(3, 8)).tolist()
        for time, user in enumerate(users):
            adoptions.append((item, user, time))
            senders = random.permutation(users[:time])[: random.choice(3, p=[0.2, 0.6, 0.2])]
            exposures += [(item, sender, user, time - random.random()) for sender in senders]
    return (
        pd.DataFrame(adoptions, columns=["item", "user", "time"]),
        pd.DataFrame(exposures, columns=["item", "source", "user", "time"]),
    )


def test_the_census_agrees_with_networkx(study, tangle):
    graph = nx.DiGraph(((item, a), (item, b)) for item, a, b, _ in tangle[1].to_numpy())
    parts = [graph.subgraph(part).copy() for part in nx.weakly_connected_components(graph)]
    shapes = study(*tangle).tables["shapes"]
    assert shapes["cascades"].sum() == len(parts)
    assert {"pair", "star", "chain", "tree", "collision", "merger", "mesh"} <= set(shapes["shape"])
    for text, count in shapes[["links", "cascades"]].to_numpy():
        shape = nx.DiGraph(link.split(">") for link in text.split())
        assert sum(nx.is_isomorphic(shape, part) for part in parts) == count


def test_virality_agrees_with_networkx_on_cascades_without_a_cycle(study, tangle):
    result = study(*tangle)
    for number, rows in result.tables["links"].groupby("cascade"):
        graph = nx.from_pandas_edgelist(rows, "source", "user")
        found, distance = result.cascades.iloc[number], nx.average_shortest_path_length(graph)
        assert found["size"] == len(graph)
        assert found["virality"] >= distance - 1e-12
        assert nx.is_tree(graph) == (found["virality"] == pytest.approx(distance))


def test_common_friends_are_named(study):
    result = study("x a 0, x b 0, x c 1, x d 1", "x a c 1, x b c 1, x a d 1, x b d 1")
    assert result.cascades["shape"].tolist() == ["common friends"]


def test_the_order_of_rows_changes_nothing(study, tangle):
    shuffled = [table.sample(frac=1, random_state=1) for table in tangle]
    assert_same_tables(study(*tangle), study(*shuffled))


def test_a_long_chain_has_its_closed_form(study):
    users = np.arange(size := 70_000)  # Its pairs overflow 32 bits.
    chain = pd.DataFrame({"user": users, "time": users, "source": (users - 1).clip(0)})
    found = study(chain).cascades.iloc[0]
    assert found[MEASURES].tolist() == [size, size - 1, 1, pytest.approx((size + 1) / 3), "chain"]


def test_sources_that_pandas_saved_as_floats_still_name_their_users(study, tmp_path):
    log = pd.DataFrame({"user": [6, 7, 8], "time": [0, 1, 2], "source": [None, 6, 7]})
    log.to_csv(path := tmp_path / "log.csv", index=False)
    assert links(study(path)) == ["6>7", "7>8"]


def test_a_source_column_of_channels_gives_way_to_the_network(study):
    result = study("x a 0 web, x b 1 ios", network=edges("a-b"))
    assert links(result) == ["a>b"]
    assert "names no adopter: 'web', 'ios'" in " ".join(result.manifest["caveats"])


def test_a_recommendation_on_the_day_of_an_adoption_is_in_time_and_counts_once(study):
    log = pd.DataFrame({"user": ["a", "b"], "time": ["2024-03-01", "2024-03-02"]})
    sent = pd.DataFrame({"source": "a", "user": "b", "time": ["2024-03-02 14:30"]})
    result = study(log, sent)
    assert links(result) == ["a>b"]
    assert_same_tables(result, study(log, pd.concat([sent, sent])))


def test_the_horizon_ends_a_log(study):
    assert links(study("x a 0 -, x b 1 a, x c 9 b", time={"horizon": 5})) == ["a>b"]
