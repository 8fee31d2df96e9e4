"""Counts what each user's friends had done by the time that the user adopted."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from recspread.common.arrays import Numbers
from recspread.common.jit import entry
from recspread.studies.cascades.statistics.history import History, Integers, as_integers


@dataclass(frozen=True)
class FriendCounts:
    """A friend who adopts at the same time as a user is not earlier."""

    latest: Integers
    """For each adoption, the row of the latest earlier one by a friend, or -1."""
    earlier: Integers
    """For each adoption, how many friends adopted earlier."""
    at_risk: Integers
    """For each k above 0, how often a user who had not yet adopted had exactly k such friends."""


def friend_matrix(history: History) -> sparse.csr_array:
    """Give a matrix of senders by receivers, which marks the arcs of every layer."""
    arcs, users = history.network.arcs, history.users
    arcs = arcs[arcs["weight"] > 0] if "weight" in arcs else arcs
    ends = arcs["source"].to_numpy(), arcs["target"].to_numpy()
    return sparse.csr_array((np.ones(len(arcs), bool), ends), (users, users))


def adopting_friends(history: History) -> FriendCounts:
    rows, matrix = history.adoptions, friend_matrix(history)
    first_row = as_integers(rows["run"].searchsorted(np.arange(len(history.runs) + 1)))
    log = first_row, as_integers(rows["user"]), np.array(rows["time"], np.float64)
    return FriendCounts(
        *_tell_friends(*log, as_integers(matrix.indptr), as_integers(matrix.indices))
    )


@entry
def _tell_friends(
    first_row: Integers, user: Integers, time: Numbers, first_friend: Integers, friends: Integers
) -> tuple[Integers, Integers, Integers]:
    """Let each adopter in turn tell their friends, and give the fields of `FriendCounts`."""
    users = len(first_friend) - 1
    latest, earlier = np.full(len(user), -1), np.zeros(len(user), np.int64)
    at_risk, times_told = np.zeros(users + 1, np.int64), np.zeros(users, np.int64)
    # These hold rows. One from before a run's start is stale, so nothing needs clearing.
    adoption_row, last_heard_row = np.full(users, -1), np.full(users, -1)
    for run in range(len(first_row) - 1):
        start, end = first_row[run], first_row[run + 1]
        for row in range(start, end):
            adoption_row[user[row]] = row
        for row in range(start, end):
            for friend in friends[first_friend[user[row]] : first_friend[user[row] + 1]]:
                adopts, has_heard = adoption_row[friend] >= start, last_heard_row[friend] >= start
                if adopts and time[adoption_row[friend]] <= time[row]:
                    continue
                times_told[friend] = times_told[friend] + 1 if has_heard else 1
                at_risk[times_told[friend]] += 1
                if has_heard and time[last_heard_row[friend]] == time[row]:
                    at_risk[times_told[friend] - 1] -= 1  # No time was spent at the lower count.
                else:
                    last_heard_row[friend] = row
                if adopts:
                    latest[adoption_row[friend]], earlier[adoption_row[friend]] = (
                        last_heard_row[friend],
                        times_told[friend],
                    )
    return latest, earlier, at_risk
