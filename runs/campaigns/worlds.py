"""A world holds the data that strategies learn from, and the affinities that judge them.

Affinity
--------

A user's affinity for an item, from 0 to 1, sets both their chance of accepting it and the hazard
with which friends pass it to them. Without interactions it is 1.

- With ``affinity: shared``, the default, it is the true taste that generated the clicks of
  synthetic data. With real data it is 1 for a held-out pair, and ``background`` for the rest.
- With ``own``, it is each strategy's own score, rescaled.
- With ``uniform``, it is 1.

Under ``own``, scores are scaled so that the best eligible pair over all the items has 1. A score of
0 stays 0, unless there are negative scores, when the lowest becomes 0. ``random`` gets random
scores.

``seeding.take_up`` scales the chances of accepting an item so that their mean over the eligible
users is that share, before ``receptiveness`` and ``never``. Once held-out adopters are sure to
accept, the others' chances rise. With the section ``estimated``, which a fit writes, each item's
affinities are scaled to a mean of 1 for the hazard, since the fitted rates are the average user's.

History
-------

Users who had the item before, and were not held out, are never shown it: a recommender would get
credit for repeating what it learnt from. Nor are those who met it without adopting it, as by a low
rating, though friends can still win them.

- Under ``history: inert``, the default, these users have affinity 0, so they neither adopt nor pass
  it on.
- Under ``spreading``, these users start as adopters at the launch, and count in ``reach`` but not
  in ``seeds``.

Either way they count among the users that shares are taken of.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Numbers
from recspread.engine import chance
from recspread.engine.driver import Affinity
from recspread.engine.kernel.draws import Purpose
from recspread.engine.model import Item
from recspread.recommenders.interactions import Interactions
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.hold_outs import hold_out
from recspread.runs.campaigns.planning import plan_campaign, plan_like
from recspread.runs.seeding.strategies import Ranking, Scores


@dataclass(frozen=True)
class World:
    campaign: Campaign
    training: Interactions | None
    held_out: Interactions | None = None
    identity: Hashable = None
    """This is equal for worlds with the same training data."""
    split: int = 0
    kept: NDArray[np.bool_] | None = None
    """If the world is resampled, only these users' held-out adoptions count."""

    def history(self, item: str) -> NDArray[np.int32]:
        """Return the users who have the item in the training data."""
        if self.training is None:
            return np.empty(0, np.int32)
        return self.training.adopters(self.training.column(item))

    def have_met(self, item: str) -> NDArray[np.int32]:
        """Return the users to whom the item is not new, whether or not they adopted it."""
        past, date = self.campaign.inputs.past, self.campaign.seeding.split
        if past is None:
            return self.history(item)
        others = past.passed_over(past.interactions.column(item), date.day if date else math.inf)
        return np.append(self.history(item), others)

    def prior_adopters(self, item: str) -> NDArray[np.int32]:
        """Return the users who start as adopters because they had the item before."""
        if self.campaign.seeding.history == "spreading":
            return self.history(item)
        return np.empty(0, np.int32)

    def starts(self, item: Item) -> Numbers | None:
        """Return when each user would start as a seed, or None if all do at the launch."""
        if self.campaign.seeding.start == "launch":
            return None
        times = self.campaign.inputs.network.first_contacts(item.launch)
        return np.array(times.where(times <= self.campaign.contagion.horizon, item.launch))

    def scores(self, strategy: Ranking) -> Scores:
        """Give a strategy's scores. It is fitted only if some are not remembered."""
        fitted = cache(lambda: strategy.scores_on(self.training, self.split))
        memo, size = self.campaign.inputs.memo, 8 * self.campaign.users
        key = strategy.identity, self.identity
        return lambda item: memo.get((key, item), lambda: fitted()(item), size)

    def affinity(self, item: str, own: Affinity = None) -> Affinity:
        """Return each user's factor on the hazard, or None if it is 1 for all."""
        affinity = self._shared(item) if own is None else own
        if own is None and affinity is not None and self._scales_to_the_fit:
            mean = _mean_without(affinity, self.history(item))
            affinity = affinity / mean if mean else None
        return self._completed(item, affinity)

    def acceptance(self, item: str) -> Affinity:
        """Return each user's chance of accepting the item, or None if that is their affinity."""
        seeding = self.campaign.seeding
        if seeding.affinity == "own" or not (seeding.take_up or self._scales_to_the_fit):
            return None
        chances = self._shared(item)
        chances = np.ones(self.campaign.users) if chances is None else chances
        if seeding.take_up:
            mean = _mean_without(chances, self.have_met(item))
            chances = _with_mean(chances, mean, seeding.take_up)
        return self._completed(item, chances)

    @property
    def _scales_to_the_fit(self) -> bool:
        estimated = self.campaign.scenario.estimated
        return estimated is not None and estimated.average_user

    def _completed(self, item: str, affinity: Affinity) -> Affinity:
        """Allow for the item's history and for receptiveness."""
        campaign = self.campaign
        if len(history := self.history(item)):
            affinity = np.ones(campaign.users) if affinity is None else affinity
            affinity[history] = 1.0 if campaign.seeding.history == "spreading" else 0.0
        if campaign.receptiveness is None:
            return affinity
        return campaign.receptiveness if affinity is None else affinity * campaign.receptiveness

    def _shared(self, item: str) -> Affinity:
        campaign, past = self.campaign, self.campaign.inputs.past
        if past is None or campaign.seeding.affinity == "uniform":
            return None
        column = past.interactions.column(item)
        if past.tastes is not None:
            true = partial(past.tastes.affinity, column)
            return campaign.inputs.memo.get(("tastes", column), true, 8 * campaign.users).copy()
        assert self.held_out is not None
        hidden, background = self.held_out.adopters(column), campaign.seeding.background
        hidden = hidden if self.kept is None else hidden[self.kept[hidden]]
        if background is None:
            background = len(hidden) / max(campaign.users - len(self.history(item)), 1)
        affinity = np.full(campaign.users, background)
        affinity[hidden] = 1.0
        return affinity


def _mean_without(values: Numbers, users: NDArray[np.int32]) -> float:
    others = np.delete(values, users)
    return float(others.mean()) if len(others) else 0.0


def _with_mean(chances: Numbers, mean: float, wanted: float) -> Numbers:
    """Scale chances to the wanted mean. Once the keenest are sure, the others move towards 1."""
    factor = min(wanted / mean, 1.0 / chances.max()) if mean else 0.0
    if factor * mean >= wanted:
        return chances * factor
    return 1.0 - (1.0 - chances * factor) * (1.0 - wanted) / (1.0 - factor * mean)


def world_of(campaign: Campaign, split: int) -> World:
    """Give the world of one split. Where each has its own network, it has its own plan too."""
    drawn, kept = hold_out(campaign.scenario, campaign.inputs, split), None
    if campaign.is_resampled:
        key = chance.keys(campaign.scenario.seed, Purpose.HOLD_OUT)[0]
        kept = (
            chance.draws(key, campaign.inputs.network.user_hashes) * campaign.splits // 1 != split
        )
    if drawn.inputs is not campaign.inputs:
        campaign = plan_campaign(campaign.scenario, drawn.inputs, split)
    return World(campaign, drawn.training, drawn.held_out, drawn.identity, split, kept)


def worlds_of(campaigns: Sequence[Campaign], split: int) -> list[World]:
    """Give the worlds of campaigns that share their solutions, and so their hold-outs."""
    first = world_of(campaigns[0], split)
    others = campaigns[1:]
    if first.campaign is not campaigns[0]:
        others = [plan_like(first.campaign, other.scenario) for other in others]
    return [first, *(replace(first, campaign=other) for other in others)]
