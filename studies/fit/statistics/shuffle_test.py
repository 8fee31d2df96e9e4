"""Tests whether friends adopt in a way that common causes alone would not bring about.

Friends adopt the same items because they are alike, but that does not say who adopts when. So the
times are shuffled among each item's adopters, which keeps who adopted and every item's curve, and
two signs of word of mouth are compared with those in the shuffled logs:

- Order: more adopters come after a friend, above all in items that few adopt, and those with many
  friends who never adopt come late. Shared tastes lower the first and raise the second, and the
  weights below were chosen on simulated logs so that the two cancel.
- Closeness: friends adopt at almost the same time, more often than at a somewhat longer distance.
  The difference cancels what shared tastes add to both.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from recspread.common.arrays import Numbers, Positions
from recspread.common.jit import entry, vectorised
from recspread.engine.kernel.maths import log
from recspread.studies.fit.statistics.contacts import AdoptionHistory, Contacts

SIGNIFICANT = 0.025
"""This matches the lower end of a 95% interval."""
_SHUFFLES, _FEWEST_SHUFFLES, _LARGE = 199, 39, 500_000
_CLOSE = 0.02
"""Two times are close if at most this share of the log's adoptions has an age between them."""
_SILENT_FRIENDS = 0.38
"""What it counts against word of mouth that an average adopter was first and not last."""
_RECENT_FRIENDS = 0.12
"""What it counts for word of mouth that an earlier friend was also a recent one."""
_HANDICAP = (0.0, 1.0)
"""Closeness is strong where it shows at all, so order gets most of the risk of a false claim."""
_SMALL_ITEM, _SMALL_SHARE = 32, 0.05


class Shuffled(NamedTuple):
    p_value: float
    shuffles: int

    @property
    def bears_out(self) -> bool:
        return self.p_value <= SIGNIFICANT


def shuffle_count(contacts: Contacts) -> int:
    is_large = contacts.links.nnz + contacts.links.shape[0] > _LARGE
    return _FEWEST_SHUFFLES if is_large else _SHUFFLES


def shuffle_test(
    history: AdoptionHistory,
    contacts: Contacts,
    layers: Numbers,
    seed: int,
    advance: Callable[[int], None] = lambda count: None,
) -> Shuffled:
    """Test the log's recorded ages, on the edges weighted by these factors on their layers."""
    edges, links = contacts.weighted(layers)
    shuffles, rows = shuffle_count(contacts), len(history.age)
    if not links.data.any():
        return Shuffled(1.0, shuffles)
    is_used = links.data > 0
    sender, receiver = contacts.link_sender[is_used], links.indices[is_used]
    weight = links.data[is_used] / links.data[is_used].mean()
    reach = edges.sum(axis=1)[history.user]
    ages = pd.Series(history.age)
    times = np.column_stack([ages.rank(pct=True), ages.groupby(history.item).rank(pct=True)])
    silence = _SILENT_FRIENDS * reach / reach.mean()
    sizes = np.diff(history.first)[history.item]
    rarity = sizes.mean() / sizes

    partners = np.bincount(sender, minlength=rows) + np.bincount(receiver, minlength=rows)
    stratum = _strata(history, contacts, partners / 2)
    members = np.argsort(stratum, kind="stable")
    first = np.flatnonzero(np.diff(stratum[members], prepend=-1, append=-1))
    random, signs = np.random.default_rng(seed), []
    for _ in range(shuffles + 1):
        signs.append(_signs(times, (sender, receiver, weight), silence, rarity))
        _shuffle(times, members, first, random.random(rows))
        advance(1)
    spread = np.std(signs, axis=0)
    varies = spread > 1e-9 * rows
    scores = (signs - np.mean(signs, axis=0)) * varies / (spread + ~varies)
    stronger = np.max(scores - _HANDICAP, axis=1)
    return Shuffled(float(np.mean(stronger >= stronger[0] - 1e-9)), shuffles)


def _strata(history: AdoptionHistory, contacts: Contacts, partners: Numbers) -> Positions:
    """Group the adopters who swap times. Seeds keep theirs.

    Keen users tend to adopt sooner, as do those whose friends like the item. So adopters swap only
    with those of similar activity and with about as many friends among the adopters. In an item
    that few users adopt, that tendency is too slight to be worth such small groups.
    """
    item, user = history.item, history.user
    activity = np.bincount(user)[user] * contacts.affinity[contacts.group[item], user]
    quartile = np.quantile(activity, [0.25, 0.5, 0.75]).searchsorted(activity)
    is_small = np.diff(history.first) < min(_SMALL_ITEM, _SMALL_SHARE * contacts.edges.shape[0])
    company = np.where(is_small[item], 0, np.rint(2.5 * np.log2(1 + partners))).astype(np.int64)
    return np.asarray(
        ((item.astype(np.int64) * 128 + company) * 4 + quartile) * 2 + history.is_seed
    )


@entry
def _shuffle(times: Numbers, members: Positions, first: Positions, draws: Numbers) -> None:
    for stratum in range(len(first) - 1):
        stop = first[stratum + 1]
        for at in range(first[stratum], stop - 1):
            one, other = members[at], members[at + int(draws[at] * (stop - at))]
            for column in range(2):
                times[one, column], times[other, column] = times[other, column], times[one, column]


@vectorised
def _signs(times: Numbers, links: Any, silence: Numbers, rarity: Numbers) -> tuple[float, float]:
    """Measure order and closeness. ``times`` has each row's rank in the log and in its item."""
    sender, receiver, weight = links
    earlier, recent, closeness = np.zeros(len(times)), np.zeros(len(times)), 0.0
    for link in range(len(sender)):
        one, other = sender[link], receiver[link]
        lag = times[other, 1] - times[one, 1]
        before = weight[link] * ((lag > 0.0) + 0.5 * (lag == 0.0))
        earlier[other] += before
        recent[other] += before * max(1.0 - 2.0 * lag, 0.0)
        distance = abs(times[other, 0] - times[one, 0]) * (1 / _CLOSE)
        closeness += weight[link] * (max(1.0 - distance, 0.0) - max(3.0 - distance, 0.0) * (1 / 9))
    order = 0.0
    for row in range(len(times)):
        order += log(1.0 + rarity[row] * earlier[row]) + silence[row] * times[row, 1]
        order += _RECENT_FRIENDS * log(1.0 + 2.0 * recent[row])
    return order, closeness
