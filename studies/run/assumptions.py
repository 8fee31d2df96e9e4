"""Runs a campaign again under the other assumptions that its evidence allows.

run: other assumptions
----------------------

With real interactions, the strategies are run again at other strengths of word of mouth, and under
both backgrounds: the default, in which anyone may adopt, and 0, in which only held-out adopters
can. Fitted rates are tried over the fit's range, or up to four times the estimate if that has no
top. Typed rates are tried from 0 to four times the value.

The leader is the ``winner`` only if no rival beats it significantly anywhere. Otherwise the verdict
says where the lead changes hands. Where one solution serves all rates, about 25 rates cost one more
run for each background. Other models are run at three or four rates, and ``wc`` and ``lt`` with and
without word of mouth. A sweep does this at each of its points.

In a world that the scenario defines in full, with synthetic data or none, the winner stands. Where
weaker word of mouth can be read from the curves, the verdict still names any change of the lead.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from recspread.analysis.groups import Groups
from recspread.analysis.sensitivity import Sensitivity
from recspread.common.arrays import Numbers
from recspread.engine.model import Item
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.planning import plan_like
from recspread.runs.campaigns.sharing import within_memory
from recspread.runs.reach_by_hazard import by_hazard, has_reach_by_hazard, hazards_of
from recspread.runs.scheduling.outcome import Outcome
from recspread.runs.scheduling.runner import Runner
from recspread.scenarios.schema.interventions import Intervention
from recspread.scenarios.schema.scenario import Items
from recspread.studies.run.evidence import Evidence, gather

DEFAULT_BACKGROUND, NO_BACKGROUND = "default", "none"
NO_RATE = "strength"
"""Under `wc` and `lt`, word of mouth can only be off (0) or on (1)."""
MOST_FACTOR = 4.0
"""A typed rate may be wrong by this much, or there may be no word of mouth at all."""
_MANY_RATES, _MOST_FREE_RATES = 24, 20
_WEAKEST = 1 / 256
"""Where the range starts at 0, the next rate is this share of its top."""


@dataclass(frozen=True)
class Assumptions:
    """Holds the rates and the backgrounds to try for one campaign."""

    campaign: Campaign
    """This has the contestants alone, and counts nothing but their reach."""
    rates: Numbers
    backgrounds: dict[str, float | None]
    hazards: Numbers | None
    """If one solution serves all the rates, these accumulate under them by the horizon."""

    @classmethod
    def of(cls, campaign: Campaign) -> "Assumptions | None":
        """Give None if there is nothing to doubt."""
        if not (campaign.has_real_interactions and _is_a_contest(campaign)):
            return None
        campaign, (key, own) = bare(campaign), strength_of(campaign)
        rates, hazards = np.array([own]), None
        if key != NO_RATE:
            in_all = hazard_in_all(campaign)
            rates = _rates_to_try(campaign, are_free=in_all is not None)
            hazards = None if in_all is None else rates * (in_all / own)
        values = campaign.seeding.background, None, 0.0
        backgrounds = {
            DEFAULT_BACKGROUND if value is None else f"{value:g}": value for value in values
        }
        return cls(
            campaign, rates, backgrounds if campaign.holds_out else {NO_BACKGROUND: None}, hazards
        )

    @property
    def cascades(self) -> int:
        runs = len(self.rates) if self.hazards is None else 1
        return self.campaign.cascades * runs * len(self.backgrounds)

    def variants(self, background: float | None) -> list[Campaign]:
        seeding = self.campaign.seeding.model_copy(update={"background": background})
        scenario = self.campaign.scenario.model_copy(update={"seeding": seeding})
        campaign = replace(self.campaign, scenario=scenario)
        if self.hazards is None:
            return [_at_rate(campaign, rate) for rate in self.rates.tolist()]
        return [by_hazard(campaign, np.union1d(self.hazards, [0.0]))]

    def reach(self, found: Iterator[Evidence]) -> tuple[Numbers, int]:
        """Take the variants' evidence. Give strategies × rates × replicates, and the clusters."""
        if self.hazards is not None:
            own = next(found)
            return own.reach_over_time[..., -len(self.rates) :].swapaxes(1, 2), own.clusters
        series, names = [], self.campaign.contestants
        for own in islice(found, len(self.rates)):
            if strength_of(self.campaign)[0] == NO_RATE:  # The seeds stand in for a rate of 0.
                series.append(
                    [own.per_item(n, "seeds") + own.per_item(n, "prior_adopters") for n in names]
                )
            series.append([own.per_item(name, "reach") for name in names])
        return np.swapaxes(series, 0, 1), own.clusters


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


def hazard_in_all(campaign: Campaign) -> float | None:
    """Give what accumulates by the horizon, if one solution gives the reach at any rate."""
    if not has_reach_by_hazard(campaign) or campaign.scenario.time.end == math.inf:
        return None
    return hazards_of(campaign, np.array([campaign.scenario.time.end])).item() or None


def _rates_to_try(campaign: Campaign, are_free: bool) -> Numbers:
    (key, own), estimated = strength_of(campaign), campaign.scenario.estimated
    low, high = 0.0, MOST_FACTOR * own
    if estimated and campaign.has_fitted_rates and key == "beta0":
        low, high = estimated.low, high if estimated.high is None else estimated.high
    rates = np.array([low, high])
    if are_free:
        rates = np.append(low, np.geomspace(max(low, _WEAKEST * high), high, _MANY_RATES))
    elif not low:
        rates = np.append(rates, own / MOST_FACTOR)
    rates = rates.clip(max=1.0) if key == "probability" else rates
    return np.union1d(rates[~np.isclose(rates, own, rtol=1e-6, atol=0)], [own])


def sensitivities(doubted: Sequence[Assumptions], runner: Runner) -> list[Sensitivity]:
    """Try the assumptions of campaigns that share their solutions, and so their backgrounds."""
    reach: list[dict[str, Numbers]] = [{} for _ in doubted]
    is_one_solution = all(one.hazards is not None for one in doubted)
    for name, background in doubted[0].backgrounds.items():
        variants = (variant for one in doubted for variant in one.variants(background))
        groups = within_memory(variants) if is_one_solution else ([one] for one in variants)
        found = gather(groups, runner)
        for one, own in zip(doubted, reach, strict=True):
            own[name], clusters = one.reach(found)
    return [_sensitivity(one, own, clusters) for one, own in zip(doubted, reach, strict=True)]


def _sensitivity(tried: Assumptions, reach: dict[str, Numbers], clusters: int) -> Sensitivity:
    key, own = strength_of(tried.campaign)
    rates = np.array([0.0, 1.0]) if key == NO_RATE else tried.rates
    place = int(rates.searchsorted(own))
    return Sensitivity(tried.campaign.contestants, key, rates, place, reach, clusters)


def bare(campaign: Campaign) -> Campaign:
    """Keep the contestants alone, and count nothing but their reach."""
    scenario = campaign.scenario
    changes: dict[str, Any] = {"keep_events": 0, "keep_exposures": False, "dispatch": "batch"}
    changes |= {"group_by": [], "cocoon": None}
    if scenario.time.end < math.inf:
        changes["time"] = scenario.time.model_copy(update={"bin": [repr(scenario.time.end)]})
    return replace(
        campaign,
        scenario=scenario.model_copy(update=changes),
        strategies={name: campaign.strategies[name] for name in campaign.contestants},
        groups=Groups.of(campaign.users, len(campaign.contagion.items), {}, {}),
        cocoon=None,
        parts_reach=False,
    )


def _at_rate(campaign: Campaign, rate: float) -> Campaign:
    scenario, (key, own) = campaign.scenario, strength_of(campaign)
    assert scenario.model is not None
    if key != NO_RATE:
        items = Items(ids=[_scaled(item, key, rate, own) for item in campaign.contagion.items])
        model = scenario.model.model_copy(update={key: rate})
        # A rate that an intervention sets is as uncertain as the model's own.
        rules = [
            _with_scaled_rate(rule, rate / own if own else 1.0) for rule in scenario.interventions
        ]
        scenario = scenario.model_copy(
            update={"model": model, "items": items, "interventions": rules}
        )
        pairs = zip(campaign.actions, rules, strict=True)
        campaign = replace(
            campaign, actions=[replace(one, intervention=rule) for one, rule in pairs]
        )
    return plan_like(campaign, scenario)


def _with_scaled_rate(rule: Intervention, factor: float) -> Intervention:
    if not rule.rates or "beta0" not in rule.rates:
        return rule
    rates = rule.rates | {"beta0": factor * rule.rates["beta0"]}
    if not factor:  # A rate of 0 cannot be set anew, and needs no change.
        del rates["beta0"]
    return rule.model_copy(update={"rates": rates})


def _scaled(item: Item, key: str, rate: float, own: float) -> Item:
    """Move an item's own value in step with the model's."""
    if (value := getattr(item, key)) is None:
        return item
    value = value * rate / own if own else value + rate
    return item.model_copy(update={key: min(value, 1.0) if key == "probability" else value})


def free_sensitivity(outcome: Outcome) -> Sensitivity | None:
    """Read weaker word of mouth from the curves, where it only makes the spread slower."""
    campaign = outcome.campaign
    if not (_is_a_contest(campaign) and hazard_in_all(campaign)):
        return None
    hazards = hazards_of(campaign, outcome.grid.times())
    points = np.unique(hazards.searchsorted(hazards[-1] * np.linspace(0, 1, _MOST_FREE_RATES) ** 2))
    points[-1] = len(hazards) - 1
    rows = [list(campaign.strategies).index(name) for name in campaign.contestants]
    reach = {NO_BACKGROUND: outcome.reach_over_time[rows][..., points].swapaxes(1, 2)}
    rates = strength_of(campaign)[1] * hazards[points] / hazards[-1]
    return Sensitivity(
        campaign.contestants, "beta0", rates, len(rates) - 1, reach, campaign.clusters
    )
