"""The closed loop, against a plain replay of its own events."""

import threading

import numpy as np
import pandas as pd
import pytest

import recspread
from recspread import InputError
from recspread.common.progress import Progress
from recspread.runs.preview import preview
from recspread.scenarios.loading import load_scenario

from support import assert_same_tables, generated, platform

USERS, ITEMS = 60, list("abcdef")
RNG = np.random.default_rng(3)
TASTE = RNG.random((USERS, len(ITEMS)))
LOG = pd.DataFrame(np.argwhere(RNG.random(TASTE.shape) < 0.25), columns=["user", "item"])
LOG = LOG.assign(user=LOG["user"].map("u{:02}".format), item=LOG["item"].map(ITEMS.__getitem__))
EVERYONE = [f"u{user:02}" for user in range(USERS)]
RING = pd.DataFrame({"source": EVERYONE, "target": np.roll(EVERYONE, 1)})


class Trending:
    """Has only the two methods, so each round is a new fit. No scores tie."""

    def fit(self, data):
        self.popularity = data.popularity

    def score(self, item):
        return self.popularity[item] + 6 * TASTE[:, item]


class Counting(Trending):
    """Learns of adoptions only from the pairs that it is handed."""

    def update(self, data, users, items):
        assert data.matrix[users, items].all()
        self.popularity = self.popularity + np.bincount(items, minlength=len(ITEMS))


def looped(strategies, rounds="day", keys=None, **seeding):
    seeding = {"strategies": strategies, "rounds": rounds, "affinity": "uniform"} | seeding
    model = {"beta0": 1.5, "receptiveness": 0.4}
    settings = {"network": RING, "data": LOG, "items": ITEMS, "model": model, "replicates": 1}
    return generated(time={"horizon": 4}, seeding=seeding, **settings) | (keys or {})


@pytest.mark.parametrize("history", ["inert", "spreading"])
@pytest.mark.parametrize("limit", [{"lists": 1}, {"lists": 2}, {"budget": 7}])
@pytest.mark.parametrize("recommender", [Trending, Counting])
def test_each_round_shows_the_best_of_what_is_left_after_learning(recommender, limit, history):
    result = recspread.run(looped([recommender()], history=history, **limit))
    events, seeds = result.events.query("strategy != 'none'"), result.seeds
    assert events["source"].notna().sum() > 10

    def table(rows):
        marks = pd.crosstab(rows["user"], rows["item"]).reindex(index=EVERYONE, columns=ITEMS)
        return marks.fillna(0).to_numpy() > 0

    for day in range(4):
        had = table(LOG) | table(events[events["time"] < day])
        scores = had.sum(axis=0) + 6 * TASTE
        scores[had | table(seeds[seeds["time"] < day])] = -np.inf
        axis = int("lists" in limit)
        ranks = (-scores).argsort(axis).argsort(axis)
        expected = (ranks < max(limit.values())) & (scores > -np.inf)
        assert np.array_equal(table(seeds[seeds["time"] == day]), expected)
    assert set(seeds["time"]) <= {0, 1, 2, 3}
    assert result.runs["shown"].sum() == len(seeds)
    assert result.runs["seeds"].sum() == seeds["accepted"].sum()


@pytest.mark.parametrize("model", [{}, {"kind": "sir", "recovery": 1, "never": 0.2}])
def test_a_single_round_is_a_launch(model):
    keys = {"replicates": 5, "model": {"beta0": 1.5, "receptiveness": 0.4} | model, "cocoon": {}}
    once, plain = (
        recspread.run(looped([Trending()], rounds, keys, lists=2))
        for rounds in ({"every": 1, "until": 0}, None)
    )
    assert_same_tables(once, plain)


def test_threads_dispatch_and_queues_change_nothing():
    seeding = {"strategies": ["collaborative", "als", "random"], "lists": 1, "rounds": "2 days"}
    scenario = platform(seeding=seeding, items={"top": 8}, replicates=3, group_by="user.city")
    first = recspread.run(scenario, threads=1)
    assert_same_tables(first, recspread.run(scenario, threads=3, overrides={"dispatch": "each"}))
    assert_same_tables(first, recspread.run(scenario, overrides={"keep_exposures": True}))


def test_a_schedule_hands_over_to_a_recommender_that_knows_all_so_far():
    phases = ["degree", {"kind": "none", "from": 1}, {"recommender": Counting(), "from": "2 days"}]
    refitting = [*phases[:2], {"recommender": Trending(), "from": 2}]
    result = recspread.run(
        looped([{"schedule": phases}, {"schedule": refitting}], budget=USERS // 9)
    )
    shown = dict(list(result.seeds.groupby("strategy")))
    first, second = (shown[f"degree, then none, then {name}"] for name in ("Counting", "Trending"))
    assert set(first["time"]) == {0, 2, 3}
    assert first.iloc[:, 1:].to_numpy().tolist() == second.iloc[:, 1:].to_numpy().tolist()


def test_visitors_are_shared_and_ties_are_drawn_fairly():
    rounds, keys = {"every": "12 hours", "active": "25%"}, {"replicates": 20, "keep_events": 20}
    keys |= {"model": {"beta0": 0}, "time": {"horizon": 1}, "data": None}
    seeds = recspread.run(looped(["random", "degree"], rounds, keys, lists=1)).seeds
    visits = seeds.groupby(["replicate", "time", "user"]).size()
    assert set(visits) == {2}
    assert len(visits) == pytest.approx(20 * 2 * USERS / 4, abs=4 * 21)
    assert seeds["item"].value_counts().to_numpy() == pytest.approx(len(seeds) / 6, abs=4 * 13)


def test_an_item_is_shown_from_the_first_round_after_its_launch():
    keys = {"items": ["a", {"id": "b", "launch": 1.5}]}
    seeds = recspread.run(looped(["popularity"], keys=keys, budget=3)).seeds
    assert seeds.groupby("item")["time"].min().to_dict() == {"a": 0, "b": 2}


def test_check_shows_the_first_round():
    found = preview(load_scenario(looped(["collaborative"], budget=7)), Progress())
    assert found.seeds["shown"].to_dict() == {"collaborative": 7, "none": 0}
    assert found.seeds["seeds"]["collaborative"] == pytest.approx(7 * 0.4)


class Locked(Trending):
    def __init__(self):
        self.lock = threading.Lock()


class Broken(Trending):
    def score(self, item):
        return np.full(USERS, np.nan)


class Overlong(Trending):
    def score(self, item):
        return np.arange(USERS + 5)


@pytest.mark.parametrize(
    ("scenario", "warning"),
    [
        (looped([{"schedule": ["random", {"kind": "degree", "from": 99}]}], budget=1), "A phase"),
        (looped(["random"], lists=3), "These rounds can show everyone every item"),
        (looped(["random"], budget="50%"), "These rounds can show everyone every item"),
    ],
)
def test_rounds_that_cannot_separate_strategies_are_pointed_out(scenario, warning):
    def is_said(keys):
        return warning in " ".join(recspread.run(keys).manifest["caveats"])

    assert is_said(scenario)
    assert not is_said(looped(["random"], budget=1))


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        (looped(["random"], "second", lists=1), "limit of 100,000 rounds"),
        (looped(["random"], keys={"time": {"horizon": "end"}}, lists=1), "horizon that is a time"),
        (looped(["random"], lists=1, affinity="own"), "one world"),
        (looped(["optimal"], budget=1), "spent once"),
        (looped([{"schedule": ["random"]}], None, lists=1), "schedule needs"),
        (looped([{"schedule": ["random", "degree"]}], lists=1), "later `from`"),
        (looped([{"kind": "random", "name": "none"}], lists=1), "kept for"),
        (looped([Locked()], lists=1), "deepcopy"),
        (looped([Broken()], lists=1), "finite"),
        (looped([Overlong()], lists=1), "Overlong: It must give 60 scores"),
        (looped(["random"], keys={"cocoon": {"categories": "item.mood"}}, lists=1), "item.mood"),
    ],
)
def test_what_cannot_loop_is_refused(scenario, message):
    with pytest.raises(InputError, match=message):
        recspread.run(scenario)
