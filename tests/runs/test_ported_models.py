"""Published models as scenarios, and what the newer settings refuse."""

import math

import igraph
import networkx
import numpy as np
import pytest
from scipy import optimize, stats

import recspread
from recspread import InputError, Simulation

from support import assert_same_tables, curve, edges, generated, run

RUMOUR = {
    "kind": "custom",
    "beta0": 0.3,
    "compartments": {
        "states": ["S", "I", "R"],
        "infectious": "I",
        "transitions": {"stifling": {"from": "I", "to": "R", "friend": ["I", "R"], "wait": 0.2}},
    },
}
GAMMA = {"distribution": "gamma", "mean": 4, "shape": 2}
BY_COMMUNITY = {"by": "user.community", "values": {1: "1/week"}, "default": 1}
MODELS = {
    "rumour": RUMOUR,
    "rounds": {"kind": "threshold", "threshold": "20%", "outside": 0.01, "never": 0.1},
    "rate": {
        "kind": "threshold",
        "threshold": {"distribution": "normal", "mean": 0.2, "sd": 0.1},
        "beta0": 1,
    },
    "delay": {"kind": "sis", "delay": GAMMA, "recovery": BY_COMMUNITY},
    "initial": {
        "kind": "sirs",
        "beta0": 0.3,
        "recovery": 0.3,
        "waning": 0.2,
        "initial": {"R": "30%", "I": 0.01},
    },
}
COMMUNITIES = {"generator": "communities", "users": 200, "mean_degree": 6, "groups": 2}


@pytest.mark.slow
def test_the_rumour_misses_a_fifth_of_a_crowd():
    missed = optimize.brentq(lambda share: share - math.exp(-2 * (1 - share)), 0, 0.9)
    result = recspread.run("rumour", overrides={"time.horizon": "end"})
    assert result.runs["unaware"].mean() / 500 == pytest.approx(missed, abs=0.008)


def test_global_cascades_come_only_within_watts_window():
    """Users with up to five friends tip with one, and those must percolate."""
    degrees = [0.7, 2, 4, 7.5]
    keys = {"replicates": 60, "network.users": 4000, "sweep": {"network.mean_degree": degrees}}
    runs = recspread.run("cascade-window", overrides=keys).runs
    chances = (runs["reach"] > 400).groupby(runs["network.mean_degree"]).mean()
    friends = np.arange(6)
    for degree in degrees:
        percolates = (friends * (friends - 1)) @ stats.poisson.pmf(friends, degree) > degree
        assert chances[degree] > 0.5 if percolates else chances[degree] == 0


def test_granovetters_crowd_riots_unless_one_threshold_rises():
    def rioters(thresholds):
        crowd = igraph.Graph.Full(100)
        crowd.vs["needs"] = thresholds
        return Simulation(crowd, {"kind": "threshold", "threshold": {"by": "needs"}}).run().reach()

    assert rioters(list(range(100))) == 100
    assert rioters([0, 2, *range(2, 100)]) == 1


def test_the_voter_model_ends_with_each_side_winning_by_its_share():
    model = RUMOUR | {"beta0": 1, "initial": {"I": "25%"}}
    back = {"from": "I", "to": "S", "friend": "S", "wait": 1}
    model["compartments"] = {"states": ["S", "I"], "infectious": "I", "transitions": {"back": back}}
    keys = generated(model=model, seeding={"users": []}, time={"horizon": "end"}, replicates=1500)
    runs = recspread.run(keys, overrides={"network.users": 20}).runs
    assert set(runs["I"]) == {0, 20}
    assert (runs["I"] == 20).mean() == pytest.approx(0.25, abs=0.035)


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_both_dispatch_modes_a_replay_and_the_page_take_each_model(name, tmp_path):
    keys = generated(model=MODELS[name], network=COMMUNITIES, report=True, keep_events=2)
    result = recspread.run(keys, out=tmp_path)
    assert curve(result, strategy="degree").iloc[-1] > 0.1
    assert_same_tables(
        result, recspread.run(tmp_path / "scenario.yaml", overrides={"dispatch": "each"}, threads=1)
    )


@pytest.mark.parametrize("name", ["rumour", "rate", "delay"])
def test_fixed_steps_close_in_on_each_model(name):
    keys = generated(
        model=MODELS[name], network=COMMUNITIES, replicates=150, fidelity={"steps": [1, 0.05]}
    )
    result = recspread.fidelity(keys)
    long, short = result.fidelity.query("method == 'fixed_step'")["curve_error"]
    assert short < 0.3 * long
    assert "cannot express" in " ".join(result.manifest["caveats"])


def test_those_who_start_immune_are_no_adopters_and_cannot_be_seeded():
    model = {"kind": "sir", "beta0": 0, "recovery": 0, "initial": {"R": "30%"}}
    result = recspread.run(
        generated(model=model, seeding={"strategies": "random", "budget": "100%"})
    )
    assert result.runs[["reach", "R"]].drop_duplicates().to_numpy().tolist() == [[210, 90]]
    assert curve(result, "R")[0] == pytest.approx(0.3)


def test_contacts_repeat_up_to_the_horizon():
    """b's only contact comes before a's, so the item reaches c in the second period."""
    network = {"file": edges("a-b b-c", time=[2, 1]), "directed": True}
    keys = {"model": {"probability": 1}, "time": {"horizon": 9}}
    assert run(network=network, **keys).events["user"].tolist() == ["a", "b"]
    assert run(network=network | {"repeat": "1 week"}, **keys).events["time"].tolist() == [0, 2, 8]
    tries = run(
        network=network | {"repeat": 2},
        **keys | {"model": {"probability": 0.2}, "replicates": 4000},
    )
    assert (tries.runs["reach"] == 1).mean() == pytest.approx(0.8**4, abs=0.02)


def test_a_seed_can_wait_for_its_first_contact():
    model = {"kind": "sir", "probability": 1, "recovery": {"distribution": "fixed", "mean": 1}}
    keys = {"network": edges("a-b", time=[5]), "model": model, "time": {"horizon": 9}}
    assert run(**keys).runs["reach"].item() == 1
    late = run(**keys, seeding={"users": ["a"], "start": "first_contact"})
    assert late.events["time"].tolist() == pytest.approx([5, 5, 6, 6])


def test_a_lockdown_ends_in_a_scenario():
    rules = [{"at": 0, "scale": {"beta0": 0}}, {"at": 1, "set": {"beta0": "7/week"}}]
    result = run(interventions=rules, replicates=1500)
    assert curve(result).tolist() == pytest.approx([0.5, 0.5, 1 - math.exp(-1) / 2], abs=0.02)


def test_a_process_waits_for_recoveries_and_gets_integers_back():
    model = {"kind": "sir", "beta0": 1, "recovery": 0.5}
    simulation = Simulation(networkx.karate_club_graph(), model, seed=3, ids=int, dispatch="batch")
    recoveries, own, seen = simulation.changes(to="R"), simulation.change(0, to="R"), []

    def watch():
        while True:
            change = yield recoveries.get()
            seen.append((simulation.env.now, change.user, change.previous))

    simulation.env.process(watch())
    simulation.seed(0)
    events = simulation.run().events().query("state == 'R'")
    assert len(seen) > 20
    assert seen == [(row.time, row.user, "I") for row in events.itertuples()]
    assert own.value.time == events.set_index("user")["time"][0]


def test_simulations_without_a_seed_differ_and_can_be_repeated(monkeypatch):
    monkeypatch.undo()

    def started(**settings):
        simulation = Simulation(edges("a-b"), {"beta0": 1}, **settings)
        simulation.seed("a")
        return simulation.run()

    first, second = started(), started()
    assert first.env.now != second.env.now
    assert started(seed=first.random_seed).env.now == first.env.now
    assert started(replicate=2).env.now == started(seed=0, replicate=2).env.now


@pytest.mark.parametrize("rewire", [0.1, 1])
def test_watts_strogatz_moves_the_stated_share_of_edges(rewire):
    network = {"generator": "watts_strogatz", "users": 5000, "mean_degree": 6, "rewire": rewire}
    ends = recspread.run(generated(network=network)).network.edges
    apart = ends["target"] - ends["source"]
    assert len(ends) == 15_000
    assert apart.between(4, 4996).mean() == pytest.approx(rewire, abs=0.008)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"model": RUMOUR | {"friends": {"exponent": 2}}},
            "friends cause cannot be combined with model.friends",
        ),
        (
            {"model": MODELS["rounds"], "network": edges("1-2 3-4 5-6", time=1)},
            "threshold cannot.*timed edges",
        ),
        ({"model": {"kind": "threshold"}}, "needs threshold"),
        ({"model": {"beta0": 1, "threshold": 2}}, "does not use"),
        ({"model": {"kind": "threshold", "threshold": 1.5}}, "neither a whole number"),
        (
            {"model": {"kind": "threshold", "threshold": BY_COMMUNITY | {"values": {1: "30%"}}}},
            "all shares",
        ),
        (
            {"model": {"kind": "threshold", "threshold": {"distribution": "uniform", "high": 5}}},
            "is a share",
        ),
        ({"model": {"delay": GAMMA, "beta0": 1}}, "either beta0 or"),
        ({"model": {"delay": GAMMA, "decay": 1}}, "delay cannot be combined with model.decay"),
        (
            {"model": {"kind": "sir", "beta0": 1, "recovery": {"by": "user.age"}}},
            "model.recovery.*no user attribute",
        ),
        (
            {"model": {"kind": "sir", "beta0": 1, "recovery": BY_COMMUNITY | {"default": None}}},
            "Add a `default`",
        ),
        ({"model": {"beta0": 1, "initial": {"R": 0.3}}}, "'R' is not a state"),
        ({"model": {"beta0": 1, "initial": {"by": "user.community"}}}, "no state '1'"),
        (
            {"model": RUMOUR, "seeding": {"strategies": "optimal", "budget": 2}},
            "optimal.*friends cause",
        ),
        ({"model": RUMOUR, "keep_exposures": True}, "Exposures.*friends cause"),
        ({"network": COMMUNITIES | {"repeat": 1}}, "network.repeat.*no times"),
        ({"seeding": {"users": [1], "start": "first_contact"}}, "timed edges"),
        (
            {"model": {"beta0": 0}, "interventions": {"at": 1, "set": {"beta0": 1}}},
            "0 in the model",
        ),
    ],
)
def test_what_is_not_supported_is_refused_by_name(changes, message):
    with pytest.raises(InputError, match=message):
        recspread.run(generated(network=COMMUNITIES) | changes)


def test_thresholds_that_are_all_1_must_be_called_counts_or_shares():
    star = networkx.star_graph(3)
    networkx.set_node_attributes(star, 1.0, "phi")

    def adopters(**default):
        model = {"kind": "threshold", "threshold": {"by": "phi", **default}}
        simulation = Simulation(star, model, horizon=5)
        simulation.seed([1])
        return simulation.run().counts()["I"]

    with pytest.raises(InputError, match="one friend or all"):
        adopters()
    assert (adopters(default=1), adopters(default="100%")) == (4, 1)


def test_those_who_start_immune_have_not_recovered():
    path = networkx.path_graph(3)
    networkx.set_node_attributes(path, {0: "", 1: "R", 2: "R"}, "state")
    model = {"kind": "sir", "beta0": 1, "recovery": 1, "initial": {"by": "state"}}
    simulation = Simulation(path, model, ids=int)
    recoveries = simulation.changes(to="R")
    simulation.seed([0])
    simulation.run()
    assert [change.user for change in recoveries.items] == [0]
