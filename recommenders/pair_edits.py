"""Adds a few rows to a long table of pairs, at the cost of one copy."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.recommenders.cells import places_among

Columns = dict[str, NDArray[Any]]


def completed(given: Columns, pairs: pd.DataFrame) -> Columns:
    """Return the given rows with every column of ``pairs``, and the usual value in each blank."""
    blanks = np.full(len(given["user"]), np.nan)
    columns: Columns = {}
    for name in pairs.columns:
        dtype = float if name in ("rating", "time") else pairs[name].dtype.type
        columns[name] = given.get(name, blanks).astype(dtype)
    if "time" in pairs:
        is_blank = np.isnan(columns["time"])
        if is_blank.any():
            columns["time"][is_blank] = np.fmax.reduce(pairs["time"].to_numpy(), initial=np.nan)
    if "rating" in pairs:
        for adopted in True, False:
            is_blank = np.isnan(columns["rating"]) & (given["adopted"] == adopted)
            if is_blank.any():
                columns["rating"][is_blank] = _mean_rating(pairs, adopted)
    return columns


def _mean_rating(pairs: pd.DataFrame, adopted: bool) -> float:
    """Return the mean rating of the adoptions, or of the other pairs. With none, it is 1 or 0."""
    is_alike = pairs["adopted"].to_numpy() == adopted
    count = np.count_nonzero(is_alike)
    if count == 0:
        return 1.0 if adopted else 0.0
    # This adds up the marked ratings without copying them.
    return float(np.einsum("i,i", pairs["rating"], is_alike) / count)


def merged(pairs: pd.DataFrame, given: Columns, keys: NDArray[np.int64]) -> pd.DataFrame:
    """Return a copy in which the given rows, with these sorted keys, replace their pairs."""
    places = places_among(pairs["user"].to_numpy(), pairs["item"].to_numpy(), keys)
    is_new, columns = places < 0, {}
    for name, values in given.items():
        columns[name] = np.concatenate([pairs[name].to_numpy(), values[is_new]])
        columns[name][places[~is_new]] = values[~is_new]
    return pd.DataFrame(columns, copy=False)
