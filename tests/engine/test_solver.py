"""The solver finds the events that the loop does, on the same draws."""

import math
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from recspread import InputError, Network
from recspread.analysis.grid import Grid
from recspread.analysis.tally import Tally, states_to_count
from recspread.engine import chance, driver, solver
from recspread.engine.clocks import SameClock
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Driver, Seeds
from recspread.engine.model import Item, Model
from recspread.engine.points import Point, SeededItem
from recspread.engine.reference import DisagreementError
from recspread.engine.replicates import Watcher, run_replicates
from recspread.engine.solvable import is_solvable, serves_all_rates

from support import EFFORT

pytestmark = pytest.mark.statistical

REPLICATES = 5
SHAPES = [
    {},
    {"decay": 0.4},
    {"decay": 0.4, "clock": "adoption"},
    {"power_law": {"exponent": 1.3, "timescale": 0.5}},
    {"power_law": {"exponent": 0.7}, "clock": "adoption"},
    {"table": {0: 2, 0.7: 0.5, 3: 0}},
    {"table": {0: 0, 0.5: 1, 1: 0, 2: 3}, "decay": 0.1},
    {"table": {0: 0.2, 1: 3}, "clock": "adoption"},
]
waits = st.sampled_from(
    [
        0.5,
        {"distribution": "fixed", "mean": 1},
        {"distribution": "gamma", "mean": 1.5, "shape": 0.5},
        {"distribution": "weibull", "mean": 1, "shape": 2},
    ]
)
TRANSITIONS = {"sir": ["recovery"], "seir": ["incubation", "recovery"]}


def random_network(rng, users, edges, spread, directed):
    """Weights span ``spread`` orders of magnitude, and a tenth are 0. Without it there are none."""
    table = pd.DataFrame(rng.integers(0, users, (edges, 2)), columns=["source", "target"])
    if spread:
        by_pair = 10 ** rng.uniform(-spread / 2, spread / 2, (users, users))
        by_pair[rng.random(by_pair.shape) < 0.1] = 0
        table["weight"] = by_pair[table.min(axis=1), table.max(axis=1)]
    return Network.of(table, directed=directed)


def random_seeds(rng, users, counts, launch, are_nested):
    orders = np.array([rng.permutation(users) for _ in range(REPLICATES)], np.int32)
    for count in counts:
        orders = orders if are_nested else rng.permuted(orders, axis=1)
        nodes = orders[:, :count].ravel()
        first = len(nodes) // REPLICATES * np.arange(REPLICATES + 1)
        yield Seeds(first, nodes, np.full(len(nodes), launch))


@st.composite
def sweeps(draw):
    """Gives points that can share a solution, and the groups of their users."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    kind = draw(st.sampled_from(["si", "si", "sir", "seir", "ic", "wc", "lt"]))
    size, density = draw(st.sampled_from([3, 12, 150])), draw(st.sampled_from([1, 3, 12]))
    spread = 0 if kind == "lt" else draw(st.sampled_from([0, 1, 12]))
    network = random_network(rng, size, size * density, spread, draw(st.booleans()))
    users = len(network.users)
    affinity = draw(st.sampled_from([None, rng.choice([0, 0.3, 1, 2.5], users)]))
    never = draw(st.sampled_from([None, rng.random(users) / 2]))
    item = Item(launch=draw(st.sampled_from([0, 0.6])))
    step = draw(st.sampled_from([None, 0.1])) if kind in ("ic", "wc", "lt") else None
    moves = {name: draw(waits) for name in TRANSITIONS.get(kind, [])}

    def contagion():
        model = {"kind": kind, **moves, **({} if kind == "lt" else draw(st.sampled_from(SHAPES)))}
        if kind[0] == "s":
            model["beta0"] = draw(st.sampled_from([0, 0.3, 0.3, 2]))
        if kind == "ic":
            model["probability"] = draw(st.sampled_from([0.3, 1]))
        horizon = draw(st.sampled_from([1.5, 7, math.inf]))
        settings = {"horizon": horizon, "step": step, "never": never}
        return Contagion(network, Model.checked(model), [item], **settings)

    try:
        contagions = [contagion() for _ in range(draw(st.sampled_from([1, 4])))]
    except InputError:
        assume(False)
    assume(is_solvable(contagions[0]))
    shares = serves_all_rates(contagions[0])
    contagions = [*filter(serves_all_rates, contagions)] if shares else contagions[:1]
    counts = draw(st.lists(st.sampled_from([0, 1, 2, 9]), min_size=1, max_size=3, unique=True))
    stages = list(random_seeds(rng, users, counts, item.launch, draw(st.booleans())))
    points = [Point(c, [SeededItem(item, affinity, seeds)]) for c in contagions for seeds in stages]
    groupings = draw(st.integers(0, 1))
    return points, rng.integers(1, 4, (groupings, users)).astype(np.int32)


def tally(points, clocks, cells):
    # With no horizon, slow edges may fire at any time, so one wide bin holds whatever they do.
    grids = [
        Grid({"bin": 1 if p.contagion.horizon < math.inf else 10**300}, p.contagion.horizon)
        for p in points
    ]
    states = states_to_count(points[0].contagion)
    return Tally(grids, clocks, REPLICATES, [np.empty(0, np.int32)], cells, states)


def by_the_loop(point, keys, cells):
    (seeded,), counts = point.items, tally([point], [SameClock()], cells)
    for log in Driver(point.contagion, [seeded.item], [seeded.affinity]).run(keys, seeded.seeds):
        counts.add(log)
    return counts.counted()[0]


def by_the_solver(points, keys, cells, watcher):
    tallies = {}
    for readings in run_replicates(points, keys, watcher):
        for reading in readings:
            readers = tuple(reading.clocks)
            if readers not in tallies:
                clocks = list(reading.clocks.values())
                tallies[readers] = tally([points[at] for at in readers], clocks, cells)
            tallies[readers].add(reading.log)
    found = {}
    for readers, counts in tallies.items():
        found |= zip(readers, counts.counted(), strict=True)
    return [found[at] for at in range(len(points))]


def assert_both_paths_agree(points, cells, watched=0):
    keys, watcher = chance.keys(7, np.arange(REPLICATES)), Watcher()
    watcher.watched = watched
    for point, solved in zip(points, by_the_solver(points, keys, cells, watcher), strict=True):
        expected = by_the_loop(point, keys, cells)
        for name in "counts", "placed", "seeds", "by_user":
            np.testing.assert_array_equal(getattr(solved, name), getattr(expected, name))
        np.testing.assert_allclose(solved.halfway, expected.halfway, rtol=1e-7)
    assert watcher.checked == watched * len(points)


@settings(max_examples=400 * EFFORT)
@given(sweeps(), st.sampled_from([0, 2]))
def test_both_paths_give_equal_counts(case, watched):
    assert_both_paths_agree(*case, watched)


@settings(max_examples=60 * EFFORT)
@given(sweeps())
def test_neither_pauses_nor_batches_nor_the_width_of_buckets_change_the_counts(case):
    with (
        mock.patch.object(driver, "WORK_PER_CALL", 3),
        mock.patch.object(solver, "EVENTS_PER_BATCH", 1),
        mock.patch.object(solver, "_buckets_per_time", return_value=1e-3),
    ):
        assert_both_paths_agree(*case)


def test_a_bucket_may_hold_many_more_entries_than_there_are_users():
    rng = np.random.default_rng(1)
    network = random_network(rng, 150, 20_000, 0, False)
    (seeds,) = random_seeds(rng, 150, [9], 0.0, True)
    point = Point(Contagion(network, Model(beta0=1)), [SeededItem(Item(), None, seeds)])
    with mock.patch.object(solver, "_buckets_per_time", return_value=1e-3):
        assert_both_paths_agree([point], np.empty((0, 150), np.int32))


def with_a_planted_error():
    """Makes every edge 2% too fast, for the solver alone."""
    original = solver.Solver.__init__

    def too_fast(self, contagion, item, affinity, heartbeat):
        usual = np.ones(contagion.edges.users) if affinity is None else affinity
        original(self, contagion, item, 1.02 * usual, heartbeat)

    return mock.patch.object(solver.Solver, "__init__", too_fast)


def test_the_property_fails_on_a_planted_error():
    @settings(max_examples=50, phases=["generate"], report_multiple_bugs=False)
    @given(sweeps())
    def counts_are_equal(case):
        assert_both_paths_agree(*case)

    with with_a_planted_error(), pytest.raises(AssertionError):
        counts_are_equal()


def large_point(model):
    rng = np.random.default_rng(0)
    network = random_network(rng, 6000, 24_000, 0, False)
    contagion = Contagion(network, Model.checked(model))
    (seeds,) = random_seeds(rng, len(network.users), [60], 0.0, True)
    return Point(contagion, [SeededItem(Item(), None, seeds)])


@pytest.mark.parametrize("is_kept", [True, False])
@pytest.mark.parametrize(
    "model",
    [
        {"beta0": 0.5, "decay": 0.1},
        {"kind": "sir", "beta0": 0.5, "recovery": 1},
        {"kind": "ic", "probability": 0.3},
        {"kind": "lt"},
    ],
)
def test_simpy_catches_a_planted_error_in_any_run(model, is_kept):
    point, keys, watcher = large_point(model), chance.keys(1, np.arange(REPLICATES)), Watcher()
    watcher.watched, watcher.spot_checks = int(is_kept), True
    list(run_replicates([point], keys, watcher))
    assert watcher.checked == 1
    with with_a_planted_error(), pytest.raises(DisagreementError):
        list(run_replicates([point], keys, watcher))


@pytest.mark.parametrize(
    "model",
    [
        {"kind": "sis", "beta0": 1, "recovery": 1},
        {"kind": "sir", "beta0": 1, "recovery": 1, "table": {0: 0, 1: 1}},
        {"beta0": 1, "outside": 0.1},
        {"beta0": 1, "friends": {"exponent": 2}},
        {"beta0": 1, "table": {0: 1, 0.5: 0}, "repeat": 1},
    ],
)
def test_where_times_are_no_shortest_paths_the_loop_runs(model):
    point = large_point({"beta0": 1})
    contagion = Contagion(point.contagion.network, Model.checked(model), horizon=2)
    keys = chance.keys(1, np.arange(REPLICATES))
    with mock.patch.object(solver, "Solver", side_effect=AssertionError):
        logs = list(run_replicates([replace(point, contagion=contagion)], keys, Watcher()))
    assert sum(reading.log.replicates for (reading,) in logs) == REPLICATES
