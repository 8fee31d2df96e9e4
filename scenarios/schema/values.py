"""The kinds of value that only scenarios have: paths, lists of ids, and numbers of users."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, PlainValidator

from recspread.engine.errors import InputError

FROM_PYTHON = "(passed from Python)"
"""What a saved scenario says in place of an object."""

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


def _listed(value: Any) -> Any:
    if isinstance(value, np.ndarray | pd.Index | pd.Series):
        return value.tolist()
    if isinstance(value, list | tuple | range | set):
        return [part.item() if isinstance(part, np.generic) else part for part in value]
    return [value]


def _how_many(value: Any) -> int | str:
    text = str(value).replace(" ", "")
    if re.fullmatch(r"\d{1,12}", text):
        return int(text)
    match = re.fullmatch(r"(\d*\.?\d+(?:[eE]-\d+)?)(%?)", text)
    if match and (float(match[1]) < 1 or (match[2] and float(match[1]) <= 100)):
        return text
    raise InputError(f"{value!r} is neither a whole number of users nor a share such as 1%.")


def count_of(how_many: int | str, users: int) -> int:
    """A share is rounded, but never down to nobody."""
    if isinstance(how_many, int):
        if how_many > users:
            raise InputError(f"{how_many:,} is more than the {users:,} users there are.")
        return how_many
    share = float(how_many.removesuffix("%")) / (100 if how_many.endswith("%") else 1)
    return max(round(share * users), int(share > 0))


def _whole(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError(f"{value} is not a number.")
    return value


def one_or_more(element: Any) -> BeforeValidator:
    return BeforeValidator(_listed, json_schema_input_type=element | list[element])


Source = Annotated[Path | pd.DataFrame, PlainValidator(_source, json_schema_input_type=str)]
Names = Annotated[list[str], one_or_more(str | int)]
HowMany = Annotated[int | str, PlainValidator(_how_many, json_schema_input_type=float | str)]
Whole = Annotated[int, Field(ge=0, lt=2**63), BeforeValidator(_whole)]
Count = Annotated[int, Field(ge=1, le=100_000_000), BeforeValidator(_whole)]


def shortest(value: Any) -> Any:
    """A plain value in its short form, such as a rate for an exponential wait."""
    if isinstance(value, list):
        return [shortest(part) for part in value]
    if isinstance(value, dict) and set(value) in ({"default"}, {"kind"}, {"distribution", "rate"}):
        return list(value.values())[-1]
    return value
