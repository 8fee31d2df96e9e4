"""Gives reach against cumulative hazard, from which the curve at any rates can be read."""

from dataclasses import dataclass

import numpy as np

from recspread.common.arrays import Numbers
from recspread.engine.clocks import HazardClock
from recspread.engine.solvable import serves_all_rates
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.planning import plan_like
from recspread.runs.campaigns.sharing import can_share
from recspread.runs.scheduling.runner import Runner
from recspread.scenarios.schema.scenario import Items


@dataclass(frozen=True)
class ReachByHazard:
    hazards: Numbers
    """These are evenly spaced from 0, and are accumulated along an edge of weight 1."""
    reach: Numbers
    """This has the adopters per item, as strategies × replicates × hazards."""

    def at(self, hazards: Numbers) -> Numbers:
        """Read the reach at these hazards, which `hazards_of` gives for any rates and times."""
        place = np.interp(hazards, self.hazards, np.arange(len(self.hazards)))
        below = np.minimum(place.astype(int), len(self.hazards) - 2)
        lower, upper = self.reach[..., below], self.reach[..., below + 1]
        return np.asarray(lower + (place - below) * (upper - lower))


def has_reach_by_hazard(campaign: Campaign) -> bool:
    """Say whether one curve serves all of a campaign's items, at any rates and time shape."""
    contagion = campaign.contagion
    clocks = {
        (item.launch, contagion.rate(item), contagion.decay(item)) for item in contagion.items
    }
    is_one_clock = len(clocks) == 1 and contagion.items[0].launch == 0
    chooses_by_rates = bool(campaign.ceilings)
    return (
        is_one_clock
        and serves_all_rates(contagion)
        and can_share(campaign)
        and not chooses_by_rates
    )


def hazards_of(campaign: Campaign, times: Numbers) -> Numbers:
    """Give the hazard that has accumulated by these times, at the campaign's rates."""
    return HazardClock(campaign.contagion, campaign.contagion.items[0]).to_log(times)


def by_hazard(campaign: Campaign, hazards: Numbers) -> Campaign:
    """Plan a campaign that `has_reach_by_hazard` on a clock that reads these hazards at its bins.

    They rise from 0, and the last is above it.
    """
    scenario = campaign.scenario
    assert scenario.model is not None
    steps = np.diff(hazards) / hazards[-1]
    table = dict(zip(np.arange(len(steps), dtype=float).tolist(), steps.tolist(), strict=True))
    rates = {"beta0": float(hazards[-1]), "decay": None, "power_law": None, "table": table}
    if np.allclose(steps, steps[0], rtol=1e-9, atol=0):  # A steady rate is faster to read.
        rates |= {"beta0": float(hazards[-1]) / len(steps), "table": None}
    changes = {
        "model": scenario.model.model_copy(update=rates),
        "items": Items.checked(campaign.contagion.item_ids),
        "time": scenario.time.model_copy(update={"horizon": float(len(steps)), "bin": ["1"]}),
        "keep_events": 0,
        "dispatch": "batch",
    }
    return plan_like(campaign, scenario.model_copy(update=changes))


def reach_by_hazard(campaign: Campaign, runner: Runner, most: float, bins: int) -> ReachByHazard:
    """Solve a campaign that `has_reach_by_hazard`, up to a hazard of ``most``."""
    hazards = np.linspace(0, most, bins + 1)
    (outcome,) = runner.outcomes([by_hazard(campaign, hazards)])
    return ReachByHazard(hazards, outcome.reach_over_time)
