"""The picture of a cascade, and the sample that it is drawn on."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from recspread import Network
from recspread.analysis.figures import plot_phases, plot_spread
from recspread.analysis.figures.palette import state_colours
from recspread.analysis.figures.sample import MOST_USERS, sample_spread


@pytest.fixture(scope="module")
def large(run):
    return run(
        network={"generator": "barabasi_albert", "users": 3000}, replicates=1, time={"horizon": 3}
    )


def first_cascade(result):
    return result.events[result.events["strategy"] == result.events["strategy"][0]]


def test_each_user_has_the_colour_of_their_state(grouped):
    ax = plot_spread(
        grouped.events,
        grouped.network,
        Figure().add_subplot(),
        time=3,
        states={s: s for s in "SIR"},
    )
    states = first_cascade(grouped).query("time <= 3").groupby("user")["state"].last()
    expected = states.reindex(grouped.network.users, fill_value="S")
    assert set(expected) == set("SIR")
    drawn = [to_hex(colour) for colour in ax.collections[0].get_facecolors()]
    assert drawn == list(expected.map(state_colours("SIR")))


def test_the_phases_run_from_the_seeds_to_the_end(run):
    result = run(time={"horizon": "end"})
    panels = plot_phases(result.events, result.network, Figure()).ravel()
    red = state_colours("SI")["I"]
    adopters = [[*map(to_hex, ax.collections[0].get_facecolors())].count(red) for ax in panels]
    assert adopters == [2, 15, 27, 40]
    assert panels[0].get_title("left") == "Time 0: 5% adopted"


def test_a_sample_holds_true_links_and_events(large):
    sample, events = sample_spread(large.events, large.network), first_cascade(large)
    users, graph = np.array(sample.users), large.network.to_igraph()
    assert len(set(users)) == MOST_USERS
    assert sample.link_count == graph.induced_subgraph(sample.users).ecount()
    assert all(graph.are_adjacent(*pair) for pair in users[sample.links].tolist())
    passes = users[sample.passes[["source", "user"]].to_numpy()]
    assert len(passes) > 30
    assert set(map(tuple, passes)) <= set(zip(events["source"], events["user"], strict=True))
    assert list(sample.events["time"]) == list(events["time"][events["user"].isin(users)])
    assert sample.span == (0, events["time"].max())
    assert sample.adopted_at(3) == len(events) / 3000


def test_a_sample_is_repeatable_and_labelled(large):
    first, second = (sample_spread(large.events, large.network) for _ in range(2))
    assert (first.users, first.points.tolist()) == (second.users, second.points.tolist())
    ax = plot_spread(large.events, large.network, Figure().add_subplot())
    assert "A sample of 240 of 3,000 users" in ax.get_legend().get_title().get_text()


@pytest.mark.parametrize("graph", [nx.empty_graph(1), nx.empty_graph(500), nx.complete_graph(300)])
def test_a_lone_seed_can_be_drawn_on_any_network(graph):
    events = pd.DataFrame({"time": [0.0], "user": "0", "source": None, "state": "I"})
    sample = sample_spread(events, Network.of(graph))
    assert "0" in sample.users
    assert (abs(sample.points - 0.5) <= 0.5 + 1e-9).all()
