"""Simulated logs give back the rates that made them, or say that they cannot."""

import numpy as np
import pandas as pd
import pytest

import recspread

from support import EFFORT, assert_same_tables, edges, platform

TRUTH = np.array([0.08, 0.1, 0.002])


def covers(result, truth):
    rows = result.fit[: len(truth)]  # Now and then, chance adds a trend.
    return ((rows["low"] <= truth) & (truth <= rows["high"])).to_numpy()


@pytest.mark.slow
@pytest.mark.parametrize("recorded", [np.asarray, np.floor])
@pytest.mark.statistical
def test_intervals_cover_the_truth(world, log_of, fit, recorded):
    keys = world(items=[str(number) for number in range(40 * EFFORT)])
    logs = log_of(keys).assign(time=lambda log: recorded(log["time"]))
    hits = [covers(fit(keys, log), TRUTH) for _, log in logs.groupby("item")]
    assert np.mean(hits, axis=0).min() >= 0.95 - 0.1 / EFFORT**0.5
    assert np.mean(hits) < 1


def test_items_that_disagree_widen_the_pooled_interval_and_get_their_own_rates(world, log_of, fit):
    rates = [0.04, 0.12] * 3
    keys = world(items=[{"id": at, "beta0": rate} for at, rate in enumerate(rates)])
    table = fit(keys, log_of(keys), per_item=True).fit
    alike = fit(world(), log_of(world())).fit
    assert list(table)[:5] == ["item", "parameter", "estimate", "low", "high"]
    assert table["high"][0] / table["low"][0] > 1.3 * alike["high"][0] / alike["low"][0]
    own = table[(table["item"] != "all") & (table["parameter"] == "beta0")]
    assert own["estimate"].tolist() == pytest.approx(rates, rel=0.3)


@pytest.mark.slow
@pytest.mark.parametrize(("rounding", "to_days"), [("down", np.floor), ("up", np.ceil)])
def test_times_rounded_to_days_give_nearly_the_same_rates(world, log_of, fit, rounding, to_days):
    """So fast that many adopt on the same day as their sender, and with enough outside adoptions
    that chance moves their rate by less than the tolerance."""
    keys = world(model={"beta0": 0.25, "decay": 0.3, "outside": 0.02}, items=list("abcdefghijkl"))
    log = log_of(keys)
    exact, days = fit(keys, log).fit["estimate"], log.assign(time=to_days(log["time"]))
    drawn = fit(keys, days, rounding=rounding)
    assert drawn.fit["estimate"].tolist() == pytest.approx(exact.tolist(), rel=0.06)
    assert any("rounded" in note for note in drawn.notes)
    assert fit(keys, days, resolution=0).fit["estimate"].tolist() != pytest.approx(
        exact.tolist(), rel=0.2
    )


def test_dates_and_the_order_of_rows_change_nothing(world, log_of, fit):
    log = log_of(world())
    days = log.assign(time=np.floor(log["time"]))
    dates = days.assign(time=pd.Timestamp("2024-02-20") + pd.to_timedelta(days["time"], unit="D"))
    assert_same_tables(fit(world(), days), fit(world(), dates.sample(frac=1, random_state=0)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("days", "untidy"),
    [
        (1, lambda times: times + 0.6 * (np.arange(len(times)) == 100)),
        (1, lambda times: times - (times > 8) / 24),
        (3, lambda times: times),
    ],
    ids=["one time of day", "summer time", "bins of three days"],
)
def test_rounding_is_seen_through_untidy_times(world, log_of, fit, days, untidy):
    log = log_of(world())
    tidy = log.assign(time=log["time"] // days * days)
    found = fit(world(), tidy.assign(time=untidy(tidy["time"]))).fit["estimate"]
    stated = fit(world(), tidy, resolution=days).fit["estimate"]
    assert found.tolist() == pytest.approx(stated.tolist(), rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "spoil", "warning"),
    [
        ({}, {"time": lambda log: log["time"].mask(log.index == 100, 6000)}, "Nobody adopts from"),
        ({}, {"user": lambda log: log["user"].astype("str").replace("1", "x", regex=True)}, "kept"),
        ({"items": [{"id": "z", "launch": 0}]}, {}, "not in the log: 'z'"),
    ],
)
def test_what_would_bias_the_fit_is_pointed_out(world, log_of, fit, keys, spoil, warning):
    log, bare = log_of(world()), {"network": world()["network"]}
    assert warning in " ".join(fit(bare | keys, log.assign(**spoil)).manifest["caveats"])
    assert warning not in " ".join(fit(bare, log).manifest["caveats"])


def test_rates_of_zero_have_an_upper_limit(world, log_of, fit):
    keys = world(model={"beta0": 0.03})
    table = fit(keys, log_of(keys)).fit.set_index("parameter")
    assert table["low"][["decay", "outside"]].tolist() == [0, 0]
    assert table["estimate"]["outside"] == 0
    assert 0 < table["high"]["outside"] < 1e-3
    assert 0 < table["high"]["decay"] < 0.03


@pytest.mark.slow
def test_the_comparison_finds_a_power_law(world, log_of, fit):
    keys = world(model={"beta0": 0.6, "power_law": {"exponent": 1.2, "timescale": 0.5}})
    log, bare = log_of(keys), {"network": keys["network"], "time": keys["time"]}
    caveats = fit(bare, log, compare="power_law").manifest["caveats"]
    assert "set fit.shape to power_law" in " ".join(caveats)
    best = fit(bare, log, shape="best", compare=["power_law", "constant"])
    assert best.tables["fit_shapes"]["shape"].tolist() == ["power_law", "exponential", "constant"]
    assert covers(best, [0.6, 1.2, 0.5, 0]).all()


def test_a_power_law_is_not_identified_by_exponential_decay(world, log_of, fit):
    """Any steep law with a long timescale would do, so limits could only come from the search's."""
    table = fit(world(), log_of(world()), shape="power_law").fit
    assert table["parameter"][~table["identified"]].tolist() == ["exponent", "timescale"]


def test_a_stated_launch_wins_over_the_first_adoption_also_in_a_replay(world, log_of, fit):
    keys = world(items=[{"id": "a", "launch": 2}, "b"], seeding={"users": []})
    result = fit(keys, log := log_of(keys))
    assert result.manifest["adoptions"] == len(log) - 1
    assert_same_tables(result, recspread.fit(result.scenario, log=log))


@pytest.mark.parametrize("times", [{"a": 0}, {"a": 0, "x": 1.23456, "y": 7.654321}])
def test_without_word_of_mouth_there_is_no_number_for_it(fit, times):
    keys = {"network": edges("a-b b-c x-z y-z"), "time": {"horizon": 9}}
    result = fit(keys, pd.DataFrame(times.items(), columns=["user", "time"]), backtest=True)
    assert result.fit["identified"].tolist() == [False, False, True]
    assert result.fit[["estimate", "high"]][:2].isna().all(axis=None)
    assert result.fit["low"][0] == 0
    assert "cannot tell word of mouth from common causes" in result.verdict


def test_the_synthetic_worlds_own_affinities_give_its_rates(fit):
    keys = platform(model={"beta0": 1.0, "decay": 0.1}, replicates=4, keep_events=4)
    result = fit(keys, recspread.run(keys).events)
    assert covers(result, [1.0, 0.1, 0]).all()
    assert recspread.run(result.manifest["fitted"]).runs["reach"].max() > 0


def test_activity_never_sees_the_logs_items(world, log_of, fit):
    log = log_of(world())
    others = pd.DataFrame({"user": log["user"].unique()[:300], "item": "other"})
    keys = {"network": edges(" ".join(f"{user}-{user // 2}" for user in range(1, 1000)))}
    with_log = fit(keys | {"data": pd.concat([others, log[["user", "item"]]])}, log, effects=[])
    assert_same_tables(with_log, fit(keys | {"data": others}, log, effects=[]))
    assert with_log.tables["fitted_users"]["affinity"].nunique() == 2


def test_a_horizon_beyond_where_the_log_breaks_off_is_not_taken_as_silence(world, log_of, fit):
    log, longer = log_of(world()), world(time={"horizon": 40})
    expected = fit(world(time={}), log).fit
    pd.testing.assert_frame_equal(fit(longer, log).fit, expected)
    outside = fit(longer, log, end="horizon", effects=[]).fit["estimate"].iloc[-1]
    assert outside < 0.5 * expected["estimate"].iloc[-1]


def test_one_more_row_of_data_hardly_moves_the_rates(world, log_of, fit):
    network = {"network": recspread.run(world()).network}
    log = log_of(world(**network))
    more = pd.concat([log, log.head(1).assign(item="other")])
    first, second = (fit(world(data=data, **network), log).fit["estimate"] for data in (log, more))
    assert second.tolist() == pytest.approx(first.tolist(), rel=0.01)


def test_the_scenario_is_written_again_with_the_fitted_rates(world, log_of, fit, tmp_path):
    result = fit(world(), log_of(world()))
    result.save(tmp_path)
    again = recspread.run(tmp_path / "compare.yaml")
    assert again.scenario["model"]["beta0"] == result.fit["estimate"][0]
    assert again.runs["strategy"].unique().tolist() == ["random"]
    assert again.scenario["estimated"]["low"] == result.fit["low"][0]
    assert "The fit allows a beta0 from" in again.manifest["caveats"][0]


def test_a_campaigns_short_horizon_drops_nothing_of_the_log(world, log_of, fit):
    log = log_of(world())
    whole, short = (fit(world(time=time), log) for time in ({}, {"horizon": 3}))
    pd.testing.assert_frame_equal(short.fit, whole.fit)
    assert short.manifest["compare"]["time"]["horizon"] == 3


@pytest.mark.slow
@pytest.mark.parametrize("recorded", [np.asarray, np.floor])
def test_a_log_that_dies_away_was_watched_to_the_horizon(world, log_of, fit, recorded):
    for seed in range(5):
        keys = world(seed=seed, model={"beta0": 0.4, "decay": 1}, time={"horizon": 60}, items=["a"])
        log = log_of(keys).assign(time=lambda log: recorded(log["time"]))
        assert not any("breaks off" in note for note in fit(keys, log).notes)
