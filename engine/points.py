"""Says what a run asks the engine to simulate, and what it gets back."""

from collections.abc import Sequence
from dataclasses import dataclass

from recspread.engine.clocks import Clock
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Affinity, Seeds
from recspread.engine.log import EventLog
from recspread.engine.model import Item


@dataclass(frozen=True)
class SeededItem:
    """An item with each user's affinity for it, and its seeds in every replicate."""

    item: Item
    affinity: Affinity
    seeds: Seeds
    has_later_seeds: bool = False
    """Some of its seeds may start after the launch."""


@dataclass(frozen=True)
class Point:
    """A model with its seeded items, such as one point of a sweep."""

    contagion: Contagion
    items: Sequence[SeededItem]


@dataclass(frozen=True)
class Reading:
    """The next replicates of some items that share a queue, for the points that share the log."""

    items: Sequence[Item]
    log: EventLog
    clocks: dict[int, Clock]
    """This says how each of these points, by its number, reads the log's times."""
