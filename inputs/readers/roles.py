"""Which column plays which role: by the user's word, by a usual name, or by position."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from recspread.common.errors import InputError, some, suggest

Columns = Mapping[str, str | int] | Sequence[str] | None

SKIP = "skip"
RECBOLE_TYPE = r":(?:token|float)(?:_seq)?$"

DATE = "date"
"""The name and the role of a column that stands beside the one for the time."""

# Usual names, as `plain` spells them, the surest first. Each also matches with "id" after it.
USER = "user uid msno customer member reviewer visitor listener account person username"
ITEM = "item iid song movie track artist product book video article content business asin isbn"
# In a table of attributes, a title is one of them. Elsewhere it can stand for the item.
ITEM_OR_TITLE = (
    ITEM.replace("artist", "songname songtitle trackname tracktitle artist")
    + " itemname movietitle productname booktitle videotitle artistname"
)
TIME = "time timestamp date datetime ts unixtime createdat"
_DEEDS = "played listened watched viewed read clicked liked rated adopted bought purchased ordered"
TIME_OF_DEED = " ".join(
    [
        *(f"{deed}at {deed}on {deed}date date{deed}" for deed in _DEEDS.split()),
        "when eventtime eventdate playdate purchasedate orderdate",
    ]
)


def plain(name: str) -> str:
    """``User ID``, ``user_id`` and RecBole's ``user_id:token`` are all ``userid``."""
    return re.sub(rf"{RECBOLE_TYPE}|[\W_]", "", name.casefold())


@dataclass(frozen=True, kw_only=True)
class Schema:
    """What one kind of table may hold, and the scenario keys that describe it.

    ``roles`` gives each role's usual names. ``unnamed`` lists the orders assumed for a table with
    no header, one for each width. With ``attributes``, the table has a header and every other
    column is kept too.
    """

    key: str
    roles: Mapping[str, str]
    required: Sequence[str]
    unnamed: Sequence[Sequence[str]] = field(default_factory=list)
    columns_key: str | None = None
    separator: str | None = None
    attributes: bool = False
    count_line: bool = False

    def names_for(self, role: str) -> list[str]:
        return [name + ending for name in self.roles[role].split() for ending in ("id", "")]

    def known_names(self, columns: Columns) -> set[str]:
        given = columns.values() if isinstance(columns, Mapping) else []
        usual = {name for role in self.roles for name in self.names_for(role)}
        return usual | {plain(name) for name in given if isinstance(name, str)}

    def cure(self, missing: Sequence[str], free: Sequence[str]) -> str:
        """``free`` names the columns that have no role."""
        if self.columns_key is None:
            return f"Give the file a header that names {' and '.join(self.required)}."
        guesses = free[::-1] if missing == ["time"] else free
        example = ", ".join(f"{role}: {name}" for role, name in zip(missing, guesses, strict=False))
        return f"Set {self.columns_key} to say which is which" + (
            f", as in {{{example}}}." if example else "."
        )


def assign_roles(
    name: str, labels: Mapping[int, str], named: bool, schema: Schema, columns: Columns
) -> dict[str, int]:
    """The position of each role, given the label at each position that is in use."""
    roles = _given(name, labels, schema, columns)
    if columns is None or isinstance(columns, Mapping):
        roles |= _by_name(name, labels, schema, roles) if named else {}
        roles |= _by_position(labels, named, schema, roles)
    if missing := [role for role in schema.required if role not in roles]:
        found = f"the columns {some(labels.values())}"
        found = found if named else f"no header and {len(labels)} column(s)"
        free = [
            label if named else str(at + 1)
            for at, label in labels.items()
            if at not in roles.values()
        ]
        raise InputError(
            f"{name} has {found}, so it is not clear where to find the "
            f"{' and the '.join(missing)}. {schema.cure(missing, free)}"
        )
    days = [at for at, label in labels.items() if plain(label) == DATE and at not in roles.values()]
    if days and "time" in roles and "time" not in (columns or ()):
        roles[DATE] = days[0]
    return roles


def _given(
    name: str, labels: Mapping[int, str], schema: Schema, columns: Columns
) -> dict[str, int]:
    if isinstance(columns, Mapping):
        pairs = list(columns.items())
    else:
        pairs = [(role, at) for at, role in enumerate(columns or [], 1) if role != SKIP]
    key, roles = schema.columns_key or schema.key, dict[str, int]()
    for role, column in pairs:
        if role not in schema.roles:
            raise InputError(f"{key}: {role!r} is not a role. {suggest(role, schema.roles)}")
        position = _position(f"{key}: {name}", labels, column)
        if role in roles or position in roles.values():
            raise InputError(f"{key} uses {role!r} or column {column!r} twice. Use each once.")
        roles[role] = position
    return roles


def _position(where: str, labels: Mapping[int, str], column: str | int) -> int:
    if isinstance(column, int):
        if column - 1 not in labels:
            used = ", ".join(str(at + 1) for at in labels)
            raise InputError(f"{where} has no column {column}. Choose from {used}.")
        return column - 1
    exact = [at for at, label in labels.items() if label == column]
    for at in exact or [at for at, label in labels.items() if plain(label) == plain(column)]:
        return at
    raise InputError(f"{where} has no column {column!r}. {suggest(column, labels.values())}")


def _by_name(
    name: str, labels: Mapping[int, str], schema: Schema, given: Mapping[str, int]
) -> dict[str, int]:
    roles = dict(given)
    for role in schema.roles:
        free = {at: plain(label) for at, label in labels.items() if at not in roles.values()}
        usual = next((usual for usual in schema.names_for(role) if usual in free.values()), None)
        if role in roles or usual is None:
            continue
        roles[role], *twins = [at for at in free if free[at] == usual]
        if twins:
            raise InputError(f"{name} has two columns called {labels[twins[0]]!r}. Rename one.")
    return roles


def _by_position(
    labels: Mapping[int, str], named: bool, schema: Schema, found: Mapping[str, int]
) -> dict[str, int]:
    free = [at for at in labels if at not in found.values()]
    if not named and not found:
        order = next((order for order in schema.unnamed if len(order) == len(free)), [])
        return {role: at for role, at in zip(order, free, strict=False) if role != SKIP}
    # Whatever they are called, the only columns left must be the ones still needed.
    needed = [role for role in schema.required if role not in found]
    untouched = len(needed) == len(schema.required)
    if untouched and (len(free) == len(needed) or schema.attributes):
        return dict(zip(needed, free, strict=False))
    return {}
