"""The training data that strategies learn from, and the affinities they are then judged by."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recspread.engine import chance
from recspread.engine.driver import Affinity
from recspread.engine.kernel.draws import Purpose
from recspread.recommenders.arrays import Positions
from recspread.recommenders.interactions import Interactions
from recspread.scenarios.campaigns.campaign import Campaign
from recspread.scenarios.campaigns.planning import plan_campaign
from recspread.scenarios.inputs.inputs import Inputs
from recspread.scenarios.schema import Scenario

HELD_OUT = 0.2


@dataclass(frozen=True)
class World:
    campaign: Campaign
    training: Interactions | None
    held_out: Interactions | None = None
    identity: Hashable = None
    """Equal for worlds with the same training data."""

    def history(self, item: str) -> NDArray[np.int32]:
        """The users who have the item in the training data."""
        if self.training is None:
            return np.empty(0, np.int32)
        return self.training.adopters(self.training.column(item))

    def veterans(self, item: str) -> NDArray[np.int32]:
        return self.history(item)[: None if self.campaign.seeding.history == "spreading" else 0]

    def affinity(self, item: str, own: Affinity = None) -> Affinity:
        """Each user's factor on the hazard, or None if it is 1 for all."""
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
    if (past := campaign.inputs.past) is None:
        return World(campaign, None)
    if not campaign.holds_out and past.cold is None:
        return World(campaign, past.interactions)
    data, identity = past.interactions, (campaign.scenario.seed, split, campaign.holds_out)

    def is_held_out(users: Positions, items: Positions) -> NDArray[np.bool_]:
        """The same share for cold users, who would otherwise be five times as easy to win."""
        if not campaign.holds_out:
            return np.zeros(len(users), bool)
        pairs = chance.keys(campaign.inputs.network.user_hashes[users], past.item_hashes[items])
        key = chance.keys(campaign.scenario.seed, split, Purpose.HOLD_OUT)[0]
        return chance.draws(key, pairs) < HELD_OUT

    def is_seen(users: Positions, items: Positions) -> NDArray[np.bool_]:
        seen = ~is_held_out(users, items)
        return seen if past.cold is None else seen & ~past.cold[users]

    def halves() -> tuple[Interactions, Interactions]:
        return data.keeping(is_seen), replace(data, pairs=None).keeping(is_held_out)

    inputs = campaign.inputs
    training, held_out = inputs.memo.get(identity, halves, 80 * data.matrix.nnz)
    if (rebuild := inputs.rebuild) and inputs.built_for != identity:
        # Made from all the data, the network would lead strategies to the held-out adopters.
        size = 100 * len(inputs.network.edges)
        network = inputs.memo.get((identity, "network"), lambda: rebuild(training), size)
        inputs = replace(inputs, network=network, built_for=identity)
        campaign = plan_campaign(campaign.scenario, inputs)
    return World(campaign, training, held_out, identity)


def first_campaign(scenario: Scenario, inputs: Inputs) -> Campaign:
    """On the network of the first hold-out, where each has its own."""
    campaign = plan_campaign(scenario, inputs)
    return world_of(campaign, 0).campaign if inputs.rebuild else campaign
