"""Lets a run tell whoever is watching what it is doing."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class Progress:
    """Shows nothing but warnings. Subclasses show more."""

    @contextmanager
    def stage(self, name: str, total: int | None = None, unit: str = "") -> Iterator[None]:
        yield

    def advance(self, count: int) -> None:
        """Count work in the innermost stage. Any thread may call this."""

    def say(self, sentence: str) -> None:
        pass

    def warn(self, sentence: str) -> None:
        warnings.warn(sentence, stacklevel=2)


SILENT = Progress()
