"""The best few of many candidates, with ties settled by lot."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from recspread.common.jit import hot


class Shortlists(NamedTuple):
    """One in each row, as a heap with the worst first. A free place has the member -1."""

    score: NDArray[np.float64]
    lot: NDArray[np.float64]
    member: NDArray[np.int32]

    @classmethod
    def empty(cls, count: int, length: int) -> Self:
        shape = count, length
        return cls(np.full(shape, -np.inf), np.zeros(shape), np.full(shape, -1, np.int32))

    def best_first(self) -> NDArray[np.int32]:
        return np.take_along_axis(self.member, np.lexsort((-self.lot, -self.score)), axis=1)


@hot
def consider(lists: Shortlists, row: int, score: float, lot: float, member: int) -> None:
    """Put a candidate in place of the row's worst, if it is better."""
    scores, lots, members = lists
    at, length = 0, scores.shape[1]
    if (score, lot) <= (scores[row, 0], lots[row, 0]):
        return
    while 2 * at + 1 < length:
        child, other = 2 * at + 1, min(2 * at + 2, length - 1)
        if (scores[row, other], lots[row, other]) < (scores[row, child], lots[row, child]):
            child = other
        if (score, lot) <= (scores[row, child], lots[row, child]):
            break
        scores[row, at], lots[row, at] = scores[row, child], lots[row, child]
        members[row, at], at = members[row, child], child
    scores[row, at], lots[row, at], members[row, at] = score, lot, member
