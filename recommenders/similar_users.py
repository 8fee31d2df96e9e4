"""Measures how alike users' ratings are, one user at a time, so as to need no square table."""

import numpy as np
from scipy import sparse

from recspread.common.arrays import Numbers, Positions
from recspread.common.jit import vectorised
from recspread.common.shortlists import least_of_best
from recspread.recommenders.interactions import with_values

Stored = tuple[Positions, Positions, Numbers]


def similarities(
    values: sparse.csr_array, is_pearson: bool, users: Positions, near: sparse.csr_array
) -> Numbers:
    """Compare each of ``users`` with those in their row of ``near``, in the order of its data."""
    found = np.empty(near.nnz)
    pairs = near.indptr, near.indices, found
    _fill_pairs(_stored(values), values.shape[1], _lengths(values), is_pearson, users, pairs)
    return found


def neighbour_sums(
    values: sparse.csr_array,
    is_pearson: bool,
    deviations: Numbers,
    users: Positions,
    items: Positions,
    count: int,
) -> Numbers:
    """Return the sums of similarity × deviation, and of similarity, for each pair.

    They are over the item's ``count`` most similar raters, of those above 0. ``deviations`` are in
    the order of ``values.data``.
    """
    users, items = np.arange(values.shape[0])[users], np.arange(values.shape[1])[items]
    places = with_values(values, np.arange(values.nnz, dtype=float)).T.tocsr()
    order = places.data.astype(np.intp)
    by_item = places.indptr, places.indices, values.data[order]
    return _sum_nearest(
        _stored(values),
        by_item,
        deviations[order],
        _lengths(values),
        is_pearson,
        np.argsort(users),
        users,
        items,
        min(count, values.shape[0]),
    )


def _stored(matrix: sparse.csr_array) -> Stored:
    return matrix.indptr, matrix.indices, matrix.data


def _lengths(values: sparse.csr_array) -> Numbers:
    return np.asarray(np.sqrt(with_values(values, values.data**2) @ np.ones(values.shape[1])))


@vectorised
def _add_shared_item(
    sums: Numbers, row: int | np.uint32, x: float, y: float, is_pearson: bool
) -> None:
    """Add two users' ratings of an item to a row of sums: of xy, 1, x, y, xx and yy."""
    sums[row, 0] += x * y
    if is_pearson:
        sums[row, 1] += 1.0
        sums[row, 2] += x
        sums[row, 3] += y
        sums[row, 4] += x * x
        sums[row, 5] += y * y


@vectorised
def _similarity(sums: Numbers, row: int, lengths: float, is_pearson: bool) -> float:
    """A cosine is over all of both users' ratings, and a correlation over the shared items."""
    xy = sums[row, 0]
    if not is_pearson:
        return xy / lengths if lengths > 1e-12 else 0.0
    n, x, y, xx, yy = sums[row, 1], sums[row, 2], sums[row, 3], sums[row, 4], sums[row, 5]
    x_spread, y_spread = n * xx - x * x, n * yy - y * y
    if x_spread <= 1e-12 * n * xx or y_spread <= 1e-12 * n * yy:
        return 0.0
    return float((n * xy - x * y) / np.sqrt(x_spread * y_spread))


@vectorised
def _fill_pairs(
    by_user: Stored, items: int, lengths: Numbers, is_pearson: bool, users: Positions, pairs: Stored
) -> None:
    starts, columns, values = by_user
    pair_starts, other_users, found = pairs
    own, sums = np.full(items, np.nan), np.zeros((1, 6))
    for n, user in enumerate(users):
        own[columns[starts[user] : starts[user + 1]]] = values[starts[user] : starts[user + 1]]
        for pair in range(pair_starts[n], pair_starts[n + 1]):
            other = other_users[pair]
            sums.fill(0.0)
            for at in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
                x = own[np.uint32(columns[at])]
                if not np.isnan(x):
                    _add_shared_item(sums, 0, x, values[at], is_pearson)
            found[pair] = _similarity(sums, 0, lengths[user] * lengths[other], is_pearson)
        own[columns[starts[user] : starts[user + 1]]] = np.nan


@vectorised
def _sum_nearest(
    by_user: Stored,
    by_item: Stored,
    deviations: Numbers,
    lengths: Numbers,
    is_pearson: bool,
    order: Positions,
    users: Positions,
    items: Positions,
    count: int,
) -> Numbers:
    user_starts, rated_items, user_values = by_user
    starts, raters, values = by_item
    user = -1
    sums, found = np.zeros((len(lengths), 6 if is_pearson else 1)), np.zeros((2, len(users)))
    for pair in order:
        if users[pair] != user:
            user = users[pair]
            sums.fill(0.0)
            for own in range(user_starts[user], user_starts[user + 1]):
                item, x = rated_items[own], user_values[own]
                for at in range(np.uint64(starts[item]), np.uint64(starts[item + 1])):
                    _add_shared_item(sums, np.uint32(raters[at]), x, values[at], is_pearson)
            sums[user] = 0.0
        first, last = starts[items[pair]], starts[items[pair] + 1]
        alike = np.empty(last - first)
        for n, other in enumerate(raters[first:last]):
            alike[n] = max(
                0.0, _similarity(sums, other, lengths[user] * lengths[other], is_pearson)
            )
        least = least_of_best(alike, count) if len(alike) > count else 0.0
        ties_left = count - np.count_nonzero(alike > least)
        for n, weight in enumerate(alike):
            if weight == least:
                ties_left -= 1
            if weight > least or (weight == least and ties_left >= 0):
                found[0, pair] += weight * deviations[first + n]
                found[1, pair] += weight
    return found
