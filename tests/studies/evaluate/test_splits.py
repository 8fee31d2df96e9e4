import numpy as np
import pandas as pd
import pytest

from recspread import InputError

from support import assert_same_tables

SPLITS = ["random", "folds", "time", "cold"]


class Spy:
    """Ranks by every trace of a pair that it can find, and records what it learns and is asked."""

    def __init__(self):
        self.fits, self.asked = [], []

    def fit(self, data):
        self.data = data
        self.traces = (data.matrix + data.by_item.T + data.ratings).toarray()
        self.traces[data.pairs["user"], data.pairs["item"]] += 1
        self.fits.append(self.pairs(*np.nonzero(self.traces)))

    def score(self, item):
        return self.traces[:, item]

    def predict(self, users, items):
        self.asked.append(self.pairs(users, items))
        return self.data.ratings.toarray()[users, items]

    def pairs(self, users, items):
        return set(
            zip(map(int, self.data.users[users]), map(int, self.data.items[items]), strict=True)
        )


def pairs(rows):
    return set(zip(rows["user"], rows["item"], strict=True))


def spied(evaluate, **settings):
    evaluate(spy := Spy(), **settings)
    return spy


def values(result):
    return result.evaluation.set_index(["recommender", "metric"])["value"]


@pytest.mark.parametrize("split", SPLITS)
def test_nothing_held_out_can_be_found_in_training(evaluate, log, split):
    found = values(evaluate(spy := Spy(), "popularity", split=split))
    for seen, asked in zip(spy.fits, spy.asked, strict=True):
        assert asked
        assert seen == pairs(log) - asked
    assert found["Spy", "mae"] > 2
    assert found["Spy", "recall@10"] < 0.3


def test_the_spy_would_notice_a_leak(evaluate, monkeypatch):
    monkeypatch.setattr("recspread.recommenders.Interactions.keeping", lambda data, _: data)
    assert values(evaluate(Spy()))["Spy", "mae"] == 0


@pytest.mark.parametrize("split", ["random", "time", "cold"])
def test_validation_neither_trains_nor_tests_on_the_test_part(evaluate, split):
    test, validation = (spied(evaluate, split=split, validation=flag) for flag in (False, True))
    assert validation.fits[0] | validation.asked[0] == test.fits[0]
    assert not validation.fits[0] & validation.asked[0]
    assert len(validation.asked[0]) / len(test.fits[0]) == pytest.approx(0.2, abs=0.04)


def test_folds_test_every_row_once_and_the_first_is_the_random_split(evaluate, log):
    asked = spied(evaluate, split="folds").asked
    assert len(asked) == 5
    assert sorted(pair for fold in asked for pair in fold) == sorted(pairs(log))
    assert asked[0] == spied(evaluate, split="random").asked[0]
    assert asked[0] != spied(evaluate, split="random", seed=1).asked[0]


def test_time_holds_out_each_users_last_fifth_by_time_then_item(evaluate, log):
    histories = log.sort_values(["time", "item"]).groupby("user")
    expected = pd.concat(rows.tail(len(rows) // 5) for _, rows in histories)
    assert spied(evaluate, split="time").asked[0] == pairs(expected)


def test_rows_with_no_time_are_never_the_latest(evaluate, log):
    undated = log.assign(time=log["time"].where(log["user"] != 7))
    asked = spied(evaluate, split="time", data={"path": undated}).asked[0]
    assert {user for user, _ in asked} == set(range(120)) - {7}


def test_cold_users_are_a_fifth_of_those_in_both_domains_and_keep_their_source(evaluate, log):
    source = log[log["user"] >= 20].assign(user=lambda rows: rows["user"] + 20)
    spy = spied(evaluate, split="cold", data={"source": {"path": source}})
    cold = {user for user, _ in spy.asked[0]}
    assert len(cold) == 16
    assert cold < set(range(40, 120))
    assert spy.asked[0] == pairs(log[log["user"].isin(cold)])
    assert len(spy.data.source.pairs) == len(source)
    assert len({user for user, _ in spied(evaluate, split="cold").asked[0]}) == 24


def test_the_cold_users_of_the_data_are_tested_by_default_and_never_trained_on(evaluate, log):
    data = {"source": {"path": log.assign(item=log["item"] + 1000)}, "cold": 0.3}
    cold, warm = spied(evaluate, data=data), spied(evaluate, data=data, split="random")
    marked = cold.data.users[cold.data.user_attributes["cold"] == "yes"].astype(int)
    assert cold.asked[0] == pairs(log[log["user"].isin(marked)])
    assert warm.fits[0] | warm.asked[0] == cold.fits[0]


def test_the_cap_leaves_the_training_part_alone(evaluate):
    full, capped = spied(evaluate), spied(evaluate, max_users=25)
    users = {user for user, _ in capped.asked[0]}
    assert len(users) == 25
    assert capped.asked[0] == {pair for pair in full.asked[0] if pair[0] in users}
    assert capped.fits == full.fits


@pytest.mark.parametrize("split", SPLITS)
def test_the_order_of_the_file_changes_nothing(evaluate, log, split):
    first, second = (
        evaluate("collaborative", "bias", "random", split=split, max_users=50, data={"path": rows})
        for rows in (log, log.sample(frac=1, random_state=0))
    )
    assert_same_tables(first, second, set(first.tables) - {"evaluation_times"})


def test_the_default_is_by_time_where_the_times_allow_it(evaluate, log):
    logs = [log, log.drop(columns="time"), log.assign(time=3), log.groupby("user").head(4)]
    found = [evaluate("popularity", data={"path": rows}).manifest["split"] for rows in logs]
    assert found == ["time", "random", "random", "random"]


def test_a_split_by_time_says_why_there_are_no_times(evaluate, log):
    with pytest.raises(InputError, match=r"evaluation\.split: .*needs times.*data\.columns"):
        evaluate("popularity", split="time", data={"path": log.drop(columns="time")})
    with pytest.raises(InputError, match=r"times were left out.*dates: day_first"):
        evaluate("popularity", split="time", data={"path": log.assign(time="01/02/2024")})
