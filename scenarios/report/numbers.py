"""Numbers as the page writes them."""

from collections.abc import Callable

import pandas as pd

from recspread.analysis.verdict import amount
from recspread.scenarios.report.blocks import Estimate


def plain(value: float) -> str:
    return amount(value).replace("-", "−")


def signed(value: float) -> str:
    return "+" * bool(value > 0) + plain(value)


def share(value: float) -> str:
    return plain(round(100 * value, 4)) + "%" * pd.notna(value)


def points(value: float) -> str:
    """A difference between shares, in percentage points."""
    return plain(round(100 * value, 4))


def estimate(
    value: float,
    low: float,
    high: float,
    write: Callable[[float], str] = plain,
    is_strong: bool = False,
) -> Estimate:
    """The interval is left out where there is none, or it is too narrow to write."""
    ends = write(low), write(high)
    return Estimate(write(value), "" if ends[0] == ends[1] else " to ".join(ends), is_strong)
