"""The backtest, aggregate curves, and the scenario that a fit writes."""

import numpy as np
import pandas as pd
import pytest
import yaml

import recspread
from recspread.studies.fit.statistics.baselines import bass_forecast

from support import curve, edges

FORECASTING = {"backtest": True, "work": 10_000_000}


def test_the_true_model_beats_the_baselines_and_its_bands_hold(world, log_of, fit):
    scores = fit(world(), log_of(world()), **FORECASTING).tables["backtest"].set_index("method")
    assert scores["error"].idxmin() == "model"
    assert scores["error"]["no_more"] == scores["actual"]["no_more"]
    assert scores["coverage"]["model"] > 0.7


def test_a_backtest_that_goes_badly_says_so(world, log_of, fit):
    log = log_of(world())
    good = fit(world(), log, **FORECASTING).verdict
    stopped = log[(log["time"] < 7) | (log["time"] == log["time"].max())]
    bad = fit(world(), stopped, **FORECASTING).verdict
    for sentence in "clearly worse than “no more adoptions”", "lay below that test's 90% band":
        assert sentence in bad
        assert sentence not in good


@pytest.mark.slow
@pytest.mark.parametrize("recorded", [np.asarray, np.floor])
def test_nothing_after_the_cut_changes_a_forecast(world, log_of, fit, recorded):
    keys = world(items=["a", "b"])
    log = log_of(keys).assign(time=lambda log: recorded(log["time"]))
    strangers = pd.DataFrame({"item": "a", "user": [f"new {n}" for n in range(900)], "time": 9.0})
    late_item = pd.DataFrame({"item": "0", "user": ["1", "2", "3"], "time": [8.0, 9.0, 20.0]})
    other = pd.concat([log[log["time"] < 7], strangers, late_item])
    first, second = (
        fit(keys, rows, **FORECASTING).tables["backtest_curves"].query("method != 'observed'")
        for rows in (log, other)
    )
    pd.testing.assert_frame_equal(first, second, rtol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("clock", ["launch", "adoption"])
def test_the_forecast_runs_on_as_the_true_model_did(world, log_of, fit, clock):
    model = {"beta0": 0.05, "decay": 0.08 if clock == "launch" else 0.2, "outside": 0.004}
    keys = world(model=model | {"clock": clock}, items=[*map(str, range(30))])
    log = log_of(keys)
    result = fit(keys | {"time": {}}, log[log["time"] < 10], ahead=11, work=10_000_000)
    last = result.forecast.drop_duplicates("item", keep="last").set_index("item")
    actual = log[log["time"] >= 10].groupby("item").size()[last.index]
    assert result.manifest["clock"] == clock
    assert last["median"].sum() == pytest.approx(actual.sum(), rel=0.1)
    total = result.forecast_curves["mean"].iloc[-1] * len(last)
    assert (last["adopted"] + last["mean"]).sum() == pytest.approx(total)
    assert actual.between(last["low"], last["high"]).mean() >= 0.8
    assert (last["high"] < 2 * last["low"]).all()


def test_rising_interest_is_not_forecast_to_go_on_rising(world, log_of, fit):
    rising = {"beta0": 0, "outside": 0.001, "outside_shape": {"growth": 0.2}}
    keys = world(model=rising, time={"horizon": 10}, items=[*map(str, range(30))])
    result = fit(keys, log_of(keys), ahead=10, work=10_000_000)
    last = result.forecast.drop_duplicates("item", keep="last")
    at_the_last_rate = -(1000 - last["adopted"]).sum() * np.expm1(-10 * 0.001 * np.exp(2))
    assert last["mean"].sum() == pytest.approx(at_the_last_rate, rel=0.2)


def test_the_bass_baseline_continues_a_bass_curve():
    times = np.arange(41.0)
    rest = np.exp(-0.32 * times)
    counts = 500 * (1 - rest) / (1 + 0.3 / 0.02 * rest)
    (forecast,) = bass_forecast(times[:11] / 10, counts[None, :11], times[None, 11:] / 10, 2000)
    assert forecast == pytest.approx(counts[11:] - counts[10], rel=1e-3)


def test_an_aggregate_curve_is_fitted_by_simulation(world):
    keys = world(
        items=["a"],
        model={"beta0": 0.08, "decay": 0.1},
        seeding={"strategies": "random", "budget": 40},
    )
    log = curve(recspread.run(keys)).rename("share").reset_index()
    result = recspread.fit(keys | {"fit": {"outside": False, "work": 1}}, log=log)
    assert (result.fit["low"] < [0.08, 0.1]).all()
    assert (result.fit["high"] > [0.08, 0.1]).all()
    assert (result.fit["high"] < 2.5 * result.fit["low"]).all()
    assert len(result.tables["backtest"]) == 3
    again = recspread.run(result.manifest["fitted"] | {"replicates": 40})
    assert curve(again).iloc[-1] == pytest.approx(log["share"].iloc[-1], rel=0.1)


@pytest.mark.slow
def test_a_curve_with_outside_exposure_has_intervals_as_wide_as_its_luck(world):
    keys = world(items=["a"], replicates=8, keep_events=8, network=ring(400))
    hits = []
    for _, log in recspread.run(keys).events.groupby("replicate"):
        counts = [(log["time"] <= day).sum() for day in range(22)]
        totals = pd.DataFrame({"day": range(22), "adopted": counts})
        table = recspread.fit(keys | {"fit": {"backtest": False, "work": 1}}, log=totals).fit
        hits.append((table["low"] <= [0.08, 0.1, 0.002]) & (table["high"] >= [0.08, 0.1, 0.002]))
    assert np.sum(hits, axis=0).min() >= 7


def ring(users):
    return edges(
        " ".join(f"{user}-{(user + step) % users}" for user in range(users) for step in (1, 7, 49))
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("error:.*has no effect")
@pytest.mark.parametrize(
    "case",
    ["plain", "per item", "days", "receptive", "launches", "from Python", "own clocks", "trend"],
)
def test_the_fitted_scenario_repeats_the_log_from_any_folder(world, log_of, fit, case, tmp_path):
    receptiveness = {"by": "user.community", "values": {1: 0.2}}
    keys = world(
        **{
            "per item": {"items": [{"id": "a", "beta0": 0.03}, {"id": "b", "decay": 0.02}]},
            "launches": {"items": [{"id": n, "launch": 3 * n} for n in range(6)]},
            "own clocks": {"model": {"beta0": 0.12, "decay": 0.4, "clock": "adoption"}},
            "trend": {
                "model": {"beta0": 0.03, "decay": 0.1, "outside_shape": {"decay": 0.2}},
                "items": [{"id": n, "outside": 0.01 * n} for n in range(1, 7)],
            },
            "from Python": {"network": ring(1000)},
            "receptive": {
                "network": {
                    "generator": "communities",
                    "users": 1000,
                    "mean_degree": 8,
                    "groups": 2,
                },
                "model": {"beta0": 0.1, "decay": 0.1, "receptiveness": receptiveness},
            },
        }.get(case, {})
    )
    log = log_of(keys)
    log = log.assign(time=np.floor(log["time"])) if case == "days" else log
    fit(keys, log, per_item=case == "per item").save(tmp_path / "out")
    moved = (tmp_path / "out").rename(tmp_path / "moved") / "fitted.yaml"
    assert "log" not in yaml.safe_load(moved.read_text())
    fitted = curve(recspread.run(moved, overrides={"replicates": 20}))
    assert fitted[21] == pytest.approx(len(log) / 1000 / log["item"].nunique(), rel=0.08)
    # Early on, one log is too much a matter of luck, so the true model from its seeds is the check.
    seeds = log[log["time"] == log.groupby("item")["time"].transform("min")]
    seeds = seeds[["item", "user"]] if case != "days" else seeds.assign(time=1)
    true = recspread.run(keys | {"replicates": 20, "seeding": {"file": seeds}})
    assert fitted[7] == pytest.approx(curve(true)[7], rel=0.15)
