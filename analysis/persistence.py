"""What is left at the horizon of a spread whose users recover and can return."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from recspread.analysis.columns import Columns, from_rows
from recspread.analysis.comparison import Runs, state_field
from recspread.analysis.uncertainty import interval
from recspread.common.arrays import Numbers

_NUMBERS = ["mean", "low", "high", "alive", "change", "change_low", "change_high"]
CLEAR_CHANGE = 0.05  # of the final count


def persistence_table(
    runs: Runs, sending: Sequence[int], earlier: Numbers, users: int, clusters: int
) -> Columns:
    """Give each strategy's final count of senders per item, and how it was changing.

    ``sending`` numbers the infectious states. ``earlier`` is strategies × replicates: the senders
    per item some way before the horizon.
    """
    rows = []
    for (strategy, values), before in zip(runs.items(), earlier, strict=True):
        senders = np.sum([values[state_field(state)] for state in sending], axis=0)
        final = interval(senders.mean(axis=1), clusters, (0, users))
        change = interval(senders.mean(axis=1) - before, clusters, (-users, users))
        ends = ("mean", "low", "high")
        alive = np.mean(senders > 0)
        rows.append([strategy, *(final[end] for end in ends), alive, *(change[e] for e in ends)])
    return from_rows(rows, ["strategy"], _NUMBERS)


def course(row: pd.Series) -> str:
    """Say of a row of that table whether it has ``died out``, or ``mostly`` has.

    Otherwise it is ``falling``, ``rising``, ``steady`` if any change is shown to be small, or else
    ``unclear``.
    """
    if row["alive"] == 0:
        return "died out"
    if row["alive"] < 0.5:
        return "mostly"
    small = CLEAR_CHANGE * row["mean"]
    if row["change_high"] < 0 and row["change"] < -small:
        return "falling"
    if row["change_low"] > 0 and row["change"] > small:
        return "rising"
    is_steady = -2 * small < row["change_low"] and row["change_high"] < 2 * small
    return "steady" if is_steady else "unclear"
