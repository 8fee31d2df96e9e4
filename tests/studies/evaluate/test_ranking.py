from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from recspread.recommenders import Interactions
from recspread.studies.evaluate import ranking
from recspread.studies.evaluate.ranking import Ranker


def interactions(matrix):
    users, items = (pd.DataFrame(index=pd.Index([*map(str, range(n))])) for n in matrix.shape)
    return Interactions(
        sparse.csr_array(matrix * 1.0), sparse.csr_array((len(items), 0)), users, items
    )


class ByItem:
    def __init__(self, table):
        self.table, self.calls = table, Counter()

    def score(self, item):
        self.calls[item] += 1
        return self.table[:, item]


class ByTable(ByItem):
    largest = 0

    def scores(self, users, items):
        self.largest = max(self.largest, len(users) * len(items))
        return self.table[np.ix_(users, items)]


@pytest.mark.parametrize("kind", [ByItem, ByTable])
def test_lists_are_a_full_sort_of_the_unseen_items(kind, monkeypatch):
    monkeypatch.setattr(ranking, "SCORES_AT_ONCE", 200)
    random = np.random.default_rng(0)
    seen, scores, users = (
        random.random((50, 40)) < 0.4,
        random.normal(size=(50, 40)),
        np.arange(3, 50, 2),
    )
    seen[3, 2:] = True
    order = np.argsort(np.where(seen, np.inf, -scores))
    expected = np.where(np.take_along_axis(seen, order, axis=1), -1, order)[users, :8]
    lists = Ranker(interactions(seen), users, seed=0).lists(recommender := kind(scores), 8)
    assert lists.tolist() == expected.tolist()
    assert lists[0, -1] == -1
    if kind is ByItem:
        assert recommender.calls == dict.fromkeys(range(40), 1)
    else:
        assert 0 < recommender.largest <= 200
        assert not recommender.calls


def test_ties_are_settled_fairly_and_not_by_blocks_or_length(monkeypatch):
    ranker = Ranker(interactions(np.zeros((4000, 10))), np.arange(4000), seed=0)
    scores = np.zeros((4000, 10))
    scores[:, 4] = 1
    lists = ranker.lists(ByTable(scores), 3)
    assert (lists[:, 0] == 4).all()
    assert np.delete(np.bincount(lists[:, 1]), 4) / 4000 == pytest.approx(1 / 9, abs=0.018)
    monkeypatch.setattr(ranking, "SCORES_AT_ONCE", 9000)
    assert np.array_equal(ranker.lists(ByItem(scores), 10)[:, :3], lists)
    assert np.mean(ranker.lists(ByTable(scores), 3, stream=1)[:, 1] == lists[:, 1]) < 0.15
