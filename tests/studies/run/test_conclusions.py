"""Each verdict answers its scenario's question, and claims no more than the evidence bears."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import recspread
from recspread.analysis.outbreaks import outbreak_table
from recspread.analysis.uncertainty import share_interval

from support import edges, generated, platform, run, scenario

RUN_FIELDS = "reach", "seeds", "prior_adopters", "half_time"
ONE_SEED = {"strategies": "random", "budget": 1}
EVERYONE = {"strategies": "random", "budget": "100%"}


def test_runs_that_die_out_or_take_off_get_a_chance_and_a_size():
    result = run(
        replicates=3000,
        time={"horizon": "end"},
        network={"generator": "complete", "users": 301},
        model={"kind": "sir", "beta0": 2 / 300, "recovery": 1},
        seeding=ONE_SEED,
    )
    (row,) = result.outbreaks.to_dict("records")
    assert row["chance"] == pytest.approx(1 - 1 / 2, abs=0.03)  # 1 − 1 / R₀
    final_size = optimize.brentq(lambda share: 1 - share - np.exp(-2 * share), 0.1, 1)
    assert row["reach"] == pytest.approx(301 * final_size, rel=0.015)
    assert f"takes off in {row['chance']:.1%} of runs" in result.verdict
    assert f"then reaches {row['reach']:.0f} users" in result.verdict
    assert f"{result.runs['reach'].mean():.0f} users" not in result.verdict


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.zipf(1.6, 500),
        lambda rng: rng.geometric(0.05, 500),
        lambda rng: rng.integers(1, 200, 500),
        lambda rng: rng.binomial(100, 0.1, 500),
    ],
)
def test_runs_of_one_kind_are_seldom_split_in_two(draw):
    rng = np.random.default_rng(0)
    runs = np.zeros((500, 100), [(name, float) for name in RUN_FIELDS])
    runs["reach"] = np.transpose([draw(rng) for _ in range(100)])
    assert len(outbreak_table({"a": runs}, ["item"] * 100, 10**15, 500)["item"]) <= 1


@pytest.mark.parametrize(("outbreaks", "is_split"), [([700, 750, 800, 900], True), ([800], False)])
def test_a_few_runs_far_beyond_the_rest_are_outbreaks(outbreaks, is_split):
    runs = np.zeros((100, 1), [(name, float) for name in RUN_FIELDS])
    runs["reach"][:, 0] = np.random.default_rng(0).geometric(0.5, 100) - 1
    runs["reach"][: len(outbreaks), 0] = outbreaks
    chances = outbreak_table({"a": runs}, ["item"], 1000, 100)["chance"].tolist()
    assert chances == ([0.04] if is_split else [])


def test_the_interval_for_a_chance_covers_a_small_one():
    trials = np.random.default_rng(1).random((1000, 100)) < 0.08
    ends = np.array([share_interval(flags, 100)[1:] for flags in trials if flags.any()])
    assert 0.93 < np.mean((ends[:, 0] < 0.08) & (ends[:, 1] > 0.08)) < 0.985
    assert ends.min() > 0


def test_a_mean_that_a_heavy_tail_makes_comes_with_the_median():
    verdict = recspread.run("blogs", overrides={"replicates": 1000}).verdict
    assert "dies out in every run" in verdict
    assert "the median is 1," in verdict


def sis(recovery, **changes):
    """On 201 users who all know each other, λ₁ is 200."""
    model = {"kind": "sis", "beta0": 0.005, "recovery": recovery}
    network = {"generator": "complete", "users": 201}
    usual = {"replicates": 60, "time": {"horizon": 40}, "network": network, "seeding": EVERYONE}
    return run(model=model, **usual | changes)


def test_where_users_return_the_verdict_speaks_of_what_persists():
    result = sis(0.4)
    left = result.persistence["mean"].item()
    assert left == pytest.approx(201 * (1 - 0.4), abs=4)
    assert result.verdict.startswith(f"After 40 days, {left:.0f} users per item")
    assert "the spread persists" in result.verdict
    assert "λ₁ / recovery is 2.5;" in result.verdict
    assert "100" not in result.verdict


def test_a_spread_on_its_way_out_is_not_said_to_persist():
    assert "still falling" in sis(1.2, time={"horizon": 4}).verdict
    assert "dies out in every run" in sis(2).verdict


def test_a_sweep_says_where_the_spread_persists_and_marks_the_threshold(tmp_path):
    result = sis(1, sweep={"model.recovery": [0.4, 0.5, 2]}, report=True)
    assert result.manifest["threshold"] == {"key": "model.recovery", "value": pytest.approx(1)}
    assert "persists at model.recovery 0.4 and 0.5;" in result.verdict
    assert "died out in every run at model.recovery 2." in result.verdict
    assert not result.points["verdict"].str.contains("reached").any()
    result.save(tmp_path)
    assert "dotted line is the epidemic threshold, at 1." in (tmp_path / "report.html").read_text()


def test_the_bundled_threshold_has_points_on_both_sides():
    overrides = {"replicates": 1, "time.horizon": 2}
    ratios = recspread.run("threshold", overrides=overrides).points["threshold_ratio"]
    assert ratios.min() < 0.9 < 1.1 < ratios.max()


def test_a_sweep_of_nothing_but_luck_says_so():
    seeding = {"strategies": "degree", "budget": 5}
    verdict = recspread.run(generated(seeding=seeding, sweep={"seed": [1, 2]})).verdict
    assert "may be noise" in verdict


def cocoon(strategies):
    overrides = {"data.synthetic.users": 800, "data.synthetic.items": 300, "items.top": 100}
    overrides |= {"time.horizon": "20 weeks", "seeding.strategies": strategies, "replicates": 5}
    return recspread.run("cocoon", overrides=overrides)


@pytest.mark.slow
def test_a_cocoon_run_says_whether_tastes_narrow():
    result = cocoon(["content", "random"])
    last = result.cocoon.query("measure == 'entropy' and time == time.max()")
    change = last.set_index("strategy")["difference"]["content"]
    assert result.verdict.startswith(f"Tastes narrow under content (−{-change:.2g}).")
    assert "wins" not in result.verdict
    assert cocoon(["random"]).verdict.startswith("No strategy clearly narrows tastes.")


def test_a_run_says_how_little_sparse_data_decides():
    plays = pd.DataFrame({"user": [*"abcd"], "item": "song"})
    members = pd.DataFrame({"user": [*"abcd", *map(str, range(46))]})
    changes = {"network": {"generator": "barabasi_albert"}, "items": {"top": 1}}
    changes["seeding"] = {"strategies": "popularity", "budget": "30%", "affinity": "uniform"}
    caveats = " ".join(run(data={"path": plays, "users": members}, **changes).manifest["caveats"])
    assert "only 4 of the 50 users (8.0%)" in caveats
    assert "generated, not observed" in caveats


def test_every_study_of_synthetic_data_says_so():
    settings = platform(replicates=2, fit={"backtest": False}, model={"beta0": 0.5})
    log = recspread.run(settings).events[["item", "user", "time"]]
    for result in recspread.fit(settings, log=log), recspread.cascades(settings, log=log):
        assert "The data is synthetic" in result.manifest["caveats"][0]


@pytest.mark.parametrize("keep_events", [0, 4000])
def test_the_half_time_is_of_new_adopters(keep_events):
    """Three users had the item, and the only other one adopts after a mean wait of 2 days."""
    result = run(
        replicates=4000 if not keep_events else 400,
        time={"horizon": "end"},
        network=edges("a-b b-c c-d"),
        data={"path": pd.DataFrame({"user": [*"abc"], "item": "song"})},
        seeding={"users": [], "history": "spreading", "affinity": "uniform"},
        keep_events=keep_events,
    )
    half_time = result.summary.set_index("measure").loc["half_time"]
    assert half_time["mean"] == pytest.approx(2, abs=3 * half_time["se"])
    assert half_time["se"] < 0.15
    assert "Reach includes 3 users per item who had it before" in result.verdict


def halves(**changes):
    """Two groups of 20 users without friends, who adopt from outside."""
    users = pd.DataFrame({"user": range(40), "half": [1, 2] * 20, "fifth": [*range(5)] * 8})
    changes = {"model": {"beta0": 0, "outside": 0.3}, "group_by": "user.half"} | changes
    seeding = {"users": []}
    return run(
        replicates=30, network=edges("0-1"), data={"users": users}, seeding=seeding, **changes
    )


@pytest.mark.slow
def test_groups_are_called_best_and_worst_served_only_beyond_the_noise(tmp_path):
    alike = [halves(group_by="user.fifth", seed=seed).equity for seed in range(40)]
    assert pd.concat(alike)["significant"].mean() <= 0.1
    halves(report=True).save(tmp_path)
    assert "and the lowest group is within the noise" in (tmp_path / "report.html").read_text()
    receptiveness = {"by": "user.half", "values": {1: 0.5}}
    unlike = halves(model={"beta0": 0, "outside": 0.3, "receptiveness": receptiveness})
    assert unlike.equity[["best", "worst", "significant"]].to_numpy().tolist() == [["2", "1", True]]


def test_users_grouped_at_random_are_not_called_unequal_however_many_the_replicates():
    labels = np.random.default_rng(0).integers(0, 3, (300, 40))
    users = pd.DataFrame(labels).add_prefix("die").assign(user=range(300))
    changes = {"data": {"users": users}, "group_by": [f"user.die{at}" for at in range(40)]}
    changes["seeding"] = {"strategies": "degree", "budget": 5}
    equity = recspread.run(generated(replicates=300, **changes)).equity
    assert (equity["gap"] > 3 * equity["se"]).mean() > 0.6
    assert equity["significant"].mean() <= 0.1


def test_a_run_in_which_nothing_spread_says_so():
    assert "Nothing spread" in recspread.run(generated(model={"beta0": 0})).verdict
    assert "Nothing spread" not in recspread.run(generated()).verdict


def test_intervals_stay_in_the_possible_range():
    seeding = {"strategies": ["random", {"kind": "random", "name": "again"}], "budget": 1}
    results = [recspread.run(scenario(replicates=3, seed=s, seeding=seeding)) for s in range(6)]
    summary = pd.concat(result.summary for result in results)
    reach = summary[summary["measure"] == "reach"]
    assert (reach["se"] > 0).any()
    assert (reach["low"].min(), reach["high"].max()) == (1, 2)
    are_differences = summary["measure"].isin(["extra", "word_of_mouth"])
    assert summary.loc[~are_differences, "low"].min() == 0
    assert summary.query("measure in ('S', 'I', 'half_time')")["high"].max() == 2
