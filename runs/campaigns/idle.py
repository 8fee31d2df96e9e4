"""Warns of settings that a scenario may have, but that can have no effect."""

from collections.abc import Iterator

import numpy as np

from recspread.common.wording import count
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.seeding.strategies import Listing, Schedule


def idle_rounds(campaign: Campaign) -> Iterator[str]:
    """Warn of items and phases that no round reaches, and of rounds that show everything."""
    seeding, items = campaign.seeding, campaign.contagion.items
    if seeding.rounds is None:
        return
    times = campaign.round_times
    if times[-1] < max(item.launch for item in items):
        yield "Items that launch after the last round are never shown."
    for name, strategy in campaign.strategies.items():
        if isinstance(strategy, Schedule) and max(strategy.phases) > times[-1]:
            yield f"A phase of “{name}” starts after the last round, so it never takes over."
    active = seeding.rounds.active
    if seeding.lists:
        share_per_round = active * seeding.lists / len(items)
    else:
        share_per_round = min((campaign.budget or 0) / campaign.users, active)
    if len(times) * share_per_round >= 1:
        yield (
            "These rounds can show everyone every item, and then strategies differ only in speed. "
            "To compare their reach, spread more items or show fewer."
        )


def unused_seeds(campaign: Campaign, name: str, listing: Listing) -> Iterator[str]:
    """Warn of listed users who come after the horizon, or who already have the item."""
    if listing.rows.empty:
        return
    late = known = 0
    for item in campaign.contagion.items:
        rows = listing.for_item(item)
        late += (rows["time"] > campaign.contagion.horizon).sum()
        if past := campaign.inputs.past:
            column = past.interactions.column(item.id)
            had = np.append(past.interactions.adopters(column), past.passed_over(column))
            if past.cold is not None:
                had = had[~past.cold[had]]  # What cold users had is hidden, so they are shown it.
            known += rows["user"].isin(had).sum()
    if late:
        yield f"Seeds of {name} after the horizon, left out: {late:,}."
    if known and not campaign.seeding.split:  # Before a date, a good list has later adopters.
        unless = ", unless that adoption is held out" if campaign.holds_out else ""
        yield (
            f"Users are not shown an item that they have already met{unless}. This affects "
            f"{count(int(known), 'seed')} listed in “{name}”."
        )


def idle_inputs(campaign: Campaign) -> Iterator[str]:
    """Warn of edges, rates and interventions that can have no effect."""
    contagion, edges = campaign.contagion, campaign.inputs.network.edges
    if "start" in edges and edges["start"].min() > contagion.horizon:
        yield (
            f"The first edge's time is {edges['start'].min():g}, after the horizon, so nothing can "
            "spread. Check network.time_unit and time.horizon."
        )
    if "end" in edges and (early := int((edges["end"] < 0).sum())):
        yield f"Edges that are over before time 0, and carry nothing: {early:,}."
    for key in ("beta0", "probability", "decay", "outside"):
        is_given = key in contagion.model.given()
        if is_given and all(getattr(item, key) is not None for item in contagion.items):
            yield f"model.{key} has no effect, since every item has its own."
    for at, rule in enumerate(campaign.scenario.interventions):
        if (rule.at or 0.0) > contagion.horizon:
            yield f"interventions.{at} comes after the horizon, so it never happens."
        ages = contagion.model.outside_shape or any(map(contagion.ages, contagion.items))
        if rule.revive and not ages:
            yield f"interventions.{at} revives an item whose hazard does not change with age."
