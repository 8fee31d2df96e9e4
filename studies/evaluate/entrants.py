"""The strategies that can rank items for a user, and their variants with other neighbours."""

import inspect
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
    """Where the scenario has it."""
    strategy: Strategy
    stream: int = 0
    """Random lists differ by their stream of lots."""
    neighbours: int | None = None
    """In place of the strategy's own."""

    def recommender(self) -> Any:
        """Built when it is needed, so that only one fitted model is in memory at a time."""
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
    entrants, others, randoms = [], [], 0
    for at, (name, strategy) in enumerate(seeding.named.items()):
        if not (strategy.is_recommender or strategy.kind == "random"):
            others.append(name)
            continue
        is_random = strategy.kind == "random"
        randoms += is_random
        entrants.append(Entrant(name, f"seeding.strategies.{at}", strategy, randoms * is_random))
        entrants[-1].recommender()  # A mistake shows now, and not after the others' fits.
    if not entrants:
        raise KeyedError(
            "seeding.strategies",
            "None of these ranks items for a user. Add a recommender, such as collaborative.",
        )
    if others:
        notes.add(f"Not tested, as they do not rank items for a user: {some(others)}.")
    return entrants


def has_neighbours(entrant: Entrant) -> bool:
    """An object from Python cannot be built again with another value."""
    kind = type(entrant.recommender())
    return entrant.strategy.kind is not None and "neighbours" in inspect.signature(kind).parameters


def variants(entrants: Sequence[Entrant], counts: Sequence[int]) -> list[Entrant]:
    found = [
        replace(entrant, key="evaluation.neighbours", neighbours=count)
        for entrant in filter(has_neighbours, entrants)
        for count in sorted(set(counts))
    ]
    for variant in found:
        variant.recommender()
    return found
