"""Holds a team's own scores, by item and by the split that they were learnt on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from recspread.common.arrays import Numbers, Positions
from recspread.common.errors import InputError, some
from recspread.inputs.assembly import Inputs
from recspread.inputs.readers import InputNotes
from recspread.inputs.readers.scores import ALL_DATA, read_scores
from recspread.inputs.readers.tables import Source


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """``rows`` has ``user`` as a position, ``item``, ``score`` and ``split``."""

    name: str
    rows: pd.DataFrame
    users: int

    @cached_property
    def _rows_of(self) -> dict[object, Positions]:
        return dict(self.rows.groupby(["item", "split"]).indices)  # type: ignore[arg-type]

    @cached_property
    def folds(self) -> list[int]:
        """List the splits that have scores of their own."""
        return sorted({*self.rows["split"].unique().tolist()} - {ALL_DATA})

    @cached_property
    def has_all_data(self) -> bool:
        return bool((self.rows["split"] == ALL_DATA).any())

    def unsplit(self, training: object) -> Callable[[str], Numbers]:
        """Give the scores for all the data. They do not depend on any that is passed."""
        return partial(self.scores, split=ALL_DATA)

    def scores(self, item: str, split: int) -> Numbers:
        """Give each user's score, or minus infinity for those who have none.

        For all the data, a table that has only folds gives their mean.
        """
        if split == ALL_DATA and not self.has_all_data:
            folds = pd.DataFrame([self.scores(item, fold) for fold in self.folds])
            return np.array(folds.mask(folds == -np.inf).mean().fillna(-np.inf))
        own = self._rows_of.get((item, split if self.folds else ALL_DATA))
        if own is None:
            where = f" in split {'all' if split == ALL_DATA else split}" if self.folds else ""
            raise InputError(
                f"The scores of {self.name} have no row for item {item!r}{where}. Add them, or "
                "name the scored items under `items`."
            )
        scores = np.full(self.users, -np.inf)
        scores[self.rows["user"].to_numpy()[own]] = self.rows["score"].to_numpy()[own]
        return scores


def load_score_table(name: str, source: Source, inputs: Inputs) -> ScoreTable:
    """Read the table once for all the plans on these inputs."""
    key = name, id(source) if isinstance(source, pd.DataFrame) else repr(source)
    table, notes = inputs.memo.get(key, lambda: _loaded(name, source, inputs), size=0)
    inputs.notes.include(notes)
    return table


def _loaded(name: str, source: Source, inputs: Inputs) -> tuple[ScoreTable, InputNotes]:
    notes, users = InputNotes(), inputs.network.users
    rows = read_scores(source, notes)
    ids = _as_known(rows["user"], users)
    items = _as_known(rows["item"], inputs.past.interactions.items) if inputs.past else rows["item"]
    rows = rows.assign(user=users.get_indexer(pd.Index(ids)), item=items)
    if len(strangers := ids[rows["user"] < 0].unique()):
        sentence = f"Users in the scores of {name} who are not in the network: {len(strangers):,}"
        if 2 * len(strangers) > ids.nunique():
            raise InputError(f"{sentence}, such as {some(strangers, 3)}. Use the data's ids.")
        notes.warn(f"{sentence}. They were left out.")
    rows = rows.assign(split=rows.get("split", ALL_DATA))
    return ScoreTable(name, rows[rows["user"] >= 0], len(users)), notes


def _as_known(ids: pd.Series, known: "pd.Index[str]") -> pd.Series:
    """Take off the apostrophe that an exported CSV puts before an id such as ``+a``."""
    is_marked = ids.str.startswith("'")
    return ids.mask(is_marked & ~ids.isin(known), ids.str[1:]) if is_marked.any() else ids
