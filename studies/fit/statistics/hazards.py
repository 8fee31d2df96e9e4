"""Computes the model's hazards on a log, at each adoption and integrated over all who waited.

User ``i`` adopts item ``k`` at the rate

    affinity[k, i] × activity[i] × (appeal[k] × outside level + Σ edges' weights × friends' level)

where the sum is over the edges from adopters. Everything here is linear in the levels.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recspread.common.arrays import Numbers
from recspread.studies.fit.statistics.fading import Levels, Rates, levels_at
from recspread.studies.fit.statistics.timeline import Timeline

TINY = 1e-150


@dataclass(frozen=True)
class Factors:
    """These multiply the hazard, and each kind has a mean of 1."""

    appeal: Numbers
    activity: Numbers
    layers: Numbers


class Hazards:
    def __init__(self, timeline: Timeline, factors: Factors) -> None:
        self.timeline, self.factors = timeline, factors
        self.history, self.contacts = timeline.history, timeline.contacts
        self.edges, self.links = self.contacts.weighted(factors.layers)
        self.link_weight = self.links.data[timeline.link]
        self.appeal = factors.appeal[self.history.item]
        self.readiness = timeline.affinity * factors.activity[self.history.user]
        """Each adopter's affinity times their activity."""

    @cached_property
    def audience(self) -> Numbers:
        """Give everyone's readiness for each item, added up."""
        return np.asarray(self.contacts.affinity @ self.factors.activity)[self.contacts.group]

    @cached_property
    def open_pull(self) -> Numbers:
        """Give weight × readiness, added up over each adopter's edges to those who never adopt."""
        history, contacts = self.history, self.contacts
        pull = self.edges @ (contacts.affinity * self.factors.activity).T
        on_everyone = pull[history.user, contacts.group[history.item]]
        on_the_rest = on_everyone - self.links @ self.readiness
        return np.where(on_the_rest > 1e-12 * on_everyone, on_the_rest, 0.0)

    @cached_property
    def link_pull(self) -> Numbers:
        return np.asarray(self.link_weight * self.readiness[self.timeline.receiver])

    def levels(self, rates: Rates) -> Levels:
        return levels_at(rates, self.timeline.bins.middles)

    def at_adoptions(self, levels: Levels) -> Levels:
        """Give both causes' hazards at each adoption, without the adopter's readiness."""
        timeline = self.timeline
        friends = timeline.per_row(self.link_weight * levels.friends[timeline.link_bin])
        return Levels(friends, self.appeal * levels.outside[timeline.age_bin])

    def shares(self, rates: Rates) -> Levels:
        """Give the chance that each cause brought each adoption about, or 0 if it is given."""
        friends, outside = self.at_adoptions(self.levels(rates))
        scale = self.timeline.is_event / (friends + outside + TINY)
        return Levels(friends * scale, outside * scale)

    def expected_by_sender(self, levels: Levels) -> Numbers:
        """Integrate each adopter's word of mouth over all who waited."""
        timeline = self.timeline
        to_adopters = self.link_pull * timeline.reaching.integrals(levels.friends)
        to_the_rest = self.open_pull * timeline.sending.integrals(levels.friends)
        return np.asarray(to_the_rest + np.bincount(timeline.sender, to_adopters, len(to_the_rest)))

    def expected_by_item(self, levels: Levels) -> Numbers:
        """Integrate both causes over all who waited, for each item."""
        from_friends = self.timeline.per_item(self.expected_by_sender(levels))
        return from_friends + self.factors.appeal * self.expected_from_outside(levels)

    def expected_from_outside(self, levels: Levels) -> Numbers:
        """Integrate outside exposure over all who waited, for each item, at an appeal of 1."""
        timeline = self.timeline
        spared = timeline.per_item(self.readiness * timeline.holding.integrals(levels.outside))
        return self.audience * timeline.watching.integrals(levels.outside) - spared

    def expected_by_user(self, levels: Levels) -> Numbers:
        """Integrate both causes over the time that each user waited, at an activity of 1."""
        timeline, history, contacts = self.timeline, self.history, self.contacts
        groups, users = contacts.affinity.shape
        sent = timeline.sending.integrals(levels.friends)
        senders = contacts.group[history.item] * users + history.user
        from_friends = np.bincount(senders, sent, groups * users).reshape(groups, -1) @ self.edges
        from_outside = self.factors.appeal * timeline.watching.integrals(levels.outside)
        if_never = from_friends + np.bincount(contacts.group, from_outside, groups)[:, None]

        spared = sent @ self.links + self.appeal * timeline.holding.integrals(levels.outside)
        spared -= timeline.per_row(self.link_weight * timeline.reaching.integrals(levels.friends))
        by_user = (contacts.affinity * if_never).sum(axis=0)
        return np.asarray(by_user - np.bincount(history.user, timeline.affinity * spared, users))

    def log_likelihood(self, rates: Rates) -> float:
        """Give the log-likelihood, without the logarithms of the affinities, which are constant."""
        levels, is_event = self.levels(rates), self.timeline.is_event
        activity = self.factors.activity[self.history.user]
        seen = np.log((activity * np.add(*self.at_adoptions(levels)))[is_event] + TINY).sum()
        return float(seen - self.expected_by_item(levels).sum())
