"""Files that say who is shown what, and when.

Seed files
----------

In a seed file, a time counts from the start of the run, as in ``1.5`` or ``36 hours``, and an empty
one is the item's launch. Of several rows for one user and item, the earliest counts. A time may not
come before the item's launch.
"""

import pandas as pd

from recspread.common.errors import InputError
from recspread.common.wording import count
from recspread.inputs.readers.contents import SeedFile
from recspread.inputs.readers.ids import settle_ids
from recspread.inputs.readers.numbers import read_numbers, without_gaps
from recspread.inputs.readers.roles import (
    ITEM_OR_TITLE,
    TIME,
    UNITS,
    USER,
    TableKind,
    plain,
    unit_in,
)
from recspread.inputs.readers.scores import SCORE
from recspread.inputs.readers.tables import InputTable, Source, read_table

_TIME = f"{TIME} delay {UNITS}"

SEEDS = TableKind(
    key="seeding.file",
    roles={"item": ITEM_OR_TITLE, "user": f"{USER} users seed seeds node id", "time": _TIME},
    required=["user"],
    unnamed=[["user"], ["item", "user"], ["item", "user", "time"]],
)


def read_seeds(source: Source) -> SeedFile:
    """Read ``item, user[, time]``, or just ``user``. An empty time is NA."""
    file = SeedFile()
    table = read_table(source, SEEDS, file)
    is_one_row = table.starts_bare and len(table.cells) == 1 < len(table.labels)
    if is_one_row and table.cells.iloc[0].str.isdecimal().all():
        raise InputError(
            f"{table.name} has one row of numbers, which may all be users, or start with an item. "
            "Put each user on a line of their own, or add the header item, user, time."
        )
    if any(plain(label) in SCORE.split() for label in table.unused):
        raise InputError(
            f"{table.name} has scores, but every user in a seed file is shown the item. To keep to "
            "the budget, give it as `{scores: FILE}`. To show them all, remove that column."
        )
    roles = [role for role in ("item", "user") if role in table]
    for role in roles:
        settle_ids(table, role)
    table.note_what_was_read("seed")
    seeds = {role: table.cells[role] for role in roles}
    if repeats := pd.DataFrame(seeds).duplicated().sum():
        table.note(
            f"{count(repeats, 'row')} of {table.short_name} repeated a seed. "
            "Each user is shown an item once, at the earliest time given."
        )
    if "time" in table:
        seeds["time"] = _times(table)
    file.seeds = pd.DataFrame(seeds).reset_index(drop=True)
    return file


def _times(table: InputTable) -> pd.Series:
    """Each time as a plain number, followed by its unit if it has one."""
    text = without_gaps(table.text("time").str.normalize("NFKC"))
    parts = text.fillna("0").str.extract(r"^(.*\d\.?)\s*([^\W\d]*)$")
    cure = "Write the time since the start, such as 1.5 or 36 hours."
    table.require("time", parts[0].str.fullmatch(r"[\d.,\s]+(?:[eE][-+]?\d+)?"), cure)
    table.cells["time"] = parts[0]
    amounts = read_numbers(table, "time").astype("str").str.removesuffix(".0")
    units = parts[1].mask(parts[1] == "", unit_in(table.labels["time"]) or "")
    return (amounts + " " + units).str.strip().mask(text.isna())
