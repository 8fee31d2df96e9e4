"""How the chance of adopting goes with the number of friends or recommendations."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from recspread.common.arrays import Numbers
from recspread.studies.cascades.statistics.friends import FriendCounts
from recspread.studies.cascades.statistics.history import History, Whole


def by_friends(friends: FriendCounts) -> pd.DataFrame:
    return _curve("friends", friends.at_risk, friends.earlier)


def by_recommendations(judged: pd.DataFrame) -> pd.DataFrame:
    """Of those who came to have k recommendations of an item, who adopted before any more."""
    rows = judged[~judged["is_late"]].sort_values("time", kind="stable")
    rows = rows.assign(count=rows.groupby(["run", "user"]).cumcount() + 1)
    # Several at one time are one step: nobody could have adopted in between.
    steps = rows.drop_duplicates(["run", "user", "time"], keep="last")
    adopters = steps[steps["receiver"] >= 0].drop_duplicates("receiver", keep="last")
    return _curve("recommendations", np.bincount(steps["count"]), adopters["count"])


def by_repeats(history: History, judged: pd.DataFrame) -> pd.DataFrame:
    """Of a sender's k-th recommendations to one user, over all items, those that succeeded."""
    rows = judged.sort_values(["time", "run", "is_success"])
    rows = rows.assign(replicate=history.replicates_of(rows["run"]))
    count = rows.groupby(["replicate", "source", "user"]).cumcount() + 1
    return _curve("repeats", np.bincount(count[~rows["is_late"]]), count[rows["is_success"]])


def wilson(successes: Any, trials: Any) -> dict[str, Numbers]:
    """A 95% interval for a proportion. It stays honest at 0 and 1, and in small samples."""
    z, trials = special.ndtri(0.975), np.where(trials > 0, trials, np.nan)
    centre = successes + z**2 / 2
    margin = z * np.sqrt(successes * (1 - successes / trials) + z**2 / 4)
    ends = {"low": centre - margin, "high": centre + margin}
    return {name: np.clip(end / (trials + z**2), 0, 1) for name, end in ends.items()}


def _curve(by: str, at_risk: Whole, counts_at_adoption: Any) -> pd.DataFrame:
    count = np.flatnonzero(at_risk)
    trials, adopted = at_risk[count], np.bincount(counts_at_adoption, minlength=len(at_risk))[count]
    columns = {"count": count, "at_risk": trials, "adopted": adopted}
    chances = {"probability": adopted / trials, **wilson(adopted, trials)}
    return pd.DataFrame({"by": by, **columns, **chances}).astype({"by": "str"})
