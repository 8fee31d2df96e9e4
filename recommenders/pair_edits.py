"""Adding a few rows to many pairs, at the cost of one copy."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.recommenders.cells import places_among

Columns = dict[str, NDArray[Any]]


def completed(given: Columns, pairs: pd.DataFrame) -> Columns:
    """With every column of ``pairs``, and the usual value in each blank."""
    blanks, adopted = np.full(len(given["user"]), np.nan), given["adopted"]
    columns = {name: given.get(name, blanks) for name in pairs.columns}
    for name, values in columns.items():
        columns[name] = values.astype(
            float if name in ("rating", "time") else pairs[name].dtype.type
        )
    if "time" in pairs and (is_blank := np.isnan(columns["time"])).any():
        columns["time"][is_blank] = np.fmax.reduce(pairs["time"].to_numpy(), initial=np.nan)
    for kind in True, False:
        if (
            "rating" in pairs
            and (is_blank := np.isnan(columns["rating"]) & (adopted == kind)).any()
        ):
            is_alike = pairs["adopted"].to_numpy() == kind
            total, count = np.einsum("i,i", pairs["rating"], is_alike), np.count_nonzero(is_alike)
            columns["rating"][is_blank] = total / count if count else kind
    return columns


def merged(pairs: pd.DataFrame, given: Columns, keys: NDArray[np.int64]) -> pd.DataFrame:
    """A copy in which the given rows, with these sorted ``pair_keys``, replace their pairs."""
    places = places_among(pairs["user"].to_numpy(), pairs["item"].to_numpy(), keys)
    is_new, columns = places < 0, {}
    for name, values in given.items():
        columns[name] = np.concatenate([pairs[name].to_numpy(), values[is_new]])
        columns[name][places[~is_new]] = values[~is_new]
    return pd.DataFrame(columns, copy=False)
