"""Draws who is shown an item in each replicate, and who takes it up.

Budgets, lists and acceptance
-----------------------------

A strategy that ranks needs a budget or lists.

- ``budget: 50`` or ``budget: 1%``: Each item goes to its highest-ranked users. A share is of all
  users, rounded, and at least one.
- ``lists: 2``: Each user gets their two highest-scoring items among those being spread.

Users who already have the item are not eligible. Ties at the cut are drawn again in each replicate.
Items are shown once, at their launch, unless there are rounds.

With ``accept: affinity``, the default, a user who is shown an item adopts it with their affinity ×
receptiveness as the chance, unless they are one who ``never`` adopts. With ``accept: always`` they
surely do, which overrides ``never`` and an affinity of 0.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Users
from recspread.common.jit import entry, hot
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Affinity
from recspread.engine.kernel.draws import Purpose, fold, never_adopts, stream, uniform
from recspread.engine.model import Item


def _nobody() -> Users:
    return np.empty(0, np.int32)


@dataclass(frozen=True)
class Audience:
    """Holds the users who are surely shown an item, and those tied at the cut, who are drawn.

    Under a budget, ``slots`` of the tied are drawn. Under lists, ``turns`` has three numbers for
    each tied user: this item's place among their tied items, how many those are, and how many of
    them their list has room for.
    """

    sure: Users
    tied: Users = field(default_factory=_nobody)
    slots: int = 0
    turns: NDArray[np.int32] = field(default_factory=lambda: np.empty((0, 3), np.int32))
    times: NDArray[np.float64] | None = None
    """This says when each of ``sure`` is shown the item, if that is not at the launch."""

    @property
    def most(self) -> int:
        return len(self.sure) + self.slots + len(self.turns)

    def chances(self, users: int) -> NDArray[np.float64]:
        """Return each user's probability of being shown the item."""
        chances = np.zeros(users)
        chances[self.sure] = 1.0
        if len(self.turns):
            _, tied_items, room = self.turns.T
            chances[self.tied] = room / tied_items
        else:
            chances[self.tied] = self.slots / max(len(self.tied), 1)
        return chances


def top_users(scores: NDArray[np.float64], budget: int) -> Audience:
    """Return the ``budget`` users with the highest scores. Minus infinity rules a user out."""
    budget = min(budget, int(np.count_nonzero(scores > -np.inf)))
    if budget == 0:
        return Audience(_nobody())
    cut = scores.max() if scores.min() == scores.max() else np.partition(scores, -budget)[-budget]
    sure = np.flatnonzero(scores > cut).astype(np.int32)
    tied = np.flatnonzero(scores == cut).astype(np.int32)
    return Audience(sure, tied, budget - len(sure))


def top_lists(
    scores_of: Callable[[str], NDArray[np.float64]], items: Sequence[str], length: int
) -> dict[str, Audience]:
    """Return each item's audience when every user is shown their ``length`` best items.

    Scores are asked for twice, rather than all held at once.
    """
    best: Any = None
    for item in items:
        scores = scores_of(item)
        best = np.full((length, len(scores)), -np.inf) if best is None else best
        for row in best[:-1]:  # Insert into each user's sorted column.
            row[:], scores = np.maximum(row, scores), np.minimum(row, scores)
        np.maximum(best[-1], scores, out=best[-1])
    cut = best[-1].clip(min=np.finfo(best.dtype).min)  # Minus infinity never makes a list.
    room, tied_items = (best == cut).sum(axis=0), np.zeros(len(cut), np.int32)
    parts = {}
    for item in sorted(items):
        scores = scores_of(item)
        listed = np.flatnonzero(scores >= cut).astype(np.int32)
        is_tied = scores[listed] == cut[listed]
        tied = listed[is_tied]
        parts[item] = listed[~is_tied], tied, tied_items[tied]
        tied_items[tied] += 1
    return {
        item: Audience(
            sure,
            tied,
            turns=np.column_stack([place, tied_items[tied], room[tied]]).astype(np.int32),
        )
        for item, (sure, tied, place) in parts.items()
    }


@dataclass(frozen=True)
class Showing:
    """The users of replicate ``r`` are ``first[r]:first[r + 1]``, the sure ones first."""

    first: NDArray[np.int64]
    user: Users
    time: NDArray[np.float64]
    accepted: NDArray[np.bool_]

    @property
    def replicate(self) -> NDArray[np.int64]:
        """Return the replicate of each row."""
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))


def show(
    audience: Audience,
    contagion: Contagion,
    item: Item,
    keys: chance.Words,
    picks: int,
    affinity: Affinity = None,
    always: bool = True,
) -> Showing:
    """Draw an audience for each replicate's key. ``picks`` tells apart draws that must differ."""
    first = np.zeros(len(keys) + 1, np.int64)
    users = np.empty(len(keys) * audience.most, np.int32)
    accepted = np.ones(len(users), np.bool_)
    item_hash, user_hashes = contagion.item_hashes[item.id], contagion.network.user_hashes
    who = audience.sure, audience.tied.copy(), audience.turns, np.empty(audience.slots, np.int32)
    _pick(who, keys, item_hash, picks, user_hashes, first, users)
    no_values = np.empty(0)  # Numba needs an array here, and reads an empty one as none.
    likes = no_values if always or affinity is None else affinity
    never = no_values if always or contagion.never is None else contagion.never
    if len(likes) or len(never):
        _take_up(first, users, keys, item_hash, user_hashes, likes, never, accepted)
    if audience.times is None:
        times = np.broadcast_to(item.launch, first[-1])
    else:
        times = np.tile(audience.times, len(keys))
    return Showing(first, users[: first[-1]], times, accepted[: first[-1]])


@entry
def _pick(
    who: Any,
    keys: chance.Words,
    item_hash: np.uint64,
    picks: int,
    user_hashes: chance.Words,
    first: NDArray[np.int64],
    users: Users,
) -> None:
    sure, tied, turns, swapped = who
    size = 0
    for replicate in range(len(keys)):
        key = fold(stream(keys[replicate], Purpose.PICK), picks)
        for user in sure:
            users[size] = user
            size += 1
        # A user's tied items are taken in rotation from a random start, so the list is just full.
        for at in range(len(turns)):
            place, count, room = turns[at, 0], turns[at, 1], turns[at, 2]
            if (place + int(uniform(key, user_hashes[tied[at]]) * count)) % count < room:
                users[size] = tied[at]
                size += 1
        # Shuffle the first slots and then undo it, so that the cost follows the budget.
        key = fold(key, item_hash)
        for slot in range(len(swapped)):
            swapped[slot] = slot + int(uniform(fold(key, slot), item_hash) * (len(tied) - slot))
        for slot in range(len(swapped)):
            users[size + slot], tied[swapped[slot]] = tied[swapped[slot]], tied[slot]
        for slot in range(len(swapped) - 1, -1, -1):
            tied[swapped[slot]] = users[size + slot]
        size += len(swapped)
        first[replicate + 1] = size


@entry
def _take_up(
    first: NDArray[np.int64],
    users: Users,
    keys: chance.Words,
    item_hash: np.uint64,
    user_hashes: chance.Words,
    affinity: NDArray[np.float64],
    never: NDArray[np.float64],
    accepted: NDArray[np.bool_],
) -> None:
    for replicate in range(len(keys)):
        for at in range(first[replicate], first[replicate + 1]):
            user = users[at]
            likes = affinity[user] if len(affinity) else 1.0
            refuses = never[user] if len(never) else 0.0
            accepted[at] = accepts(keys[replicate], item_hash, user_hashes[user], likes, refuses)


@hot
def accepts(
    key: np.uint64, item_hash: np.uint64, user_hash: np.uint64, affinity: float, never: float
) -> bool:
    """Say whether a shown user adopts. The draw is the same at any time, under any strategy."""
    likes = uniform(stream(fold(key, item_hash), Purpose.TAKE_UP), user_hash) < affinity
    return likes and not (never > 0.0 and never_adopts(key, user_hash, never))
