"""Prepares ratings for learning, by removing outliers and making scales alike."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.recommenders.bias import Bias
from recspread.recommenders.cells import pair_keys
from recspread.recommenders.interactions import Interactions, reciprocal, with_values


def without_outliers(data: Interactions, deviations: float | None) -> Interactions:
    """Drop ratings over this many standard deviations from what their user and item suggest."""
    if deviations is None or not data.has_ratings or data.ratings.nnz == 0:
        return data
    bias, rated = Bias(), data.ratings.tocoo()
    bias.fit(data)
    errors = np.abs(rated.data - bias.expected(*rated.coords))
    is_outlier = errors > deviations * np.sqrt(np.mean(errors**2)) + 1e-9
    outliers = pair_keys(*rated.coords)[is_outlier]
    return data.keeping(lambda users, items: ~np.isin(pair_keys(users, items), outliers))


def liking(data: Interactions) -> sparse.csr_array:
    """Return ratings as shares of the highest, from 0, or from the lowest if that is negative."""
    lowest, highest = data.scale
    zero = min(lowest, 0.0)
    if (zero, highest) == (0, 1):
        return data.ratings
    return with_values(data.ratings, (data.ratings.data - zero) / (highest - zero or 1.0))


def means_and_spreads(ratings: sparse.csr_array) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the mean and the spread of each user's ratings. One with none has the mean of all.

    A spread counts one more rating with the usual variance, so that it is not 0 by chance.
    """
    counts, ones = np.diff(ratings.indptr), np.ones(ratings.shape[1])
    sums, total = ratings @ ones, max(1, ratings.nnz)
    means = np.where(counts > 0, sums * reciprocal(counts), sums.sum() / total)
    squares = (with_values(ratings, ratings.data**2) @ ones - sums * means).clip(0)
    return means, np.sqrt((squares + (squares.sum() / total or 1.0)) / (counts + 1))
