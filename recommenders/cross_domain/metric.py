"""Collaborative metric learning: users lie nearer to their items than to others."""

import numpy as np
from scipy import sparse

from recspread.common.arrays import Numbers
from recspread.recommenders.cross_domain.embedding import Space, dots
from recspread.recommenders.cross_domain.maps import Adam
from recspread.recommenders.interactions import holding

_RATE = 0.05


def hinge(
    space: Space, seen: sparse.csr_array, margin: float, rng: np.random.Generator
) -> tuple[float, Space]:
    """``Σ [margin + D(user, item) − D(user, other)]₊`` and its gradient. D is squared distance.

    Each stored pair draws one other item.
    """
    rows = np.repeat(np.arange(seen.shape[0]), np.diff(seen.indptr))
    others = rng.integers(seen.shape[1], size=seen.nnz)
    lengths = dots(space.items, space.items)
    apart = space.items.take(others, axis=0) - space.items.take(seen.indices, axis=0)
    excess = margin + lengths[seen.indices] - lengths[others]
    excess += 2.0 * dots(space.users.take(rows, axis=0), apart)
    slopes = (2.0 * (excess > 0)).astype(space.users.dtype)
    near = holding(seen, slopes)
    far = sparse.csr_array((slopes, others, seen.indptr), seen.shape)
    net = np.bincount(seen.indices, slopes, len(lengths)) - np.bincount(
        others, slopes, len(lengths)
    )
    by_item = net[:, None].astype(slopes.dtype) * space.items
    by_item += far.T @ space.users - near.T @ space.users
    return float(excess.clip(min=0).sum()), Space(far @ space.items - near @ space.items, by_item)


def descend(
    start: Space,
    seen: sparse.csr_array,
    margin: float,
    steps: int,
    rng: np.random.Generator,
    *,
    moves_items: bool = True,
) -> Space:
    """Lower the hinge, keeping every vector within the unit ball."""
    space = Space._make(vectors.astype(np.float32) for vectors in start)
    optimisers = [Adam(vectors) for vectors in space[: 2 if moves_items else 1]]
    for step in range(steps):
        for adam, gradient in zip(optimisers, hinge(space, seen, margin, rng)[1], strict=False):
            adam.step(gradient, _RATE * (1.0 - step / steps))
            adam.values /= np.sqrt(dots(adam.values, adam.values)).clip(min=1.0)[:, None]
    return Space(*(vectors.astype(np.float64) for vectors in space))


def distances(users: Numbers, items: Numbers) -> Numbers:
    """Squared, for every pair."""
    return np.asarray(dots(users, users)[:, None] - 2.0 * users @ items.T + dots(items, items))
