"""Users of like taste."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.recommenders.interactions import Interactions, Positions, reciprocal

_SIMILARITIES_AT_ONCE = 8_000_000


def nearest_users(data: Interactions, count: int, of: Positions | None = None) -> NDArray[np.intp]:
    """Pairs of each user and their ``count`` nearest by cosine, among those who share an item."""
    vectors = sparse.diags_array(np.sqrt(reciprocal(data.activity))) @ data.matrix
    by_item, block = vectors.T.tocsr(), max(1, _SIMILARITIES_AT_ONCE // len(data.users))
    pairs = [np.empty((0, 2), np.intp)]
    users = np.arange(len(data.users)) if of is None else of
    for start in range(0, len(users), block):
        similar = vectors[users[start : start + block]] @ by_item
        for row, user in enumerate(users[start : start + block].tolist()):
            others, values = (
                a[similar.indptr[row] : similar.indptr[row + 1]]
                for a in (similar.indices, similar.data)
            )
            others, values = others[others != user], values[others != user].round(12)
            if len(others) > count:
                near = values >= np.partition(values, -count)[-count]
                # Equally near users are taken from the next id on, so that none becomes a hub.
                order = np.lexsort(((others[near] - user) % len(data.users), -values[near]))
                others = others[near][order[:count]]
            pairs.append(np.column_stack([np.full(len(others), user), others]))
    return np.concatenate(pairs)
