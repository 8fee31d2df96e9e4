"""What a known folder or a single table supplies, before adoptions and features are chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recspread.common.files import unpacked_name
from recspread.common.wording import count
from recspread.inputs.readers.attributes import tidy_attributes
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.interactions import tidy_pairs
from recspread.inputs.readers.roles import TableKind
from recspread.inputs.readers.tables import InputTable, read_table
from recspread.scenarios.schema.table_format import TableFormat


@dataclass
class Dataset:
    """``lists`` holds, indexed by item, the features that an item can have many of.

    ``features`` names the default features, where the layout has its own.
    """

    pairs: pd.DataFrame
    users: pd.DataFrame
    items: pd.DataFrame
    lists: dict[str, pd.Series] = field(default_factory=dict)
    features: list[str] = field(default_factory=list)

    @classmethod
    def from_table(cls, table: InputTable, min_rating: float | None) -> "Dataset":
        return cls._of(tidy_pairs(table, min_rating))

    @classmethod
    def empty(cls) -> "Dataset":
        nobody = pd.Categorical(pd.Index([], dtype="str"))
        return cls._of(pd.DataFrame({"user": nobody, "item": nobody, "adopted": True}))

    @classmethod
    def _of(cls, pairs: pd.DataFrame) -> "Dataset":
        users, items = (pairs[kind].cat.categories.rename(kind) for kind in ("user", "item"))
        return cls(pairs, pd.DataFrame(index=users), pd.DataFrame(index=items))


def joined(known: pd.DataFrame, described: pd.DataFrame) -> pd.DataFrame:
    """Everyone in either table. Where both have a column, the second one's is kept."""
    ids = known.index.append(described.index).unique().rename(known.index.name)
    kept = known.drop(columns=described.columns, errors="ignore")
    return pd.concat([kept.reindex(ids), described.reindex(ids)], axis=1)


def commonest(values: pd.Series) -> pd.Series:
    """Each item's most frequent value. Ties go to the first in alphabetical order."""
    pairs = values.rename_axis("item").rename("value").reset_index()
    counts = pairs.groupby(["item", "value"]).size().sort_values(ascending=False, kind="stable")
    return counts.reset_index(name="n").drop_duplicates("item").set_index("item")["value"]


@dataclass
class Folder:
    """The files of a published data set, any of which may be compressed."""

    path: Path
    notes: InputNotes
    separator: str | None = None

    def find(self, pattern: str) -> list[Path]:
        """The files that match, in any case; of a file and its archive, only the file."""
        found: dict[Path, Path] = {}
        for path in sorted(self.path.iterdir()):
            name = unpacked_name(path)
            if name.match(pattern) and not path.name.startswith("."):
                found.setdefault(name, path)
        return list(found.values())

    def table(self, name: str, roles: dict[str, str], order: Sequence[str] = ()) -> InputTable:
        """One file. ``roles`` gives its column names, and ``order`` its layout with no header."""
        kind = TableKind(key="data.path", section="data", roles=roles, required=list(roles))
        form = TableFormat(separator=self.separator, header=False if order else None, footer=0)
        return read_table(self.find(name)[0], kind, self.notes, order or None, form)

    def rows(self, name: str, roles: dict[str, str], order: Sequence[str] = ()) -> pd.DataFrame:
        """Text indexed by the first role; no rows if the folder lacks the file."""
        key, *others = roles
        if not self.find(name):
            self.notes.add(f"There is no {name}, which would give {', '.join(others)}.")
            return pd.DataFrame(columns=list(roles), dtype="str").set_index(key)
        table = self.table(name, roles, order)
        table.note(f"Read {count(len(table.cells), 'row')} in {table.short_name}.")
        columns = {role: table.text(role) for role in others}
        return pd.DataFrame(columns, copy=False).set_axis(pd.Index(table.ids(key), name=key))

    def attributes(
        self, name: str, roles: dict[str, str], order: Sequence[str] = ()
    ) -> pd.DataFrame:
        return self.one_row_each(self.rows(name, roles, order))

    def one_row_each(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Of several rows for an id, choose by content, so the file's order does not matter."""
        if not rows.index.is_unique:
            rows = rows.sort_values(list(rows.columns))
            repeated = rows.index.duplicated()
            rows = rows[~repeated]
            self.notes.add(
                f"Left out {count(repeated.sum(), 'row')} about the same {rows.index.name} again."
            )
        return tidy_attributes(rows, str(self.path))

    def about(self, items: pd.Index, rows: pd.DataFrame, reason: str) -> pd.DataFrame:
        """Only the rows about these items."""
        wanted = np.asarray(pc.is_in(pa.array(rows.index.array), pa.array(items.array)))
        if left := (~wanted).sum():
            self.notes.add(f"Left out {count(left, 'row')} about {reason}.")
        return rows[wanted]
