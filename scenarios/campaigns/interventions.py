"""A scenario's interventions, as SimPy processes."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

import numpy as np
import simpy

from recspread.engine.arrays import Users
from recspread.engine.contagion import Contagion
from recspread.engine.errors import InputError, about, suggest
from recspread.engine.fields import count_of
from recspread.engine.model import Item
from recspread.engine.rates import check_scalable
from recspread.engine.simulation import Simulation
from recspread.scenarios.schema.interventions import Intervention, Selection
from recspread.scenarios.seeding.audiences import Audience, show, top_users

Offer = Callable[[Item, Users], None]

# Apart from the strategies' picks, which are numbered from 0.
_FIRST_PICKS = 1 << 32


@dataclass(frozen=True)
class Action:
    """An intervention with its users found. ``reach`` is its condition, as a count."""

    intervention: Intervention
    number: int
    reach: int | None
    audiences: dict[str, list[Audience]]

    @property
    def links_items(self) -> bool:
        """Whether what happens to one item can set it off for another."""
        when = self.intervention.when
        if self.intervention.process is not None:
            return True
        return when is not None and when.item not in (None, self.intervention.item)

    def start(
        self, simulation: Simulation, items: list[Item], key: np.uint64, offer: Offer
    ) -> None:
        """``offer`` shows an item to users, who may take it up."""
        if self.intervention.process is None:
            for item in items:
                if self.intervention.item in (None, item.id):
                    simulation.env.process(self._acting(simulation, item, key, offer))
        else:
            simulation.env.process(self._own(simulation))

    def _own(self, simulation: Simulation) -> Generator[simpy.Event, Any, None]:
        """A plain function may start processes of its own."""
        yield simulation.at(0)  # So it comes after the first seeds.
        if isinstance(process := self.intervention.process(simulation), Generator):
            yield from process

    def _acting(
        self, simulation: Simulation, item: Item, key: np.uint64, offer: Offer
    ) -> Generator[simpy.Event, None, None]:
        rule = self.intervention
        if rule.when and self.reach is not None:
            yield simulation.reached(self.reach, rule.when.item or item.id)
        else:
            yield simulation.at(rule.at or 0.0)
        for rate, factor in (rule.scale or {}).items():
            simulation.scale(rate, factor, item.id)
        if rule.revive:
            simulation.revive(item.id)
        for name, change in (("block", simulation.block), ("unblock", simulation.unblock)):
            if selection := getattr(rule, name):
                users = simulation.network.users[self._draw(name, simulation.contagion, item, key)]
                change(users, selection.edges or (), item.id)
        if rule.seed:
            if simulation.env.now < item.launch:
                yield simulation.at(item.launch)
            offer(item, self._draw("seed", simulation.contagion, item, key))

    def _draw(self, name: str, contagion: Contagion, item: Item, key: np.uint64) -> Users:
        # Blocking draws alike in every intervention, so that `unblock` can undo a random `block`.
        picks = _FIRST_PICKS + (1 + self.number if name == "seed" else 0)
        showings = [
            show(audience, contagion, item.id, np.array([key]), picks)
            for audience in self.audiences[name]
        ]
        return np.unique(np.concatenate([showing.user for showing in showings]))


def resolve(rule: Intervention, contagion: Contagion, number: int) -> Action:
    """Check an intervention against the campaign now, rather than in the middle of a run."""
    for item in (rule.item, rule.when.item if rule.when else None):
        if item is not None and item not in contagion.item_ids:
            raise InputError(f"There is no item {item!r}. {suggest(item, contagion.item_ids)}")
    if rule.process is not None and contagion.horizon == math.inf:
        raise InputError("A process may never end, so it needs a time.horizon that is a time.")
    with about("scale"):
        for rate in rule.scale or ():
            check_scalable(contagion, rate)
    with about("when.reach"):
        reach = count_of(rule.when.reach, len(contagion.network.users)) if rule.when else None
    audiences = {}
    for name in ("seed", "block", "unblock"):
        if selection := getattr(rule, name):
            with about(name):
                audiences[name] = _audiences(selection, contagion)
    return Action(rule, number, reach, audiences)


def _audiences(selection: Selection, contagion: Contagion) -> list[Audience]:
    network, users = contagion.network, len(contagion.network.users)
    network.find_arcs(selection.edges or ())
    audiences = [Audience(network.find(selection.users or []))]
    if selection.random is not None:
        audiences.append(top_users(np.zeros(users), count_of(selection.random, users)))
    if selection.degree is not None:
        degrees = network.out_degree().astype(np.float64)
        audiences.append(top_users(degrees, count_of(selection.degree, users)))
    return audiences
