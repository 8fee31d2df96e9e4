"""A fitted recommender that takes in interactions and gives lists, by id."""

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
from recspread.recommenders import Interactions, Recommender, protocol
from recspread.recommenders.popularity import Popularity
from recspread.recommenders.protocol import has_method, not_finite, score_table
from recspread.serving.messages import DAY, Interaction, Recommendations
from recspread.serving.ranking import best_columns
from recspread.serving.scale import Scale

FEWEST_SPARE_ROWS = 1024
REHEARSAL_USERS = 100

Wish = tuple[str, int]
"""A user, and the length of their list."""


class LiveRecommender:
    """Only ``objection`` may be called while another thread uses the model."""

    def __init__(self, recommender: Recommender, data: Interactions, scale: Scale) -> None:
        self.recommender, self.scale, self._original = recommender, scale, data
        self._items = data.items.to_numpy(object)
        self._columns = {item: column for column, item in enumerate(self._items)}
        self._every_item, self._rated = np.arange(len(self._items)), data.ratings
        pairs = data.pairs
        # Plain numbers may be on a clock that is ahead of the calendar.
        self._last_day = (
            pairs["time"].fillna(0).max() if pairs is not None and "time" in pairs else 0
        )
        # Without `scores`, a table for one user takes as long as a table for all.
        cells, most = (1 << 19, 128) if has_method(recommender, "scores") else (1 << 24, 4096)
        self.lists_at_once = min(max(cells // len(self._items), 4), most)

    def objection(self, posted: Interaction) -> str | None:
        if posted.item not in self._columns:
            return f"item: {some([posted.item])} is not in the data. Post one of its items."
        if not self.scale.holds(posted.rating):
            return f"rating: It must be from {self.scale.lowest:g} to {self.scale.highest:g}."
        # One such time would make every other interaction look old.
        if (posted.days or 0) > max(time() / DAY + 1, 0 if posted.is_dated else 2 * self._last_day):
            return "time: This is in the future. Write a date as text, and Unix times in seconds."
        return None

    def fit(self, posted: Sequence[Interaction]) -> None:
        """Start afresh from the data and these, leaving out any that it has an objection to."""
        self._data, self.posted = self._original, 0
        self._rows = {user: row for row, user in enumerate(self._data.users.tolist())}
        self._met: defaultdict[int, list[int]] = defaultdict(list)
        if posted := [row for row in posted if not self.objection(row)]:
            self._add(posted)
        self._refit()

    def warm_up(self) -> None:
        """Have the recommender do now whatever it leaves until its first list."""
        self._scores(np.array([self._is_warm.argmax()]))

    def rehearse(self) -> None:
        """Update a fit on a few users, so that no real post waits for code to be compiled."""
        data = self._original
        few = data.over(data.users[np.sort(np.argsort(-data.activity)[:REHEARSAL_USERS])])
        model = LiveRecommender(self.recommender, few, self.scale)
        with suppress(ValueError):  # They may be too few for it.
            model.fit([])
            model.warm_up()
            model.learn([Interaction(user="anyone", item=self._items[0])])
            model.warm_up()

    def learn(self, posted: Sequence[Interaction]) -> None:
        height = len(self._data.users)
        rows = self._add(posted)
        if len(self._data.users) > height:
            self._refit()
        else:
            users, items = rows["user"].to_numpy(), rows["item"].to_numpy()
            protocol.update(self.recommender, self._data, users, items)
            self._count_adopters()

    def lists(self, wishes: Sequence[Wish]) -> list[Recommendations]:
        rows = np.array([self._rows.get(user, -1) for user, _ in wishes])
        table, personal = self._scores(rows)
        for line, row in zip(table, rows.tolist(), strict=True):
            if 0 <= row < self._rated.shape[0]:
                start, end = self._rated.indptr[row : row + 2].tolist()
                line[self._rated.indices[start:end]] = -np.inf
            if row in self._met:
                line[self._met[row]] = -np.inf
        best = best_columns(table, max(length for _, length in wishes), self._tie_order)
        return [
            Recommendations(
                user=user,
                personal=is_personal,
                items=self._items[columns[:length]].tolist(),
                scores=line[columns[:length]].tolist(),
            )
            for (user, length), is_personal, line, columns in zip(
                wishes, personal.tolist(), table, best, strict=True
            )
        ]

    def _scores(self, rows: NDArray[np.intp]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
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
        known = len(self._rows)
        if new := list(dict.fromkeys(row.user for row in posted if row.user not in self._rows)):
            self._rows |= {user: row for row, user in enumerate(new, known)}
            self._data = _renamed(self._data, known, pd.Index(new, dtype="str"))
        latest = {(self._rows[row.user], self._columns[row.item]): row for row in posted}
        for user, item in latest:
            self._met[user].append(item)
        rows = pd.DataFrame(list(latest), columns=["user", "item"]).assign(
            adopted=[self.scale.is_adoption(row.rating) for row in latest.values()],
            rating=np.array([row.rating for row in latest.values()], float),
            time=np.array([row.days for row in latest.values()], float),
        )
        self._data, self.posted = self._data.adding(rows), self.posted + len(posted)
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
        self._tie_order = self._every_item - self._popularity * len(self._items)
        activity = data.activity + (data.source.activity if data.source else 0)
        self._is_warm = (activity > 0) & (type(self.recommender) is not Popularity)


def _renamed(data: Interactions, start: int, new: "pd.Index[str]") -> Interactions:
    """With these users in the rows from ``start`` on, which are cold or are not there yet."""
    users = data.users[:start].append([new, data.users[start + len(new) :]])
    if len(users) > len(data.users):
        return data.over(users)
    source = data.source and _renamed(data.source, start, new)
    return replace(data, user_attributes=data.user_attributes.set_axis(users), source=source)
