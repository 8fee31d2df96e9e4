"""Choosing users who meet the most samples. A sample's last user is stored as ``~user``."""

import heapq

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Users
from recspread.common.jit import entry, hot


def cover(members: Users, eligible: NDArray[np.bool_], budget: int) -> tuple[Users, int, int]:
    """The greedy choice, how many samples it meets, and how many no choice could exceed."""
    gains = np.bincount(np.maximum(members, ~members), minlength=len(eligible))
    first = np.append(0, gains.cumsum())
    at_first = _top_sum(gains, budget)
    chosen = np.empty(budget, np.int32)
    covered = _choose(members, first, np.flatnonzero(eligible), gains, chosen)
    return chosen, covered, min(at_first, covered + _top_sum(gains, budget))


def _top_sum(gains: NDArray[np.int64], count: int) -> int:
    return int(np.sort(gains)[-count:].sum())  # Partitioning is slow among many ties.


def met(members: Users, users: Users, size: int) -> int:
    """How many samples hold any of these users."""
    is_chosen = np.zeros(size, bool)
    is_chosen[users] = True
    return _count_met(members, is_chosen)


@hot
def _user(member: int) -> int:
    return max(member, ~member)


@entry
def _count_met(members: Users, is_chosen: NDArray[np.bool_]) -> int:
    count, is_met = 0, False
    for member in members:
        is_met |= is_chosen[_user(member)]
        count, is_met = count + (is_met & (member < 0)), is_met & (member >= 0)
    return count


@entry
def _choose(
    members: Users,
    first: NDArray[np.int64],
    candidates: NDArray[np.int64],
    gains: NDArray[np.int64],
    chosen: Users,
) -> int:
    """Leaves in ``gains`` how many unmet samples each user has."""
    starts, filled, start = np.empty(len(members), np.int32), first.copy(), 0
    for at, member in enumerate(members):  # For each user, where their samples start.
        starts[filled[_user(member)]] = start
        filled[_user(member)] += 1
        start = at + 1 if member < 0 else start
    heap = [(-gains[user], user) for user in candidates]
    heapq.heapify(heap)
    is_met, covered = np.zeros(len(members), np.bool_), 0
    for pick in range(len(chosen)):
        gain, user = heapq.heappop(heap)
        while -gain != gains[user]:  # Gains only fall, so one that is up to date is the best.
            gain, user = heapq.heappushpop(heap, (-gains[user], user))
        chosen[pick], covered = user, covered - gain
        for start in starts[first[user] : first[user + 1]]:
            at, is_over = start, is_met[start]
            is_met[start] = True
            while not is_over:
                gains[_user(members[at])] -= 1
                at, is_over = at + 1, members[at] < 0
    return covered
