"""Builds a run's tables from the counts of one campaign."""

import math

import numpy as np

from recspread.analysis.cocoon import cocoon_table
from recspread.analysis.columns import Columns, length
from recspread.analysis.comparison import comparison_table, summary_table
from recspread.analysis.curves import curve_table
from recspread.analysis.equity import equity_tables
from recspread.analysis.outbreaks import outbreak_table
from recspread.analysis.persistence import persistence_table
from recspread.analysis.tally import FIRST_STATE
from recspread.runs.scheduling.outcome import Outcome
from recspread.studies.run.actual import actual_table
from recspread.studies.run.evidence import Evidence


def run_tables(evidence: Evidence) -> dict[str, Columns]:
    outcome = evidence.outcome
    campaign, contagion, runs = outcome.campaign, outcome.contagion, outcome.runs
    strategies, states, groups = list(runs), contagion.scheme.states, campaign.groups
    users, horizon, clusters = campaign.users, contagion.horizon, campaign.clusters
    by_group, equity = equity_tables(
        strategies, groups, outcome.shown, evidence.adopted, outcome.by_user, evidence.clusters
    )
    curves = curve_table(
        strategies, outcome.counts, groups, states, outcome.grid, outcome.last_event, clusters
    )
    tables = {
        "runs": outcome.run_table(),
        "curves": curves,
        "summary": summary_table(
            evidence.runs, states, evidence.clusters, users, horizon, campaign.has_parts
        ),
        "comparison": comparison_table(evidence.runs, evidence.clusters, users, horizon),
        "groups": by_group,
        "equity": equity,
        **outcome.kept_tables(),
    }
    if length(outbreaks := outbreak_table(runs, contagion.item_ids, users, clusters)):
        tables["outbreaks"] = outbreaks
    if contagion.users_return and horizon < math.inf:
        tables["persistence"] = _persistence(outcome)
    if campaign.cocoon and campaign.baseline:
        tables["cocoon"] = cocoon_table(
            strategies, outcome.measured, campaign.cocoon_times, campaign.baseline, clusters
        )
    if campaign.seeding.split:
        tables["actual"] = actual_table(outcome)
    return tables


def _persistence(outcome: Outcome) -> Columns:
    """Tabulate how many users still send the item, and how that count has changed.

    The change is over the last quarter of the time, or the last bin if that is longer.
    """
    campaign, sending = outcome.campaign, outcome.contagion.sending_states
    times = outcome.grid.times()
    points = times.searchsorted(0.75 * times[-1], "right")
    changes = outcome.counts[:, :, 0, FIRST_STATE + np.array(sending), :points]
    earlier = changes.sum(axis=(-1, -2)) / len(outcome.contagion.items)
    return persistence_table(outcome.runs, sending, earlier, campaign.users, campaign.clusters)
