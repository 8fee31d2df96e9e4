"""Builds tables of results whose columns have fixed types."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

Tables = dict[str, pd.DataFrame]
"""By name."""


def typed_table(
    rows: Sequence[Sequence[Any]], texts: list[str], numbers: list[str]
) -> pd.DataFrame:
    """Build a table from rows, with the same column types even when there are no rows."""
    columns = list(zip(*rows, strict=True)) or [()] * len(texts + numbers)
    return pd.DataFrame(
        {
            name: pd.array(column, dtype="str") if name in texts else np.array(column, float)
            for name, column in zip(texts + numbers, columns, strict=True)
        }
    )
