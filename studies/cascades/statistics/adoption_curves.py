"""Measures how the chance of adopting goes with the number of friends or recommendations."""

from typing import Any

import numpy as np
import pandas as pd

from recspread.studies.cascades.statistics.friends import FriendCounts
from recspread.studies.cascades.statistics.history import History, Integers
from recspread.studies.cascades.statistics.proportions import wilson_interval


def by_friends(friends: FriendCounts) -> pd.DataFrame:
    """Give the share who adopted at each number of adopting friends, before they had more."""
    return _curve("friends", friends.at_risk, friends.earlier)


def by_recommendations(judged: pd.DataFrame) -> pd.DataFrame:
    """Give the share who adopted at each number of recommendations, before they had more."""
    rows = judged[~judged["is_late"]].sort_values("time", kind="stable")
    rows = rows.assign(count=rows.groupby(["run", "user"]).cumcount() + 1)
    # Several at one time are one step: nobody could have adopted in between.
    steps = rows.drop_duplicates(["run", "user", "time"], keep="last")
    adopters = steps[steps["receiver"] >= 0].drop_duplicates("receiver", keep="last")
    return _curve("recommendations", np.bincount(steps["count"]), adopters["count"])


def by_repeats(history: History, judged: pd.DataFrame) -> pd.DataFrame:
    """Give the success rate of a sender's k-th recommendations to a user, over all items."""
    rows = judged.sort_values(["time", "run", "is_success"])
    rows = rows.assign(replicate=history.replicates_of(rows["run"]))
    count = rows.groupby(["replicate", "source", "user"]).cumcount() + 1
    return _curve("repeats", np.bincount(count[~rows["is_late"]]), count[rows["is_success"]])


def _curve(by: str, at_risk: Integers, counts_at_adoption: Any) -> pd.DataFrame:
    count = np.flatnonzero(at_risk)
    trials = at_risk[count]
    adopted = np.bincount(counts_at_adoption, minlength=len(at_risk))[count]
    columns = {"count": count, "at_risk": trials, "adopted": adopted}
    chances = {"probability": adopted / trials, **wilson_interval(adopted, trials)}
    return pd.DataFrame({"by": by, **columns, **chances}).astype({"by": "str"})
