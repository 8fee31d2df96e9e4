"""Condenses a log into what its likelihood needs, once the items' and users' factors are given.

The log-likelihood is the sum of the hazard's logarithm at each adoption, less its integral over all
who had not yet adopted. Both are products of the levels in each bin with the tables here.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from recspread.common.arrays import Numbers, Positions
from recspread.studies.fit.statistics.bins import BINS_PER_DOUBLING, Bins
from recspread.studies.fit.statistics.fading import Levels, Rates, levels_at
from recspread.studies.fit.statistics.hazards import Hazards

MOST_UNMERGED = 5000


@dataclass(frozen=True)
class Risks:
    """A row stands for ``weight`` adoptions. Its hazard is known up to a constant factor."""

    bins: Bins
    friends: sparse.csr_array
    """Rows by bins: what multiplies word of mouth's level."""
    outside: sparse.csr_array
    weight: Numbers
    exposure: Levels
    """For each bin, the time that edges were open and that users waited, times all factors."""
    shortest_spans: tuple[float, float]
    is_merged: bool

    def expected(self, rates: Rates) -> float:
        """Give the integral of the hazard over all who waited."""
        levels = levels_at(rates, self.bins.middles)
        return float(sum(map(np.dot, self.exposure, levels)))


def risks_of(hazards: Hazards, near: Rates | None, item: int | None = None) -> Risks:
    """Condense the whole log, or one item of it.

    A large log's similar adoptions share a row, which has the mean of their hazards relative to
    those under the rates ``near``. The likelihood's slope at those rates is then still exact, so
    fitting and condensing in turn leads to the exact peak.
    """
    timeline = hazards.timeline
    rows, links, items = _part(hazards, item)
    appeal, age_bin = hazards.appeal[rows], timeline.age_bin[rows]
    receiver = timeline.receiver[links] - rows.start
    link_weight, link_bin = hazards.link_weight[links], timeline.link_bin[links]
    friends = np.bincount(receiver, link_weight, len(appeal))
    reference = friends + appeal
    if near is not None:
        levels = hazards.levels(near)
        pushes = np.bincount(receiver, link_weight * levels.friends[link_bin], len(appeal))
        reference = (pushes + appeal * levels.outside[age_bin]).clip(min=1e-100)

    is_event = timeline.is_event[rows]
    merged = np.zeros(len(appeal), np.intp)
    is_merged = bool(np.count_nonzero(friends[is_event]) > MOST_UNMERGED)
    kinds: Positions = np.arange(len(appeal))
    if is_merged:
        kinds = _kinds(friends / appeal, age_bin, timeline.latest_link_bin[rows])
    # Adoptions of one bin that met no friend are exactly alike, so they always share a row.
    merged[is_event] = pd.factorize(np.where(friends > 0, kinds, -1 - age_bin)[is_event])[0]
    weight = np.bincount(merged[is_event]).astype(float)
    scale = np.zeros(len(appeal))
    scale[is_event] = 1.0 / (reference[is_event] * weight[merged[is_event]])
    shape = len(weight), timeline.bins.count
    return Risks(
        timeline.bins,
        _table(merged[receiver], link_bin, link_weight * scale[receiver], shape),
        _table(merged, age_bin, appeal * scale, shape),
        weight,
        _exposure(hazards, rows, links, items),
        timeline.shortest_spans,
        is_merged,
    )


def _part(hazards: Hazards, item: int | None) -> tuple[slice, slice, slice]:
    """Give the adoptions, the links and the items of one item, or of the whole log."""
    if item is None:
        return slice(0, None), slice(None), slice(None)
    rows = hazards.history.rows(item)
    links = hazards.timeline.sender.searchsorted(np.array([rows.start, rows.stop], np.int32))
    return rows, slice(*links), slice(item, item + 1)


def _kinds(friends_over_appeal: Numbers, age_bin: Positions, link_bin: Positions) -> Positions:
    """Give the same number to adoptions of about the same age, that met about the same friends."""
    strength = np.rint(2 * np.log2(friends_over_appeal.clip(1e-9, 1e9))).astype(np.int64) + 64
    ages = age_bin // (BINS_PER_DOUBLING // 2) * 64 + link_bin // BINS_PER_DOUBLING
    return np.asarray(strength * 4096 + ages)


def _table(
    row: Positions, column: Positions, value: Numbers, shape: tuple[int, int]
) -> sparse.csr_array:
    cells = shape[0] * shape[1]
    if len(row) < cells // 8 or not cells:
        is_kept = value > 0
        return sparse.csr_array((value[is_kept], (row[is_kept], column[is_kept])), shape)
    return sparse.csr_array(np.bincount(row * shape[1] + column, value, cells).reshape(shape))


def _exposure(hazards: Hazards, rows: slice, links: slice, items: slice) -> Levels:
    timeline = hazards.timeline
    friends = timeline.sending.among(rows).exposure(hazards.open_pull[rows])
    friends += timeline.reaching.among(links).exposure(hazards.link_pull[links])
    audience = hazards.audience[items] * hazards.factors.appeal[items]
    outside = timeline.watching.among(items).exposure(audience)
    outside -= timeline.holding.among(rows).exposure(hazards.readiness[rows] * hazards.appeal[rows])
    # What is left where everything cancels is rounding.
    widths = timeline.bins.widths
    return Levels(
        *(
            np.where(time > 1e-12 * widths * (time / widths).max(), time, 0.0)
            for time in (friends, outside)
        )
    )
