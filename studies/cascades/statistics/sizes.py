"""Tabulates the sizes of cascades, and judges whether their tail is a power law."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recspread.studies.cascades.statistics.goodness_of_fit import (
    LEVEL_OF_EACH,
    against_power_law,
    best_rivals,
    is_misfit,
)
from recspread.studies.cascades.statistics.history import Integers
from recspread.studies.cascades.statistics.size_laws import (
    SizePowerLaw,
    Tail,
    fit_alternatives,
    fit_power_law,
)

FEWEST_CASCADES, FEWEST_SIZES = 50, 5  # in a tail that is fitted
_MOST_STARTS = 40
_SECOND_LOOK_LEVEL = 0.001  # Strict, so that a second look adds next to no false rivals.
_TAIL_COLUMNS = {"smallest": "int64", "cascades": "int64", "exponent": "float64", "se": "float64"}
_TEST_COLUMNS = {
    "distance": "float64",
    "alternative": "str",
    "log_ratio": "float64",
    "p_value": "float64",
}


@dataclass(frozen=True)
class TailFit:
    """The best power law for a tail, and what speaks against it."""

    law: SizePowerLaw
    tests: dict[str, tuple[float, float]]
    """Each alternative has a log likelihood ratio, which favours the power law, and a p-value."""
    rivals: list[str]
    """These alternatives beat the power law, and the data cannot tell them apart."""
    rivals_start: int
    """They beat it from this size up, which is below the tail if one of them fits every size."""
    is_misfit: bool
    """The sizes depart from the power law by more than chance, whatever the alternatives do."""

    @property
    def is_rejected(self) -> bool:
        return bool(self.rivals) or self.is_misfit

    @property
    def is_supported(self) -> bool:
        """The exponent is a finding only if the law stands, and beats the exponential."""
        log_ratio, p_value = self.tests["exponential"]
        return not self.is_rejected and log_ratio > 0 and p_value < LEVEL_OF_EACH


def fit_tail(sizes: Integers) -> TailFit | None:
    """Judge the tail that is closest to a power law. Give None if there is too little to fit."""
    size, count = np.unique(sizes, return_counts=True)
    laws = [law for at in _starts(count) if (law := fit_power_law(Tail(size[at:], count[at:])))]
    if not laws:
        return None
    law = min(laws, key=lambda law: law.distance)
    others = fit_alternatives(law)
    tests = {name: against_power_law(law, name, other) for name, other in others.items()}
    rivals, start = best_rivals(law, others), law.tail.start
    if start > size[0] and (overall := _rivals_that_fit(Tail(size, count))):
        rivals, start = overall, int(size[0])
    return TailFit(law, tests, rivals, start, is_misfit(law))


def tail_table(fit: TailFit | None) -> pd.DataFrame:
    """Give a row for the power law against each alternative, or none without a fit."""
    rows = []
    if fit:
        law = fit.law
        figures = law.tail.start, law.tail.cascades, law.exponent, law.standard_error, law.distance
        rows = [(*figures, name, *test) for name, test in fit.tests.items()]
    return pd.DataFrame(rows, columns=[*_TAIL_COLUMNS, *_TEST_COLUMNS]).astype(
        _TAIL_COLUMNS | _TEST_COLUMNS
    )


def size_table(sizes: Integers, fit: TailFit | None) -> pd.DataFrame:
    """Give each size's count, and the share of cascades at least that large, seen and fitted."""
    size, count = np.unique(sizes, return_counts=True)
    at_least = count[::-1].cumsum()[::-1] / len(sizes)
    fitted = np.full(len(size), np.nan)
    if fit:
        tail = fit.law.tail
        fitted[size >= tail.start] = fit.law.at_least(tail.sizes) * tail.cascades / len(sizes)
    return pd.DataFrame({"size": size, "cascades": count, "at_least": at_least, "fitted": fitted})


def _rivals_that_fit(everything: Tail) -> list[str]:
    """Name the best rivals on all sizes, provided that one of them fits.

    The far end of any smooth curve looks straight, so the search for a start flees from a true
    lognormal to a tail too short to show the bend. That is no evidence for a power law.
    """
    law = fit_power_law(everything)
    if law is None:
        return []
    others = fit_alternatives(law)
    rivals = best_rivals(law, others, _SECOND_LOOK_LEVEL)
    return [] if all(is_misfit(others[name]) for name in rivals) else rivals


def _starts(counts: Integers) -> Integers:
    """Find the positions from which a tail is long enough, thinned evenly in their logarithm."""
    cascades_left, sizes_left = counts[::-1].cumsum()[::-1], np.arange(len(counts), 0, -1)
    starts = np.flatnonzero((cascades_left >= FEWEST_CASCADES) & (sizes_left >= FEWEST_SIZES))
    if len(starts) > _MOST_STARTS:
        starts = starts[np.unique(np.geomspace(1, len(starts), _MOST_STARTS).astype(int)) - 1]
    return starts
