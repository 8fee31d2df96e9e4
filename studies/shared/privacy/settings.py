"""A scenario, or one value of it, loses its folders and the users that it lists."""

from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from recspread.common.errors import Key
from recspread.common.wording import count
from recspread.studies.shared.privacy.groups import GroupLabels
from recspread.studies.shared.privacy.people import People
from recspread.studies.shared.privacy.sentences import are_personal, looks_like_an_id


class LeftOut(list[Any]):
    """A list of users or edges whose entries are mere numbers, so that it can still be counted."""

    def __init__(self, length: int, noun: str) -> None:
        super().__init__(range(length))
        self.size = count(length, noun)


@dataclass(frozen=True)
class UserFilter:
    """Knows where a scenario can hold users, and what to show in their place."""

    scenario: dict[str, Any]
    people: People
    groups: GroupLabels

    def left_out(self, value: Any, key: Key) -> LeftOut | None:
        """Return what stands in for the value, if it is users."""
        if value is None or not key:
            return None
        entries = value if isinstance(value, list) else [value]
        if "options" in key:
            # A plug-in's options can be anything, so only their names and values can tell.
            texts = [entry for entry in entries if isinstance(entry, str)]
            is_named_so = isinstance(value, list) and "user" in key[-1].lower()
            is_users = is_named_so or are_personal(texts, self.people)
            return LeftOut(len(entries), "user") if is_users else None
        if key[0] not in ("seeding", "interventions") or "scale" in key:
            return None
        if key[-1] == "edges":
            return LeftOut(len(entries), "edge")
        if "users" in key or "edges" in key:
            return LeftOut(len({*map(str, entries)}), "user")
        return None

    def column(self, name: str) -> str:
        """Hide a column's name if it is a cell of a first row that is no header."""
        is_position = name.isdecimal() and len(name) <= 2
        is_hidden = not is_position and (
            looks_like_an_id(name) or are_personal([name], self.people)
        )
        return "(left out)" if is_hidden else name

    def entry(self, name: str, key: Key, by: str | None) -> str:
        """Return the name to show for an entry of the mapping at ``key``."""
        if len(key) > 2 and key[0] == "model" and key[-1] == "values":
            return self.groups.label(by or self._usual_attribute(key[:-1]), name)
        if "options" in key and are_personal([name], self.people):
            return self.groups.label(None, name)
        return name

    def _usual_attribute(self, setting: Key) -> str | None:
        if ".".join([*setting, "by"]) in self.scenario.get("sweep", {}):
            return None
        by: str | None = reduce(lambda part, key: part.get(key, {}), setting, self.scenario).get(
            "by"
        )
        return by


@dataclass(frozen=True)
class SettingsFilter:
    """Shortens the paths in settings and, given ``users``, leaves the users out too."""

    users: UserFilter | None = None

    def to_show(self, value: Any, key: Key = (), by: str | None = None) -> Any:
        """Return a copy of the plain value at ``key``, which is empty for a whole scenario.

        ``by`` is the attribute that stands beside the value, if any.
        """
        if key == ("sweep",):
            return {self.key(name): self._axis(axis, name) for name, axis in value.items()}
        if self.users and (left_out := self.users.left_out(value, key)) is not None:
            return left_out
        if isinstance(value, dict):
            return {
                self._entry(name, key, by): self.to_show(part, (*key, str(name)), value.get("by"))
                for name, part in value.items()
            }
        if isinstance(value, list):
            return [self.to_show(part, (*key, str(at))) for at, part in enumerate(value)]
        if isinstance(value, str) and _is_path(value, key):
            return Path(value).name
        if isinstance(value, str) and self.users and "columns" in key:
            return self.users.column(value)
        return value

    def key(self, dotted: str) -> str:
        """Return a swept key to show. One such as ``model.never.values.ann`` ends in a user."""
        *parents, last = dotted.split(".")
        return ".".join([*parents, self._entry(last, tuple(parents), None)])

    def _axis(self, axis: Any, dotted: str) -> Any:
        key = tuple(dotted.split("."))
        if isinstance(axis, list):
            return [self.to_show(value, key) for value in axis]
        return self.to_show(axis, key)

    def _entry(self, name: Any, key: Key, by: str | None) -> Any:
        if self.users is None:
            return name
        shown = self.users.entry(str(name), key, by)
        return name if shown == str(name) else shown


def _is_path(text: str, key: Key) -> bool:
    if "options" in key:
        return Path(text).is_absolute()
    is_table = key[0] == "data" and key[-1] in ("users", "items")
    return is_table or key[-1] in ("file", "path", "exposures", "scores")
