"""What must hold for any model on any network."""

import os
import subprocess
import sys
from unittest import mock

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from recspread import InputError, Network, Simulation
from recspread.engine import driver, variants
from recspread.engine.model import Model
from recspread.engine.steering import Steering

from support import EFFORT, ROOT

pytestmark = pytest.mark.statistical

HORIZON = 6
users = st.integers(0, 7)
rates = st.sampled_from([0, 0.3, 1, 4])
moments = st.sampled_from([0, 0.5, 1, 1.3, 2, 4.5])
waits = rates | st.sampled_from(
    [{"distribution": "fixed", "mean": 1}, {"distribution": "gamma", "mean": 1, "shape": 0.5}]
)
KINDS = {
    "si": [],
    "sis": ["recovery"],
    "sir": ["recovery"],
    "sirs": ["recovery", "waning"],
    "seir": ["incubation", "recovery"],
    "seirz": ["incubation", "recovery", "waning", "immunity"],
    "ic": [],
    "wc": [],
    "lt": [],
    "threshold": [],
}
EXTRAS = [
    {"decay": 0.5},
    {"decay": 0.5, "clock": "adoption"},
    {"power_law": {"exponent": 0.7}},
    {"table": {0: 1, 1: 0, 2: 3}},
    {"table": {0: 2, 0.5: 0}, "repeat": 1},
    {"outside": 0.2},
    {"outside": 0.05, "outside_shape": {"growth": 0.4}},
    {"outside": 0.5, "outside_shape": {"exponent": 1.5}},
    {"friends": {"critical_mass": 2}},
    {"friends": {"exponent": 1.5}},
    {"fatigue": 0.5},
    {"cross_effect": 0},
    {"cross_effect": 2},
    {"delay": {"distribution": "gamma", "mean": 0.7, "shape": 2}, "beta0": None},
]
actions = st.one_of(
    st.tuples(st.just("seed"), st.lists(users, max_size=3)),
    st.tuples(st.just("scale"), st.just("beta0"), st.sampled_from([0, 0.5, 3])),
    st.tuples(st.just("revive")),
    st.tuples(st.sampled_from(["block", "unblock"]), st.lists(users, max_size=2)),
)


STEPS = {"": [None], "step": [0.25, 1], "time": [None, None, 0.75], "start": [None, None, 0.75]}


@st.composite
def setups(draw):
    kind = draw(st.sampled_from(list(KINDS)))
    timing = draw(st.sampled_from(["", "", "step", "time", "start"] if kind[0] == "s" else [""]))
    rows = draw(
        st.lists(st.tuples(users, users, moments, st.sampled_from("ab")), min_size=6, max_size=24)
    )
    ring = [(user, (user + 1) % 8, 1, "a") for user in range(8)]
    table = pd.DataFrame(rows + ring, columns=["source", "target", "time", "layer"])
    table = table.assign(start=table["time"], end=table["time"] + 1.5)
    table["weight"] = (table["source"] + table["target"]) % 4 / 2
    columns = ["source", "target", *{"time": ["time"], "start": ["start", "end"]}.get(timing, [])]
    columns += draw(
        st.lists(st.sampled_from(["layer", "weight"][: 1 + (kind != "lt")]), unique=True)
    )

    model = {"kind": kind, **{name: draw(waits) for name in KINDS[kind]}}
    if kind == "ic" or timing == "time":
        model["probability"] = draw(st.sampled_from([0.6, 1]))
    elif kind[0] == "s":
        model["beta0"] = draw(st.sampled_from([0.7, 3]))
    elif kind == "threshold":
        model["threshold"] = draw(st.sampled_from([1, "30%", {"distribution": "uniform"}]))
        model["beta0"] = draw(st.sampled_from([None, 3]))
    most_extras = 0 if kind == "lt" else 3
    for extra in draw(st.lists(st.sampled_from(EXTRAS), max_size=most_extras)):
        model |= extra
    setup = {
        "network": Network.of(table[columns], directed=draw(st.booleans())),
        "model": model,
        "items": ["x", "y"][
            : 2 if {"fatigue", "cross_effect"} & set(model) else draw(st.integers(1, 2))
        ],
        "step": draw(st.sampled_from(STEPS[timing])),
        "never": draw(st.sampled_from([None, 0.2])),
        "seed": draw(st.integers(0, 1000)),
    }
    try:
        Simulation(**setup, horizon=HORIZON)
    except InputError:
        assume(False)
    script = sorted(
        draw(st.lists(st.tuples(moments, actions), max_size=3)), key=lambda step: step[0]
    )
    has_rate = kind != "lt" and (kind != "threshold" or model["beta0"])
    return setup, [step for step in script if has_rate or step[1][0] != "scale"]


def play(setup, script, dispatch="batch", between=lambda simulation: None):
    simulation = Simulation(**setup, horizon=HORIZON, dispatch=dispatch)
    for seed, item in enumerate(setup["items"]):
        simulation.seed([4 * seed], item)
    for time, (method, *arguments) in script:
        between(simulation.run(time))
        getattr(simulation, method)(*arguments)
    return simulation.run()


def assert_same_log(first, second):
    pd.testing.assert_frame_equal(first, second, check_exact=True)


@settings(max_examples=250 * EFFORT)
@given(setups())
def test_the_log_is_a_possible_history(case):
    setup, script = case
    simulation = play(setup, script)
    network, scheme = simulation.network, simulation.contagion.scheme
    moves = {(move.source, move.to) for move in scheme.transitions.values()}
    for _, log in simulation.logs():
        assert (log.time[1:] >= log.time[:-1]).all()
        assert ((log.time >= 0) & (log.time <= HORIZON)).all()
    for item in setup["items"]:
        state, since, adopters = dict.fromkeys(network.users, "S"), {}, set()
        for event in simulation.events().query("item == @item").itertuples():
            if pd.notna(event.source):
                assert state[event.source] == "I"
                assert since[event.source] < event.time
                arcs = network.arcs.iloc[network.find_arcs([(event.source, event.user)])]
                assert (arcs.get("weight", pd.Series([1])) > 0).any()
                if "start" in arcs:
                    latest = arcs["end"] + (setup["step"] or 0) + 1e-12
                    assert ((arcs["start"] <= event.time) & (event.time <= latest)).any()
            if state[event.user] == "S":
                assert event.state in (scheme.on_adoption, "I")
                adopters.add(event.user)
            else:
                assert (state[event.user], event.state) in moves
                assert pd.isna(event.source)
            state[event.user], since[event.user] = event.state, event.time
        counts = simulation.counts(item)
        assert sum(counts.values()) == 8
        assert counts == {name: list(state.values()).count(name) for name in scheme.states}
        assert simulation.reach(item) == len(adopters)


@pytest.mark.slow
@settings(max_examples=200 * EFFORT)
@given(setups())
def test_both_dispatch_modes_and_an_observer_give_the_same_log(case):
    expected = play(*case).events()
    assert_same_log(play(*case, "each").events(), expected)
    assert_same_log(
        play(*case, between=lambda simulation: simulation.adoptions()).events(), expected
    )


@pytest.mark.slow
@settings(max_examples=200 * EFFORT)
@given(setups(), moments)
def test_the_queue_is_only_a_cache(case, time):
    """Blocking and at once unblocking empties it and fills it again, and must change nothing."""
    setup, script = case
    assume(setup["model"]["kind"] != "threshold")  # There a block restarts the friends' waits.
    script = [step for step in script if "block" not in step[1][0]]
    undone = [(time, ("block", range(8))), (time, ("unblock", range(8)))]
    busier = sorted(script + undone, key=lambda step: step[0])
    assert_same_log(play(setup, busier).events(), play(setup, script).events())


@pytest.mark.slow
@settings(max_examples=300 * EFFORT)
@given(setups(), st.lists(st.tuples(moments, st.booleans(), users, users), min_size=2, max_size=8))
def test_requeuing_after_blocks_gives_what_rebuilding_the_queue_would(case, changes):
    setup, script = case
    arcs = setup["network"].arcs[["source", "target"]].to_numpy()
    for time, stays_blocked, user, pick in changes:
        chosen = ([user], []) if pick % 2 else ([], [arcs[(8 * user + pick) % len(arcs)]])
        script = [*script, (time, ("block", *chosen))]
        if not stays_blocked:
            script.append((min(time + 0.25 * pick, HORIZON), ("unblock", *chosen)))
    script.sort(key=lambda step: step[0])
    requeued, block = play(setup, script).events(), Steering.block

    def block_and_ask_for_a_rebuild(*arguments):
        block(*arguments)
        return True

    with mock.patch.object(Steering, "block", block_and_ask_for_a_rebuild):
        assert_same_log(requeued, play(setup, script).events())


@pytest.mark.slow
@settings(max_examples=200 * EFFORT)
@given(setups(), st.lists(moments, min_size=3, max_size=3))
def test_a_rate_that_is_changed_and_changed_back_leaves_the_spread_alone(case, times):
    """The first such change passes over all users, and the later ones only over the busy."""
    setup, script = case
    assume(setup["model"].get("beta0") and not setup["step"])
    # There, luck hangs on the last digit of each time, and every change passes over all users.
    assume(not Model.checked(setup["model"]).follows_pressure)
    undone = [(time, ("scale", "beta0", factor)) for time in times for factor in (2, 0.5)]
    busier = sorted(script + undone, key=lambda step: step[0])
    pd.testing.assert_frame_equal(play(setup, busier).events(), play(setup, script).events())


@pytest.mark.slow
@settings(max_examples=150 * EFFORT)
@given(setups())
def test_interventions_leave_the_past_alone(case):
    setup, script = case
    assume(script)
    logs = (play(setup, steps).events() for steps in (script, script[:-1]))
    assert_same_log(*(log[log["time"] < script[-1][0]] for log in logs))


@pytest.mark.slow
@settings(max_examples=100 * EFFORT)
@given(setups())
def test_neither_the_variant_nor_pausing_changes_the_log(case):
    expected, usual = (
        play(*case).events(),
        (variants.VARIANTS, driver.WORK_PER_CALL, driver.LOG_CAPACITY),
    )
    try:
        variants.VARIANTS, driver.WORK_PER_CALL, driver.LOG_CAPACITY = {"extended": {}}, 2, 1
        assert_same_log(play(*case).events(), expected)
    finally:
        variants.VARIANTS, driver.WORK_PER_CALL, driver.LOG_CAPACITY = usual


@pytest.mark.slow
def test_no_index_is_out_of_bounds():
    """The kernel uses bare pointers, so some tests run again with every index checked."""
    tests = [f"{__file__}::test_the_queue_is_only_a_cache", __file__.replace("properties", "queue")]
    tests.append(
        f"{__file__}::test_a_rate_that_is_changed_and_changed_back_leaves_the_spread_alone"
    )
    tests.append(
        f"{ROOT}/tests/runs/test_ported_models.py::test_the_voter_model_ends_with_each_side_winning_by_its_share"
    )
    solver = __file__.replace("properties", "solver")
    tests.append(f"{solver}::test_both_paths_give_equal_counts")
    tests.append(f"{solver}::test_a_bucket_may_hold_many_more_entries_than_there_are_users")
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    command = [sys.executable, "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", *tests]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]
