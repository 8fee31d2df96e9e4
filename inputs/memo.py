"""Work that the points of a sweep share, kept while there is room."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo:
    """Nothing is evicted: points ask in the same order, so the oldest is the next one wanted."""

    def __init__(self, room: int = 0) -> None:
        self.room = room
        """In bytes."""
        self._values: dict[Hashable, Any] = {}

    def get(self, key: Hashable, make: Callable[[], Value], size: int) -> Value:
        if key in self._values:
            kept: Value = self._values[key]
            return kept
        value = make()
        if size <= self.room:
            self._values[key], self.room = value, self.room - size
        return value
