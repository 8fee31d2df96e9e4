"""Describes the keys that every manifest has, and gives the form of a table's description.

Each study's ``described.py`` has ``TABLES`` and ``MANIFEST``, from which `make docs` writes the
reference. Nothing reads them during a run.
"""

from typing import NamedTuple


class TableDescription(NamedTuple):
    """Says what a result's table holds, in Markdown."""

    about: str
    columns: dict[str, str]
    """The meaning of each column. Columns that share one are joined by commas, as ``low, high``."""
    notes: str = ""
    """What else a reader must know, which is shown below the columns."""

    def column_names(self) -> set[str]:
        return {name for names in self.columns for name in names.split(", ")}


MANIFEST = {
    "tool, format": "`recspread`, and the version of the folder's format, which is 2",
    "name, command": "the scenario's name, and the command that ran it",
    "verdict, caveats": "the answer, and what to know before trusting it",
    "overview": "a short table in words, as its headers and then its rows",
    "users, items, states, splits": "what was studied; in a sweep, at the first point",
    "synthetic, simulated": (
        "whether the data is synthetic, and whether the events that were studied as data were "
        "simulated"
    ),
    "ceilings, baseline": "the strategies of the kinds `optimal` and `none`",
    "notes": "what was read, assumed, merged and left out",
    "item_names": "by id, the names that the page shows for the items, where names were loaded",
    "inputs, versions": (
        "each input file's SHA-256; the versions of Python, the packages and recspread's source"
    ),
    "tables, files, sha256": (
        "each table's columns and types; the files that belong to the result, and their hashes"
    ),
    "page_tables": "those of the tables that were made only for the report",
    "scenario, folder, checksum": (
        "the scenario as it was written, where it was written, and a hash of the manifest itself"
    ),
}
