"""Curves, speeds and equity, against counts made directly from the events."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import recspread
from recspread.analysis.columns import frame
from recspread.analysis.equity import equity_tables, gini
from recspread.analysis.groups import Groups

from support import curve, edges, generated, run

CITY = pd.Series(np.repeat(["Oslo", "Rome"], [100, 200]), pd.RangeIndex(300).astype("str"))


@pytest.fixture(scope="module")
def result():
    return recspread.run(
        generated(
            replicates=12,
            keep_events=12,
            time={"horizon": 9.5, "bin": ["day", "week"]},
            model={"kind": "sis", "beta0": 0.2, "recovery": 0.3},
            data={"users": CITY.rename_axis("user").reset_index(name="city")},
            items=["x", "y"],
            group_by=["user.city", "item"],
        )
    )


@pytest.mark.parametrize("measure", ["adopted", "I", "S"])
@pytest.mark.parametrize(
    ("group", "where", "pairs"),
    [("all", "time >= 0", 600), ("Oslo", "city == 'Oslo'", 200), ("y", "item == 'y'", 300)],
)
def test_curves_and_bands_are_those_of_the_events(result, measure, group, where, pairs):
    events = result.events.assign(city=result.events["user"].map(CITY))
    events = events.query(f"strategy == 'degree' and {where}")
    if measure == "adopted":
        events = events.drop_duplicates(["replicate", "item", "user"])
    change = np.where(events["state"] == "I", 1, -1) / pairs
    rows = result.curves.query("strategy == 'degree' and group == @group and measure == @measure")
    assert rows["time"].tolist() == [*range(10), 9.5, 0, 7, 9.5]
    for row in rows.itertuples():
        shares = np.bincount(events["replicate"], change * (events["time"] <= row.time), 12)
        shares = 1 - shares if measure == "S" else shares
        expected = shares.mean(), stats.sem(shares), *np.percentile(shares, [5, 95])
        assert_allclose([row.mean, row.se, row.low, row.high], expected, atol=1e-12)


def test_half_time_and_peak_speed_are_those_of_the_events(result):
    keys = ["strategy", "item", "replicate"]
    runs = result.runs.set_index(keys)
    for key, events in result.events.drop_duplicates([*keys, "user"]).groupby(keys):
        times, row = events["time"].to_numpy(), runs.loc[key]
        daily = np.bincount(np.ceil(times[5:]).astype(int))
        assert (row["seeds"], row["reach"]) == (5, len(times))
        assert row["half_time"] == times[(len(times) - 1) // 2]
        assert (row["peak_speed"], row["peak_time"]) == (daily.max(), min(daily.argmax(), 9.5))


def test_a_certain_cascade_worked_by_hand():
    # From the launch on day 2, each day brings 1, 1, 3 and 1 adopters.
    result = run(
        network=edges("a-b b-c b-d b-e e-f y-z"),
        model={"kind": "ic", "probability": 1},
        items=[{"id": "late", "launch": 2}],
        time={"horizon": "end", "bin": "2 days"},
    )
    assert curve(result).to_dict() == {0: 0, 2: 1 / 8, 4: 5 / 8, 6: 6 / 8}
    speeds = result.runs.loc[0, ["half_time", "peak_speed", "peak_time"]]
    assert speeds.tolist() == [2, 2, 4]


def test_without_adopters_there_is_no_half_time():
    row = run(seeding={"users": []}).runs.iloc[0]
    assert row["peak_speed"] == 0
    assert row[["half_time", "peak_time"]].isna().all()


def test_gini_is_half_the_relative_mean_difference():
    rng = np.random.default_rng(1)
    values, weights = rng.exponential(size=9), rng.integers(1, 6, 9)
    each = values.repeat(weights)
    assert gini(values, weights) == pytest.approx(
        abs(each - each[:, None]).mean() / 2 / each.mean()
    )
    assert gini(np.array([1.0, 0.0]), np.array([1, 99])) == pytest.approx(0.99)
    assert gini(np.zeros(9), weights) == 0
    assert gini(np.ones(9), weights) == pytest.approx(0)


def test_equity_worked_by_hand():
    cities = pd.Series(["Oslo"] * 10 + ["Rome"] * 30 + [None] * 10)
    groups = Groups.of(50, 1, {"user.city": cities}, {})
    shown, adopted = np.array([[[4, 4, 0, 0]] * 2, [[19, 6, 3, 10], [27, 8, 9, 10]]])[:, None]
    by_user = np.repeat([[2, 0, 1, 0, 2]], [7, 3, 12, 18, 10], axis=1)
    by_group, equity = map(frame, equity_tables(["s"], groups, shown, adopted, by_user, clusters=2))
    assert by_group["group"].tolist() == ["all", "Oslo", "Rome", "(unknown)"]
    assert_allclose(
        by_group[["exposure", "adopted", "se"]],
        [[0.08, 0.46, 0.08], [0.4, 0.7, 0.1], [0, 0.2, 0.1], [0, 1, 0]],
    )
    # The unknown are no group. Both cities move together, so their gap has no error.
    (row,) = equity.itertuples()
    assert (row.by, row.best, row.worst) == ("user.city", "Oslo", "Rome")
    assert (row.gap, row.se, row.gini_exposure, row.gini_adoption) == pytest.approx(
        (0.5, 0, 0.75, 0.25 * 0.75 * 0.5 / 0.325)
    )


@pytest.mark.parametrize("model", [{"beta0": 0.5}, {"kind": "sir", "beta0": 0.6, "recovery": 0.3}])
def test_the_half_time_of_a_large_cascade_is_that_of_its_middle_adopter(model):
    network = {"generator": "barabasi_albert", "users": 5000}
    time = {"horizon": 4, "bin": "week"}
    result = recspread.run(generated(network=network, model=model, time=time, keep_events=6))
    adoptions = result.events.query("state == 'I'").groupby(["strategy", "replicate"], sort=False)
    expected = adoptions["time"].quantile(0.5, interpolation="lower")
    assert_allclose(result.runs["half_time"], expected, rtol=1e-12)
