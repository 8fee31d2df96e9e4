"""Tabulates a run's curves at other rates, for the sliders on its page.

One solution gives reach against cumulative hazard. Each position of the slider for the decay has a
clock, which gives the hazard at each time, and the slider for `beta0` only multiplies that.

Moving the rates
----------------

Under Other rates, sliders take ``beta0`` and ``decay`` from a quarter to four times the scenario's
values, in 17 steps. They redraw every strategy's curve and band, at up to 60 times after the start.
Without ``decay`` there is only the slider for ``beta0``, and a ``power_law`` or ``table`` keeps its
shape.

The page says who leads at the horizon, and over which values of ``beta0`` each strategy does. A
lead counts only if ``comparison`` would call it ``significant`` against every other strategy, and
never for scores that may have seen the hold-out. Print has that sentence, for the scenario's own
decay, in place of the chart.

The values are those of a run at those rates with the same ``seed``. They are exact at the horizon
and at the scenario's own rates. Elsewhere they are interpolated between cumulative hazards about
0.5% apart, which is within 1% unless so few users adopt that one more makes that much difference.

There are sliders only where one solution serves all rates. A run has none if it is a sweep, has
``horizon: end`` or the strategy ``optimal``, or has items that differ in their rates or start after
time 0.

If cascades × (users + edges) is above 500 million, or strategies × replicates above 5,000, the
sliders come from as many of the first replicates as fit, which the page states. There are none if
that is under 20. An undirected edge counts twice, and so does a cascade under a split in time. At
the limit, the sliders take about 4 seconds of one core.

That work is done when the page is first written, on all but one of this machine's threads. So
``recspread.run`` without ``out`` does none of it, and a later ``save`` does. The tables
``by_hazard`` and ``clocks`` are saved in the folder, but are not among ``result.tables``, which
``report`` never changes. ``result.page_tables()`` gives them, also after ``load``. A result that
was pickled before then has no sliders.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.columns import Text, frame
from recspread.analysis.comparison import holm
from recspread.analysis.curves import BAND
from recspread.analysis.uncertainty import intervals
from recspread.common.arrays import Numbers
from recspread.common.tables import Tables
from recspread.engine.clocks import HazardClock
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.leaks import unconfirmed_tables
from recspread.runs.reach_by_hazard import by_hazard
from recspread.runs.scheduling.runner import Runner
from recspread.studies.run.assumptions import bare, hazard_in_all
from recspread.studies.run.evidence import Evidence, gather, needs_resampling

FACTORS = 2.0 ** (np.arange(-8, 9) / 4)
"""A slider multiplies its rate by one of these."""
MOST_WORK = 500_000_000
"""This bounds the cascades times the users and arcs, at a few seconds of one core."""
MOST_CURVES = 5_000
"""This bounds the strategies times the replicates, each of which is counted at every hazard."""
FEWEST_REPLICATES = 20
"""If the bounds would cut the replicates below this, there are no sliders."""
_ROUNDING = 1e-9
_SPACING = 0.005
"""Of the hazards that lie within this share of each other, one is enough to draw a curve."""


def replicates_for_sliders(campaign: Campaign) -> int:
    """Count the replicates that the sliders can afford. It is 0 where there are to be none."""
    if not (campaign.scenario.report and hazard_in_all(campaign)):
        return 0
    network, strategies = campaign.inputs.network, len(campaign.strategies)
    size = campaign.users + len(network.edges) * (1 if network.directed else 2)
    cascades = strategies * len(campaign.contagion.items) * (1 + needs_resampling(campaign))
    most = min(MOST_WORK // (size * cascades), MOST_CURVES // strategies, campaign.replicates)
    return most if most >= min(FEWEST_REPLICATES, campaign.replicates) else 0


def slider_tables(campaign: Campaign, runner: Runner) -> Tables:
    """Give ``clocks`` and ``by_hazard`` for a campaign that has `replicates_for_sliders`."""
    clocks, shortened = _clocks(campaign), bare(campaign)
    hazards = _hazards_to_read(clocks)
    scenario = shortened.scenario.model_copy(
        update={"replicates": replicates_for_sliders(campaign)}
    )
    everyone = replace(shortened, scenario=scenario, strategies=campaign.strategies)
    (found,) = gather([[by_hazard(everyone, hazards)]], runner)
    return {
        "clocks": clocks,
        "by_hazard": _reach_table(found, hazards, unconfirmed_tables(campaign)),
    }


def _clocks(campaign: Campaign) -> pd.DataFrame:
    contagion, times = campaign.contagion, campaign.cocoon_times
    item = contagion.items[0]
    beta0, own = contagion.rate(item), contagion.decay(item)
    items = [item.model_copy(update={"decay": own * one}) for one in FACTORS] if own else [item]
    hazards = [HazardClock(contagion, one).to_log(times) for one in items]
    return pd.DataFrame(
        {
            "beta0": beta0,
            "decay": np.repeat([contagion.decay(one) for one in items], len(times)),
            "time": np.tile(times, len(items)),
            "hazard": np.concatenate(hazards),
        }
    )


def _hazards_to_read(clocks: pd.DataFrame) -> Numbers:
    """Choose among the hazards that the sliders can ask for.

    None is left out that falls at the horizon, where the lead is judged, or at the run's own rates.
    """
    by_clock = clocks["hazard"].to_numpy().reshape(clocks["decay"].nunique(), -1)
    wanted = np.multiply.outer(FACTORS, by_clock)
    exact = np.append(wanted[..., -1], by_clock[len(by_clock) // 2])
    exact, wanted = exact[exact > 0], wanted[wanted > 0]
    others = wanted[~np.isin(_stretch(wanted, _SPACING), _stretch(exact, _SPACING))]
    return np.unique([0.0, *_thinned(exact, _ROUNDING), *_thinned(others, _SPACING)])


def _stretch(hazards: Numbers, spacing: float) -> Numbers:
    """Number the stretches within which hazards differ by no more than this share."""
    return np.asarray(np.round(np.log(hazards) / spacing))


def _thinned(hazards: Numbers, spacing: float) -> Numbers:
    return hazards[np.unique(_stretch(hazards, spacing), return_index=True)[1]]


def _reach_table(found: Evidence, hazards: Numbers, suspects: list[str]) -> pd.DataFrame:
    """Tabulate the curves. ``suspects`` may have seen the hold-out, so they cannot lead."""
    campaign = found.outcome.campaign
    shares = found.outcome.reach_over_time / campaign.users
    low, high = np.quantile(shares, BAND, axis=1)
    strategy, hazard = np.indices(low.shape).reshape(2, -1)
    columns = {"strategy": Text(list(campaign.strategies), strategy), "hazard": hazards[hazard]}
    columns |= {"mean": shares.mean(axis=1).ravel(), "low": low.ravel(), "high": high.ravel()}
    leads = np.zeros(low.shape, bool)
    if len(shares) > 1 and campaign.seeding.affinity != "own":
        leads = _leads(found.reach_over_time, found.clusters)
    leads[[name in suspects for name in campaign.strategies]] = False
    replicates = np.full(len(strategy), campaign.replicates)
    return frame(columns | {"leads": leads.ravel(), "replicates": replicates})


def _leads(reach: Numbers, clusters: int) -> NDArray[np.bool_]:
    """Say who beats all others as `comparison` would judge it, as strategies × hazards."""
    pairs = list(combinations(range(len(reach)), 2))
    wins = np.zeros((len(reach), reach.shape[-1]), int)
    gaps = [
        intervals((reach[one] - reach[other]).round(9).T, clusters, -np.inf, np.inf)
        for one, other in pairs
    ]
    are_clear = np.array([holm(own) for own in np.transpose([gap["p_value"] for gap in gaps])])
    for (one, other), gap, is_clear in zip(pairs, gaps, are_clear.T, strict=True):
        wins[one] += is_clear & (gap["mean"] > 0)
        wins[other] += is_clear & (gap["mean"] < 0)
    return np.asarray(wins == len(reach) - 1)
