"""Each user's best items among all that they have not seen, in bounded memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.common.arrays import Positions
from recspread.common.jit import entry
from recspread.engine import chance
from recspread.engine.ids import hashes
from recspread.engine.kernel.draws import Purpose, uniform
from recspread.recommenders.interactions import Interactions, indicator
from recspread.recommenders.protocol import has_method, not_finite, score_table
from recspread.runs.seeding.shortlists import Shortlists, consider
from recspread.studies.evaluate.splits import rows_of

SCORES_AT_ONCE = 4_000_000


class Ranker:
    """Ties go by a lot that is drawn for each user and item, the same for all recommenders."""

    def __init__(self, training: Interactions, users: Positions, seed: int) -> None:
        self.training, self.users, self._seed = training, users, seed
        rows = rows_of(training)
        rows = rows[np.isin(rows["user"], users, kind="table")]
        pairs = users.searchsorted(rows["user"]), rows["item"].to_numpy()
        self._seen: sparse.csr_array = indicator(*pairs, (len(users), len(training.items)))
        self._user_hashes, self._item_hashes = hashes(training.users)[users], hashes(training.items)

    def lists(self, recommender: Any, length: int, stream: int = 0) -> NDArray[np.int32]:
        """Users by ranks, with -1 where a user has seen all the other items."""
        lists = Shortlists.empty(len(self.users), length)
        keys = chance.keys(self._seed, Purpose.PICK, stream, self._user_hashes)
        starts, seen = self._seen.indptr.astype(np.int64), self._seen.indices.astype(np.int32)
        for rows, items, table in self._blocks(recommender):
            own = keys[rows], starts[rows.start :], seen, rows.start, lists
            if (bad := _take_in(table, items[0], self._item_hashes[items], *own)) >= 0:
                raise not_finite(self.training.items[bad])
        return lists.best_first()

    def _blocks(self, recommender: Any) -> Iterator[tuple[slice, Positions, NDArray[np.float64]]]:
        """Whole rows of the table, or whole columns for a recommender that scores item by item."""
        users, items = len(self.users), len(self.training.items)
        if not users:  # A small fold may hold only low ratings.
            return
        if has_method(recommender, "scores"):
            height, width = max(SCORES_AT_ONCE // items, 1), items
        else:
            height, width = users, max(SCORES_AT_ONCE // users, 1)
        everyone = self.training.users
        for top in range(0, users, height):
            for left in range(0, items, width):
                rows, columns = slice(top, top + height), np.arange(left, min(left + width, items))
                table = score_table(recommender, self.users[rows], columns, everyone)
                yield rows, columns, np.require(table, np.float64, ["C", "W"])


@entry
def _take_in(
    table: NDArray[np.float64],
    first: int,
    item_hashes: chance.Words,
    keys: chance.Words,
    starts: NDArray[np.int64],
    seen: NDArray[np.int32],
    top: int,
    lists: Shortlists,
) -> int:
    """Merge the scores of items from ``first`` on into the lists from ``top`` on.

    Returns an item with a score that is not finite, or -1.
    """
    worst = lists.score
    for row in range(len(table)):
        next_seen, end = starts[row], starts[row + 1]
        for column in range(table.shape[1]):
            score, item = table[row, column], first + column
            if not np.isfinite(score):
                return item
            if score < worst[top + row, 0]:
                continue
            while next_seen < end and seen[next_seen] < item:
                next_seen += 1
            if next_seen == end or seen[next_seen] != item:
                consider(lists, top + row, score, uniform(keys[row], item_hashes[column]), item)
    return -1
