"""Makes interactions with planted tastes, for testing recommenders."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.recommenders.interactions import Interactions, indicator

GENRES = np.array(["folk", "jazz", "rock"])


def planted_tastes(users: int = 150, items: int = 60, seed: int = 0) -> Interactions:
    """User n meets items of genre n mod 3 most often, and rates them highest, in both domains.

    Item n has genre n mod 3. Ratings run from 1 to 5, and 3 or more is an adoption. The last user
    has a history only in the source, and the last item has none.
    """
    rng = np.random.default_rng(seed)
    cities = rng.choice(["Lima", "Oslo", "Rome"], users)
    people = pd.DataFrame({"city": cities}, _ids("user", users), dtype="str")
    generosity = rng.normal(0, 0.3, users)
    target, source = (_domain(rng, people, generosity, _ids(n, items)) for n in ("song", "book"))
    target = target.keeping(lambda user, item: (user < users - 1) & (item < items - 1))
    return replace(target, source=source)


def _ids(noun: str, count: int) -> "pd.Index[str]":
    return pd.Index([f"{noun} {n}" for n in range(count)], dtype="str")


def _domain(
    rng: np.random.Generator,
    people: pd.DataFrame,
    generosity: NDArray[np.float64],
    ids: "pd.Index[str]",
) -> Interactions:
    shape, genre = (len(people), len(ids)), np.arange(len(ids)) % len(GENRES)
    suits = (np.arange(len(people)) % len(GENRES))[:, None] == genre
    quality = rng.normal(0, 0.3, len(ids))
    users, items = np.nonzero(rng.random(shape) < np.where(suits, 0.55, 0.12) * np.exp(quality))
    liking = 2.0 + 2.2 * suits[users, items] + generosity[users] + quality[items]
    ratings = rng.normal(liking, 0.5).round().clip(1, 5)
    adopted = ratings >= 3
    pairs = {"user": users.astype(np.int32), "item": items.astype(np.int32), "adopted": adopted}
    tags = np.column_stack([genre, len(GENRES) + rng.integers(5, size=len(ids))])
    return Interactions(
        matrix=indicator(users[adopted], items[adopted], shape),
        features=indicator(
            np.arange(len(ids)).repeat(2), tags.ravel(), (len(ids), len(GENRES) + 5)
        ),
        user_attributes=people,
        item_attributes=pd.DataFrame({"genre": GENRES[genre]}, ids, dtype="str"),
        pairs=pd.DataFrame(pairs | {"rating": ratings, "time": rng.uniform(0, 100, len(users))}),
    )
