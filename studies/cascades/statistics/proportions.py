"""Gives intervals and a test for shares of independent trials.

SciPy has both in `scipy.stats`, which takes a third of a second to load and gives Wilson's
interval for only one row at a time.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from recspread.analysis.comparison import LEVEL
from recspread.common.arrays import Numbers


def wilson_interval(successes: Any, trials: Any) -> dict[str, Numbers]:
    """Give the ``low`` and ``high`` ends of a 95% interval for each share of successes.

    Wilson's interval stays honest at 0 and 1, and in small samples. It is NaN without trials.
    """
    z = special.ndtri(0.975)
    trials = np.where(trials > 0, trials, np.nan)
    centre = successes + z**2 / 2
    margin = z * np.sqrt(successes * (1 - successes / trials) + z**2 / 4)
    ends = {"low": centre - margin, "high": centre + margin}
    return {name: np.clip(end / (trials + z**2), 0, 1) for name, end in ends.items()}


def rates_differ(success: pd.DataFrame, level: float = LEVEL) -> bool:
    """Say whether the rows' rates of success differ, by Pearson's chi-square."""
    rows = success[success["recommendations"] > 0]
    successes, trials = rows["successes"].to_numpy(), rows["recommendations"].to_numpy()
    if len(rows) < 2 or successes.sum() in (0, trials.sum()):
        return False
    rate = successes.sum() / trials.sum()
    chi_square = np.sum((successes - trials * rate) ** 2 / (trials * rate * (1 - rate)))
    return bool(special.chdtrc(len(rows) - 1, chi_square) < level)
