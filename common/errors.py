"""Defines the one error that users are meant to read, and helps to word it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

Key = tuple[str, ...]
"""The way to a value through nested settings."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the cure."""


class KeyedError(InputError):
    """An `InputError` about one key, which a scenario file can turn into a line number."""

    def __init__(self, key: str | Key, reason: str) -> None:
        self.key = tuple(key.split(".")) if isinstance(key, str) else key
        self.reason = reason
        super().__init__(f"{'.'.join(self.key)}: {reason}" if self.key else reason)

    def __reduce__(self) -> tuple[type, tuple[Key, str]]:
        return KeyedError, (self.key, self.reason)


@contextmanager
def about(key: str) -> Iterator[None]:
    """Attribute any `InputError` within the block to a key, such as ``seeding.users``."""
    try:
        yield
    except KeyedError as error:
        raise KeyedError((*key.split("."), *error.key), error.reason) from None
    except InputError as error:
        raise KeyedError(key, str(error)) from None


def some(values: Iterable[object], most: int = 8) -> str:
    """Quote the first few values, for a message."""
    shown = [repr(str(value)) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the nearest choice, or else lists them."""
    choices = list(choices)
    if nearest := get_close_matches(word, choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from {some(choices, most=20)}." if choices else "There are none."


@contextmanager
def needs_extra(extra: str, modules: str, what: str) -> Iterator[None]:
    """If the imports inside lack one of ``modules``, say how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in modules.split():
            raise
        raise InputError(
            f"{what} needs {error.name}. In recspread's folder, run: pip install '.[{extra}]'"
        ) from None


@contextmanager
def writing_to(place: Path, *others: type[Exception]) -> Iterator[None]:
    """Turn a failure to write into a message."""
    failures: tuple[type[Exception], ...] = OSError, *others
    try:
        yield
    except failures as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"The result cannot be written to {place}: {reason}.") from error
