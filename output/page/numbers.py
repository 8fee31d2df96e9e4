"""Writes numbers as the page shows them."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from recspread.common.arrays import Numbers
from recspread.common.wording import amount
from recspread.output.page.blocks import NumberCell


def plain(value: float) -> str:
    return amount(value).replace("-", "−")


def signed(value: float) -> str:
    return f"+{plain(value)}" if value > 0 else plain(value)


def share(value: float) -> str:
    return points(value) if pd.isna(value) else f"{points(value)}%"


def points(value: float) -> str:
    """Write a share, or a difference between two, in percentage points."""
    return plain(round(100 * value, 4))


def rounded(shares: Numbers, figures: ArrayLike) -> Numbers:
    """Round shares to significant figures, which keeps a chart's data short."""
    shares = shares.round(12)
    scale = 10.0 ** (np.asarray(figures) - np.ceil(np.log10(np.where(shares > 0, shares, 1))))
    return np.asarray((shares * scale).round() / scale)


def estimate(
    value: float,
    low: float,
    high: float,
    write: Callable[[float], str] = plain,
    is_strong: bool = False,
) -> NumberCell:
    """Write a value above its interval, unless there is none or it is too narrow to write."""
    low_text, high_text = write(low), write(high)
    interval = "" if low_text == high_text else f"{low_text} to {high_text}"
    return NumberCell(write(value), interval, is_strong)


def with_error(value: float, error: float, write: Callable[[float], str]) -> NumberCell:
    text = write(float(f"{error:.2g}")).removeprefix("+")
    return NumberCell(write(value), f"± {text}" if error > 1e-12 else "")
