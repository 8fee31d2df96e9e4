"""Writes figures as a verdict gives them."""

import pandas as pd

from recspread.analysis.columns import Row
from recspread.common.wording import amount


def percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else f"{100 * share:.1g}%"


def users_per_item(count: float, users: int) -> str:
    noun = "user" if amount(count) == "1" else "users"
    return f"{amount(count)} {noun} per item ({percent(count / users)})"


def with_interval(row: pd.Series | Row, form: str = " (95% interval {} to {})") -> str:
    """Write a row's interval, or nothing if it has none, as with one replicate."""
    if pd.isna(row["low"]):
        return ""
    return form.format(amount(row["low"]), amount(row["high"]))
