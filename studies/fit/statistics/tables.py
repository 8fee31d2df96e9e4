"""Tabulates the estimates, the comparison of shapes, and the hazard by age."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from recspread.studies.fit.statistics.fading import Rates, Shape, fading_factor, fading_integral
from recspread.studies.fit.statistics.intervals import Interval
from recspread.studies.fit.statistics.maximum_likelihood import Peak
from recspread.studies.fit.statistics.risks import TINY, Risks

POOLED = "all"
MOST_BINS = 20


def estimate_rows(
    item: str, rates: Rates, intervals: Mapping[str, Interval | None]
) -> Iterator[tuple[Any, ...]]:
    for name, ends in intervals.items():
        numbers = (np.nan, np.nan, np.nan) if ends is None else (rates[name], *ends)
        yield item, name, *numbers, ends is not None


def estimate_table(rows: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
    table = pd.DataFrame(
        rows, columns=["item", "parameter", "estimate", "low", "high", "identified"]
    )
    return table.astype({"item": "str", "parameter": "str"})


def shape_table(peaks: Mapping[Shape, Peak], held: Rates) -> pd.DataFrame:
    """Compare the shapes by AIC, the best first."""
    table = pd.DataFrame(
        [(shape, len(rates) - len(held), value) for shape, (rates, value) in peaks.items()],
        columns=["shape", "parameters", "log_likelihood"],
    ).astype({"shape": "str"})
    table["aic"] = 2 * table["parameters"] - 2 * table["log_likelihood"]
    table["aic_gap"] = table["aic"] - table["aic"].min()
    return table.sort_values("aic", kind="stable", ignore_index=True)


def hazard_table(risks: Risks, rates: Rates, peaks: Mapping[Shape, Peak]) -> pd.DataFrame:
    """Give word of mouth along an edge in bins of age, as observed and under each shape.

    An adoption counts by the chance, under ``rates``, that a friend caused it.
    """
    events, spells = risks.events, risks.spells
    push = rates["beta0"] * fading_factor(rates, events.age) * events.friends
    credit = push / (push + rates["outside"] + TINY)
    ages = events.age[events.friends > 0]
    if not len(ages) or not len(spells.age):
        return pd.DataFrame(
            columns=["start", "end", "observed", "low", "high", *peaks], dtype=float
        )
    # Roots of age give the early, fast part more bins, and leave the tail some.
    bins = int(np.clip(np.sqrt(len(ages)) / 2, 1, MOST_BINS))
    first, last = np.sqrt([spells.age.min(), (spells.age + spells.span).max()])
    edges = np.linspace(first, last, bins + 1) ** 2
    count = np.histogram(events.age, edges, weights=credit)[0]
    exposure = risks.exposure_between(edges)
    # These are the exact limits of a Poisson count.
    counts = {"observed": count, "low": np.nan_to_num(special.gammaincinv(count, 0.025))}
    counts["high"] = special.gammaincinv(count + 1, 0.975)
    table = pd.DataFrame({"start": edges[:-1], "end": edges[1:]})
    table = table.join(pd.DataFrame(counts).div(pd.Series(exposure), axis=0))
    for shape, peak in peaks.items():
        spans = np.diff(edges)
        table[shape] = peak.rates["beta0"] * fading_integral(peak.rates, edges[:-1], spans) / spans
    return table.iloc[np.flatnonzero(exposure > 1e-9 * exposure.sum())].reset_index(drop=True)
