"""Tabulates what each budget adds, what each further showing adds, and what pays.

run: what a campaign adds, and what it earns
--------------------------------------------

Each replicate is paired with the same one without a campaign, and the table ``summary`` parts reach
into these measures.

- ``anyway`` counts the users per item who adopt without a campaign, or had the item before.
- ``direct`` counts the users per item who accept when shown, and would not have adopted anyway.
- ``word_of_mouth`` counts the users per item who make up the rest.
- ``extra`` counts the users per item who are added by the campaign: ``direct`` + ``word_of_mouth``.

If nobody can adopt without the campaign, ``anyway`` is 0, and the verdict says that this was
assumed. Outside exposure, starting states and ``history: spreading`` change that. The pairing then
doubles the work, and is not done under rounds or interventions: add the strategy ``none`` there.
The same goes for any intervention that may seed users itself, as a process may.

A sweep of ``seeding.budget`` or ``seeding.lists`` gives ``budgets``, with the extra adoptions for
each further showing. With ``value`` and ``cost``, the verdict names the choice with the highest
profit, or says that none pays. That profit, and its lead over the others, have to be significant
after Bonferroni's correction. The verdict also says what would be best on direct takers alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recspread.analysis.uncertainty import intervals
from recspread.common.arrays import Numbers
from recspread.studies.run.evidence import Evidence

BUDGET_KEYS = ("seeding.budget", "seeding.lists")


@dataclass(frozen=True)
class Returns:
    """Holds one point's showings and their returns per item, as strategies × replicates."""

    strategies: list[str]
    shown: Numbers
    extra: Numbers
    direct: Numbers
    clusters: int
    value: float | None
    cost: float | None
    take_up: float | None
    has_arbitrary_scale: bool

    @classmethod
    def of(cls, evidence: Evidence) -> "Returns | None":
        campaign = evidence.outcome.campaign
        if not (campaign.has_parts and campaign.contestants) or campaign.seeding.affinity == "own":
            return None
        names, seeding = campaign.contestants, campaign.seeding
        shown, extra, direct = (
            np.array([evidence.per_item(name, measure) for name in names])
            for measure in ("shown", "extra", "direct")
        )
        given = seeding.value, seeding.cost, seeding.take_up
        return cls(
            names, shown, extra, direct, evidence.clusters, *given, campaign.has_arbitrary_scale
        )

    def profit(self, adoptions: Numbers) -> Numbers:
        assert self.value is not None
        assert self.cost is not None
        return self.value * adoptions - self.cost * self.shown


def budgets_of(points: Sequence[Returns], swept: pd.DataFrame) -> pd.DataFrame:
    """Tabulate all points, each beside those that have the same values of the other swept keys."""
    others = [key for key in swept if key not in BUDGET_KEYS]
    series = swept.groupby(others, sort=False).indices.values() if others else [swept.index]
    parts = []
    for rows in map(np.asarray, series):
        table = budget_table([points[at] for at in rows])
        parts.append(table.set_axis(rows[table.index]).join(swept))
    return pd.concat(parts, ignore_index=True)


def budget_table(points: Sequence[Returns]) -> pd.DataFrame:
    """Tabulate points that differ only in their budgets. The index is each row's point.

    A marginal return is against the next smaller budget, or against no campaign.
    """
    parts, shown, extra = [], np.zeros_like(points[0].shown), np.zeros_like(points[0].extra)
    for at in np.argsort([point.shown.mean() for point in points], kind="stable").tolist():
        point = points[at]
        further = (point.shown - shown).mean(axis=1, keepdims=True)
        series = {"extra": point.extra}
        series["marginal"] = (point.extra - extra) / np.where(further > 1e-9, further, np.nan)
        if point.value is not None:
            series["profit"] = point.profit(point.extra)
        columns = {"strategy": point.strategies, "shown": point.shown.mean(axis=1)}
        for name, values in series.items():
            found = intervals(values, point.clusters, -np.inf, np.inf)
            columns |= {
                name: found["mean"],
                f"{name}_low": found["low"],
                f"{name}_high": found["high"],
            }
        parts.append(pd.DataFrame(columns, index=[at] * len(point.strategies)))
        shown, extra = point.shown, point.extra
    return pd.concat(parts).astype({"strategy": "str"})
