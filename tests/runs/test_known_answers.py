"""Small inputs whose right answers are known, each a fault that simulators have had."""

import os
import subprocess
import sys
import tracemalloc

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import recspread
from recspread import InputError, Simulation

from support import (
    EFFORT,
    assert_same_tables,
    curve,
    edges,
    generated,
    platform,
    public_data,
    run,
)

CERTAIN = {"model": {"beta0": 1}, "time": {"horizon": "end"}}


def reach(**changes):
    return run(**CERTAIN | changes).runs["reach"].item()


@pytest.mark.parametrize(
    ("time", "probability"),
    [
        ({"horizon": 2}, 0.54476),
        ({"horizon": "end"}, 0.86466),
        ({"horizon": 2, "step": 1}, 0.69470),
    ],
)
def test_one_edge_under_decay(time, probability):
    result = run(replicates=400_000, model={"beta0": 0.5, "decay": 0.25}, time=time | {"bin": 20})
    assert result.runs["reach"].mean() - 1 == pytest.approx(probability, abs=0.0025)


def test_three_seeds_joined_to_one_user():
    model, seeding = {"kind": "ic", "probability": 0.5}, {"users": list("abc")}
    result = run(replicates=200_000, network=edges("a-x b-x c-x"), model=model, seeding=seeding)
    assert result.runs["reach"].mean() - 3 == pytest.approx(0.875, abs=0.0025)


def test_a_loop_is_dropped_and_counted():
    result = run(**CERTAIN, network=edges("a-b b-b"))
    assert result.runs["reach"].item() == 2
    assert "Loops dropped: 1." in result.notes


@pytest.mark.parametrize("listed", ["a-b a-b", "a-b b-a"])
def test_a_repeated_edge_is_not_a_double_rate(listed):
    assert_same_tables(run(replicates=200, network=edges(listed)), run(replicates=200))
    with pytest.raises(InputError, match="between 'a' and 'b' is listed with weights 1 and 2"):
        run(network=edges(listed, weight=[1, 2]))


@pytest.mark.parametrize(
    ("keys", "seed", "expected"),
    [
        ({"directed": True}, "a", 2),
        ({"directed": True}, "b", 1),
        ({"reverse": True}, "a", 1),
        ({"reverse": True}, "b", 2),
    ],
)
def test_content_follows_the_arrow(keys, seed, expected):
    assert reach(network={"file": edges("a-b"), **keys}, seeding={"users": seed}) == expected


def test_weight_0_and_affinity_0_stop_the_spread():
    assert reach(network=edges("a-b b-c", weight=[1, 0])) == 2
    simulation = Simulation(edges("a-b b-c"), {"beta0": 1}, affinity={"b": 0})
    simulation.seed("a")
    assert simulation.run().reach() == 1


def test_an_isolated_user_is_a_user():
    result = run(**CERTAIN, replicates=2, network=igraph.Graph(3, [(0, 1)]), seeding={"users": 2})
    assert result.runs[["reach", "S", "I"]].iloc[0].tolist() == [1, 2, 1]
    assert curve(result).tolist() == pytest.approx([1 / 3] * 2)
    assert result.curves.notna().all().all()


def test_no_seeds_and_no_rate_give_flat_curves():
    nobody = recspread.run(generated(seeding={"users": []}))
    assert set(curve(nobody)) == {0}
    assert "no seeds" in nobody.verdict
    five = recspread.run(generated(model={"beta0": 0}))
    assert five.curves.query("measure == 'adopted'")["mean"].tolist() == pytest.approx(
        [5 / 300] * 14
    )


def test_ids_are_text(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\n10,007\n007,7\n7,NA\nNA,null\nnull,no\n")
    text = "network: {file: edges.csv}\nmodel: {beta0: 0}\ntime: {horizon: 1}\nreport: false\n"
    (tmp_path / "s.yaml").write_text(text + "seeding: {users: [007, 7, NA, null, no]}")
    result = recspread.run(tmp_path / "s.yaml")
    assert set(result.events["user"]) == {"007", "7", "NA", "null", "no"}
    assert (
        reach(network=tmp_path / "edges.csv", model={"beta0": 0}, seeding={"users": [10, "10"]})
        == 1
    )


def test_an_unknown_seed_is_named():
    with pytest.raises(InputError, match=r"seeding\.users: .*not in the network: 'zed'"):
        run(seeding={"users": ["a", "zed"]})


def test_units_change_nothing():
    time = {"horizon": "3 weeks", "bin": ["hour", "day", "week"]}
    daily, weekly = (
        recspread.run(generated(time=time, model={"beta0": beta0, "decay": decay}))
        for beta0, decay in (("0.1/day", "1/day"), ("0.7/week", "7/week"))
    )
    assert_same_tables(daily, weekly)
    hours, days, weeks = (curve(daily, strategy="degree", bin=name) for name in time["bin"])
    assert hours[days.index].tolist() == days.tolist()
    assert days[weeks.index].tolist() == weeks.tolist()
    in_hours = generated(time=time | {"unit": "hour"}, model={"beta0": "0.1/day", "decay": "1/day"})
    np.testing.assert_allclose(recspread.run(in_hours).events["time"], daily.events["time"] * 24)


def test_an_intervention_leaves_the_past_alone():
    def log(*interventions):
        return recspread.run(
            generated(time={"horizon": 20}, interventions=list(interventions))
        ).events

    plain, changed = log(), log({"at": 10, "scale": {"beta0": 3}, "revive": True})
    assert len(changed) > len(plain)
    pd.testing.assert_frame_equal(
        *(x[x["time"] < 10].reset_index(drop=True) for x in (plain, changed))
    )
    pd.testing.assert_frame_equal(log({"at": 10, "scale": {"beta0": 1}, "unblock": [7]}), plain)


@pytest.mark.slow
@pytest.mark.statistical
def test_random_beats_random_in_about_one_trial_in_twenty():
    seeding = {"strategies": ["random", "random"], "budget": 5}
    base = generated(replicates=40, seeding=seeding, sweep={"seed": list(range(240 * EFFORT))})
    base["network"] = base["network"] | {"seed": 1}
    base["network"] = recspread.run(base, overrides={"seed": 0}).network
    significant = recspread.run(base).comparison.query("measure == 'reach'")["significant"]
    assert abs(significant.mean() - 0.05) < 0.04 / EFFORT**0.5


def test_threads_dispatch_and_kept_events_change_nothing():
    base = platform(replicates=30, group_by=["user.city"])
    expected = recspread.run(base, threads=1)
    assert_same_tables(recspread.run(base, threads=5), expected)
    assert_same_tables(recspread.run(base | {"dispatch": "each"}), expected)
    for kept in (0, 30):
        other = recspread.run(base | {"keep_events": kept})
        assert_same_tables(other, expected, ["runs", "curves", "comparison", "groups"])
        assert other.events["replicate"].nunique() == kept


@pytest.mark.slow
def test_row_order_and_the_hash_seed_change_nothing(tmp_path):
    rng = np.random.default_rng(0)
    names = np.array([f"user{n}" for n in range(80)])
    friends = pd.DataFrame(rng.choice(names, (300, 2)), columns=["source", "target"])
    plays = pd.DataFrame(
        {"user": rng.choice(names, 900), "item": rng.choice(list("abcdefghijklmnopqrst"), 900)}
    )
    text = "network: friends.csv\ndata: plays.csv\nmodel: {beta0: 0.4}\n"
    text += "time: {horizon: 9}\nreport: false\n"
    text += "replicates: 10\nseeding: {strategies: [collaborative, random, degree], lists: 2}\n"
    outputs = []
    for seed in ("1", "2"):
        (folder := tmp_path / seed).mkdir()
        friends.sample(frac=1, random_state=int(seed)).to_csv(folder / "friends.csv", index=False)
        plays.sample(frac=1, random_state=int(seed)).to_csv(folder / "plays.csv", index=False)
        (folder / "s.yaml").write_text(text)
        command = [sys.executable, "-m", "recspread", "run", "s.yaml", "--out", "out"]
        subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
        outputs.append(recspread.load(folder / "out"))
    assert outputs[0].events["source"].notna().sum() > 20
    assert_same_tables(*outputs)


def test_another_user_changes_nobody_elses_outcome():
    def times(table):
        events = run(**CERTAIN, network=table).events
        return dict(zip(events["user"], events["time"], strict=True))

    assert times(edges("a-b b-c")).items() < times(edges("A-c a-b b-c")).items()


@pytest.mark.parametrize(
    "change",
    [
        {"beta0": 0.4},
        {"decay": 0.3},
        {"recovery": 0.5},
        {"waning": 0.7},
        {"incubation": 3},
        {"immunity": 0.6},
        {"clock": "adoption"},
        {"table": {0: 1, 1: 2}},
        {"table": {0: 1, 0.5: 2}, "repeat": 1},
        {"outside": 0.01},
        {"friends": {"exponent": 0.5}},
        {"fatigue": 0.9},
        {"receptiveness": 0.5},
        {"never": 0.2},
    ],
    ids=str,
)
def test_every_accepted_parameter_changes_the_output(change):
    model = {
        "kind": "seirz",
        "beta0": 0.8,
        "decay": 0.1,
        "incubation": 2,
        "recovery": 1,
        "waning": 2,
        "immunity": 0.2,
    }
    before, after = (recspread.run(generated(model=m)).runs for m in (model, model | change))
    assert not before.equals(after)


@pytest.mark.slow
def test_nothing_is_dense_in_users_and_items():
    users, rng = 150_000, np.random.default_rng(0)
    log = pd.DataFrame(
        {"user": np.repeat(np.arange(users), 10), "item": rng.zipf(1.3, users * 10) % 50_000}
    )
    items = pd.DataFrame(
        {"item": np.arange(50_000), "genre": [f"g{n % 300}" for n in range(50_000)]}
    )
    seeding = {
        "strategies": ["popularity", "collaborative", "content"],
        "budget": "1%",
        "splits": 1,
    }
    base = generated(
        replicates=1, network={"generator": "barabasi_albert"}, items={"top": 2}, seeding=seeding
    )
    tracemalloc.start()
    try:
        result = recspread.run(base | {"data": {"path": log, "items": items}})
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (result.runs["shown"] == 1500).all()
    assert peak < 400e6  # A dense table would take 7.5 GB at one byte a cell.


def test_the_threshold_experiment_on_oregon_2():
    file = public_data("oregon2/oregon2_010331.txt")
    result = recspread.run("threshold", overrides={"network.file": file, "report": False})
    infected = result.runs.groupby("model.recovery")["I"]
    assert 110 < infected.mean()[0.05] < 190
    assert infected.min()[0.05] > 0
    assert 5 < infected.mean()[0.06] < 70
    assert infected.median()[0.07] == 0


def test_collegemsg_runs_as_a_temporal_network():
    file = public_data("collegemsg/CollegeMsg.txt")
    messages = pd.read_csv(file, sep=" ").sort_values("time")
    arrived = {9: -1}
    for sender, receiver, time in messages.itertuples(index=False):
        if arrived.get(sender, np.inf) < time:
            arrived.setdefault(receiver, time)
    changes = {
        "network": {"file": file, "directed": True},
        "seeding": {"users": 9},
        "time": {"horizon": "end"},
    }
    events = run(**changes, model={"probability": 1}).events[1:]
    expected = (events["user"].astype(int).map(arrived) - messages["time"].min()) / 86400
    assert len(events) + 1 == len(arrived) > 1000
    np.testing.assert_allclose(events["time"], expected)


def test_ckm_runs_as_a_layered_network():
    file = public_data("ckm-multiplex/CKM-Physicians-Innovation_multiplex.edges")
    table = pd.read_csv(file, sep=" ", names=["layer", "source", "target", "weight"])
    for layers in ({1: 1, 2: 0, 3: 0}, {1: 0.2, 2: 0, 3: 5}):
        network = {"file": file, "directed": True, "columns": list(table), "layers": layers}
        used = table[table["layer"].map(layers) > 0]
        graph = igraph.Graph(used[["source", "target"]].to_numpy().tolist(), directed=True)
        assert reach(network=network, seeding={"users": 1}) == len(graph.subcomponent(1, "out"))


def test_objects_keep_the_units_they_were_written_in():
    weekly = {"unit": "week", "horizon": "14 days"}
    keys = {"kind": "sir", "beta0": "0.1/day", "recovery": "0.05/day"}
    expected = recspread.run(generated(time=weekly, model=keys))
    assert expected.scenario["model"]["beta0"] == 0.7
    daily = recspread.Scenario.checked(generated(time={"horizon": "14 days"}, model=keys))
    overridden = recspread.run(daily, overrides={"time.unit": "week"})
    assert overridden.scenario == expected.scenario


def test_a_changed_copy_of_a_scenario_keeps_its_change():
    scenario = recspread.Scenario.checked(generated(seed="1")).model_copy(update={"seed": 3})
    assert recspread.run(scenario, overrides={"replicates": 2}).scenario["seed"] == 3


def test_forced_seeds_that_spread_nothing_are_not_saturation():
    seeding = {"strategies": ["degree", "random"], "budget": 45, "accept": "always"}
    result = recspread.run(generated(model={"beta0": 0, "never": 0.9}, seeding=seeding))
    assert "nearly everyone" not in result.verdict


def test_a_user_who_is_seeded_again_is_one_seed():
    model = {"kind": "sis", "beta0": 0, "recovery": {"distribution": "fixed", "mean": 0.5}}
    runs = run(model=model, interventions=[{"at": 1, "seed": ["a"]}]).runs
    assert runs[["seeds", "reach"]].to_numpy().tolist() == [[1, 1]]


def test_layers_add_no_weights_and_one_at_rate_0_is_left_out():
    layers = {"near": edges("a-b b-c"), "far": {"file": edges("d-a d-b d-c"), "rate": 0}}
    seeding = {"strategies": ["degree"], "budget": 1}
    result = run(network={"layers": layers}, model={"kind": "lt"}, seeding=seeding)
    assert result.events["user"].tolist() == ["b", "a", "c"]
    assert result.manifest["users"] == 4


VACCINATED = {
    "states": ["S", "I", "V"],
    "infectious": "I",
    "transitions": {
        "jab": {"from": "S", "to": "V", "wait": 0.1},
        "cure": {"from": "I", "to": "V", "wait": 0.3},
    },
}


@pytest.mark.parametrize(
    "changes",
    [
        {"model": {"kind": "sir", "beta0": 0.4, "recovery": 0.5}, "time": {"horizon": "end"}},
        {"model": {"kind": "seir", "beta0": 0.4, "incubation": 1, "recovery": 0.5}},
        {
            "model": {"kind": "sir", "beta0": 0.4, "recovery": 0.5},
            "time": {"horizon": 6, "step": 1},
        },
        {"model": {"kind": "custom", "beta0": 0.4, "compartments": VACCINATED, "outside": 0.01}},
        {"model": {"kind": "sis", "beta0": 0.4, "recovery": 0.5, "fatigue": 0.5}},
        {"model": {"beta0": 0.4, "friends": {"critical_mass": 2}}},
        {"model": {"kind": "lt"}},
        {"model": {"kind": "wc"}},
    ],
)
def test_replicates_run_back_to_back_equal_those_run_alone(changes):
    """Unwatched ones share their memory, and log a last recovery out of turn."""
    together, alone = (recspread.run(generated(keep_events=kept, **changes)) for kept in (0, 6))
    assert_same_tables(together, alone, ["runs", "curves"])
    assert together.runs["reach"].max() > 10


def test_a_graphs_weights_are_pointed_out_and_can_be_ignored():
    club, keys = nx.karate_club_graph(), {"replicates": 20, "seeding": {"users": [0]}}
    with pytest.warns(UserWarning, match="network.weighted"):
        weighted = run(network=club, **keys)
    assert_same_tables(weighted, run(network={"graph": club, "weighted": True}, **keys))
    bare = run(network=nx.Graph(club.edges()), **keys)
    assert_same_tables(bare, run(network={"graph": club, "weighted": False}, **keys))
    table = nx.to_pandas_edgelist(club)
    assert_same_tables(bare, run(network={"file": table, "weighted": False}, **keys))


def test_a_grids_tuples_are_ids_and_an_infinite_horizon_is_the_end():
    keys = {"network": nx.grid_2d_graph(3, 3), "time": {"horizon": float("inf")}}
    assert run(seeding={"users": [(0, 0)]}, **keys).runs["reach"].item() == 9
