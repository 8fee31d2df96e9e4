"""Chooses the users who meet the most samples.

``members`` lists the users of each sample in turn. A sample's last user is stored as ``~user``, so
a negative member marks its end.
"""

import heapq

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Users
from recspread.common.jit import entry, hot


def cover(members: Users, eligible: NDArray[np.bool_], budget: int) -> tuple[Users, int, int]:
    """Choose ``budget`` users greedily.

    Return them, how many samples they meet, and a number that no other choice could exceed.
    """
    gains = np.zeros(len(eligible), np.int64)
    _count_samples(members, gains)
    first = np.append(0, gains.cumsum())
    ceiling_before = _top_sum(gains, budget)
    chosen = np.empty(budget, np.int32)
    covered = _choose(members, first, np.flatnonzero(eligible), gains, chosen)
    return chosen, covered, min(ceiling_before, covered + _top_sum(gains, budget))


def _top_sum(gains: NDArray[np.int64], count: int) -> int:
    return int(np.sort(gains)[-count:].sum())  # Partitioning is slow among many ties.


def met(members: Users, users: Users, size: int) -> int:
    """Count the samples that hold any of these users."""
    is_chosen = np.zeros(size, bool)
    is_chosen[users] = True
    return _count_met(members, is_chosen)


@hot
def _user(member: int) -> int:
    return max(member, ~member)


@entry
def _count_samples(members: Users, gains: NDArray[np.int64]) -> None:
    for member in members:
        gains[_user(member)] += 1


@entry
def _count_met(members: Users, is_chosen: NDArray[np.bool_]) -> int:
    count, is_met = 0, False
    for member in members:
        is_met |= is_chosen[_user(member)]
        count += is_met & (member < 0)
        is_met &= member >= 0
    return count


@entry
def _choose(
    members: Users,
    first: NDArray[np.int64],
    candidates: NDArray[np.int64],
    gains: NDArray[np.int64],
    chosen: Users,
) -> int:
    """Fill ``chosen``, and return how many samples those users meet.

    Afterwards, ``gains`` holds how many unmet samples each user has.
    """
    # The samples of a user start at starts[first[user] : first[user + 1]].
    starts, filled, start = np.empty(len(members), np.int32), first.copy(), 0
    for at, member in enumerate(members):
        starts[filled[_user(member)]] = start
        filled[_user(member)] += 1
        start = at + 1 if member < 0 else start
    heap = [(-gains[user], user) for user in candidates]
    heapq.heapify(heap)
    is_met, covered = np.zeros(len(members), np.bool_), 0
    for pick in range(len(chosen)):
        # The heap gives its smallest entry first, so it holds each gain with a minus sign.
        minus_gain, user = heapq.heappop(heap)
        # Gains only fall, so one that is up to date is the best.
        while -minus_gain != gains[user]:
            minus_gain, user = heapq.heappushpop(heap, (-gains[user], user))
        chosen[pick] = user
        covered -= minus_gain
        for start in starts[first[user] : first[user + 1]]:
            if is_met[start]:
                continue
            is_met[start] = True
            for at in range(start, len(members)):
                gains[_user(members[at])] -= 1
                if members[at] < 0:
                    break
    return covered
