"""Checks a scenario's interventions, and finds the users that they name."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from recspread.common.errors import InputError, about, suggest
from recspread.engine.contagion import Contagion
from recspread.engine.rates import check_scalable, stated_rate
from recspread.engine.settings import count_of
from recspread.runs.seeding.audiences import Audience, top_users
from recspread.scenarios.schema.interventions import Intervention, Selection


@dataclass(frozen=True)
class Action:
    """Holds an intervention with its users found. ``reach`` is its condition, as a count."""

    intervention: Intervention
    number: int
    reach: int | None
    audiences: dict[str, list[Audience]]

    @property
    def links_items(self) -> bool:
        """Say whether what happens to one item can set it off for another."""
        when = self.intervention.when
        if self.intervention.process is not None:
            return True
        return when is not None and when.item not in (None, self.intervention.item)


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
    with about("set"):
        for rate, launched in product(rule.rates or (), contagion.items):
            if rule.item in (None, launched.id):
                stated_rate(contagion, launched, rate)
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
    network.find_arcs(selection.edges or ())  # This refuses an edge that does not exist.
    audiences = [Audience(network.find(selection.users or []))]
    if selection.random is not None:
        audiences.append(top_users(np.zeros(users), count_of(selection.random, users)))
    if selection.degree is not None:
        degrees = network.out_degree().astype(np.float64)
        audiences.append(top_users(degrees, count_of(selection.degree, users)))
    return audiences
