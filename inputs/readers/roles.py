"""Decides which column plays which role: by the user's word, by its name, or by position."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from recspread.common.errors import InputError, some, suggest
from recspread.common.units import DAYS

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
UNITS = " ".join(f"{unit} {unit}s" for unit in DAYS)
_DEEDS = "played listened watched viewed read clicked liked rated adopted bought purchased ordered"
TIME_OF_DEED = " ".join(
    [
        *(f"{deed}at {deed}on {deed}date date{deed}" for deed in _DEEDS.split()),
        "when eventtime eventdate playdate purchasedate orderdate",
    ]
)
_DECORATION = {"id", "no", "nr", "number", "code", "key", "utc", "gmt", "s", "ms", "unix", "epoch"}
_OF_TIME = {"at", "on", "date", "time"}
_OF_MANY_ROWS = {"average", "avg", "mean", "total", "median", "max", "min"}


def plain(name: str) -> str:
    """``User ID``, ``user_id`` and RecBole's ``user_id:token`` are all ``userid``."""
    return re.sub(rf"{RECBOLE_TYPE}|[\W_]", "", name.casefold())


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def spellings_of(name: str) -> list[str]:
    """Give what a column's name may stand for, the surest first.

    That is the whole name, then the name without brackets, units and words such as "no", and then
    its last word, as "My rating (1-5)" is a rating.
    """
    bare = re.sub(r"[(\[].*?[)\]]|\b(in|out of) .*", "", re.sub(RECBOLE_TYPE, "", name))
    words = [word for word in words_of(bare) if word not in _DECORATION]
    if _OF_MANY_ROWS.intersection(words) or re.search(r"\d", bare):
        return [plain(name), plain(bare)]
    return [plain(name), "".join(words), *words[-1:]]


def unit_in(name: str) -> str | None:
    """Give the unit of time that a column's name mentions, as ``week`` or ``Time (hours)`` do."""
    units = [word.removesuffix("s") for word in words_of(name)]
    return next((unit for unit in units if unit in DAYS), None)


@dataclass(frozen=True, kw_only=True)
class TableKind:
    """What one kind of table may hold, and the scenario keys that describe it.

    ``roles`` gives each role's usual names. ``unnamed`` lists the orders assumed for a table with
    no header, one for each width. With ``attributes``, the table has a header and every other
    column is kept too. ``decisive`` has, for each optional role that changes the answer, the words
    that may announce it in a column that would otherwise go unread.
    """

    key: str
    roles: Mapping[str, str]
    required: Sequence[str]
    unnamed: Sequence[Sequence[str]] = field(default_factory=list)
    section: str | None = None
    """The section that has this table's ``columns`` and format keys, if one does."""
    decisive: Mapping[str, str] = field(default_factory=dict)
    attributes: bool = False
    has_size_line: bool = False
    given_names: frozenset[str] = frozenset()

    def names_for(self, role: str) -> list[str]:
        return [name + ending for name in self.roles[role].split() for ending in ("id", "")]

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name that marks a row as the header."""
        return self.given_names | {name for role in self.roles for name in self.names_for(role)}

    def knowing(self, columns: Columns) -> Self:
        """Add the names that the user gave the columns."""
        given = columns.values() if isinstance(columns, Mapping) else []
        return replace(self, given_names=frozenset(plain(n) for n in given if isinstance(n, str)))

    def score(self, cells: Sequence[str]) -> int:
        """Count the different roles that a row's cells name."""
        roles = {name: role for role in reversed(list(self.roles)) for name in self.names_for(role)}
        found = ([name for name in spellings_of(cell)[:2] if name in self.names] for cell in cells)
        return len({roles.get(names[0], names[0]) for names in found if names})

    def settle(self, *lines: str) -> str:
        """Say where to write one of these lines of YAML."""
        if self.section:
            return f"Under {self.section}, add " + " or ".join(f"`{line}`" for line in lines) + "."
        forms = " or ".join(f"`{{file: FILE, {line}}}`" for line in lines)
        return f"Write {self.key} as {forms}."


def assign_roles(
    name: str, labels: Mapping[int, str], is_named: bool, kind: TableKind, columns: Columns
) -> dict[str, int]:
    """Give the position of each role, from the label at each position that is in use."""
    roles = _given(name, labels, kind, columns)
    if columns is None or isinstance(columns, Mapping):
        if is_named:
            roles = _by_name(name, labels, kind, roles)
        roles |= _by_position(labels, is_named, kind, roles)
    free = {at: label for at, label in labels.items() if at not in roles.values()}
    if missing := [role for role in kind.required if role not in roles]:
        found = f"the columns {some(labels.values())}"
        found = found if is_named else f"no header and {len(labels)} column(s)"
        guesses = [label if is_named else str(at + 1) for at, label in free.items()]
        raise InputError(
            f"{name} has {found}, so it is not clear where to find the "
            f"{' and the '.join(missing)}. {_cure(kind, missing, guesses)}"
        )
    if columns is None and is_named:
        _ask_about_unread(name, labels, kind, roles)
    days = [at for at, label in free.items() if plain(label) == DATE]
    if days and "time" in roles and "time" not in (columns or ()):
        roles[DATE] = days[0]
    return roles


def _cure(kind: TableKind, missing: list[str], free: list[str]) -> str:
    if kind.section is None:
        return f"Give the file a header that names {' and '.join(kind.required)}."
    guesses = free[::-1] if missing == ["time"] else free
    example = ", ".join(f"{role}: {name}" for role, name in zip(missing, guesses, strict=False))
    cure = f"Set {kind.section}.columns to say which is which"
    return f"{cure}, as in {{{example}}}." if example else f"{cure}."


def _ask_about_unread(
    name: str, labels: Mapping[int, str], kind: TableKind, roles: Mapping[str, int]
) -> None:
    for role, signs in kind.decisive.items():
        for at, label in labels.items():
            is_unread = role not in roles and at not in roles.values()
            words = set(words_of(label))
            is_about_time = role != "time" and words & _OF_TIME  # As "date purchased" is.
            if is_unread and words.intersection(signs.split()) and not is_about_time:
                by_position = {position: own for own, position in roles.items()}
                order = ", ".join(by_position.get(at, SKIP) for at in range(max(by_position) + 1))
                cure = kind.settle(f'columns: {{{role}: "{label}"}}', f"columns: [{order}]")
                raise InputError(
                    f"In {name}, the column {label!r} may be the {role}, which would change the "
                    f"answer. Say whether to use it. {cure}"
                )


def _given(
    name: str, labels: Mapping[int, str], kind: TableKind, columns: Columns
) -> dict[str, int]:
    if isinstance(columns, Mapping):
        pairs = list(columns.items())
    else:
        pairs = [(role, at) for at, role in enumerate(columns or [], 1) if role != SKIP]
    key, roles = f"{kind.section}.columns" if kind.section else kind.key, dict[str, int]()
    for role, column in pairs:
        if role not in kind.roles:
            raise InputError(f"{key}: {role!r} is not a role. {suggest(role, kind.roles)}")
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
    if found := exact or [at for at, label in labels.items() if plain(label) == plain(column)]:
        return found[0]
    raise InputError(f"{where} has no column {column!r}. {suggest(column, labels.values())}")


def _by_name(
    name: str, labels: Mapping[int, str], kind: TableKind, given: Mapping[str, int]
) -> dict[str, int]:
    """Whole names choose first. A name's last word counts only for the roles that matter."""
    roles, spellings = dict(given), {at: spellings_of(label) for at, label in labels.items()}
    for sureness in range(1 if kind.attributes else 3):
        for role in kind.roles:
            if role in roles or (sureness == 2 and role not in (*kind.required, *kind.decisive)):
                continue
            free = {
                at: names[sureness]
                for at, names in spellings.items()
                if at not in roles.values() and sureness < len(names)
            }
            if usual := next((n for n in kind.names_for(role) if n in free.values()), None):
                roles[role], *twins = [at for at in free if free[at] == usual]
                if twins:
                    raise _two_columns(name, kind, role, labels[roles[role]], labels[twins[0]])
    return roles


def _two_columns(name: str, kind: TableKind, role: str, first: str, second: str) -> InputError:
    if plain(first) == plain(second) or kind.section is None:
        return InputError(f"{name} has two columns called {second!r} or alike. Rename one.")
    cure = kind.settle(*(f'columns: {{{role}: "{label}"}}' for label in (first, second)))
    return InputError(f"In {name}, either {first!r} or {second!r} may be the {role}. {cure}")


def _by_position(
    labels: Mapping[int, str], is_named: bool, kind: TableKind, found: Mapping[str, int]
) -> dict[str, int]:
    free = [at for at in labels if at not in found.values()]
    if not is_named and not found:
        order = next((order for order in kind.unnamed if len(order) == len(free)), [])
        return {role: at for role, at in zip(order, free, strict=False) if role != SKIP}
    # Whatever they are called, the only columns left must be the ones still needed.
    needed = [role for role in kind.required if role not in found]
    if len(needed) == len(kind.required) and (len(free) == len(needed) or kind.attributes):
        return dict(zip(needed, free, strict=False))
    return {}
