"""Picks the strategies that can rank items for a user, and varies their neighbours."""

import inspect
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Positions
from recspread.common.errors import KeyedError, about, some
from recspread.inputs.readers import InputNotes
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.protocol import Scorer
from recspread.runs.seeding.building import recommender_of
from recspread.scenarios.schema.seeding import Seeding, Strategy


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    key: str
    """This says where the scenario has the strategy."""
    strategy: Strategy
    stream: int = 0
    """Random lists differ by their stream of lots."""
    neighbours: int | None = None
    """If set, this replaces the strategy's own number."""

    def recommender(self) -> Any:
        """Build the recommender afresh, so that only one fitted model is in memory at a time."""
        strategy = self.strategy
        if strategy.kind == "random":
            return _Indifferent()
        if self.neighbours is not None:
            options = (strategy.options or {}) | {"neighbours": self.neighbours}
            strategy = strategy.model_copy(update={"options": options})
        with about(self.key):
            return recommender_of(strategy)


class _Indifferent(Scorer):
    """All items tie, so the lots decide."""

    def fit(self, data: Interactions) -> None:
        self.data = data

    def scores(self, users: Positions, items: Positions) -> NDArray[np.float64]:
        return np.zeros((len(users), len(items)))


def entrants_of(seeding: Seeding, notes: InputNotes) -> list[Entrant]:
    """Give an entrant for each strategy that ranks items, and note the others."""
    entrants, others = [], []
    random_streams = itertools.count(1)
    for position, (name, strategy) in enumerate(seeding.named.items()):
        is_random = strategy.kind == "random"
        if not (strategy.is_recommender or is_random):
            others.append(name)
            continue
        stream = next(random_streams) if is_random else 0
        entrant = Entrant(name, f"seeding.strategies.{position}", strategy, stream)
        entrant.recommender()  # A mistake shows now, and not after the others' fits.
        entrants.append(entrant)
    if not entrants:
        raise KeyedError(
            "seeding.strategies",
            "None of these ranks items for a user. Add a recommender, such as collaborative.",
        )
    if others:
        notes.add(f"Not tested, as they do not rank items for a user: {some(others)}.")
    return entrants


def has_neighbours(entrant: Entrant) -> bool:
    """Say whether the entrant can be built again with another number of neighbours.

    An object from Python cannot.
    """
    kind = type(entrant.recommender())
    return entrant.strategy.kind is not None and "neighbours" in inspect.signature(kind).parameters


def variants(entrants: Sequence[Entrant], counts: Sequence[int]) -> list[Entrant]:
    """Give a copy of each entrant that has neighbours, for each of these numbers of them."""
    found = [
        replace(entrant, key="evaluation.neighbours", neighbours=count)
        for entrant in entrants
        if has_neighbours(entrant)
        for count in sorted(set(counts))
    ]
    for variant in found:
        variant.recommender()  # A mistake shows now, and not after the others' fits.
    return found
