"""Keeps the best few of many candidates, by their scores and then by their lots."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Numbers
from recspread.common.jit import entry, hot


class Shortlists(NamedTuple):
    """Each row holds one shortlist, as a heap with the worst member first.

    Of two equal scores, the one with the higher lot is better. A free place has the member -1.
    """

    score: Numbers
    lot: Numbers
    member: NDArray[np.int32]

    @classmethod
    def empty(cls, count: int, length: int) -> Self:
        """Make ``count`` shortlists, each with ``length`` free places."""
        shape = count, length
        return cls(np.full(shape, -np.inf), np.zeros(shape), np.full(shape, -1, np.int32))

    def best_first(self) -> NDArray[np.int32]:
        """Return each row's members from the best to the worst, and then its free places."""
        return np.take_along_axis(self.member, np.lexsort((-self.lot, -self.score)), axis=1)


@hot
def consider(lists: Shortlists, row: int, score: float, lot: float, member: int) -> None:
    """Put a candidate in place of the row's worst member, if the candidate is better."""
    scores, lots, members = lists
    if not _beats(score, lot, scores[row, 0], lots[row, 0]):
        return
    # Unsigned places spare Numba its check for an index that counts from the end.
    place, length = np.uint64(0), scores.shape[1]
    while 2 * place + 1 < length:
        left = np.uint64(2 * place + 1)
        right = np.uint64(min(left + 1, length - 1))
        right_is_worse = _beats(
            scores[row, left], lots[row, left], scores[row, right], lots[row, right]
        )
        child = left + np.uint64(right_is_worse)  # A branch here would often be mispredicted.
        if not _beats(score, lot, scores[row, child], lots[row, child]):
            break
        scores[row, place] = scores[row, child]
        lots[row, place] = lots[row, child]
        members[row, place] = members[row, child]
        place = child
    scores[row, place] = score
    lots[row, place] = lot
    members[row, place] = member


@hot
def _beats(score: float, lot: float, other_score: float, other_lot: float) -> bool:
    return (score > other_score) | ((score == other_score) & (lot > other_lot))


@hot
def least_of_best(values: Numbers, count: int) -> float:
    """Return the ``count``-th largest value, or 0 if fewer than ``count`` are above 0."""
    shape = 1, count
    best = Shortlists(np.zeros(shape), np.zeros(shape), np.zeros(shape, np.int32))
    scores = best.score
    for place, value in enumerate(values):
        if value > scores[0, 0]:
            consider(best, 0, value, 0.0, place)
    return float(scores[0, 0])


def best_columns(
    table: Numbers, count: int, tie_order: NDArray[np.intp]
) -> list[NDArray[np.int32]]:
    """Return up to ``count`` columns for each row of scores, the highest first.

    Minus infinity rules a column out. Among equal scores, the lowest ``tie_order`` leads.
    """
    lists = Shortlists.empty(len(table), count)
    _consider_every_cell(table, -tie_order.astype(np.float64), lists)
    return [columns[columns >= 0] for columns in lists.best_first()]


@entry
def _consider_every_cell(table: Numbers, lots: Numbers, lists: Shortlists) -> None:
    scores = lists.score
    for row in range(len(table)):
        for column in range(table.shape[1]):
            score = table[row, column]
            if score >= scores[row, 0] and score > -np.inf:
                consider(lists, row, score, lots[column], column)
