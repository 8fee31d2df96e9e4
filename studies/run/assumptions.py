"""Runs a campaign again under the other assumptions that its evidence allows."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from recspread.analysis.groups import Groups
from recspread.analysis.sensitivity import Sensitivity
from recspread.analysis.tally import ADOPTED
from recspread.common.arrays import Numbers
from recspread.engine.model import Item
from recspread.engine.solvable import serves_all_rates
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.planning import plan_like
from recspread.runs.campaigns.sharing import can_share, within_memory
from recspread.runs.reach_by_hazard import has_reach_by_hazard, hazards_of
from recspread.runs.scheduling.outcome import Outcome
from recspread.runs.scheduling.runner import Runner
from recspread.scenarios.schema.scenario import Items
from recspread.studies.run.evidence import Evidence, gather

DEFAULT_BACKGROUND, NO_BACKGROUND = "default", "none"
NO_RATE = "strength"
"""Under `wc` and `lt`, word of mouth can only be off (0) or on (1)."""
MOST_FACTOR = 4.0
"""A typed rate may be wrong by this much, or there may be no word of mouth at all."""
_MANY = np.append(0.0, 2.0 ** np.arange(-8, 0.5, 0.5))
_FEW = np.array([0.0, 1 / 16, 1.0])
"""These are places within the range that is tried. Many cost no more where one solution serves."""
_MOST_FREE_RATES = 20


@dataclass(frozen=True)
class Assumptions:
    """Holds the rates and the backgrounds to try for one campaign."""

    campaign: Campaign
    rates: Numbers
    backgrounds: dict[str, float | None]

    @classmethod
    def of(cls, campaign: Campaign, swept: Collection[str]) -> "Assumptions | None":
        """Give None if there is nothing to doubt. What a sweep varies, its points already show."""
        if not (campaign.has_real_interactions and _is_a_contest(campaign)):
            return None
        key, own = strength_of(campaign)
        rates = np.array([own])
        if key != NO_RATE and f"model.{key}" not in swept:
            places = _MANY if _shares_rates(campaign) and not swept else _FEW
            rates = _rates_to_try(campaign, places)
        backgrounds = [campaign.seeding.background]
        if "seeding.background" not in swept:
            backgrounds += [None, 0.0]
        named = {
            DEFAULT_BACKGROUND if value is None else f"{value:g}": value for value in backgrounds
        }
        return cls(campaign, rates, named if campaign.holds_out else {NO_BACKGROUND: None})

    @property
    def cascades(self) -> int:
        campaign = self.campaign
        each = campaign.cascades // len(campaign.strategies) * len(campaign.contestants)
        return each * len(self.rates) * len(self.backgrounds)


def strength_of(campaign: Campaign) -> tuple[str, float]:
    """Give the key that sets word of mouth, and its value in the model or the strongest item."""
    contagion = campaign.contagion
    for key in "beta0", "probability":
        own = [getattr(item, key) for item in contagion.items]
        values = own if None not in own else [getattr(contagion.model, key)]
        if None not in values:
            return key, max(values)
    return NO_RATE, 1.0


def _is_a_contest(campaign: Campaign) -> bool:
    return len(campaign.contestants) > 1 and campaign.seeding.affinity != "own"


def _shares_rates(campaign: Campaign) -> bool:
    return can_share(campaign) and serves_all_rates(campaign.contagion)


def _rates_to_try(campaign: Campaign, places: Numbers) -> Numbers:
    (key, own), estimated = strength_of(campaign), campaign.scenario.estimated
    low, high = 0.0, MOST_FACTOR * own
    if estimated and campaign.has_fitted_rates and key == "beta0":
        low, high = estimated.low, high if estimated.high is None else estimated.high
    rates = np.geomspace(low, high, len(places)) if low else high * places
    rates = rates.clip(max=1.0) if key == "probability" else rates
    return np.union1d(rates[~np.isclose(rates, own, rtol=1e-6, atol=0)], [own])


def sensitivities(doubted: Sequence[Assumptions], runner: Runner) -> list[Sensitivity]:
    """Try the assumptions of campaigns that share their solutions, and so their backgrounds."""
    first = doubted[0].campaign
    reach: list[dict[str, Numbers]] = [{} for _ in doubted]
    for name, background in doubted[0].backgrounds.items():
        variants = (
            _variant(one.campaign, rate, background) for one in doubted for rate in one.rates
        )
        groups = within_memory(variants) if _shares_rates(first) else ([one] for one in variants)
        found = [(_reach(one), one.clusters) for one in gather(groups, runner)]
        columns, clusters = (series for series, _ in found), found[0][1]
        for one, own in zip(doubted, reach, strict=True):
            own[name] = np.concatenate([next(columns) for _ in one.rates], axis=1)
    return [_sensitivity(one, own, clusters) for one, own in zip(doubted, reach, strict=True)]


def _reach(evidence: Evidence) -> Numbers:
    """Give strategies × rates × replicates. With no rate to set to 0, seeds stand in."""
    campaign = evidence.outcome.campaign
    measures = [["reach"]]
    if strength_of(campaign)[0] == NO_RATE:
        measures.insert(0, ["seeds", "prior_adopters"])
    return np.array(
        [
            [sum(evidence.per_item(name, part) for part in parts) for parts in measures]
            for name in campaign.contestants
        ]
    )


def _sensitivity(tried: Assumptions, reach: dict[str, Numbers], clusters: int) -> Sensitivity:
    key, own = strength_of(tried.campaign)
    rates = np.array([0.0, 1.0]) if key == NO_RATE else tried.rates
    place = int(rates.searchsorted(own))
    return Sensitivity(tried.campaign.contestants, key, rates, place, reach, clusters)


def _variant(campaign: Campaign, rate: float, background: float | None) -> Campaign:
    """Plan the contestants alone, and count nothing but their reach."""
    scenario, items, (key, own) = campaign.scenario, campaign.contagion.items, strength_of(campaign)
    assert scenario.model is not None
    changes: dict[str, Any] = {"keep_events": 0, "keep_exposures": False, "dispatch": "batch"}
    changes |= {"group_by": [], "cocoon": None}
    changes["seeding"] = campaign.seeding.model_copy(update={"background": background})
    if key != NO_RATE:
        changes["model"] = scenario.model.model_copy(update={key: float(rate)})
        items = [_scaled(item, key, float(rate), own) for item in items]
    changes["items"] = Items(ids=items)
    if scenario.time.end < math.inf:
        changes["time"] = scenario.time.model_copy(update={"bin": [repr(scenario.time.end)]})
    bare = replace(
        campaign,
        strategies={name: campaign.strategies[name] for name in campaign.contestants},
        groups=Groups.of(campaign.users, len(items), {}, {}),
        cocoon=None,
        parts_reach=False,
    )
    return plan_like(bare, scenario.model_copy(update=changes))


def _scaled(item: Item, key: str, rate: float, own: float) -> Item:
    """Move an item's own value in step with the model's."""
    if (value := getattr(item, key)) is None:
        return item
    value = value * rate / own if own else value + rate
    return item.model_copy(update={key: min(value, 1.0) if key == "probability" else value})


def free_sensitivity(outcome: Outcome) -> Sensitivity | None:
    """Read weaker word of mouth from the curves, where it only makes the spread slower."""
    campaign = outcome.campaign
    if not (_is_a_contest(campaign) and has_reach_by_hazard(campaign)):
        return None
    hazards = hazards_of(campaign, outcome.grid.times())
    if campaign.scenario.time.end == math.inf or not 0 < hazards[-1] < math.inf:
        return None
    points = np.unique(hazards.searchsorted(hazards[-1] * np.linspace(0, 1, _MOST_FREE_RATES) ** 2))
    points[-1] = len(hazards) - 1
    rows = [list(campaign.strategies).index(name) for name in campaign.contestants]
    adopters = outcome.counts[rows, :, 0, ADOPTED].cumsum(axis=-1)[..., points]
    reach = {NO_BACKGROUND: adopters.swapaxes(1, 2) / len(campaign.contagion.items)}
    rates = strength_of(campaign)[1] * hazards[points] / hazards[-1]
    return Sensitivity(
        campaign.contestants, "beta0", rates, len(rates) - 1, reach, campaign.clusters
    )
