"""Keeps a recommender fitted as interactions come in, and gives its lists by id."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from time import time
from uuid import uuid4

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.common.errors import some
from recspread.common.shortlists import best_columns
from recspread.recommenders import Interactions, Recommender, protocol
from recspread.recommenders.popularity import Popularity
from recspread.recommenders.protocol import has_method, not_finite, score_table
from recspread.serving.messages import DAY, Interaction, Recommendations
from recspread.serving.scale import Scale

FEWEST_SPARE_ROWS = 1024
REHEARSAL_USERS = 100

ListRequest = tuple[str, int]
"""A user, and the length of their list."""


class LiveRecommender:
    """Learns from posted interactions, and answers requests for lists.

    Only ``objection`` may be called while another thread uses the model.
    """

    def __init__(self, recommender: Recommender, data: Interactions, scale: Scale) -> None:
        self.recommender, self.scale, self._original = recommender, scale, data
        self._items = data.items.to_numpy(object)
        self._columns = {item: column for column, item in enumerate(self._items)}
        self._every_item, self._original_ratings = np.arange(len(self._items)), data.ratings
        self._last_day = 0.0
        if data.pairs is not None and "time" in data.pairs:
            self._last_day = data.pairs["time"].fillna(0).max()
        if has_method(recommender, "scores"):
            most_cells, most_lists = 1 << 19, 128
        else:  # Item by item, a table for one user takes as long as a table for all.
            most_cells, most_lists = 1 << 24, 4096
        self.lists_at_once = min(max(most_cells // len(self._items), 4), most_lists)

    def objection(self, posted: Interaction) -> str | None:
        """Say why an interaction does not fit the data, or return None if it does."""
        if posted.item not in self._columns:
            return f"item: {some([posted.item])} is not in the data. Post one of its items."
        if not self.scale.holds(posted.rating):
            return f"rating: It must be from {self.scale.lowest:g} to {self.scale.highest:g}."
        latest_allowed = time() / DAY + 1
        if not posted.is_dated:  # Plain numbers may be on a clock that is ahead of the calendar.
            latest_allowed = max(latest_allowed, 2 * self._last_day)
        # One such time would make every other interaction look old.
        if posted.days is not None and posted.days > latest_allowed:
            return "time: This is in the future. Write a date as text, and Unix times in seconds."
        return None

    def fit(self, posted: Sequence[Interaction]) -> None:
        """Start afresh from the data and these, leaving out any that it has an objection to."""
        self._data, self.posted = self._original, 0
        self._rows = {user: row for row, user in enumerate(self._data.users.tolist())}
        self._posted_items: defaultdict[int, list[int]] = defaultdict(list)
        usable = [row for row in posted if not self.objection(row)]
        if usable:
            self._add(usable)
        self._refit()

    def warm_up(self) -> None:
        """Do now whatever would be left until the first list, such as compiling."""
        table, _ = self._scores(np.array([self._is_warm.argmax()]))
        best_columns(table, 1, self._tie_order)

    def rehearse(self) -> None:
        """Update a fit on a few users, so that no real post waits for code to be compiled."""
        data = self._original
        most_active = np.sort(np.argsort(-data.activity)[:REHEARSAL_USERS])
        few = data.over(data.users[most_active])
        model = LiveRecommender(self.recommender, few, self.scale)
        with suppress(ValueError):  # They may be too few for it.
            model.fit([])
            model.warm_up()
            model.learn([Interaction(user="anyone", item=self._items[0])])
            model.warm_up()

    def learn(self, posted: Sequence[Interaction]) -> None:
        """Take in new interactions: by an update, or by a new fit if the spare rows ran out."""
        rows_before = len(self._data.users)
        rows = self._add(posted)
        if len(self._data.users) > rows_before:
            self._refit()
        else:
            users, items = rows["user"].to_numpy(), rows["item"].to_numpy()
            protocol.update(self.recommender, self._data, users, items)
            self._count_adopters()

    def lists(self, requests: Sequence[ListRequest]) -> list[Recommendations]:
        """Return each user's best items, among those that they neither have nor have rated."""
        rows = np.array([self._rows.get(user, -1) for user, _ in requests])
        table, personal = self._scores(rows)
        for scores, row in zip(table, rows.tolist(), strict=True):
            self._rule_out_known_items(scores, row)
        best = best_columns(table, max(length for _, length in requests), self._tie_order)
        return [
            Recommendations(
                user=user,
                personal=is_personal,
                items=self._items[columns[:length]].tolist(),
                scores=scores[columns[:length]].tolist(),
            )
            for (user, length), is_personal, scores, columns in zip(
                requests, personal.tolist(), table, best, strict=True
            )
        ]

    def _rule_out_known_items(self, scores: NDArray[np.float64], row: int) -> None:
        ratings = self._original_ratings
        if 0 <= row < ratings.shape[0]:
            start, end = ratings.indptr[row : row + 2].tolist()
            scores[ratings.indices[start:end]] = -np.inf
        if row in self._posted_items:
            scores[self._posted_items[row]] = -np.inf

    def _scores(self, rows: NDArray[np.intp]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Return a table of scores for these rows of users, and which of them are personal."""
        personal = (rows >= 0) & self._is_warm[rows]
        table = np.empty((len(rows), len(self._items)))
        if personal.any():
            everyone = self._data.users
            scores = score_table(self.recommender, rows[personal], self._every_item, everyone)
            least, most = scores.min(axis=1), scores.max(axis=1)
            if not np.isfinite(most - least).all():
                raise not_finite()
            table[personal] = scores
            personal[personal] = most > least  # Equal scores say nothing about the user.
        table[~personal] = self._popularity
        return table, personal

    def _add(self, posted: Sequence[Interaction]) -> pd.DataFrame:
        """Add the interactions to the data, and return them as one row for each pair."""
        known = len(self._rows)
        new = list(dict.fromkeys(row.user for row in posted if row.user not in self._rows))
        if new:
            self._rows |= {user: row for row, user in enumerate(new, known)}
            self._data = _with_new_users(self._data, known, pd.Index(new, dtype="str"))
        latest = {(self._rows[row.user], self._columns[row.item]): row for row in posted}
        for user, item in latest:
            self._posted_items[user].append(item)
        rows = pd.DataFrame(list(latest), columns=["user", "item"]).assign(
            adopted=[self.scale.is_adoption(row.rating) for row in latest.values()],
            rating=np.array([row.rating for row in latest.values()], float),
            time=np.array([row.days for row in latest.values()], float),
        )
        self._data = self._data.adding(rows)
        self.posted += len(posted)
        return rows

    def _refit(self) -> None:
        if has_method(self.recommender, "update"):
            # An update cannot add a user, so cold rows wait for those who are yet to come.
            users, prefix = self._data.users, uuid4().hex
            spare = [f"{prefix}-{n}" for n in range(max(FEWEST_SPARE_ROWS, len(users) // 16))]
            self._data = self._data.over(users.append(pd.Index(spare, dtype="str")))
        self.recommender.fit(self._data)
        self._count_adopters()

    def _count_adopters(self) -> None:
        data = self._data
        self._popularity = np.bincount(data.matrix.indices, minlength=len(self._items))
        # Equal scores go to the more popular item, and then to the earlier one.
        self._tie_order = self._every_item - self._popularity * len(self._items)
        if type(self.recommender) is Popularity:  # Its lists are never personal.
            self._is_warm = np.zeros(len(data.users), np.bool_)
        elif data.source is None:
            self._is_warm = data.activity > 0
        else:
            self._is_warm = (data.activity > 0) | (data.source.activity > 0)


def _with_new_users(data: Interactions, start: int, new: "pd.Index[str]") -> Interactions:
    """Put new users in the rows from ``start`` on, which are spare or are not there yet."""
    users = data.users[:start].append([new, data.users[start + len(new) :]])
    if len(users) > len(data.users):
        return data.over(users)
    source = _with_new_users(data.source, start, new) if data.source else None
    return replace(data, user_attributes=data.user_attributes.set_axis(users), source=source)
