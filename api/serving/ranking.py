"""From a table of scores to each row's best columns."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray


def best_columns(
    table: NDArray[np.floating], count: int, tie_order: NDArray[np.intp]
) -> list[NDArray[np.intp]]:
    """Up to ``count`` for each row, the highest first, and never one that holds minus infinity.

    Among equal scores, the column with the lowest ``tie_order`` leads.
    """
    height, width = table.shape
    # At least `count` cells reach the count-th highest of the groups' maxima, and few more do.
    # Finding it takes one pass, where partitioning whole rows takes several.
    groups = min(width, 16 * count)
    maxima = table[:, : width - width % groups].reshape(height, -1, groups).max(axis=1)
    floor = np.sort(maxima, axis=1)[:, -min(count, groups), None]
    cells = np.flatnonzero(table >= np.maximum(floor, np.finfo(table.dtype).min))
    rows, columns = np.divmod(cells, width)
    columns = columns[np.lexsort((tie_order[columns], -table[rows, columns], rows))]
    starts = rows.searchsorted(np.arange(height + 1)).tolist()
    return [columns[start:end][:count] for start, end in pairwise(starts)]
