"""Decides which column plays which role: by the user's word, by its name, or by position.

Columns
-------

A column is known by the words in its name, so ``User ID``, ``My Rating (1-5)`` and ``Time (hours)``
all work. These are the commonest names. Of two that match, the earlier wins.

- In a table of edges, ``source`` may be called source, src, from, sender, node1, user1, follower,
  trustor or user.
- ``target`` may be called target, dst, to, receiver, node2, user2, followee, trustee or friend.
- ``weight`` may be called weight, strength or value, and ``layer`` is called layer.
- ``start`` may be called start, begin or onset, and ``end`` may be called end, stop or terminus.
- In other tables, ``user`` may be called user, uid, msno, customer, member or reviewer.
- ``item`` may be called item, song, movie, track, song name, track title, artist, product, book,
  video or article.
- ``rating`` may be called rating, stars or score; target, label, clicked or liked; or plays, count,
  weight or views.
- In every table, ``time`` may be called time, timestamp or date, and outside edges also played at,
  order date or when. A ``Date`` and a ``Time`` of day are joined.

With no header, edges are ``source, target[, weight][, time]`` and interactions are
``user, item[, rating][, time]``, where a time must be a date or a Unix time. ``columns`` names any
others. As a list, it names them in order, and ``skip`` passes over one. As a mapping, it gives each
role a name or a position from 1.

```yaml
network: {file: ties.edges, columns: [layer, source, target, weight]}
data: {path: sales.csv, columns: {user: Buyer, item: 4}}
```
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Self

from recspread.common.errors import InputError, some, suggest
from recspread.common.units import DAYS
from recspread.scenarios.schema.table_format import AS_IT_COMES, TableFormat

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


def spellings_of(name: str) -> tuple[str, str, str]:
    """Give what a column's name may stand for, the surest first.

    That is the whole name, then the name without brackets, units and words such as "no", and then
    its last word, as "My rating (1-5)" is a rating.
    """
    bare = re.sub(r"[(\[].*?[)\]]|\b(in|out of) .*", "", re.sub(RECBOLE_TYPE, "", name))
    words = [word for word in words_of(bare) if word not in _DECORATION]
    if _OF_MANY_ROWS.intersection(words) or re.search(r"\d", bare):
        return plain(name), plain(bare), ""
    return plain(name), "".join(words), "".join(words[-1:])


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
    that may announce it in a column that would otherwise go unread. ``columns`` and ``form`` are
    what the user says of one such table.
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
    columns: Columns = None
    form: TableFormat = field(default_factory=lambda: AS_IT_COMES)

    def described_by(self, columns: Columns, form: TableFormat) -> Self:
        return replace(self, columns=columns, form=form)

    def names_for(self, role: str) -> list[str]:
        return [name + ending for name in self.roles[role].split() for ending in ("id", "")]

    def given_name(self, role: str) -> list[str]:
        """Give the name that the user has for a role's column, if there is one."""
        given = self.columns.get(role) if isinstance(self.columns, Mapping) else None
        return [plain(given)] if isinstance(given, str) else []

    @cached_property
    def role_by_name(self) -> dict[str, str]:
        """Every name that marks a row as the header, with the first role that has it."""
        usual = {name: role for role in reversed([*self.roles]) for name in self.names_for(role)}
        return usual | {name: role for role in self.roles for name in self.given_name(role)}

    def score(self, cells: Sequence[str]) -> int:
        """Count the different roles that a row's cells name."""
        known = self.role_by_name
        names = (spellings_of(cell)[:2] for cell in cells)
        return len({known.get(whole) or known.get(bare) for whole, bare in names} - {None})

    def settle(self, *lines: str) -> str:
        """Say where to write one of these lines of YAML."""
        if self.section:
            return f"Under {self.section}, add " + " or ".join(f"`{line}`" for line in lines) + "."
        forms = " or ".join(f"`{{file: FILE, {line}}}`" for line in lines)
        return f"Write {self.key} as {forms}."


def assign_roles(
    name: str, labels: Mapping[int, str], is_named: bool, kind: TableKind
) -> dict[str, int]:
    """Give the position of each role, from the label at each position that is in use."""
    roles = _given(name, labels, kind)
    if kind.columns is None or isinstance(kind.columns, Mapping):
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
    if kind.columns is None and is_named:
        _ask_about_unread(name, list(free.values()), kind, roles)
    days = [at for at, label in free.items() if plain(label) == DATE]
    if days and "time" in roles and "time" not in (kind.columns or ()):
        roles[DATE] = days[0]
    return roles


def _cure(kind: TableKind, missing: list[str], free: list[str]) -> str:
    if kind.section is None:
        return f"Give the file a header that names {' and '.join(kind.required)}."
    guesses = free[::-1] if missing == ["time"] else free
    example = ", ".join(f"{role}: {name}" for role, name in zip(missing, guesses, strict=False))
    cure = f"Set {kind.section}.columns to say which is which"
    return f"{cure}, as in {{{example}}}." if example else f"{cure}."


def _ask_about_unread(name: str, unread: list[str], kind: TableKind, roles: dict[str, int]) -> None:
    for (role, signs), label in product(kind.decisive.items(), unread):
        words = set(words_of(label))
        is_about_time = role != "time" and words & _OF_TIME  # As "date purchased" is.
        if role not in roles and words.intersection(signs.split()) and not is_about_time:
            by_position = {position: own for own, position in roles.items()}
            order = ", ".join(by_position.get(at, SKIP) for at in range(max(by_position) + 1))
            cure = kind.settle(f'columns: {{{role}: "{label}"}}', f"columns: [{order}]")
            raise InputError(
                f"In {name}, the column {label!r} may be the {role}, which would change the "
                f"answer. Say whether to use it. {cure}"
            )


def _given(name: str, labels: Mapping[int, str], kind: TableKind) -> dict[str, int]:
    if isinstance(kind.columns, Mapping):
        pairs = list(kind.columns.items())
    else:
        pairs = [(role, at) for at, role in enumerate(kind.columns or [], 1) if role != SKIP]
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
    tries = [*product([0], kind.roles)]
    if not kind.attributes:
        matter = [role for role in kind.roles if role in kind.required or role in kind.decisive]
        tries += [*product([1], kind.roles), *product([2], matter)]
    for sureness, role in tries:
        free = {at: names[sureness] for at, names in spellings.items() if at not in roles.values()}
        usual = [usual for usual in kind.names_for(role) if usual in free.values()]
        if usual and role not in roles:
            roles[role], *twins = [at for at in free if free[at] == usual[0]]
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
