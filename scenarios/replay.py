"""Checks that the inputs of a saved scenario still hold what they held when it was run."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from recspread.common.errors import InputError, some
from recspread.common.files import sha256_of_input


@dataclass(frozen=True)
class Replay:
    """The files and folders that a replay reads, and the hash that each file in them had."""

    places: list[Path] = field(default_factory=list)
    hashes: dict[Path, str] = field(default_factory=dict)

    def check(self, read: Iterable[Path] = ()) -> None:
        """Refuse if a file has changed, or if one of those now ``read`` is new in its folder."""
        changed = [
            path
            for path in dict.fromkeys([*self.hashes, *read])
            if any(path.is_relative_to(place) for place in self.places)
            and path.is_file()
            and sha256_of_input(path) != self.hashes.get(path)
        ]
        missing = [
            path
            for path in self.hashes
            if not path.is_file() and any(p.is_dir() and p in path.parents for p in self.places)
        ]
        if changed or missing:
            raise InputError(
                "The result's input has changed since: "
                f"{some([*changed, *missing])}. Restore it. To run on the input as it is now, "
                "name it with --set."
            )
