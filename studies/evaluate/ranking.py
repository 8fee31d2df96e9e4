"""Finds each user's best items among all that they have not seen, in bounded memory.

evaluate: metrics
-----------------

``popularity`` lists the most adopted items, and ``random`` is the floor. Strategies that do not
rank items for a user are left out with a note: ``degree``, ``pagerank``, ``kcore``, ``optimal``,
``none``, lists of users and schedules. Sweeps are refused.

A user's list is the best ``k`` (10) of all the items that they have no training row for. Ties go by
a lot for each user and item, which all recommenders share. The relevant items are the user's
held-out adoptions, and only users who have one get a list. To count every rating of 1 to 5 as
relevant, set ``data.min_rating: 1``.

- ``ndcg@10`` is the sum of 1 / log₂(1 + rank) over the relevant items listed, over the most that it
  could be.
- ``recall@10`` is the share of the user's relevant items that are listed.
- ``coverage@10`` is the share of all items that are in any list.
- ``diversity@10`` is the mean of 1 − cosine between the features of two items in a list, for items
  that have features.
- ``gini@10`` is the Gini coefficient of how often items are listed, including those that never are.
- ``mae`` and ``rmse`` are taken over all held-out ratings, with predictions clipped to the range of
  the
  training ratings.

NDCG, recall and diversity are means over lists. Coverage and Gini are means over folds. MAE and
RMSE need a recommender with ``predict`` and data with ratings; clicks count as ratings of 0 and 1.
A metric that cannot be measured has no row.

Standard errors treat users as the independent units, so one user's ratings and folds are one piece
of evidence. For coverage and Gini they come from a jackknife over 50 groups of users, which errs on
the large side. They leave out how a fit would vary with another ``seed``.

Recommenders are compared on the same users, so a difference can be clear even where their own
intervals overlap. The verdict names a best one, by NDCG and by MAE, only if it leads every other at
the 5% level after Holm's correction for all the pairs.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.common.arrays import Positions
from recspread.common.jit import entry
from recspread.common.shortlists import Shortlists, consider
from recspread.engine import chance
from recspread.engine.ids import hashes
from recspread.engine.kernel.draws import Purpose, uniform
from recspread.recommenders.interactions import Interactions, indicator
from recspread.recommenders.protocol import has_method, not_finite, score_table
from recspread.studies.evaluate.splits import rows_of

SCORES_AT_ONCE = 4_000_000


class Ranker:
    """Ranks the unseen items of some users, by any recommender that was fitted on ``training``.

    Ties go by a lot that is drawn for each user and item, the same for all recommenders.
    """

    def __init__(self, training: Interactions, users: Positions, seed: int) -> None:
        self.training, self.users, self._seed = training, users, seed
        rows = rows_of(training)
        rows = rows[np.isin(rows["user"], users, kind="table")]
        pairs = users.searchsorted(rows["user"]), rows["item"].to_numpy()
        self._seen: sparse.csr_array = indicator(*pairs, (len(users), len(training.items)))
        self._user_hashes, self._item_hashes = hashes(training.users)[users], hashes(training.items)

    def lists(self, recommender: Any, length: int, stream: int = 0) -> NDArray[np.int32]:
        """Return items as users by ranks, with -1 where a user has seen all the other items."""
        lists = Shortlists.empty(len(self.users), length)
        keys = chance.keys(self._seed, Purpose.PICK, stream, self._user_hashes)
        starts, seen = self._seen.indptr.astype(np.int64), self._seen.indices.astype(np.int32)
        for rows, items, table in self._blocks(recommender):
            bad_item = _consider_block(
                table,
                rows.start,
                items[0],
                keys[rows],
                self._item_hashes[items],
                starts[rows.start :],
                seen,
                lists,
            )
            if bad_item >= 0:
                raise not_finite(self.training.items[bad_item])
        return lists.best_first()

    def _blocks(self, recommender: Any) -> Iterator[tuple[slice, Positions, NDArray[np.float64]]]:
        """Yield the scores in whole rows, or whole columns if it scores item by item."""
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
def _consider_block(
    table: NDArray[np.float64],
    first_list: int,
    first_item: int,
    user_keys: chance.Words,
    item_hashes: chance.Words,
    seen_starts: NDArray[np.int64],
    seen: NDArray[np.int32],
    lists: Shortlists,
) -> int:
    """Merge the scores of items from ``first_item`` on into the lists from ``first_list`` on.

    Returns an item with a score that is not finite, or -1.
    """
    listed_scores = lists.score
    for row in range(len(table)):
        next_seen, end = seen_starts[row], seen_starts[row + 1]
        for column in range(table.shape[1]):
            score, item = table[row, column], first_item + column
            if not np.isfinite(score):
                return item
            if score < listed_scores[first_list + row, 0]:  # The worst comes first.
                continue
            while next_seen < end and seen[next_seen] < item:
                next_seen += 1
            if next_seen == end or seen[next_seen] != item:
                lot = uniform(user_keys[row], item_hashes[column])
                consider(lists, first_list + row, score, lot, item)
    return -1
