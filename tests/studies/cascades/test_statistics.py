"""Adoption curves and success rates, against known answers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import recspread
from recspread.studies.cascades.statistics.proportions import wilson_interval
from recspread.studies.cascades.statistics.success import regression_table

from support import edges, scenario


def curve(result, by, columns=("count", "at_risk", "adopted")):
    table = result.tables["adoption"]
    return table[table["by"] == by][list(columns)].to_numpy().tolist()


def test_users_are_at_risk_only_at_counts_that_they_spent_time_at(study):
    # u goes through 1 and 3 and adopts, v adopts at 1, w stays at 2, and b and c tie.
    network = edges("a-u b-u c-u a-v b-v b-w c-w b-c")
    result = study("x a 0, x v 1, x b 2, x c 2, x u 3", network=network)
    assert curve(result, "friends") == [[1, 3, 2], [2, 1, 0], [3, 1, 1]]


def test_recommendations_count_within_an_item_and_repeats_across_items(study):
    result = study(
        "x a 0, x b 0, x u 3, y a 0, y u 9",
        "x a u 1, x b u 2, x a u 4, x a v 1, x b v 1, y a u 5",
    )
    assert curve(result, "recommendations") == [[1, 2, 1], [2, 2, 1]]
    assert curve(result, "repeats") == [[1, 4, 1], [3, 1, 1]]


def fans(most, each):
    """Seeds s1, s2, ..., and for each k some users who follow the first k of them."""
    pairs = [
        f"s{seed}-{k}.{user}"
        for k in range(1, most + 1)
        for user in range(each)
        for seed in range(1, k + 1)
    ]
    return {"file": edges(" ".join(pairs)), "directed": True}


def assert_near(result, by, chance):
    rows = curve(result, by, ["count", "at_risk", "probability"])
    assert len(rows) == 4
    for count, cases, found in rows:
        wanted = chance(count)
        assert abs(found - wanted) < 4 * np.sqrt(wanted * (1 - wanted) / cases)


def test_friends_who_adopt_together_each_get_a_try():
    keys = {"network": fans(4, 500), "seeding": {"users": ["s1", "s2", "s3", "s4"]}}
    model = {"kind": "ic", "probability": 0.2}
    result = recspread.cascades(scenario(**keys, model=model, replicates=5))
    assert curve(result, "friends", ["at_risk"]) == [[2500]] * 4
    assert_near(result, "friends", lambda k: 1 - 0.8**k)


def test_friends_who_adopt_a_day_apart_add_their_hazards():
    seeds = pd.DataFrame({"user": ["s1", "s2", "s3", "s4"], "time": range(4)})
    pairs = " ".join(f"{seed}-{user}" for seed in seeds["user"] for user in range(2000))
    keys = {"network": {"file": edges(pairs), "directed": True}, "seeding": {"file": seeds}}
    keys |= {"model": {"beta0": 0.15}, "time": {"horizon": 4}}
    result = recspread.cascades(scenario(**keys, replicates=5))
    assert_near(result, "friends", lambda k: 1 - np.exp(-0.15 * k))


def test_recommendations_that_wear_out(study):
    chances = 0.4 / np.arange(1, 5)
    succeeds = np.random.default_rng(2).random((4000, 4)) < chances
    users = np.flatnonzero(succeeds.any(axis=1))
    adoptions = pd.DataFrame({"user": [-1, *users], "time": [0, *succeeds[users].argmax(1) + 0.5]})
    user, time = np.indices(succeeds.shape).reshape(2, -1)
    result = study(adoptions, pd.DataFrame({"source": -1, "user": user, "time": time}))
    for by in "recommendations", "repeats":
        assert_near(result, by, lambda k: 0.4 / k)


@pytest.mark.parametrize(("successes", "trials"), [(0, 7), (3, 10), (40, 40)])
def test_intervals_are_wilsons(successes, trials):
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    assert list(wilson_interval(successes, trials).values()) == pytest.approx(expected, abs=1e-12)


def test_the_regression_agrees_with_scipy_and_drops_terms_that_say_nothing():
    random = np.random.default_rng(3)
    price = pd.Series(random.uniform(1, 50, 60))
    successes = random.binomial(1000, 0.02 * price**0.5) * (price.index > 0)
    totals = pd.DataFrame({"recommendations": 1000, "successes": successes})
    totals = totals.assign(senders=3, recipients=900)
    table = regression_table(totals, pd.DataFrame({"price": price, "twice": 2 * price}))
    line = stats.linregress(np.log(price[1:]), np.log(successes[1:] / 1000))
    assert table["term"].tolist() == ["constant", "ln(price)"]
    assert table["coefficient"].tolist() == pytest.approx([line.intercept, line.slope])
    assert table["se"].tolist() == pytest.approx([line.intercept_stderr, line.stderr])
    slope = table.iloc[1]
    assert slope[["r_squared", "items"]].tolist() == pytest.approx([line.rvalue**2, 59])
    assert slope["low"] < 0.5 < slope["high"]


def test_success_is_grouped_by_the_attributes_that_are_text(study):
    items = pd.DataFrame({"item": ["x", "y"], "kind": "book", "code": [1, 2], "title": ["X", "Y"]})
    logs = "x a 0, x b 1, y a 0, z a 0", "x a b 1, x a c 1, y a b 1, z a b 1"
    rates = study(*logs, data={"items": items}).tables["success"].set_index(["by", "group"])["rate"]
    assert rates["item.kind"].to_dict() == {"(unknown)": 0, "book": 1 / 3}
    assert set(rates.index.levels[0]) == {"all", "item.kind", "item"}
    chosen = study(*logs, data={"items": items}, cascades={"categories": "item.code"})
    assert set(chosen.tables["success"]["by"]) == {"all", "item.code", "item"}
    assert "No regression was fitted" in " ".join(chosen.manifest["caveats"])
