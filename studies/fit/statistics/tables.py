"""Tabulates the estimates, the comparison of shapes, and the hazard by age."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from recspread.studies.fit.statistics.fading import Rates, Shape
from recspread.studies.fit.statistics.hazards import TINY
from recspread.studies.fit.statistics.intervals import Interval
from recspread.studies.fit.statistics.joint_fit import JointFit

POOLED = "all"
MOST_STRETCHES = 20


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


def likelihood_table(kind: str, fits: Mapping[Any, JointFit]) -> pd.DataFrame:
    """Compare shapes or clocks by AIC, the best first."""
    table = pd.DataFrame(
        [
            (name, len(fit.rates) - len(fit.form.held), fit.log_likelihood)
            for name, fit in fits.items()
        ],
        columns=[kind, "parameters", "log_likelihood"],
    ).astype({kind: "str"})
    table["aic"] = 2 * table["parameters"] - 2 * table["log_likelihood"]
    table["aic_gap"] = table["aic"] - table["aic"].min()
    return table.sort_values("aic", kind="stable", ignore_index=True)


def hazard_table(fit: JointFit, shapes: Mapping[Shape, JointFit]) -> pd.DataFrame:
    """Give word of mouth along an edge in stretches of its age, as observed and under each shape.

    An adoption counts by the chance, under ``fit``, that a friend caused it.
    """
    hazards, timeline, time = fit.hazards, fit.hazards.timeline, fit.risks.exposure.friends
    bins, levels = timeline.bins, hazards.levels(fit.rates)
    if not len(timeline.link) or not time.any():
        return pd.DataFrame(
            columns=["start", "end", "observed", "low", "high", *shapes], dtype=float
        )
    per_hazard = timeline.is_event / (np.add(*hazards.at_adoptions(levels)) + TINY)
    pushes = hazards.link_weight * levels.friends[timeline.link_bin]
    credit = np.bincount(timeline.link_bin, pushes * per_hazard[timeline.receiver], bins.count)
    # Roots of age give the early, fast part more stretches, and leave the tail some.
    stretches = int(np.clip(np.sqrt(np.count_nonzero(timeline.friends)) / 2, 1, MOST_STRETCHES))
    first, last = np.flatnonzero(time)[[0, -1]]
    youngest, oldest = np.sqrt(bins.edges[[first, last + 1]])
    ages = np.linspace(youngest, oldest, stretches + 1)[1:-1] ** 2
    starts = np.unique([first, *bins.places(ages).astype(int)])
    count, exposure = np.add.reduceat(credit, starts), np.add.reduceat(time, starts)
    # These are the exact limits of a Poisson count.
    counts = {"observed": count, "low": np.nan_to_num(special.gammaincinv(count, 0.025))}
    counts["high"] = special.gammaincinv(count + 1, 0.975)
    for shape, other in shapes.items():
        counts[shape] = np.add.reduceat(time * hazards.levels(other.rates).friends, starts)
    table = pd.DataFrame({"start": bins.edges[starts], "end": bins.edges[[*starts[1:], last + 1]]})
    table = table.join(pd.DataFrame(counts).div(pd.Series(exposure), axis=0))
    return table.iloc[np.flatnonzero(exposure > 1e-9 * exposure.sum())].reset_index(drop=True)
