"""Works out what each strategy does with each item in one world.

Items
-----

- ``{top: 4}`` spreads the four most adopted items in the data.
- ``{top: 1, per: item.genre}`` spreads the most adopted item of each genre.
- ``[a, {id: b, beta0: 0.2/day, launch: 1 week}]`` spreads these items, which must be in the data if
  there is any.
- Without ``items``, a run spreads the items of a seed file, or else the data's top 10, or else one
  item, called ``item``.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Numbers, Users
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Affinity, Seeds
from recspread.engine.influence import best_users
from recspread.engine.kernel.draws import Purpose
from recspread.engine.model import Item
from recspread.engine.points import SeededItem
from recspread.runs.campaigns.worlds import World
from recspread.runs.seeding.audiences import Audience, Showing, show, top_lists, top_users
from recspread.runs.seeding.strategies import (
    NOBODY,
    Listing,
    Optimal,
    Ranking,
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
    """These users have met the item before, and are not shown it."""
    prior_adopters: Users
    """These users start as adopters without being seeds that the strategy won."""
    picks: int
    guarantee: float = 1.0
    acceptance: Affinity = None
    """This is each user's chance of accepting the item, where that is not their affinity."""
    starts: Numbers | None = None
    """This is when each user would be shown the item, if not at its launch."""

    @classmethod
    def of(cls, world: World, item: Item, picks: int = 0, own: Affinity = None) -> "Launch":
        """Make the item's launch in a world, as yet without an audience."""
        return cls(
            item,
            Audience(np.empty(0, np.int32)),
            world.affinity(item.id, own),
            world.have_met(item.id),
            world.prior_adopters(item.id),
            picks,
            acceptance=world.acceptance(item.id),
            starts=world.starts(item),
        )

    @property
    def likes(self) -> Affinity:
        """Return each user's chance of accepting the item, or None if all are sure to."""
        return self.affinity if self.acceptance is None else self.acceptance

    def show(
        self,
        contagion: Contagion,
        keys: chance.Words,
        always_accept: bool,
        audience: Audience | None = None,
    ) -> Showing:
        """Draw who is shown the item in each replicate, of its own or another audience."""
        audience = audience or self.audience
        showing = show(audience, contagion, self.item, keys, self.picks, self.likes, always_accept)
        if self.starts is None:
            return showing
        return replace(showing, time=np.maximum(showing.time, self.starts[showing.user]))

    def seeded_by(self, showing: Showing) -> SeededItem:
        """Make seeds of those who accepted and of the prior adopters, in every replicate."""
        first, users, times = showing.first, showing.user, showing.time
        if not showing.accepted.all():
            first = np.append(0, showing.accepted.cumsum())[first]
            users, times = users[showing.accepted], times[showing.accepted]
        if prior := len(self.prior_adopters):
            places = np.repeat(first[:-1], prior)
            users = np.insert(users, places, np.tile(self.prior_adopters, len(first) - 1))
            times = np.insert(times, places, self.item.launch)
            first = first + prior * np.arange(len(first))
        stated = self.audience.times if self.starts is None else self.starts
        has_later_seeds = stated is not None and bool((stated > self.item.launch).any())
        return SeededItem(self.item, self.affinity, Seeds(first, users, times), has_later_seeds)

    def seed_chances(self, contagion: Contagion, always_accept: bool) -> NDArray[np.float64]:
        """Return each user's probability of being shown the item and taking it up."""
        chances = self.audience.chances(contagion.edges.users)
        if self.likes is not None and not always_accept:
            chances *= self.likes.clip(max=1.0)
        if contagion.never is not None and not always_accept:
            chances *= 1.0 - contagion.never
        return chances

    def most_reach(self, contagion: Contagion, always_accept: bool) -> float:
        """Estimate how many users would adopt if the spread won everyone that it could."""
        able = contagion.within_reach(self.affinity)
        able[self.prior_adopters] = 1.0
        chances = able + (1.0 - able) * self.seed_chances(contagion, always_accept)
        return float((chances * contagion.starts_able()).sum())


def launches(world: World, name: str) -> Iterator[list[Launch]]:
    """Fit a strategy, and give its launches for each group of items that must run together."""
    return (own for (own,) in shared_launches([world], name))


def shared_launches(worlds: Sequence[World], name: str) -> Iterator[list[list[Launch]]]:
    """Give each group's launches in each of some worlds, which differ only in rates and budgets.

    Worlds that show an item to the same users get the very same `Audience`.
    """
    first = worlds[0]
    strategy, budgets = first.campaign.strategies[name], [w.campaign.budget or 0 for w in worlds]
    if isinstance(strategy, Optimal):
        for groups in zip(*(world.campaign.together for world in worlds), strict=True):
            pairs = zip(worlds, groups, strict=True)
            yield [[_optimal(world, strategy, item) for item in items] for world, items in pairs]
    elif isinstance(strategy, Listing):
        for items in first.campaign.together:
            listed = [_listed(first, strategy, item) for item in items]
            yield [_with_own_items(world, listed) for world in worlds]
    elif isinstance(strategy, Schedule) or first.campaign.seeding.rounds:  # Rounds do the showing.
        unseen = (_listed(first, NOBODY, item) for item in first.campaign.contagion.items)
        yield [[replace(launch, picks=strategy.stream) for launch in unseen]]
    else:
        for ranked in _ranked(first, strategy, set(budgets)):
            pairs_ = zip(worlds, budgets, strict=True)
            yield [_with_own_items(world, ranked[budget]) for world, budget in pairs_]


def _with_own_items(world: World, launches: list[Launch]) -> list[Launch]:
    items, columns = world.campaign.contagion.items, world.campaign.contagion.columns
    return [replace(launch, item=items[columns[launch.item.id]]) for launch in launches]


def _ranked(
    world: World, strategy: Ranking, budgets: set[int]
) -> Iterator[dict[int, list[Launch]]]:
    """Give each group's launches under each budget.

    Only one group's scores are held at a time, so memory does not grow with users × items.
    """
    campaign, scores_of = world.campaign, world.scores(strategy)

    def eligible_scores(item: str) -> NDArray[np.float64]:
        scores = scores_of(item).copy()
        scores[world.have_met(item)] = -np.inf
        return scores

    own_affinity = None
    if campaign.seeding.affinity == "own":
        own_affinity = _calibrated(eligible_scores, campaign.contagion.item_ids)
        if strategy.is_random:
            own_affinity = random_scores(campaign.inputs, campaign.scenario.seed, strategy.stream)
    length = campaign.seeding.lists
    lists = top_lists(eligible_scores, campaign.contagion.item_ids, length) if length else {}
    for items in campaign.together:
        found: dict[int, list[Launch]] = {budget: [] for budget in budgets}
        for item in items:
            affinity = own_affinity(item.id) if own_affinity else None
            launch = Launch.of(world, item, strategy.stream, affinity)
            scores = None if lists else eligible_scores(item.id)
            for budget, own in found.items():
                audience = lists[item.id] if scores is None else top_users(scores, budget)
                own.append(replace(launch, audience=audience))
        yield found


def _listed(world: World, listing: Listing, item: Item) -> Launch:
    launch, rows = Launch.of(world, item), listing.for_item(item)
    is_in_time = rows["time"] <= world.campaign.contagion.horizon
    rows = rows[~rows["user"].isin(launch.history) & is_in_time]
    audience = Audience(np.array(rows["user"], np.int32), times=np.array(rows["time"], np.float64))
    return replace(launch, audience=audience)


def _optimal(world: World, optimal: Optimal, item: Item) -> Launch:
    campaign, contagion, launch = world.campaign, world.campaign.contagion, Launch.of(world, item)
    eligible = np.ones(campaign.users, bool)
    eligible[launch.history] = False
    choice = best_users(
        contagion,
        item,
        launch.affinity,
        budget=campaign.budget or 0,
        eligible=eligible,
        prior_adopters=launch.prior_adopters,
        always_accept=campaign.always_accepts,
        epsilon=optimal.epsilon,
        key=chance.keys(campaign.scenario.seed, Purpose.REVERSE, contagion.item_hashes[item.id])[0],
        acceptance=launch.acceptance,
    )
    return replace(launch, audience=Audience(choice.users), guarantee=choice.guarantee)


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
