"""Refuses the contestants that a random hold-out cannot judge fairly."""

import numpy as np

from recspread.common.errors import KeyedError
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.folds import CURES
from recspread.runs.campaigns.worlds import world_of
from recspread.runs.seeding.strategies import NOBODY, Listing, Ranking, Schedule

_ITEMS_TRIED = 50


def refuse_leaks(campaign: Campaign) -> None:
    """Choices that were made on all the data either avoid the held-out adopters, or know them."""
    if not campaign.holds_out or campaign.seeding.split:
        return
    rivals = {name: own for name, own in campaign.strategies.items() if own is not NOBODY}
    for name, strategy in rivals.items():
        key = f"seeding.strategies.{list(campaign.strategies).index(name)}"
        if isinstance(strategy, Listing) and len(rivals) > 1:
            raise KeyedError(
                key,
                f"The picks of {name} are fixed, so a random hold-out cannot judge them: they "
                f"either left its adopters out as known, or were told about them. {CURES}",
            )
        rankings = strategy.rankings if isinstance(strategy, Schedule) else [strategy]
        if any(isinstance(own, Ranking) and _ignores_its_data(campaign, own) for own in rankings):
            raise KeyedError(
                key,
                f"The scores of {name} do not change with the data that it is fitted on, so it may "
                "have seen the held-out adoptions. If it truly uses none, give it the attribute "
                f"`uses_interactions = False`. Otherwise it needs another test. {CURES}",
            )


def _ignores_its_data(campaign: Campaign, ranking: Ranking) -> bool:
    if not ranking.is_foreign or not getattr(ranking.recommender, "uses_interactions", True):
        return False
    items = campaign.contagion.item_ids[:_ITEMS_TRIED]
    one, other = (
        np.array([*map(world_of(campaign, split).scores(ranking), items)]) for split in range(2)
    )
    tells_users_apart = bool(np.ptp(one, axis=1).any())
    return tells_users_apart and np.array_equal(one, other)
