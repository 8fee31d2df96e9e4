"""Sets what really followed a split in time beside what the model gives without a campaign."""

import numpy as np

from recspread.analysis.columns import Columns, Text
from recspread.analysis.curves import BAND
from recspread.common.units import DAYS
from recspread.runs.scheduling.outcome import Outcome


def actual_table(outcome: Outcome) -> Columns:
    campaign, items = outcome.campaign, outcome.contagion.item_ids
    past, date, time = campaign.inputs.past, campaign.seeding.split, campaign.scenario.time
    assert past is not None
    assert past.interactions.pairs is not None
    assert date is not None
    pairs, days = past.interactions.pairs, float(DAYS[time.unit])
    since = (pairs["time"] - date.day) / days
    columns = [past.interactions.column(item) for item in items]

    def adoptions(is_counted: np.ndarray) -> np.ndarray:
        counted = pairs["item"][is_counted & pairs["adopted"]]
        return np.bincount(counted, minlength=len(past.interactions.items))[columns]

    runs = next(iter(outcome.runs.values()))
    predicted = runs["anyway"] - runs["prior_adopters"]
    low, high = np.quantile(predicted, BAND, axis=0)
    known = 1.0 if campaign.has_parts else np.nan
    return {
        "item": Text.of(items),
        "before": adoptions(~(since >= 0).to_numpy()),
        "held_out": adoptions((since >= 0).to_numpy()),
        # A day that the data has reached counts as watched to its end.
        "watched": np.full(len(items), min(time.end, since.max() + 1 / days)),
        "actual": adoptions(since.between(0, time.end, inclusive="left").to_numpy()),
        "predicted": known * predicted.mean(axis=0),
        "low": known * low,
        "high": known * high,
    }
