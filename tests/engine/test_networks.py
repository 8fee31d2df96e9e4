"""Networks from other libraries, from generators and from interactions, and their figures."""

import hashlib
import random
from concurrent.futures import ThreadPoolExecutor

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from recspread import InputError, Network
from recspread.engine import igraph_jobs
from recspread.engine.centrality import kcore, pagerank
from recspread.engine.generators import GENERATORS, barabasi_albert
from recspread.engine.ids import encoded
from recspread.engine.structure import describe
from recspread.inputs.readers import read_edges

from support import edges, public_data, run

SETTINGS = {
    "barabasi_albert": {"m": 4},
    "erdos_renyi": {"mean_degree": 8},
    "watts_strogatz": {"mean_degree": 8},
    "communities": {"mean_degree": 8, "groups": 4, "mixing": 0.2},
    "configuration": {"degrees": [4, 12] * 1000},
}


def generate(name, seed=1, **changes):
    return GENERATORS[name](2000, seed, **SETTINGS[name] | changes)


def links(network):
    return {
        f"{network.users[a]}-{network.users[b]}" for a, b, *_ in network.edges.itertuples(False)
    }


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    "convert",
    [
        lambda graph: graph,
        lambda graph: igraph.Graph.TupleList(
            graph.edges(data="weight"), graph.is_directed(), weights=True
        ),
        lambda graph: nx.to_scipy_sparse_array(graph, sorted(graph)),
        lambda graph: sparse.coo_matrix(nx.to_numpy_array(graph, sorted(graph))),
        lambda graph: nx.to_numpy_array(graph, sorted(graph)),
    ],
    ids=["networkx", "igraph", "sparse array", "sparse matrix", "dense"],
)
def test_every_library_gives_the_network_of_the_table(convert, directed):
    table = nx.to_pandas_edgelist(nx.gnm_random_graph(12, 40, seed=1, directed=directed))
    table = table.assign(weight=np.arange(40) + 0.5).sample(frac=1, random_state=1)
    kind = nx.DiGraph if directed else nx.Graph
    network = Network.of(convert(nx.from_pandas_edgelist(table, edge_attr=True, create_using=kind)))
    assert (network.names, network.directed) == ([*map(str, range(12))], directed)
    assert network.edges.equals(Network.of(table, directed=directed).edges)
    assert network.edges.equals(Network.of(network.to_igraph()).edges)


def test_isolated_nodes_attributes_and_missing_weights_come_along():
    graph = nx.Graph([("b", "a", {"weight": 3}), ("b", "c", {})])
    graph.add_node("z", city="Oslo")
    network = Network.of(graph)
    assert network.out_degree().tolist() == [1, 2, 1, 0]
    assert network.edges["weight"].tolist() == [3, 1]
    assert network.attributes["city"].dropna().to_dict() == {"z": "Oslo"}


def test_a_graphs_direction_can_be_overridden():
    assert links(Network.of(nx.Graph(["ab"]), directed=True)) == {"a-b", "b-a"}
    assert links(Network.of(nx.DiGraph(["ba", "ab"]), directed=False)) == {"a-b"}


def test_a_table_keeps_its_meaning_with_capitals_and_ids_turned_to_floats():
    table = pd.DataFrame({"Source": [1, 2], "Target": [2.0, 3.0], "Weight": [5, 6]})
    before, network = table.copy(), Network.of(table)
    assert links(network) == {"1-2", "2-3"}
    assert network.edges["weight"].tolist() == [5, 6]
    assert table.equals(before)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ([("a", "b")], "A list is not a network"),
        (nx.Graph(), "no users"),
        (nx.Graph([(1, "1")]), "same id as text: '1'"),
        (np.ones((3, 2)), "must be square"),
        (np.array([["a", "b"], ["b", "c"]]), "real numbers"),
        (np.array([[0, -1], [-1, 0]]), "0 or more"),
        (pd.DataFrame({"source": [1, 2], "target": [2, None]}), "needs a target"),
        (pd.DataFrame({"source": [1], "target": [2.0**53]}), "Store them as text"),
        (edges("a-b", weight=1, Weight=2), "more than one column named 'weight'"),
        (edges("a-b", weight="heavy"), "weights must be numbers"),
        (edges("a-b", start=2, end=1), "end before it starts"),
    ],
)
def test_what_is_no_network_is_refused(graph, message):
    with pytest.raises(InputError, match=message):
        Network.of(graph)


@pytest.mark.parametrize("name", SETTINGS)
def test_a_generator_has_its_size_and_follows_only_its_seed(name):
    state, network = random.getstate(), generate(name)
    with ThreadPoolExecutor(4) as pool:
        others = list(pool.map(generate, [name] * 4, [1, 2, 1, 3]))
    assert [other.edges.equals(network.edges) for other in others] == [True, False, True, False]
    assert (len(network.users), network.directed) == (2000, False)
    assert network.out_degree().mean() == pytest.approx(8, abs=0.25)
    assert random.getstate() == state


def test_the_users_own_igraph_code_still_follows_random_seed():
    graphs = []
    for seed in 1, 2:
        barabasi_albert(20, seed)
        random.seed(5)
        graphs.append(igraph.Graph.Erdos_Renyi(30, 0.2).get_edgelist())
    assert graphs[0] == graphs[1]


def test_the_callers_igraph_generator_is_left_as_it_was():
    def draw_around(interlude):
        igraph.set_random_number_generator(random.Random(1))
        before = igraph.Graph.Erdos_Renyi(30, 0.2).get_edgelist()
        interlude()
        return before, igraph.Graph.Erdos_Renyi(30, 0.2).get_edgelist()

    def generate_and_measure():
        for measure in describe, pagerank, kcore:
            measure(barabasi_albert(50, seed=2))

    state = random.getstate()
    try:
        assert draw_around(generate_and_measure) == draw_around(lambda: None)
    finally:
        igraph.set_random_number_generator(random)
    assert random.getstate() == state


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("barabasi_albert", "c9e98b6b51e2"),
        ("erdos_renyi", "8fc6a5a7565e"),
        ("communities", "a9c79b48b365"),
        ("configuration", "11568681a278"),
    ],
)
def test_a_seed_gives_the_edges_that_it_gave_in_the_first_release(name, digest):
    ends = generate(name).edges.to_numpy().astype("<i4").tobytes()
    assert hashlib.sha256(ends).hexdigest().startswith(digest)


@pytest.mark.parametrize("directed", [False, True])
def test_centralities_agree_with_networkx(directed):
    graph = nx.gnm_random_graph(40, 160, seed=1, directed=directed)
    nx.set_edge_attributes(graph, {(a, b): 1 + a % 3 for a, b in graph.edges}, "weight")
    network = Network.of(graph)
    ranks = nx.pagerank(graph.reverse() if directed else graph, tol=1e-12)
    assert pagerank(network) == pytest.approx([40 * ranks[user] for user in range(40)], abs=1e-6)
    if not directed:
        assert dict(enumerate(kcore(network).astype(int))) == nx.core_number(graph)


def test_an_igraph_graph_keeps_its_weights_when_taken_in_parts(monkeypatch):
    monkeypatch.setattr(igraph_jobs, "_SMALLEST_PART", 7)
    graph = igraph.Graph.Famous("Zachary")
    graph.es["weight"] = [100 * a + b for a, b in graph.get_edgelist()]
    table = Network.of(graph).edges
    assert len(table) == 78
    assert (table["weight"] == 100 * table["source"] + table["target"]).all()


def test_odd_igraph_graphs_are_taken_or_refused_in_any_thread():
    def size(graph):
        with ThreadPoolExecutor(1) as pool:
            network = pool.submit(Network.of, graph).result()
        return len(network.users), len(network.edges)

    assert size(igraph.Graph(3)) == (3, 0)
    assert size(igraph.Graph([(0, 0), (0, 1), (1, 0)], vertex_attrs={"x": [{}, None]})) == (2, 1)
    with pytest.raises(InputError, match="no users"):
        size(igraph.Graph())
    with pytest.raises(InputError, match="weights must be numbers"):
        size(igraph.Graph([(0, 1)], edge_attrs={"weight": ["heavy"]}))


def test_barabasi_albert_has_the_papers_figures():
    figures = describe(barabasi_albert(27_244, seed=1, m=3))
    assert (round(figures.mean_degree, 2), round(figures.density, 5)) == (6.00, 0.00022)
    assert 0.0020 < figures.clustering < 0.0030  # igraph's default gives 0.0014
    assert figures.components == 1


def test_each_generator_has_its_shape():
    assert len(GENERATORS["complete"](30, 1).edges) == 30 * 29 / 2
    assert generate("erdos_renyi").out_degree().var() == pytest.approx(8, rel=0.1)
    ring = 3 * (8 - 2) / (4 * (8 - 1))
    for rewire in 0, 0.1:  # A triangle has three edges that may move.
        clustering = describe(generate("watts_strogatz", rewire=rewire)).clustering
        assert clustering == pytest.approx(ring * (1 - rewire) ** 3, abs=0.02)
    assert np.mean(generate("configuration").out_degree() == [4, 12] * 1000) > 0.97
    degrees = np.bincount(generate("configuration", degrees=None, exponent=2).out_degree())
    assert degrees[2] / degrees[4] == pytest.approx(4, rel=0.2)


def test_communities_are_equal_and_mix_as_asked():
    network = generate("communities")
    group = network.attributes["community"]
    assert group.value_counts().to_dict() == dict.fromkeys("1234", 500)
    ends = group.to_numpy()[network.edges.to_numpy()]
    assert np.mean(ends[:, 0] != ends[:, 1]) == pytest.approx(0.2, abs=0.015)


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("barabasi_albert", {"m": 2000}, "too few"),
        ("erdos_renyi", {"mean_degree": 2000}, "too few"),
        ("watts_strogatz", {"mean_degree": 5}, "even"),
        ("communities", {"groups": 1000}, "too small"),
        ("configuration", {"degrees": [2] * 1999 + [1]}, "even sum"),
        ("configuration", {"exponent": 2}, "either degrees or an exponent"),
    ],
)
def test_impossible_networks_are_refused(name, changes, message):
    with pytest.raises(InputError, match=message):
        generate(name, **changes)


def test_the_figures_of_a_triangle_with_a_tail_a_pair_and_a_loner():
    graph = nx.Graph(["ab", "bc", "ca", "cd", "xy"])
    graph.add_node("z")
    figures = describe(Network.of(graph))
    assert (figures.users, figures.edges, figures.mean_degree) == (7, 5, 10 / 7)
    assert (figures.components, figures.largest_component, figures.isolated) == (3, 4, 1)
    assert (figures.density, figures.clustering) == pytest.approx((5 / 21, (2 + 1 / 3) / 7))
    assert figures.threshold == pytest.approx(1 / 2.170086)


@pytest.mark.parametrize(
    ("graph", "eigenvalue"),
    [
        (nx.star_graph(400), 20),  # bipartite, so -20 is as large
        (nx.complete_bipartite_graph(4, 225), 30),
        (3 * nx.to_numpy_array(nx.cycle_graph(300, nx.DiGraph)), 3),
        (nx.gn_graph(300, seed=1), 0),  # no cycle
    ],
)
def test_eigenvalues_in_closed_form(graph, eigenvalue):
    assert describe(Network.of(graph)).largest_eigenvalue == pytest.approx(eigenvalue)


@pytest.mark.parametrize(
    ("name", "eigenvalue"),
    [
        ("oregon2/oregon2_010331.txt", 70.74),
        ("ego-facebook/facebook_combined.txt", 162.37),
        ("lastfm-2k/user_friends.dat", 42.355),
    ],
)
def test_published_eigenvalues(name, eigenvalue):
    network = Network.of(read_edges(public_data(name)).edges)
    assert describe(network).largest_eigenvalue == pytest.approx(eigenvalue, abs=0.005)


def network_over(histories, **network):
    log = pd.Series(histories).map(list).explode().rename_axis("user").reset_index(name="item")
    seeding = {"users": [], "affinity": "uniform"}
    return run(network=network, data=log, items={"top": 1}, seeding=seeding).network


def test_the_taste_graph_links_the_nearest_by_cosine():
    # a shares most items with e, but is nearest to b. Nobody shares z's item.
    histories = {"a": "123", "b": "12", "c": "456", "d": "45", "e": "123456789", "f": "6789"}
    network = network_over(histories | {"z": "0"}, generator="taste", neighbours=1)
    assert links(network) == {"a-b", "c-d", "e-f"}
    assert "z" in network.users


def test_equal_tastes_make_no_hub():
    network = network_over(dict.fromkeys(range(30), "1"), generator="taste", neighbours=2)
    assert set(network.out_degree()) == {4}


def test_placement_by_activity_puts_the_most_active_on_the_hubs():
    activity = np.random.default_rng(1).permutation(150) + 1
    histories = {user: range(count) for user, count in enumerate(activity)}
    by_activity, by_lot = (
        network_over(histories, generator="barabasi_albert", placement=placement, seed=3)
        for placement in ("activity", "random")
    )
    degrees = np.sort(barabasi_albert(150, seed=3).out_degree())
    assert (by_activity.out_degree()[activity.argsort()] == degrees).all()
    assert (np.sort(by_lot.out_degree()) == degrees).all()
    for other in activity, np.arange(150):
        assert abs(np.corrcoef(by_lot.out_degree(), other)[0, 1]) < 0.25


@pytest.mark.parametrize(
    "odd", ["7", "007", "-3", "+3", "0x1f", "1e1", " 2", "2.0", "99999", "3000000000", "ann"]
)
def test_numbered_users_are_coded_as_any_others(odd):
    groups = ["10", "9", "0", odd], [], ["3", "10", "2"]
    known, codes = encoded(*groups)
    assert known.tolist() == sorted({*groups[0], *groups[2]}, key=lambda id_: (len(id_), id_))
    assert [known[part].tolist() for part in codes] == list(groups)
