"""Holds the sufficient statistics of a log, and computes the engine's likelihood on them.

A user with affinity ``a``, whose adopted friends' edges weigh ``friends`` in all, adopts at the
rate ``a * (beta0 * fading_factor(age) * friends + outside)``. The log-likelihood is the sum of that
rate's logarithm at each adoption, less its integral over all who had not yet adopted. The term
``log(a)`` depends on no parameter, and is left out.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from recspread.common.arrays import Numbers, Positions
from recspread.studies.fit.statistics.contacts import AdoptionHistory, Contacts
from recspread.studies.fit.statistics.fading import Rates, fading_factor, fading_integral

TINY = 1e-300
MOST_UNMERGED = 20_000
_CELL = 0.02


class Events(NamedTuple):
    """Events are the adoptions that the model has to explain."""

    item: Positions
    age: Numbers
    friends: Numbers
    weight: Numbers
    """How many adoptions the row stands for."""


class Spells(NamedTuple):
    """Stretches of age in which nobody adopts, so that the pull on the others stays the same."""

    item: Positions
    age: Numbers
    span: Numbers
    pull: Numbers


@dataclass(frozen=True)
class Risks:
    """Both tables are sorted by item."""

    events: Events
    spells: Spells
    waiting: Numbers
    """For each item, the time that users spent without it, each weighted by their affinity."""

    def log_hazards(self, rates: Rates) -> Numbers:
        """Give the logarithm of the rate of adoption at each event."""
        push = rates["beta0"] * fading_factor(rates, self.events.age) * self.events.friends
        return np.asarray(np.log(push + rates["outside"] + TINY))

    def log_likelihoods(self, rates: Rates) -> Numbers:
        """Give each item's log-likelihood."""
        events, spells, items = self.events, self.spells, len(self.waiting)
        seen = np.bincount(events.item, events.weight * self.log_hazards(rates), items)
        exposure = np.bincount(
            spells.item, spells.pull * fading_integral(rates, spells.age, spells.span), items
        )
        return np.asarray(seen - rates["beta0"] * exposure - rates["outside"] * self.waiting)

    def of_item(self, item: int) -> "Risks":
        def part(table: Events | Spells) -> list[Numbers]:
            rows = slice(*table.item.searchsorted([item, item + 1]))
            return [column[rows] for column in table[1:]]

        return _as_one_item(part(self.events), part(self.spells), self.waiting[item])

    def exposure_between(self, edges: Numbers) -> Numbers:
        """Integrate the pull, over all items, between each age and the next."""
        _, age, span, pull = self.spells
        total = np.zeros(len(edges))
        for moment, change in (age, pull), (age + span, -pull):
            after, size = edges.searchsorted(moment), len(edges) + 1
            total += edges * np.bincount(after, change, size).cumsum()[:-1]
            total -= np.bincount(after, change * moment, size).cumsum()[:-1]
        return np.diff(total).clip(min=0.0)

    def merged(self) -> "Risks":
        """Give a large log as one item, with the rows joined that are within 2% of each other."""
        _, age, friends, weight = self.events
        if len(age) <= MOST_UNMERGED:
            return self
        cells = np.rint(np.log([age, friends + TINY]) / _CELL)
        cell = pd.factorize(cells[0] * 1e6 + cells[1])[0]
        weights = np.asarray(np.bincount(cell, weight), np.float64)
        means = [np.bincount(cell, weight * values) / weights for values in (age, friends)]
        first, last = self.spells.age.min(), (self.spells.age + self.spells.span).max()
        edges = np.append(first, np.geomspace(age.min(), last, 2000))
        spans = np.diff(edges) + TINY
        spells = [edges[:-1], spans, self.exposure_between(edges) / spans]
        return _as_one_item([*means, weights], spells, self.waiting.sum())


def _as_one_item(events: list[Numbers], spells: list[Numbers], waiting: float) -> Risks:
    return Risks(
        Events(np.zeros(len(events[0]), np.intp), *events),
        Spells(np.zeros(len(spells[0]), np.intp), *spells),
        np.array([waiting]),
    )


def risks_of(history: AdoptionHistory, contacts: Contacts, has_outside: bool) -> Risks:
    """Turn a history and its contacts into events and spells.

    Adoptions that the model cannot produce at any rates are taken as given, like the seeds.
    """
    item, age, end = history.item, history.age, history.end
    is_event = ~history.is_seed & (contacts.affinity > 0) & (has_outside | (contacts.friends > 0))
    events = Events(
        item[is_event], age[is_event], contacts.friends[is_event], np.ones(is_event.sum())
    )
    order = np.argsort(item + age / (2 * end.max()), kind="stable")
    is_last = np.diff(item, append=-1) != 0
    span = np.where(is_last, end[item], np.roll(age[order], -1)) - age[order]
    pull = pd.Series(contacts.pull[order]).groupby(item).cumsum().to_numpy()
    is_kept = (span > 0) & (pull > 1e-9 * np.abs(contacts.pull).max())
    spells = Spells(item[is_kept], age[order][is_kept], span[is_kept], pull[is_kept])
    spared = np.bincount(item, contacts.affinity * (end[item] - age), len(end))
    return Risks(events, spells, (contacts.audience * (end - history.start) - spared).clip(min=0))
