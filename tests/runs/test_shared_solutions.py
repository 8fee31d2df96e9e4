"""Points of a sweep that share a solution, and SimPy's part in a run."""

import itertools
import sqlite3

import numpy as np
import pandas as pd
import pytest
import simpy

import recspread
from recspread.common.progress import SILENT
from recspread.engine import reference, replicates, solver
from recspread.output.folder.replacing import JOURNAL
from recspread.runs.campaigns import sharing
from recspread.runs.campaigns.planner import Planner
from recspread.runs.reach_by_hazard import hazards_of, reach_by_hazard
from recspread.runs.scheduling import compiling, journal, work
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.loading import load_scenario

from support import assert_same_tables, curve, generated, platform

SIR = {"kind": "sir", "beta0": 0.3, "recovery": 0.5}


@pytest.fixture
def solved(monkeypatch):
    """Counts the replicates that the solver is asked for."""
    counts, original = [], solver.Solver.run

    def counted(self, keys, *arguments):
        counts.append(len(keys))
        return original(self, keys, *arguments)

    monkeypatch.setattr(compiling, "_solve_for_nobody", lambda campaign: None)
    monkeypatch.setattr(solver.Solver, "run", counted)
    return counts


def assert_each_point_equals_its_own_run(scenario, sweep, result):
    settings = list(itertools.product(*sweep.values()))
    alone = [recspread.run(scenario, overrides=dict(zip(sweep, v, strict=True))) for v in settings]
    assert result.points["verdict"].tolist() == [own.verdict for own in alone]
    for name in set(result.tables) - {"points", "budgets"}:
        expected = pd.concat([own.tables[name] for own in alone if name in own.tables])
        found = result.tables[name].drop(columns=list(sweep))
        pd.testing.assert_frame_equal(found, expected.reset_index(drop=True), check_exact=True)


@pytest.mark.parametrize(
    ("scenario", "sweep"),
    [
        (generated(), {"model.beta0": [0, 0.1, 2], "model.decay": [0, 0.4]}),
        (generated(model={"beta0": 1, "decay": 1}), {"time.horizon": [0.5, 3, "end"]}),
        (generated(model={"beta0": 0.4}), {"model.table": [{0: 0, 2: 3}, {0: 1, 1: 0.1}]}),
        (generated(model={"beta0": 1}), {"model.power_law": [None, {"exponent": 2}]}),
        (
            generated(items=["a", {"id": "b", "beta0": 0.3, "launch": 2}]),
            {"model.decay": [0.1, 1], "time.bin": ["day", "6 hours"]},
        ),
        (
            platform(group_by=["user.city", "item.genre"]),
            {"seeding.budget": [30, 2, "3%"], "model.beta0": [0.1, 0.5]},
        ),
        (generated(model=SIR), {"seeding.budget": [1, 20, 5]}),
        (generated(model={"kind": "ic", "probability": 0.2}), {"seeding.budget": [1, 20, 5]}),
        (generated(model={"kind": "lt"}), {"seeding.budget": [1, 20]}),
        (
            generated(seeding={"strategies": ["optimal", "degree"], "budget": 3}),
            {"seeding.budget": [2, 6], "model.beta0": [0.05, 0.4]},
        ),
    ],
)
def test_points_share_one_solution_and_each_equals_a_run_of_its_own(scenario, sweep, solved):
    result = recspread.run(scenario | {"sweep": sweep})
    assert sum(solved) == len(result.runs) / len(result.points)
    assert_each_point_equals_its_own_run(scenario, sweep, result)


@pytest.mark.parametrize(
    "changes",
    [
        {"model": SIR},
        {"model": {"beta0": 0.2, "decay": 0.3, "clock": "adoption"}},
        {"model": {"beta0": 0.2, "outside": 0.01}},
        {"interventions": [{"at": 2, "seed": {"random": 3}}]},
        {"seeding": {"file": pd.DataFrame({"user": ["1", "200"], "time": [0, 2]})}},
    ],
)
def test_rates_share_nothing_where_that_would_not_be_exact(changes):
    scenario, sweep = generated(**changes), {"model.beta0": [0.1, 0.6]}
    assert_each_point_equals_its_own_run(
        scenario, sweep, recspread.run(scenario | {"sweep": sweep})
    )


@pytest.mark.slow
@pytest.mark.parametrize("network", [{"generator": "barabasi_albert"}, {"generator": "taste"}])
@pytest.mark.parametrize("history", ["immune", "spreading"])
def test_points_share_their_hold_outs(network, history):
    rng = np.random.default_rng(0)
    plays = pd.DataFrame({"user": rng.integers(0, 150, 1500), "item": rng.zipf(1.5, 1500) % 40})
    seeding = {"strategies": ["popularity", "degree"], "budget": 4, "splits": 3}
    seeding |= {"history": history} if history == "spreading" else {}
    scenario = generated(network=network, data={"path": plays}, items={"top": 2}, seeding=seeding)
    sweep = {"model.beta0": [0.2, 1], "seeding.budget": [3, 12]}
    assert_each_point_equals_its_own_run(
        scenario, sweep, recspread.run(scenario | {"sweep": sweep})
    )


def test_a_sweep_too_large_to_share_at_once_is_cut_into_groups(monkeypatch, solved):
    scenario = generated(sweep={"model.beta0": [0.1, 0.2, 0.3, 0.4]})
    expected = recspread.run(scenario)
    once = sum(solved)
    monkeypatch.setattr(sharing, "MOST_SHARED_COUNTS", 200)
    assert_same_tables(recspread.run(scenario), expected)
    assert sum(solved) == 3 * once


def test_a_resumed_sweep_may_have_more_of_one_point_than_of_another(tmp_path, monkeypatch):
    scenario = generated(keep_events=6, sweep={"model.beta0": [0.1, 0.3]})
    expected, original, ran = recspread.run(scenario), work.run_job, []

    def interrupted(*arguments):
        ran.append(arguments)
        if len(ran) > 7:
            raise KeyboardInterrupt
        return original(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(work, "SECONDS_PER_CHUNK", 0)
        patch.setattr(journal, "SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(work, "run_job", interrupted)
        with pytest.raises(KeyboardInterrupt):
            recspread.run(scenario, tmp_path, threads=1)
    with sqlite3.connect(tmp_path / JOURNAL) as database:
        assert database.execute("DELETE FROM saved WHERE rowid IN (1, 4)").rowcount == 2
    database.close()
    assert_same_tables(recspread.run(scenario, tmp_path), expected)


@pytest.mark.parametrize("model", [{"beta0": 0.3, "decay": 0.2}, SIR, {"kind": "wc"}])
def test_what_is_kept_or_watched_changes_no_table(model):
    expected = recspread.run(generated(model=model, keep_events=0))
    for changes in {"keep_events": 6}, {"dispatch": "each"}:
        found = recspread.run(generated(model=model, **changes))
        assert_same_tables(found, expected, ["runs", "curves", "summary", "comparison"])


def test_simpy_schedules_each_kept_infection_until_a_cascade_is_very_large(monkeypatch):
    moments, original = set(), simpy.Environment.step

    def step(env):
        original(env)
        moments.add(env.now)

    monkeypatch.setattr(simpy.Environment, "step", step)
    scenario = generated(model={"beta0": 0.5}, keep_events=2)
    times = set(recspread.run(scenario).events["time"])
    assert len(times) > 1000
    assert times <= moments
    moments.clear()
    monkeypatch.setattr("recspread.runs.scheduling.watching.SINGLE_EVENTS", 50)
    assert set(recspread.run(scenario).events["time"]) == times
    assert 100 < len(times & moments) <= 4 * 50 + 1


@pytest.mark.parametrize("kept", [0, 1])
def test_a_run_stops_if_simpy_finds_other_events_than_the_solver(kept, monkeypatch, tmp_path):
    original = replicates._seeding

    def one_seed_fewer(simulation, item, seeds, replicate):
        fewer = type(seeds)(
            seeds.first + (np.arange(len(seeds.first)) == 0), seeds.node, seeds.time
        )
        return original(simulation, item, fewer, replicate)

    monkeypatch.setattr(replicates, "_seeding", one_seed_fewer)
    with pytest.raises(reference.DisagreementError, match="disagrees with SimPy"):
        recspread.run(generated(keep_events=kept), tmp_path / "out")
    assert not (tmp_path / "out" / "manifest.json").exists()


def test_reach_by_hazard_gives_the_curve_at_any_rates():
    def planned(**model):
        return Planner(SILENT, False).plan(load_scenario(generated(model=model)).scenario)

    with Execution().runner() as runner:
        found = reach_by_hazard(planned(beta0=9), runner, most=1.5, bins=20_000)
    for model in {"beta0": 0.2}, {"beta0": 0.9, "decay": 0.7}:
        expected = 300 * curve(recspread.run(generated(model=model)), strategy="degree")
        reach = found.at(hazards_of(planned(**model), expected.index.to_numpy()))
        np.testing.assert_allclose(reach[1].mean(axis=0), expected, atol=0.2)


def test_events_follow_the_rise_of_a_hazard_however_high_it_is():
    changes = {"time": {"horizon": 0.6, "bin": "0.1 days"}, "replicates": 1}
    result = recspread.run(generated(model={"beta0": 2, "table": {0: 0, 0.3: 1e17}}, **changes))
    events = result.events.query("strategy == 'degree'")
    assert (events["time"] <= 0.3).sum() == 5 == round(300 * curve(result, strategy="degree")[0.3])
