"""`replicates: auto` stops when the intervals are tight, and they still hold what they claim."""

import re

import numpy as np
import pandas as pd
import pytest

import recspread

from support import EFFORT, assert_same_tables, generated

STAR = pd.DataFrame({"source": "hub", "target": [f"leaf {at}" for at in range(60)]})


def replicates_of(result):
    return result.runs["replicate"].nunique()


def margin_of(result):
    lead = result.comparison.query("measure == 'reach'").iloc[0]
    return (
        (lead["high"] - lead["low"]) / 2 / result.summary.query("measure == 'reach'")["mean"].max()
    )


def test_it_stops_soon_after_the_precision_is_met_and_replays(tmp_path):
    result = recspread.run(generated(replicates="auto"), tmp_path)
    assert 0.0075 < margin_of(result) <= 0.01
    assert result.scenario["replicates"] == replicates_of(result) > 100
    assert_same_tables(recspread.run(tmp_path / "scenario.yaml"), result)
    looser = recspread.run(generated(), overrides={"replicates.precision": "3%"})
    assert margin_of(looser) <= 0.03
    assert replicates_of(looser) < replicates_of(result) / 4


def test_at_the_cap_it_says_how_far_it_got():
    result = recspread.run(generated(replicates={"precision": "0.1%", "most": 300}))
    assert replicates_of(result) == 300
    caveat = result.manifest["caveats"][0]
    assert f"margin is {100 * margin_of(result):.2g}% of the reach, where 0.1% is wanted" in caveat


def test_progress_shows_the_margin_closing_in(capsys):
    recspread.run(generated(replicates="auto"), progress=True)
    shown = " ".join(capsys.readouterr().err.split())
    margins = [float(margin) for margin in re.findall(r"margin is ([\d.]+)%", shown)]
    assert margins[0] > 1 >= margins[-1]
    assert shown.endswith("within the 1% wanted.")


def test_a_sweep_goes_on_until_its_noisiest_point_is_precise():
    scenario = generated(replicates={"precision": "3%"})
    result = recspread.run(scenario | {"sweep": {"model.beta0": [0.08, 5]}})
    alone = recspread.run(scenario, overrides={"model.beta0": 0.08})
    assert replicates_of(result) >= 0.8 * replicates_of(alone)
    assert result.runs.groupby("model.beta0").size().nunique() == 1


@pytest.mark.slow
def test_hold_outs_grow_with_the_replicates_unless_they_are_given():
    rng = np.random.default_rng(0)
    plays = pd.DataFrame({"user": rng.integers(0, 150, 1500), "item": rng.zipf(1.5, 1500) % 40})
    changes = {"data": {"path": plays}, "items": {"top": 2}, "replicates": {"most": 300}}
    scenario = generated(network={"generator": "barabasi_albert"}, **changes)
    assert recspread.run(scenario).runs["split"].nunique() == 30
    given = recspread.run(scenario, overrides={"seeding.splits": 4})
    assert given.runs["split"].nunique() == 4
    assert replicates_of(given) == 100
    assert "More replicates would not help" in given.manifest["caveats"][0]


def test_other_studies_take_the_usual_number():
    result = recspread.fidelity(generated(replicates="auto", fidelity={"steps": [1]}))
    assert result.scenario["replicates"] == 100


@pytest.mark.parametrize(
    ("replicates", "key"),
    [
        ("atuo", "or `auto`"),
        ({"precision": 1}, "mean 1%"),
        ({"precison": 0.1}, "precision"),
        (0, "equal to 1"),
    ],
)
def test_mistakes_are_named(replicates, key):
    with pytest.raises(recspread.InputError, match=key):
        recspread.run(generated(replicates=replicates))


@pytest.mark.slow
@pytest.mark.statistical
@pytest.mark.parametrize(("chance", "precision"), [(0.3, "8%"), (0.01, "20%")])
def test_the_interval_holds_the_true_mean_even_if_outbreaks_are_rare(chance, precision):
    """The seed wins a star's hub by chance, and the hub then wins every leaf."""
    edges = pd.concat(
        [STAR.assign(weight=1), pd.DataFrame([["seed", "hub", chance]], columns=[*STAR, "weight"])]
    )
    scenario = generated(
        network=edges,
        model={"kind": "ic", "probability": 1},
        seeding={"users": "seed"},
        replicates={"precision": precision},
        keep_events=0,
    )
    trials, held = 150 * EFFORT, 0
    for seed in range(trials):
        reach = recspread.run(scenario | {"seed": seed}).summary.query("measure == 'reach'").iloc[0]
        held += reach["low"] <= 1 + 61 * chance <= reach["high"]
    assert held / trials >= 0.945 - 2.5 * (0.05 * 0.95 / trials) ** 0.5


@pytest.mark.slow
@pytest.mark.statistical
def test_equal_strategies_win_no_more_often_for_stopping_by_precision():
    strategies = [{"kind": "random", "name": name} for name in "ab"]
    scenario = generated(
        seeding={"strategies": strategies, "budget": 5},
        replicates={"precision": "8%"},
        keep_events=0,
    )
    trials = 150 * EFFORT
    wins = sum(
        bool(recspread.run(scenario | {"seed": s}).manifest["winner"]) for s in range(trials)
    )
    assert wins / trials <= 0.05 + 2.5 * (0.05 * 0.95 / trials) ** 0.5
