"""With real interactions, a winner has to survive other rates and both backgrounds."""

import numpy as np
import pandas as pd
import pytest

import recspread

from support import generated, public_data
from support.tastes import dated, means

BOTH = ["collaborative", "degree"]


def lastfm(beta0, **seeding):
    folder = public_data("lastfm-2k")
    return {
        "replicates": 20,
        "time": {"horizon": "1 month"},
        "network": {"file": folder / "user_friends.dat"},
        "data": {"path": folder},
        "model": {"beta0": beta0, "decay": 0.1},
        "seeding": {"strategies": ["als", "degree"], "budget": "2%", "splits": 5, **seeding},
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [(0.3, {}), (0.03, {}), (0.3, {"background": 0}), (0.3, {"history": "spreading"})],
    ids=["typed rate", "a tenth of it", "no background", "history spreads"],
)
def test_no_setting_picks_the_winner_on_lastfm(keys):
    beta0, seeding = keys
    result = recspread.run(lastfm(beta0, **seeding))
    if beta0 == 0.03:  # Four times this rate is just past the crossing.
        assert result.manifest["winner"] != "degree"
    else:
        assert result.manifest["winner"] is None
        assert "No winner" in result.verdict


@pytest.mark.slow
@pytest.mark.parametrize("beta0", [0.005, 0.03])
def test_a_lead_that_changes_hands_is_no_win_and_the_crossing_is_real(beta0, tmp_path):
    def keys(rate):
        return dated(BOTH, rate, background=0.15)

    result = recspread.run(keys(beta0) | {"report": True}, out=tmp_path)
    assert result.manifest["winner"] is None
    assert (tmp_path / "figures/sensitivity.png").exists()
    crossing = float(result.verdict.split("beta0 ≈ ")[1].split("/day")[0])
    below, above = (means(recspread.run(keys(crossing * f)), "reach") for f in (0.7, 1.4))
    assert (below.idxmax(), above.idxmax()) == ("collaborative", "degree")


@pytest.mark.parametrize(
    "model",
    [
        {"beta0": 0.05},
        {"kind": "sir", "beta0": 0.05, "recovery": 0.2},
        {"kind": "ic", "probability": 0.4},
    ],
)
def test_each_row_of_the_sensitivity_is_a_run_of_its_own(model):
    keys, key = dated(BOTH, splits=2) | {"model": model}, list(model)[len(model) > 1]
    table = recspread.run(keys).sensitivity
    assert table[key].agg(["min", "max"]).tolist() == [0, min(4 * model[key], 1)]
    strongest = table[(table[key] == table[key].max()) & (table["background"] == "0")]
    alone = recspread.run(
        keys, overrides={f"model.{key}": table[key].max(), "seeding.background": 0}
    )
    assert strongest["mean"].tolist() == pytest.approx(means(alone, "reach").tolist())


def test_a_clearly_better_strategy_still_wins_and_the_verdict_leads_with_a_ratio():
    result = recspread.run(dated(["collaborative", "random"], 0.003))
    reach = means(result, "reach")
    assert result.manifest["winner"] == "collaborative"
    assert f"wins: it added {reach['collaborative'] / reach['random']:.2f} times" in result.verdict
    assert "typed, not fitted" in result.verdict
    assert "adopts without a campaign was assumed" in result.verdict


@pytest.mark.slow
def test_only_the_fits_range_is_tried_and_counts_need_a_take_up_too():
    keys = dated(BOTH, 0.002, take_up=0.05) | {"estimated": {"low": 0.001, "high": 0.003}}
    result = recspread.run(keys)
    assert result.sensitivity["beta0"].agg(["min", "max"]).tolist() == pytest.approx([0.001, 0.003])
    assert "rests on fitted rates" in result.verdict
    assert "users per item" in result.verdict
    assert "given take-up of 5%" in result.manifest["caveats"][0]
    for change in {"seeding.take_up": None}, {"model.beta0": 0.004}:
        assert "times as many" in recspread.run(keys, overrides=change).verdict


def test_a_lead_that_needs_word_of_mouth_wins_only_if_the_fit_established_it():
    keys = generated(seeding={"strategies": ["degree", "random"], "budget": 5}, replicates=40)
    proven, unproven = (recspread.run(keys | {"estimated": {"low": low}}) for low in (0.01, 0))
    assert (proven.manifest["winner"], unproven.manifest["winner"]) == ("degree", None)
    assert unproven.verdict.startswith("No winner: the lead of degree rests on word of mouth")
    accurate = dated(["collaborative", "random"], 0.003) | {"estimated": {"low": 0}}
    assert recspread.run(accurate).manifest["winner"] == "collaborative"


def test_a_profit_says_how_far_the_take_up_may_be_off():
    result = recspread.run(dated(["random"], budget=300, take_up=0.5, value=2, cost=0.5))
    share = 0.5 * 300 / (2 * means(result, "extra").item())
    assert f"take-up of 50% as exact. With {share:.0%} of the extra adoptions" in result.verdict


@pytest.mark.parametrize("take_up", [0.01, 0.6])
@pytest.mark.parametrize("background", [None, 0])
def test_take_up_is_the_share_of_randomly_shown_users_who_accept(take_up, background):
    keys = dated(["random"], budget=300, take_up=take_up, background=background)
    result = recspread.run(keys | {"replicates": 100})
    assert means(result, "seeds").item() / 300 == pytest.approx(take_up, rel=0.07)


def test_a_fitted_rate_is_that_of_the_average_user():
    keys = dated(["none"], budget=None) | {
        "model": {"beta0": 0, "outside": 1e-4},
        "replicates": 500,
    }
    typed, fitted = (recspread.run(keys | more) for more in ({}, {"estimated": {}}))
    expected = 30 * 1e-4 * means(fitted, "eligible").item()
    assert means(fitted, "reach").item() == pytest.approx(expected, rel=0.07)
    assert means(typed, "reach").item() < 0.2 * expected


def test_in_a_defined_world_the_winner_stays_and_a_crossing_is_added():
    """A star's centre reaches 6 users at once, and a path's end 60 in the long run."""
    pairs = [(0, leaf) for leaf in range(1, 7)] + [(user, user + 1) for user in range(10, 70)]
    strategies = [{"users": [0], "name": "centre"}, {"users": [10], "name": "end"}]
    network = np.array(pairs)
    keys = generated(network=pd.DataFrame(network, columns=["source", "target"]), replicates=200)
    keys |= {"model": {"beta0": 1}, "time": {"horizon": 20}, "seeding": {"strategies": strategies}}
    result = recspread.run(keys)
    assert result.manifest["winner"] == "end"
    crossing = float(result.verdict.split("centre leads")[1].split("/day")[0].split()[-1])
    assert crossing == pytest.approx(6 / 20, rel=0.1)
