"""Holds the tests that every recommender must pass. To run them on your own, with pytest:

class TestMine(RecommenderContract):
    def make(self):
        return Mine()

Testing a recommender
---------------------

Subclass ``RecommenderContract`` from ``recspread.recommenders.contract``, give it a method ``make``
that returns your recommender, and run pytest on the file. Set ``personalises = False`` if it need
not find each user's taste.

It checks cold users and items, no interactions, data without ratings, refits, threads, copies, that
the data is left unchanged, and the optional methods. It makes a small data set with planted tastes;
to use another, override the fixture ``data``.
"""

import pickle
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray
from pandas.testing import assert_frame_equal
from scipy.stats import rankdata

from recspread.common.arrays import Numbers
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.planted import planted_tastes
from recspread.recommenders.protocol import Recommender, item_scores, score_table, update


class RecommenderContract:
    """Override ``make``, and the fixture ``data`` if the recommender needs other data."""

    personalises = True
    """Set it to False if users of different tastes get the same order of items."""

    def make(self) -> Any:
        """Return a new recommender, with the same options and seed each time."""
        raise NotImplementedError("Override make() to return the recommender under test.")

    @pytest.fixture
    def data(self) -> Interactions:
        return planted_tastes()

    def fitted(self, data: Interactions) -> Any:
        recommender = self.make()
        assert isinstance(recommender, Recommender), "It needs fit(data) and score(item)."
        recommender.fit(data)
        return recommender

    def test_cold_users_and_items_get_finite_scores(self, data: Interactions) -> None:
        data = data.keeping(lambda users, items: (users > 0) & (items > 0))
        if data.source is not None:
            data = replace(data, source=data.source.keeping(lambda users, _: users > 0))
        assert np.ptp(_table(self.fitted(data), data)) > 0, "All scores are equal."

    def test_it_works_without_ratings_or_times(self, data: Interactions) -> None:
        source = replace(data.source, pairs=None) if data.source else None
        data = replace(data, pairs=None, source=source)
        assert np.ptp(_table(self.fitted(data), data)) > 0, "All scores are equal."

    def test_an_empty_log_gives_finite_scores(self, data: Interactions) -> None:
        data = data.keeping(lambda users, items: users < 0)
        _table(self.fitted(data), data)

    def test_a_new_fit_forgets_the_last(self, data: Interactions) -> None:
        other = data.over(data.users[::2])
        used = self.fitted(other)
        _answers(used, other)
        used.fit(data)
        assert_array_equal(_answers(used, data), _answers(self.fitted(data), data))

    def test_two_threads_get_the_same_scores(self, data: Interactions) -> None:
        with ThreadPoolExecutor(2) as pool:
            first, second = pool.map(self.fitted, [data, data])
        assert_array_equal(_answers(first, data), _answers(second, data))

    def test_the_data_is_left_unchanged(self, data: Interactions) -> None:
        earlier, users, items = _earlier(data)
        copies = deepcopy([earlier, data])
        recommender = self.fitted(earlier)
        _answers(recommender, earlier)
        update(recommender, data, users, items)
        _answers(recommender, data)
        for used, copy in zip([earlier, data], copies, strict=True):
            _assert_same(used, copy)

    def test_copies_give_the_same_scores_and_learn_apart(self, data: Interactions) -> None:
        earlier, users, items = _earlier(data)
        recommender = self.fitted(earlier)
        expected = _answers(recommender, earlier)
        for copy in pickle.loads(pickle.dumps(recommender)), deepcopy(recommender):
            assert_array_equal(_answers(copy, earlier), expected)
            update(copy, data, users, items)
        assert_array_equal(_answers(recommender, earlier), expected)

    def test_scores_agrees_with_score(self, data: Interactions) -> None:
        earlier, *pairs = _earlier(data)
        recommender, rng = self.fitted(earlier), np.random.default_rng(0)
        everyone, everything = np.arange(len(data.users)), np.arange(len(data.items))
        some = rng.choice(everyone, 9).repeat(2), rng.choice(everything, 7).repeat(2)
        asked = [(everyone, some[1]), (everyone[:1], everything), (everyone[:0], some[1]), some]
        for _ in "fitted", "updated":
            expected = _table(recommender, data)
            for users, items in asked:
                table = score_table(recommender, users, items, data.users)
                rounding = 1e-4 * np.abs(expected).max()
                assert_allclose(table, expected[np.ix_(users, items)], atol=rounding)
                table[:] = np.nan  # The table is the caller's to change.
            update(recommender, data, *pairs)

    def test_an_update_moves_scores_towards_a_new_fit(self, data: Interactions) -> None:
        earlier, users, items = _earlier(data)
        recommender, goal = self.fitted(earlier), _table(self.fitted(data), data)
        before = np.abs(_table(recommender, earlier) - goal).mean()
        update(recommender, data, users, items)
        update(recommender, data, users[:0], items[:0])
        after = np.abs(_table(recommender, data) - goal).mean()
        assert after < before or after == 0, f"The mean gap went from {before:g} to {after:g}."

    def test_predictions_are_within_the_scale(self, data: Interactions) -> None:
        if not hasattr(self.make(), "predict"):
            pytest.skip("It predicts no ratings.")
        users, items = np.indices(data.matrix.shape).reshape(2, -1)
        predicted, ratings = self.fitted(data).predict(users, items), data.ratings.data
        assert np.shape(predicted) == users.shape, "It must give one rating for each pair."
        assert ratings.min() <= np.min(predicted) <= np.max(predicted) <= ratings.max()

    def test_it_finds_hidden_adopters_better_than_chance(self, data: Interactions) -> None:
        if not self.personalises:
            pytest.skip("It does not personalise.")
        is_hidden = np.random.default_rng(0).random(data.matrix.shape) < 0.2
        known = data.keeping(lambda users, items: ~is_hidden[users, items])
        table = _table(self.fitted(known), known)
        places = rankdata(table - table.mean(axis=1, keepdims=True), axis=0) / len(table)
        is_adopted = data.matrix.toarray() > 0
        lead = places[is_hidden & is_adopted].mean() - places[is_hidden & ~is_adopted].mean()
        assert lead > 0.1, f"Hidden adopters lead by only {lead:.0%} of an item's ranking."


def _table(recommender: Any, data: Interactions) -> Numbers:
    """Return a table of users by items, from ``score``."""
    table = np.array([item_scores(recommender, at, data.users) for at in range(len(data.items))]).T
    assert np.isfinite(table).all(), "Scores must be finite."
    return table


def _answers(recommender: Any, data: Interactions) -> Numbers:
    """Return all that the recommender can say about each pair."""
    users, items = np.indices(data.matrix.shape)
    answers = [
        _table(recommender, data),
        score_table(recommender, users[:, 0], items[0], data.users),
    ]
    if hasattr(recommender, "predict"):
        answers.append(np.reshape(recommender.predict(users.ravel(), items.ravel()), users.shape))
    return np.array(answers)


def _earlier(data: Interactions) -> tuple[Interactions, NDArray[np.intp], NDArray[np.intp]]:
    """Return the data before every fourth user met most of their items, and the later pairs."""
    is_later = np.random.default_rng(0).random(data.matrix.shape) < 0.9
    is_later[np.arange(len(data.users)) % 4 > 0] = False
    users, items = (ends.astype(np.intp) for ends in data.ratings.tocoo().coords)
    came = is_later[users, items]
    return data.keeping(lambda users, items: ~is_later[users, items]), users[came], items[came]


def _assert_same(data: Interactions | None, copy: Interactions | None) -> None:
    if data is None or copy is None:
        return
    for name in "matrix", "by_item", "ratings", "features":
        assert (getattr(data, name) != getattr(copy, name)).nnz == 0, f"data.{name} was changed."
    for name in "user_attributes", "item_attributes", "pairs":
        if getattr(copy, name) is not None:
            assert_frame_equal(getattr(data, name), getattr(copy, name), obj=f"data.{name}")
    _assert_same(data.source, copy.source)
