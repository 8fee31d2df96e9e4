"""Works out what each strategy does with each item in one world."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Users
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Affinity, Seeds
from recspread.engine.influence import best_users
from recspread.engine.kernel.draws import Purpose
from recspread.engine.model import Item
from recspread.engine.replicates import SeededItem
from recspread.runs.campaigns.worlds import World
from recspread.runs.seeding.audiences import Audience, Showing, show, top_lists, top_users
from recspread.runs.seeding.strategies import (
    NOBODY,
    Listing,
    Optimal,
    Schedule,
    Scores,
    random_scores,
)


@dataclass(frozen=True)
class Launch:
    item: Item
    audience: Audience
    affinity: Affinity
    history: Users
    prior_adopters: Users
    """These users start as adopters without being seeds that the strategy won."""
    picks: int
    guarantee: float = 1.0

    def show(
        self,
        contagion: Contagion,
        keys: chance.Words,
        always_accept: bool,
        audience: Audience | None = None,
    ) -> Showing:
        """Draw who is shown the item in each replicate, of its own or another audience."""
        audience = audience or self.audience
        return show(audience, contagion, self.item, keys, self.picks, self.affinity, always_accept)

    def seeded_by(self, showing: Showing) -> SeededItem:
        """Make seeds of those who accepted and of the prior adopters, in every replicate."""
        first = np.append(0, showing.accepted.cumsum())[showing.first]
        users, times = showing.user[showing.accepted], showing.time[showing.accepted]
        if prior := len(self.prior_adopters):
            places = np.repeat(first[:-1], prior)
            users = np.insert(users, places, np.tile(self.prior_adopters, len(first) - 1))
            times = np.insert(times, places, self.item.launch)
            first += prior * np.arange(len(first))
        return SeededItem(self.item, self.affinity, Seeds(first, users, times))

    def seed_chances(self, contagion: Contagion, always_accept: bool) -> NDArray[np.float64]:
        """Return each user's probability of being shown the item and taking it up."""
        chances = self.audience.chances(contagion.edges.users)
        if self.affinity is not None and not always_accept:
            chances *= self.affinity.clip(max=1.0)
        if contagion.never is not None and not always_accept:
            chances *= 1.0 - contagion.never
        return chances

    def most_reach(self, contagion: Contagion, always_accept: bool) -> float:
        """Estimate how many users would adopt if the spread won everyone that it could."""
        able = contagion.within_reach(self.affinity)
        able[self.prior_adopters] = 1.0
        return float((able + (1.0 - able) * self.seed_chances(contagion, always_accept)).sum())


def launches(world: World, name: str) -> Iterator[list[Launch]]:
    """Fit a strategy, and give its launches for each group of items that must run together.

    Only one group's scores are held at a time, so memory does not grow with users × items.
    """
    campaign, strategy = world.campaign, world.campaign.strategies[name]
    if isinstance(strategy, Listing):
        for items in campaign.together:
            yield [_listed(world, strategy, item) for item in items]
        return
    if isinstance(strategy, Optimal):
        for items in campaign.together:
            yield [_optimal(world, strategy, item) for item in items]
        return
    if isinstance(strategy, Schedule) or campaign.seeding.rounds:  # The rounds do the showing.
        unseen = (_listed(world, NOBODY, item) for item in campaign.contagion.items)
        yield [replace(launch, picks=strategy.stream) for launch in unseen]
        return

    fitted = cache(lambda: strategy.fit(world.training))

    def scores_of(item: str) -> NDArray[np.float64]:
        key = strategy.identity, world.identity, item
        return campaign.inputs.memo.get(key, lambda: fitted()(item), 8 * campaign.users)

    def eligible_scores(item: str) -> NDArray[np.float64]:
        scores = scores_of(item).copy()
        scores[world.history(item)] = -np.inf
        return scores

    own_affinity = None
    if campaign.seeding.affinity == "own":
        own_affinity = _calibrated(eligible_scores, campaign.contagion.item_ids)
        if strategy.is_random:
            own_affinity = random_scores(campaign.inputs, campaign.scenario.seed, strategy.stream)
    length = campaign.seeding.lists
    lists = top_lists(eligible_scores, campaign.contagion.item_ids, length) if length else {}
    for items in campaign.together:
        yield [
            Launch(
                item,
                lists.get(item.id) or top_users(eligible_scores(item.id), campaign.budget or 0),
                world.affinity(item.id, own_affinity(item.id) if own_affinity else None),
                world.history(item.id),
                world.prior_adopters(item.id),
                strategy.stream,
            )
            for item in items
        ]


def _listed(world: World, listing: Listing, item: Item) -> Launch:
    rows, history = listing.for_item(item), world.history(item.id)
    rows = rows[~rows["user"].isin(history) & (rows["time"] <= world.campaign.contagion.horizon)]
    audience = Audience(np.array(rows["user"], np.int32), times=np.array(rows["time"], np.float64))
    return Launch(
        item, audience, world.affinity(item.id), history, world.prior_adopters(item.id), picks=0
    )


def _optimal(world: World, optimal: Optimal, item: Item) -> Launch:
    campaign, contagion = world.campaign, world.campaign.contagion
    affinity, history = world.affinity(item.id), world.history(item.id)
    prior_adopters = world.prior_adopters(item.id)
    eligible = np.ones(campaign.users, bool)
    eligible[history] = False
    choice = best_users(
        contagion,
        item,
        affinity,
        budget=campaign.budget or 0,
        eligible=eligible,
        prior_adopters=prior_adopters,
        always_accept=campaign.always_accepts,
        epsilon=optimal.epsilon,
        key=chance.keys(campaign.scenario.seed, Purpose.REVERSE, contagion.item_hashes[item.id])[0],
    )
    return Launch(
        item,
        Audience(choice.users),
        affinity,
        history,
        prior_adopters,
        picks=0,
        guarantee=choice.guarantee,
    )


def _calibrated(scores_of: Scores, items: list[str]) -> Scores:
    """Scale the scores so that the campaign's best is 1.

    The scale starts at 0, or at the worst eligible score if that is lower.
    """
    low = high = 0.0
    for item in items:
        scores = scores_of(item)
        low = scores.min(initial=low, where=scores > -np.inf)
        high = scores.max(initial=high)
    return lambda item: (scores_of(item) - low).clip(min=0.0) / ((high - low) or 1.0)
