"""Says what a single run looks like, where the mean over all runs is not like any of them."""

import numpy as np
import pandas as pd

from recspread.common.arrays import Numbers
from recspread.common.wording import amount, count
from recspread.studies.run.verdict.phrases import percent, with_interval

MOST_DESCRIBED = 3


def outbreak_verdict(outbreaks: pd.DataFrame, users: int, strategies: int, items: int) -> str:
    """Give the chance of taking off and the size if it does, for the likeliest rows."""
    likeliest = outbreaks.sort_values("chance", ascending=False, kind="stable")
    described = likeliest.drop_duplicates("strategy").head(MOST_DESCRIBED)
    cases = strategies * items
    sentences = ["Runs either die out early or take off."]
    if len(outbreaks) < cases:
        if items == 1:
            which = "strategies"
        elif strategies == 1:
            which = "items"
        else:
            which = "launches"
        sentences = [
            f"For {len(outbreaks):,} of {cases:,} {which}, runs die out early or take off."
        ]
    for _, row in described.iterrows():
        subject = f"item “{row['item']}”" if items > 1 else "the spread"
        if strategies > 1:
            subject = f"Under {row['strategy']}, {subject}"
        sentences.append(
            f"{subject[0].upper()}{subject[1:]} takes off in {percent(row['chance'])} of runs "
            f"(95% interval {percent(row['chance_low'])} to {percent(row['chance_high'])}), and "
            f"then reaches {amount(row['reach'])} users{with_interval(row)}, or "
            f"{percent(row['reach'] / users)} of all; otherwise {amount(row['reach_otherwise'])}."
        )
    if strategies > 1:
        sentences.append("Mean times mix the two kinds, so they do not say which is faster.")
    if more := len(outbreaks) - len(described):
        sentences.append(f"The outbreaks table has {count(more, 'more case')}.")
    return " ".join(sentences)


def atypical_mean(reach: Numbers) -> str | None:
    """Describe one item's runs if a few large or small ones pull the mean away from the rest."""
    low, lower, median, upper, high = np.quantile(reach, [0.05, 0.25, 0.5, 0.75, 0.95])
    mean = reach.mean()
    if lower <= mean <= upper or abs(mean - median) < max(1.0, mean / 4):
        return None
    return (
        f"Few runs are like that mean: the median is {amount(median)}, 90% reach {amount(low)} to "
        f"{amount(high)} users, and the largest {amount(reach.max())}."
    )
