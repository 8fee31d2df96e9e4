"""Defines the values that only scenarios have: paths, lists of ids, and numbers of users.

Sizes
-----

Beyond these limits, a run stops with a message. Memory may run out sooner.

- A scenario file: 2 MB; 300,000 values with aliases expanded; 20 levels deep.
- Columns in a text table: 2,000.
- Edges of a generated network: 200,000,000.
- Groups of ``communities``: 1,000.
- Directed edges; an undirected edge is two: under 2,147,483,648.
- Users × items that interact through ``cross_effect`` or ``fatigue``: under 536,870,912.
- Synthetic users: 10 to 10,000,000.
- Synthetic songs: 20 to 1,000,000.
- Synthetic ``views``: 1,000; 200,000,000 for users × views.
- States of a model: 100.
- ``shape`` of a wait: 0.01 to 1,000,000.
- ``receptiveness``: 1,000,000.
- Events in one cascade: 100,000,000.
- Attempts in a row that change nothing: 10,000 for each edge, or 20,000,000 if that is more; with
  ``horizon: end``, at most 100,000,000.
- Fixed steps within the horizon: 10¹¹; 1,000,000 while the hazard fades.
- Times that one edge fires while its receiver cannot adopt: 100,000.
- Events, seeds and exposures kept by ``keep_events``, at each point: 100,000,000.
- Rounds: 100,000.
- Pairs of users who share an item, counted for each item, in ``user_knn``: 10¹¹.
- Users × items, with rounds or ``cocoon``: 250,000,000.
- Replicates: 10,000,000.
- Strategies × items × replicates: 20,000,000.
- Bins of one width: 100,000.
- Strategies × replicates × groups × (states + 1) × bins: 250,000,000.
- Points of a sweep: 10,000.
- ``fidelity.steps``: 20.
- Threads: 1,024.
- Any other count, such as ``network.users``: 100,000,000.
- ``seed``: under 2⁶³.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, PlainValidator

from recspread.common.errors import InputError
from recspread.engine.settings import how_many
from recspread.scenarios.schema.table_format import TableFormat

FROM_PYTHON = "(passed from Python)"
"""What a saved scenario says in place of an object."""

PRESENTATION_KEYS = "description", "name_users", "report"
"""The keys of a scenario that change none of its tables."""

_PATH_KEYS = "file", "path", "users", "items", "exposures", "scores"
_folder: ContextVar[Path] = ContextVar("folder", default=Path())


class Typed(str):
    """Text from the command line, where a path is relative to the working folder."""


@contextmanager
def relative_to(folder: Path) -> Iterator[None]:
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def live(value: Any) -> Any:
    """Return the value, unless it is what a saved scenario says in place of an object."""
    if isinstance(value, str) and value == FROM_PYTHON:
        raise InputError("This was an object passed from Python. Pass it again, or name a file.")
    return value


def _source(value: Any) -> Path | pd.DataFrame:
    live(value)
    if isinstance(value, pd.DataFrame):
        return value
    if not isinstance(value, str | PathLike) or "\0" in str(value):
        raise InputError("Give a path.")
    folder = Path() if isinstance(value, Typed) else _folder.get()
    return (folder / Path(value).expanduser()).resolve()


def _entry(value: Any) -> Any:
    """Make a list's entry plain. A tuple is a node's id, as in NetworkX's grids, so it is text."""
    if isinstance(value, np.generic):
        return value.item()
    return str(value) if isinstance(value, tuple) else value


def _listed(value: Any) -> Any:
    if isinstance(value, np.ndarray | pd.Index | pd.Series):
        return value.tolist()
    if isinstance(value, list | tuple | range | set):
        return [*map(_entry, value)]
    return [value]


def _refuse_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError(f"{value} is not a number.")
    return value


def one_or_more(element: Any) -> BeforeValidator:
    return BeforeValidator(_listed, json_schema_input_type=element | list[element])


Source = Annotated[Path | pd.DataFrame, PlainValidator(_source, json_schema_input_type=str)]
Names = Annotated[list[str], one_or_more(str | int)]
HowMany = Annotated[int | str, PlainValidator(how_many, json_schema_input_type=float | str)]
Whole = Annotated[int, Field(ge=0, lt=2**63), BeforeValidator(_refuse_boolean)]
Count = Annotated[int, Field(ge=1, le=100_000_000), BeforeValidator(_refuse_boolean)]


class TableFile(TableFormat):
    """A table's file, together with keys that say how it is written."""

    file: Source
    """The path."""


def _table_source(value: Any) -> Path | pd.DataFrame | TableFile:
    return TableFile.checked(value) if isinstance(value, dict | TableFile) else _source(value)


TableSource = Annotated[
    Path | pd.DataFrame | TableFile,
    PlainValidator(_table_source, json_schema_input_type=str | TableFile),
]


def shortest(value: Any) -> Any:
    """Return a plain value in its short form, such as a rate for an exponential wait."""
    if isinstance(value, list):
        return [shortest(part) for part in value]
    if isinstance(value, dict) and set(value) in ({"default"}, {"kind"}, {"distribution", "rate"}):
        return list(value.values())[-1]
    return value


def with_paths(value: Any, change: Callable[[Path], Path], key: str = "") -> Any:
    """Copy a plain value under a dotted key, and ``change`` each absolute path in it."""
    if isinstance(value, dict):
        return {name: with_paths(part, change, str(name)) for name, part in value.items()}
    if isinstance(value, list):
        is_swept = "." in key  # Any other list under such a key holds ids.
        return [with_paths(part, change, key if is_swept else "") for part in value]
    is_path = isinstance(value, str) and key.rpartition(".")[2] in _PATH_KEYS
    return str(change(Path(value))) if is_path and Path(value).is_absolute() else value


def paths_in(value: Any) -> list[Path]:
    """List the absolute paths in a plain value."""
    found = []

    def note(path: Path) -> Path:
        found.append(path)
        return path

    with_paths(value, note)
    return found


def without_folders(value: Any, key: str = "", parts: int = 1) -> Any:
    """Copy a plain value under a dotted key, with only the last ``parts`` of each path in it."""
    return with_paths(value, lambda path: Path(*path.parts[-parts:]), key)
