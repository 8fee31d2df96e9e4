"""Edits of a log, against a dictionary of pairs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from recspread.recommenders.interactions import by_pair


def pairs(data):
    return {(row[0], row[1]): row[2:] for row in data.pairs.itertuples(index=False)}


def assert_holds(data, expected):
    """The log and every table say just this: pair → adopted, rating, time."""
    assert pairs(data) == expected
    assert len(data.pairs) == len(expected)
    adopted = {pair: 1.0 for pair, row in expected.items() if row[0]}
    for table, cells in [
        (data.matrix, adopted),
        (data.by_item.T, adopted),
        (data.ratings, {pair: row[1] for pair, row in expected.items()}),
    ]:
        stored = table.tocoo()
        assert list_of(stored) == sorted(cells.items())


def list_of(stored):
    return sorted(zip(zip(*stored.coords, strict=True), stored.data, strict=True))


def test_added_rows_replace_what_was_known(tastes):
    rng, data, expected = np.random.default_rng(0), tastes, pairs(tastes)
    first = dict(expected)
    for size in 300, 1, 0, 2000, 40:  # with repeats, ratings of 0, and adoptions taken back
        ratings = rng.integers(0, 6, size).astype(float)
        rows = {"user": rng.integers(150, size=size), "item": rng.integers(60, size=size)}
        rows = pd.DataFrame(rows | {"adopted": ratings > 2, "rating": ratings, "time": 200.0})
        data = data.adding(rows)
        expected |= {row[:2]: row[2:] for row in rows.itertuples(index=False)}
        assert_holds(data, expected)
    assert_holds(tastes, first)
    assert data.pairs.dtypes.equals(tastes.pairs.dtypes)


def test_blanks_get_the_usual_values(tastes):
    rows = pd.DataFrame({"user": 149, "item": [0, 1, 2], "adopted": [None, False, True]})
    added = pairs(tastes.adding(rows.assign(rating=[np.nan, np.nan, 5])))
    means, latest = tastes.pairs.groupby("adopted")["rating"].mean(), tastes.pairs["time"].max()
    assert added[149, 0] == pytest.approx((True, means[True], latest))
    assert added[149, 1] == pytest.approx((False, means[False], latest))
    assert added[149, 2] == (True, 5, latest)


def test_the_first_adoption_of_an_empty_log_has_a_rating(tastes):
    empty = tastes.keeping(lambda users, items: users < 0)
    assert empty.adding(pd.DataFrame({"user": [3], "item": [4]})).ratings[3, 4] == 1


def test_without_a_log_only_the_matrix_changes(tastes):
    data = replace(tastes, pairs=None).adding(pd.DataFrame({"user": [149], "item": [59]}))
    assert data.pairs is None
    assert list_of((data.ratings - tastes.matrix).tocoo()) == [((149, 59), 1)]


@pytest.mark.parametrize(("user", "item"), [(-1, 0), (150, 0), (0, -1), (0, 60)])
def test_a_pair_outside_the_table_is_refused(tastes, user, item):
    with pytest.raises(ValueError, match="positions"):
        tastes.adding(pd.DataFrame({"user": [user], "item": [item]}))


def test_keeping_leaves_no_trace(tastes):
    assert_holds(tastes, pairs(tastes))  # so that the derived tables exist, and could go stale
    kept = tastes.keeping(lambda users, items: (users + items) % 2 == 0)
    assert_holds(kept, {pair: row for pair, row in pairs(tastes).items() if sum(pair) % 2 == 0})


def test_over_moves_users_in_both_domains(tastes):
    moved = tastes.over(pd.Index(["new", "user 7", "user 2"]))
    for data, old in (moved, tastes), (moved.source, tastes.source):
        places = {7: 1, 2: 2}
        assert_holds(
            data, {(places[u], i): row for (u, i), row in pairs(old).items() if u in places}
        )
    assert_array_equal(moved.user_attributes["city"].isna(), [True, False, False])


def test_by_pair_keeps_the_highest_rating_and_the_first_time():
    rows = [
        [1, 0, False, 2, 9],
        [0, 5, False, 1, np.nan],
        [1, 0, True, 4, 7],
        [1, 0, False, 3, np.nan],
    ]
    merged = by_pair(pd.DataFrame(rows, columns=["user", "item", "adopted", "rating", "time"]))
    assert_array_equal(merged.to_numpy(float), [[0, 5, 0, 1, np.nan], [1, 0, 1, 4, 7]])
