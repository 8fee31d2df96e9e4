"""How alike users' ratings are, found one user at a time so that no square table is needed."""

import numpy as np
from scipy import sparse

from recspread.common.arrays import Numbers, Positions
from recspread.common.jit import vectorised
from recspread.recommenders.interactions import holding

Stored = tuple[Positions, Positions, Numbers]


def similarities(
    values: sparse.csr_array, is_pearson: bool, users: Positions, near: sparse.csr_array
) -> Numbers:
    """Between each of ``users`` and those in their row of ``near``, in the order of its data."""
    pairs = near.indptr, near.indices, np.empty(near.nnz)
    _fill_pairs(_stored(values), values.shape[1], _lengths(values), is_pearson, users, pairs)
    return pairs[2]


def neighbour_sums(
    values: sparse.csr_array,
    is_pearson: bool,
    deviations: Numbers,
    users: Positions,
    items: Positions,
    count: int,
) -> Numbers:
    """The sums of similarity × deviation, and of similarity, for each pair.

    They are over the item's ``count`` most similar raters, of those above 0. ``deviations`` are in
    the order of ``values.data``.
    """
    users, items = np.arange(values.shape[0])[users], np.arange(values.shape[1])[items]
    places = holding(values, np.arange(values.nnz, dtype=float)).T.tocsr()
    order = places.data.astype(np.intp)
    by_item = places.indptr, places.indices, values.data[order]
    pairs = np.argsort(users), users, items
    tables = _stored(values), by_item, deviations[order]
    return _sum_nearest(*tables, _lengths(values), is_pearson, *pairs, min(count, values.shape[0]))


def _stored(matrix: sparse.csr_array) -> Stored:
    return matrix.indptr, matrix.indices, matrix.data


def _lengths(values: sparse.csr_array) -> Numbers:
    return np.asarray(np.sqrt(holding(values, values.data**2) @ np.ones(values.shape[1])))


@vectorised
def _add(sums: Numbers, row: int | np.uint32, x: float, y: float, is_pearson: bool) -> None:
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
    own, sums = np.full(items, np.nan), np.zeros((1, 6))
    for n, user in enumerate(users):
        own[columns[starts[user] : starts[user + 1]]] = values[starts[user] : starts[user + 1]]
        for pair in range(pairs[0][n], pairs[0][n + 1]):
            other = pairs[1][pair]
            sums.fill(0.0)
            for at in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
                x = own[np.uint32(columns[at])]
                if not np.isnan(x):
                    _add(sums, 0, x, values[at], is_pearson)
            pairs[2][pair] = _similarity(sums, 0, lengths[user] * lengths[other], is_pearson)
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
    (starts, raters, values), user = by_item, -1
    sums, found = np.zeros((len(lengths), 6 if is_pearson else 1)), np.zeros((2, len(users)))
    for pair in order:
        if users[pair] != user:
            user = users[pair]
            sums.fill(0.0)
            for own in range(by_user[0][user], by_user[0][user + 1]):
                item, x = by_user[1][own], by_user[2][own]
                for at in range(np.uint64(starts[item]), np.uint64(starts[item + 1])):
                    _add(sums, np.uint32(raters[at]), x, values[at], is_pearson)
            sums[user] = 0.0
        first, last = starts[items[pair]], starts[items[pair] + 1]
        alike = np.empty(last - first)
        for n, other in enumerate(raters[first:last]):
            alike[n] = max(
                0.0, _similarity(sums, other, lengths[user] * lengths[other], is_pearson)
            )
        least = np.partition(alike, len(alike) - count)[-count] if len(alike) > count else 0.0
        ties_left = count - np.count_nonzero(alike > least)
        for n, weight in enumerate(alike):
            ties_left -= weight == least
            if weight > least or (weight == least and ties_left >= 0):
                found[0, pair] += weight * deviations[first + n]
                found[1, pair] += weight
    return found
