"""A world holds the data that strategies learn from, and the affinities that judge them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recspread.engine.driver import Affinity
from recspread.recommenders.interactions import Interactions
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.hold_outs import hold_out
from recspread.runs.campaigns.planning import plan_campaign, plan_like


@dataclass(frozen=True)
class World:
    campaign: Campaign
    training: Interactions | None
    held_out: Interactions | None = None
    identity: Hashable = None
    """This is equal for worlds with the same training data."""

    def history(self, item: str) -> NDArray[np.int32]:
        """Return the users who have the item in the training data."""
        if self.training is None:
            return np.empty(0, np.int32)
        return self.training.adopters(self.training.column(item))

    def prior_adopters(self, item: str) -> NDArray[np.int32]:
        """Return the users who start as adopters because they had the item before."""
        if self.campaign.seeding.history == "spreading":
            return self.history(item)
        return np.empty(0, np.int32)

    def affinity(self, item: str, own: Affinity = None) -> Affinity:
        """Return each user's factor on the hazard, or None if it is 1 for all."""
        campaign = self.campaign
        affinity = self._shared(item) if own is None else own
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
            return past.tastes.affinity(column)
        assert self.held_out is not None
        hidden, background = self.held_out.adopters(column), campaign.seeding.background
        if background is None:
            background = len(hidden) / max(campaign.users - len(self.history(item)), 1)
        affinity = np.full(campaign.users, background)
        affinity[hidden] = 1.0
        return affinity


def world_of(campaign: Campaign, split: int) -> World:
    """Give the world of one split. Where each has its own network, it has its own plan too."""
    drawn = hold_out(campaign.scenario, campaign.inputs, split)
    if drawn.inputs is not campaign.inputs:
        campaign = plan_campaign(campaign.scenario, drawn.inputs, split)
    return World(campaign, drawn.training, drawn.held_out, drawn.identity)


def worlds_of(campaigns: Sequence[Campaign], split: int) -> list[World]:
    """Give the worlds of campaigns that share their solutions, and so their hold-outs."""
    first = world_of(campaigns[0], split)
    others = campaigns[1:]
    if first.campaign is not campaigns[0]:
        others = [plan_like(first.campaign, other.scenario) for other in others]
    return [first, *(replace(first, campaign=other) for other in others)]
