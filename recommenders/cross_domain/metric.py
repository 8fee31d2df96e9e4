"""Places users nearer to their items than to others, by collaborative metric learning."""

import numpy as np
from scipy import sparse

from recspread.common.arrays import Numbers
from recspread.recommenders.cross_domain.embedding import Space, dots
from recspread.recommenders.cross_domain.maps import Adam
from recspread.recommenders.interactions import with_values

_RATE = 0.05


def hinge(
    space: Space, seen: sparse.csr_array, margin: float, rng: np.random.Generator
) -> tuple[float, Space]:
    """Return ``Σ [margin + D(user, item) − D(user, other)]₊`` and its gradient.

    D is squared distance. Each stored pair draws one other item.
    """
    rows = np.repeat(np.arange(seen.shape[0]), np.diff(seen.indptr))
    others = rng.integers(seen.shape[1], size=seen.nnz)
    lengths = dots(space.items, space.items)
    apart = space.items.take(others, axis=0) - space.items.take(seen.indices, axis=0)
    excess = margin + lengths[seen.indices] - lengths[others]
    excess += 2.0 * dots(space.users.take(rows, axis=0), apart)
    slopes = np.where(excess > 0, 2.0, 0.0).astype(space.users.dtype)
    near = with_values(seen, slopes)
    far = sparse.csr_array((slopes, others, seen.indptr), seen.shape)
    pulls = np.bincount(seen.indices, slopes, len(lengths))
    pushes = np.bincount(others, slopes, len(lengths))
    by_item = (pulls - pushes)[:, None].astype(slopes.dtype) * space.items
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
    optimisers = [Adam(space.users)]
    if moves_items:
        optimisers.append(Adam(space.items))
    for step in range(steps):
        _, gradients = hinge(space, seen, margin, rng)
        for adam, gradient in zip(optimisers, gradients, strict=False):
            adam.step(gradient, _RATE * (1.0 - step / steps))
            adam.values /= np.sqrt(dots(adam.values, adam.values)).clip(min=1.0)[:, None]
    return Space(*(vectors.astype(np.float64) for vectors in space))


def distances(users: Numbers, items: Numbers) -> Numbers:
    """Return the squared distance between every user and every item."""
    return np.asarray(dots(users, users)[:, None] - 2.0 * users @ items.T + dots(items, items))
