"""What the readers return. Ids and attributes are pandas ``str`` columns, exactly as written."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from recspread.common.files import sha256_of_input


@dataclass(kw_only=True)
class InputNotes:
    """The files behind a table, and what was assumed, merged or left out on the way."""

    files: list[Path] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """The notes that suggest a mistake, which a run shows before it starts."""
    _hashes: dict[Path, str] = field(default_factory=dict, repr=False, compare=False)

    def add(self, sentence: str) -> None:
        self.sentences.append(sentence)

    def warn(self, sentence: str) -> None:
        self.add(sentence)
        self.warnings.append(sentence)

    def include(self, other: "InputNotes") -> None:
        for name in ("files", "sentences", "warnings"):
            setattr(self, name, list(dict.fromkeys(getattr(self, name) + getattr(other, name))))
        self._hashes = other._hashes | self._hashes

    def hashes(self) -> dict[str, str]:
        """Give each file's SHA-256 as it was when first asked for, since runs outlast edits."""
        for path in self.files:
            if path not in self._hashes:
                self._hashes[path] = sha256_of_input(path)
        return {str(path): self._hashes[path] for path in self.files}


@dataclass(kw_only=True)
class EdgeFile(InputNotes):
    """A network as listed: repeats and loops are still there.

    ``edges`` has ``source`` and ``target``, and perhaps ``weight``, ``layer``, and either ``time``
    or ``start`` and ``end``. Times are floats, or datetimes for dates and Unix times. ``users``
    holds, indexed by id, the nodes and attributes that the file declares. ``directed`` is None
    where the format does not say.
    """

    edges: pd.DataFrame = field(default_factory=pd.DataFrame)
    users: pd.DataFrame = field(default_factory=pd.DataFrame)
    directed: bool | None = None
    implies_direction: str | None = None
    """The names of the two ends, if they say that edges have a direction, but not which."""
    time_unit: str | None = None
    """The unit that the name of the column of times mentions."""


@dataclass(kw_only=True)
class DataFiles(InputNotes):
    """Interactions, and what is known about their users and items.

    ``pairs`` has ``user, item, adopted``, and perhaps ``rating`` and ``time`` in days. ``users``
    and ``items`` are indexed by id and list everyone, adopter or not; a missing attribute is NA.
    ``features`` has ``item, feature, weight`` rows for content-based recommenders.
    """

    pairs: pd.DataFrame = field(default_factory=pd.DataFrame)
    users: pd.DataFrame = field(default_factory=pd.DataFrame)
    items: pd.DataFrame = field(default_factory=pd.DataFrame)
    features: pd.DataFrame = field(default_factory=pd.DataFrame)


@dataclass(kw_only=True)
class SeedFile(InputNotes):
    """``seeds`` has ``user``, and perhaps ``item`` and ``time``.

    A time is text, such as ``36 hours``, or NA for the item's launch. Repeats are still there.
    """

    seeds: pd.DataFrame = field(default_factory=pd.DataFrame)
