"""A simulation among the user's own SimPy processes."""

import math

import numpy as np
import pandas as pd
import pytest
import simpy

from recspread import Adoption, InputError, Simulation
from recspread.engine.generators import barabasi_albert

from support import edges

CHAIN = edges("a-b b-c c-d")
CROWD = barabasi_albert(200, seed=1)
SI = {"beta0": 0.5}
SIS = {"kind": "sis", "beta0": 0.4, "recovery": 0.5}

either_dispatch = pytest.mark.parametrize("dispatch", ["each", "batch"])


def seeded(network, model, users, **options):
    simulation = Simulation(network, model, **options)
    simulation.seed(users)
    return simulation


@either_dispatch
def test_a_process_wakes_at_the_very_time_of_an_adoption(dispatch):
    simulation, seen = seeded(CHAIN, SI, "a", dispatch=dispatch), []

    def watch(env):
        adoption = yield simulation.adoption("c")
        seen.extend([env.now, adoption, simulation.state("c"), simulation.state("d")])

    simulation.env.process(watch(simulation.env))
    time = simulation.run().events().set_index("user")["time"]["c"]
    assert seen == [time, Adoption(time, "c", "b", "item"), "I", "S"]


def test_a_past_adoption_is_the_first_and_arrives_at_once():
    simulation = seeded(CROWD, SIS, 0, horizon=20).run()
    infections = simulation.events().query("user == '1' and state == 'I'")
    assert len(infections) > 1
    assert simulation.env.run(simulation.adoption(1)).time == infections["time"].min()
    assert simulation.env.run(simulation.adoption(0)) == Adoption(0, "0", None, "item")
    assert simulation.env.now == 20


@either_dispatch
def test_a_wait_for_someone_who_never_adopts_can_time_out(dispatch):
    simulation = seeded(CHAIN, SI, "a", affinity={"c": 0}, dispatch=dispatch)
    adoption = simulation.adoption("d")
    simulation.env.run(adoption | simulation.env.timeout(100))
    assert (simulation.env.now, adoption.triggered, simulation.reach()) == (100, False, 2)


@either_dispatch
def test_reached_stops_at_the_adoption_that_makes_the_number(dispatch):
    simulation = seeded(CROWD, SI, 0, dispatch=dispatch)
    simulation.env.run(simulation.reached(50))
    now = simulation.env.now
    assert simulation.counts() == {"S": 150, "I": 50}
    assert simulation.reached(10).triggered
    assert simulation.run().events()["time"][49] == now


@either_dispatch
def test_a_slow_reader_misses_no_adoption_of_its_item(dispatch):
    simulation = seeded(CROWD, SIS, 0, items=["x", "y"], horizon=5, dispatch=dispatch).run(1)
    feed, read = simulation.adoptions("y"), []

    def reader(env):
        while True:
            read.append((yield feed.get()))
            yield env.timeout(1)

    simulation.env.process(reader(simulation.env))
    simulation.env.run()
    expected = simulation.events().query("item == 'y' and state == 'I' and time > 1")
    assert len(read) > 100
    assert read == list(expected[list(Adoption._fields)].itertuples(index=False))


@either_dispatch
def test_states_and_counts_are_the_log_so_far(dispatch):
    model = {"kind": "sir", "beta0": 0.5, "recovery": 0.3}
    log = seeded(CROWD, model, [0, 1]).run().events()
    simulation = seeded(CROWD, model, [0, 1], dispatch=dispatch)
    for time in log["time"][[10, 150, 300]]:
        simulation.run(time)
        states = log[log["time"] <= time].groupby("user")["state"].last()
        states = states.reindex(CROWD.users, fill_value="S")
        assert [*map(simulation.state, CROWD.users)] == states.tolist()
        assert simulation.counts() == {name: (states == name).sum() for name in "SIR"}
        assert simulation.reach() == (states != "S").sum()


def test_seeding_ignores_affinity_and_counts_a_user_once():
    simulation = seeded(CHAIN, SI, ["a", "a"], affinity=0).run(3)
    simulation.seed(["a", "d"])
    assert simulation.run().events()[["time", "user"]].values.tolist() == [[0, "a"], [3, "d"]]


@either_dispatch
@pytest.mark.parametrize("model", [SI | {"decay": 0.3}, SIS, SI | {"outside": 0.02}])
def test_an_environment_that_starts_late_only_shifts_the_times(model, dispatch):
    early = seeded(CROWD, model, 0).run(4).events()
    late = seeded(CROWD, model, 0, env=simpy.Environment(1000), dispatch=dispatch)
    late.env.run(until=1004)
    assert len(early) > 50
    pd.testing.assert_frame_equal(late.events().eval("time = time - 1000"), early, atol=1e-9)


@pytest.mark.parametrize("modes", [("each", "each"), ("batch", "batch"), ("each", "batch")])
def test_two_simulations_share_an_environment_without_meeting(modes):
    env = simpy.Environment()
    both = [seeded(CROWD, SI, 0, seed=n, env=env, dispatch=mode) for n, mode in enumerate(modes)]
    env.run()
    for seed, simulation in enumerate(both):
        assert simulation.events().equals(seeded(CROWD, SI, 0, seed=seed).run().events())
    assert not both[0].events().equals(both[1].events())


def test_one_simulation_can_seed_another():
    env = simpy.Environment()
    music, books = seeded(CHAIN, SI, "a", env=env), Simulation(CHAIN, SI, env=env)

    def cross_over():
        books.seed((yield music.adoption("d")).user)

    env.process(cross_over())
    env.run()
    assert books.events()["user"].tolist() == ["d", "c", "b", "a"]
    assert books.events()["time"].min() == music.events()["time"].max()


def outreach(dispatch, model):
    """Two agents take 1.5 days over each call, and skip those who have adopted meanwhile."""
    simulation = Simulation(CROWD, model, dispatch=dispatch)
    env, agents = simulation.env, simpy.Resource(simulation.env, capacity=2)

    def call(user):
        with agents.request() as turn:
            yield turn
            if simulation.state(user) == "S":
                yield env.timeout(1.5)
                simulation.seed(user)

    for user in range(20):
        env.process(call(user))
    return simulation.run().events()


def test_outreach_is_limited_by_its_agents():
    assert outreach("each", {"beta0": 0})["time"].tolist() == [
        1.5 * (1 + n // 2) for n in range(20)
    ]


def test_outreach_beside_word_of_mouth_is_the_same_in_both_modes():
    each, batch = (outreach(dispatch, {"beta0": 0.1}) for dispatch in ("each", "batch"))
    pd.testing.assert_frame_equal(each, batch, check_exact=True)
    assert len(each) == 200
    assert 2 < each["source"].isna().sum() < 20


def test_each_item_has_its_own_column_of_affinities():
    affinity = pd.DataFrame({2: [1, 0], 1: [0, 1]}, index=["b", "d"])
    simulation = seeded(CHAIN, SI, "a", items=[1, 2], affinity=affinity).run()
    assert (simulation.reach("1"), simulation.reach("2")) == (1, 3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        *(
            ({"network": CHAIN.assign(weight=[1, bad, 1])}, "weight must be a finite number")
            for bad in (-1, math.nan, math.inf)
        ),
        *(({"model": {"beta0": bad}}, "beta0") for bad in (-1, math.nan, math.inf)),
        *(
            ({"affinity": {"b": bad}}, "affinity must be between 0 and 1.*'b'")
            for bad in (-0.1, 1.5, math.nan, None, "high")
        ),
        ({"affinity": math.nan}, "affinity must be between 0 and 1"),
        ({"affinity": "high"}, "one number, or as a dict"),
        ({"affinity": np.ones(4)}, "one number, or as a dict"),
        ({"affinity": {"zed": 1}}, "not in the network: 'zed'"),
        ({"affinity": pd.Series([0, 1], ["b", "b"])}, "twice for 'b'"),
        ({"affinity": pd.DataFrame({"other": [1]}, ["a"])}, "one column for each item"),
        ({"never": 2}, "never must be between 0 and 1"),
        ({"horizon": math.nan}, "horizon"),
        ({"seed": -1}, "seed: .* 0"),
        ({"seed": 1.5}, "seed"),
        ({"ids": int}, "not integers"),
        ({"step": "soon"}, "step: .*not a unit"),
        ({"dispatch": "bach"}, "Did you mean 'batch'"),
        ({"items": [{"launch": 1}], "env": simpy.Environment(5)}, "launches before"),
    ],
)
def test_bad_arguments_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        Simulation(**{"network": CHAIN, "model": SI} | changes)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("seed", (["a", "zed"], "x"), "not in the network: 'zed'"),
        ("state", ("zed", "x"), "not in the network: 'zed'"),
        ("adoption", ("zed", "x"), "not in the network: 'zed'"),
        ("seed", ("a",), "'late' cannot be seeded at 1: it launches at 5"),
        ("counts", (), "say which with item="),
        ("reached", (2, "lat"), "Did you mean 'late'"),
        ("block", ((), [("a", "d")]), "no edge from 'a' to 'd'"),
        ("scale", ("beta0", math.nan), "finite factor"),
        ("run", (0.5,), "the time is 1"),
    ],
)
def test_a_bad_call_is_refused_and_changes_nothing(method, arguments, message):
    simulation = Simulation(CHAIN, SI, items=["x", {"id": "late", "launch": 5}]).run(1)
    with pytest.raises(InputError, match=message):
        getattr(simulation, method)(*arguments)
    assert simulation.run().events().empty


@pytest.mark.parametrize("items", ["song", {"id": "song"}, ["song"]])
def test_one_item_needs_no_list(items):
    simulation = Simulation(edges("a-b"), {"beta0": 1}, items=items, horizon="2 weeks")
    simulation.seed("a")
    assert set(simulation.run().events()["item"]) == {"song"}
    assert simulation.env.now == 14


def test_requests_that_could_do_nothing_are_refused():
    simulation = Simulation(edges("a-b"), {"beta0": 1}, horizon=2).run(5)
    with pytest.raises(InputError, match="after the horizon"):
        simulation.seed("a")
    with pytest.raises(InputError, match="whole number"):
        simulation.reached(2.5)


def test_times_may_have_units_and_factors_must_be_numbers():
    simulation = Simulation(edges("a-b"), {"beta0": 1})
    assert simulation.run("36 hours").env.now == 1.5
    with pytest.raises(InputError, match="not '2'"):
        simulation.scale("beta0", "2")


def test_a_feed_opened_just_after_seeding_has_the_seeds():
    simulation = Simulation(edges("a-b b-c"), {"beta0": 1})
    simulation.seed("a")
    feed, half = simulation.adoptions(), simulation.reached("60%")
    simulation.env.run(half)
    assert [adoption.user for adoption in feed.items] == ["a", "b"]


def test_counts_and_past_adoptions_follow_the_log_however_often_they_are_read():
    ring = edges(" ".join(f"{user}-{(user + 1) % 30}" for user in range(30)))
    simulation = Simulation(ring, {"kind": "sis", "beta0": 3, "recovery": 1}, items=["x", "y"])
    simulation.seed(range(0, 30, 3))
    for time in 0.1, 0.2, 2, 5:
        events = simulation.run(time).events().query("item == 'y'")
        infected = events.groupby("user")["state"].last().eq("I").sum()
        assert simulation.counts("y") == {"S": 30 - infected, "I": infected}
        for user, first in events.groupby("user")["time"].min().items():
            assert simulation.adoption(user, "y").value.time == first
