"""Sets what really followed a split in time beside what the model gives without a campaign."""

import numpy as np

from recspread.analysis.columns import Columns, Text
from recspread.analysis.curves import BAND
from recspread.common.units import DAYS
from recspread.common.wording import amount
from recspread.runs.scheduling.outcome import Outcome

_FAR_OFF = 2.0


def actual_caveats(actual: Columns, horizon: float) -> list[str]:
    """Warn if the model is far from what really happened, and chance does not explain it."""
    real, predicted = actual["actual"].sum(), actual["predicted"].sum()
    low, high = sorted([real, predicted])
    is_far_off = high > _FAR_OFF * low and high - low > 3 * np.sqrt(predicted)
    if not (predicted > 0 and actual["watched"][0] >= horizon and is_far_off):
        return []
    return [
        f"Distrust the counts: without a campaign, the model gives these items {amount(predicted)} "
        f"adoptions in all, where they really got {real:,}."
    ]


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
