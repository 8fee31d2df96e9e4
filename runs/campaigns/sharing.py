"""Finds the points of a sweep that one solution can serve."""

from collections.abc import Iterable, Iterator

from recspread.analysis.tally import states_to_count
from recspread.engine.solvable import is_solvable
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.seeding.strategies import Listing, Schedule

MOST_SHARED_COUNTS = 50_000_000  # of the points that run together, which bounds their memory
MOST_SHARED_USERS = 20_000_000  # summed over their budgets, since each has a log of its own


def can_share(campaign: Campaign) -> bool:
    """Say whether the solver gives all of a campaign's counts."""
    for strategy in campaign.strategies.values():
        if isinstance(strategy, Schedule):
            return False
        if isinstance(strategy, Listing):
            for item in campaign.contagion.items:
                if (strategy.for_item(item)["time"] != item.launch).any():
                    return False
    return is_solvable(campaign.contagion) and not (campaign.is_steered or campaign.cocoon)


def within_memory(campaigns: Iterable[Campaign]) -> Iterator[list[Campaign]]:
    """Cut campaigns that can share their solutions into groups that are small enough to do so."""
    group: list[Campaign] = []
    budgets, counts = set[int | None](), 0
    for campaign in campaigns:
        budgets.add(campaign.budget)
        counts += _counts(campaign)
        fits = counts <= MOST_SHARED_COUNTS and len(budgets) * campaign.users <= MOST_SHARED_USERS
        if group and not fits:
            yield group
            group, budgets, counts = [], {campaign.budget}, _counts(campaign)
        group.append(campaign)
    yield group


def _counts(campaign: Campaign) -> int:
    """Count the numbers that a campaign's outcome holds, or with no horizon guess at them."""
    groups, scenario = campaign.groups, campaign.scenario
    times = len(campaign.grid.times()) if scenario.time.horizon != "end" else 100
    measures = 1 + states_to_count(campaign.contagion)
    curves = campaign.replicates * len(groups.table) * measures * times
    return len(campaign.strategies) * (curves + groups.user_cells.size)
