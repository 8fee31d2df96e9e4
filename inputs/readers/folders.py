"""Reads the files in the folder of a published data set."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from recspread.common.files import unpacked_name
from recspread.common.wording import count
from recspread.inputs.readers.attributes import places_in, tidy_attributes
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.roles import SKIP, TableKind
from recspread.inputs.readers.tables import InputTable, read_table
from recspread.scenarios.schema.table_format import TableFormat

Layout = dict[str, str] | list[str]
"""Each role's name in the header or, for a file that has none, the roles in order."""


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

    def table(self, name: str, layout: Layout) -> InputTable:
        order = layout if isinstance(layout, list) else None
        roles = layout if isinstance(layout, dict) else {r: r for r in layout if r != SKIP}
        kind = TableKind(key="data.path", section="data", roles=roles, required=list(roles))
        form = TableFormat(separator=self.separator, header=False if order else None, footer=0)
        return read_table(self.find(name)[0], kind, self.notes, order, form)

    def rows(self, name: str, layout: Layout) -> pd.DataFrame:
        """Text indexed by the first role; no rows if the folder lacks the file."""
        key, *others = (role for role in layout if role != SKIP)
        if not self.find(name):
            self.notes.add(f"There is no {name}, which would give {', '.join(others)}.")
            return pd.DataFrame(columns=[key, *others], dtype="str").set_index(key)
        table = self.table(name, layout)
        table.note(f"Read {count(len(table.cells), 'row')} in {table.short_name}.")
        columns = {role: table.text(role) for role in others}
        return pd.DataFrame(columns, copy=False).set_axis(pd.Index(table.ids(key), name=key))

    def attributes(self, name: str, layout: Layout) -> pd.DataFrame:
        return self.one_row_each(self.rows(name, layout))

    def one_row_each(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Of several rows for an id, choose by content, so the file's order does not matter."""
        if repeats := len(rows) - rows.index.nunique():
            rows = rows.sort_values(list(rows.columns))
            rows = rows[~rows.index.duplicated()]
            kind = rows.index.name
            self.notes.add(f"Left out {count(repeats, 'row')} about the same {kind} again.")
        return tidy_attributes(rows, str(self.path))

    def about(self, items: pd.Index, rows: pd.DataFrame, reason: str) -> pd.DataFrame:
        """Only the rows about these items."""
        is_wanted = places_in(items, rows.index) >= 0
        if left := (~is_wanted).sum():
            self.notes.add(f"Left out {count(left, 'row')} about {reason}.")
        return rows[is_wanted]
