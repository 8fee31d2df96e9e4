"""The served model and its queue, against plain answers."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from recspread.common.shortlists import best_columns
from recspread.inputs.data import load_data
from recspread.inputs.synthetic import music_platform
from recspread.recommenders import catalogue
from recspread.scenarios.schema.sources import DataSource
from recspread.serving.batching import RequestBatcher, UnavailableError
from recspread.serving.messages import Interaction
from recspread.serving.model import LiveRecommender
from recspread.serving.scale import Scale
from recspread.serving.state import open_state

DATA = music_platform(60, 40, 15, seed=1)[0]


class Overlap:
    """A plug-in with only the two methods."""

    def fit(self, data):
        self.data = None
        self.pause(data)
        self.data, self.table = data, (data.matrix @ data.matrix.T @ data.matrix).toarray()

    def pause(self, data):
        """In the middle of a fit."""

    def score(self, item):
        return self.table[: len(self.data.users), item]


class Updating(Overlap):
    fits = 0

    def fit(self, data):
        self.fits += 1
        super().fit(data)

    def update(self, data, users, items):
        assert data.matrix.shape == self.data.matrix.shape
        super().fit(data)


def fitted(recommender, posted=()):
    model = LiveRecommender(recommender, DATA, Scale.of(DATA, None))
    model.fit(posted)
    return model


@pytest.fixture
def batcher(tmp_path):
    with open_state(tmp_path / "state") as state, ThreadPoolExecutor(1) as thread:
        yield RequestBatcher(fitted(Overlap()), state, thread, lambda warning: None)


@pytest.mark.parametrize(("width", "count"), [(1, 3), (7, 10), (200, 1), (1003, 10), (1003, 100)])
@pytest.mark.parametrize("levels", [2, 10_000])
def test_the_best_columns_are_those_of_a_full_sort(width, count, levels):
    rng = np.random.default_rng(0)
    table, order = rng.integers(levels, size=(11, width)) - 5.0, rng.permutation(width)
    table[rng.random(table.shape) < np.linspace(0, 1, 11)[:, None]] = -np.inf
    for row, best in zip(table, best_columns(table, count, order), strict=True):
        ranked = sorted(np.flatnonzero(row > -np.inf), key=lambda at: (-row[at], order[at]))
        assert best.tolist() == ranked[:count]


@pytest.mark.parametrize("name", ["plug-in", "collaborative", "content"])
def test_lists_hold_the_best_scores_of_a_plain_fit(name):
    kind = catalogue.class_named(name) or Overlap
    (plain := kind()).fit(DATA)
    table = np.column_stack([plain.score(item) for item in range(len(DATA.items))])
    table[DATA.pairs["user"], DATA.pairs["item"]] = -np.inf
    answers = fitted(kind()).lists([(user, 5) for user in DATA.users])
    assert [answer.personal for answer in answers] == (DATA.activity > 0).tolist()
    for row, answer in zip(table, answers, strict=True):
        if answer.personal:
            assert answer.scores == pytest.approx(np.sort(row)[::-1][:5], rel=1e-4)
            assert answer.scores == pytest.approx(row[DATA.items.get_indexer(answer.items)], 1e-4)


def test_new_users_take_spare_rows_and_then_cost_one_fit(monkeypatch):
    monkeypatch.setattr("recspread.serving.model.FEWEST_SPARE_ROWS", 4)
    posted = [Interaction(user=f"new {n}", item=f"song {n}") for n in range(7)]
    model = fitted(Updating())
    for batch in posted[:3], posted[3:6], posted[6:]:
        model.learn(batch)
    assert model.recommender.fits == 2
    assert model.recommender.data.users[60:67].tolist() == [row.user for row in posted]
    wishes = [(row.user, 10) for row in posted]
    assert model.lists(wishes) == fitted(Overlap(), posted).lists(wishes)


def test_the_last_word_on_a_pair_counts():
    liked, disliked = (Interaction(user="new", item="song 1", rating=r) for r in (1, 0))
    model = fitted(Overlap(), [disliked, liked])
    assert model.recommender.data.matrix[60, 1] == 1
    model.learn([disliked])
    assert model.recommender.data.matrix[60, 1] == 0


@pytest.mark.parametrize(
    ("column", "values", "min_rating"),
    [
        ("rating", [0, 0.5, 0.51, 1], None),
        ("rating", [0.5, 3, 3.01, 4], None),
        ("rating", [1, 5.5, 5.51, 9], None),
        ("rating", [-2, 0, 0.01, 2], None),
        ("rating", [1, 1.99, 2, 5], 2),
        ("rating", [10, 69, 70, 98], 70),
        ("plays", [0, 1, 2, 500], None),
        ("plays", [0, 2, 3, 500], 3),
    ],
)
def test_a_posted_rating_is_judged_as_the_same_row_in_the_data(column, values, min_rating):
    log = pd.DataFrame({"user": "ann", "item": list("abcd"), column: values})
    data = load_data(DataSource(path=log, min_rating=min_rating), 0).interactions
    scale = Scale.of(data, min_rating)
    assert list(map(scale.is_adoption, values)) == (data.popularity > 0).tolist()
    assert all(map(scale.holds, values))


def test_readers_wait_out_an_update_and_a_burst_costs_one_more(batcher):
    inside, may_go, fits = threading.Event(), threading.Event(), []
    batcher.model.recommender.pause = lambda data: (fits.append(1), inside.set(), may_go.wait(60))

    async def story():
        first = asyncio.create_task(batcher.post(Interaction(user="new", item="song 1")))
        await asyncio.to_thread(inside.wait, 60)
        burst = [batcher.post(Interaction(user=f"crowd {n}", item="song 2")) for n in range(50)]
        waiting = asyncio.gather(batcher.recommend("new", 5), first, *burst)
        await asyncio.sleep(0.05)
        was_acknowledged = first.done()
        may_go.set()
        return was_acknowledged, (await waiting)[0].personal

    assert asyncio.run(story()) == (False, True)
    assert (len(fits), batcher.model.posted) == (2, 51)


def test_a_failed_update_leaves_no_trace(batcher):
    def pause(data):
        if "trouble" in data.users:
            raise RuntimeError

    batcher.model.recommender.pause = pause

    async def story():
        await batcher.post(Interaction(user="new", item="song 1"))
        before = await batcher.recommend("new", 5)
        with pytest.raises(UnavailableError):
            await batcher.post(Interaction(user="trouble", item="song 1"))
        assert await batcher.recommend("new", 5) == before

    asyncio.run(story())
    assert (batcher.model.posted, batcher.fault) == (1, None)


def test_a_model_that_cannot_be_restored_is_never_read(batcher):
    batcher.model.recommender.pause = lambda data: 1 / 0
    with pytest.raises(UnavailableError):
        asyncio.run(batcher.post(Interaction(user="new", item="song 1")))
    with pytest.raises(UnavailableError, match="Restart"):
        asyncio.run(batcher.recommend("nobody", 5))


def test_a_date_in_the_future_is_refused_however_late_the_log_ends():
    data = replace(DATA, pairs=DATA.pairs.assign(time=100_000.0))
    model = LiveRecommender(Overlap(), data, Scale.of(data, None))

    def objection(time):
        return model.objection(Interaction(user="u", item=data.items[0], time=time))

    assert "in the future" in objection("2300-01-01")
    assert objection("2024-01-31") is None
    assert objection(100_001.0) is None
