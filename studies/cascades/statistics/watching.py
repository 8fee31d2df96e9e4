"""Sensors for a history's cascades: chosen on half of them, and judged on the others."""

from typing import Any

import numpy as np
import pandas as pd

from recspread.engine.ids import named
from recspread.studies.cascades.statistics.friends import friend_matrix
from recspread.studies.cascades.statistics.history import History, Whole, whole
from recspread.studies.cascades.statistics.links import as_matrix
from recspread.studies.cascades.statistics.noise import is_lopsided
from recspread.studies.cascades.statistics.response import wilson
from recspread.studies.cascades.statistics.sensors import detection, place_sensors


def judge_sensors(
    history: History, links: pd.DataFrame, cascades: pd.DataFrame, cascade: Whole, count: int
) -> tuple[pd.DataFrame, bool]:
    """Tabulate the ``chosen`` users and as many of the best ``connected``, and say whether the
    shares that they notice differ beyond noise. There are no rows unless two runs have a link.
    """
    spread = cascades[cascades["size"] > 1]
    is_judged = _judged(spread)
    judging = spread["cascade"][is_judged]
    choosing = spread["cascade"][~is_judged & is_judged.any()]

    age = history.adoptions["time"] - cascades["start"].to_numpy()[cascade]
    size = cascades["size"].to_numpy()[cascade]
    sightings = history.adoptions[["user"]].assign(cascade=cascade, size=size, age=age)
    if history.is_simulated:  # Whoever launches an item needs no sensor to learn of its seeds.
        sightings = sightings.iloc[links["receiver"].unique()]
    chosen = place_sensors(sightings[sightings["cascade"].isin(choosing)], count)
    neighbours = _neighbours(history, links[np.isin(cascade[links["receiver"]], choosing)])
    active = np.unique(history.adoptions["user"])  # A hub who never adopts is too easy to beat.
    hubs = active[np.argsort(-neighbours[active], kind="stable")[: len(chosen)]].tolist()

    unseen, parts = sightings[sightings["cascade"].isin(judging)], []
    for choice, users in {"chosen": chosen, "connected": hubs}.items():
        found = detection(unseen, users)
        columns = {
            "choice": choice,
            "rank": np.arange(len(users)) + 1,
            "user": named(history.network.users, np.array(users, np.int64)),
            "cascades": len(judging),
            "noticed": found["noticed"] / len(judging),
            **wilson(found["noticed"], len(judging)),
            "adopters": found["adopters"] / spread["size"][is_judged].sum(),
            "delay": found["delay"],
        }
        parts.append(pd.DataFrame(columns).astype({"choice": "str"}))

    def notices(users: list[int]) -> pd.Series:
        return spread["cascade"].isin(unseen["cascade"][unseen["user"].isin(users)]).astype(int)

    # The cascades of one run share their luck, so a run is one piece of evidence.
    leads = (notices(chosen) - notices(hubs)).groupby([spread["item"], spread["replicate"]]).sum()
    return pd.concat(parts, ignore_index=True), is_lopsided(whole(leads))


def _judged(cascades: pd.DataFrame) -> Any:
    """Hold out every second replicate, or else item.

    A single run cannot be split. A user is in only one of its cascades, so sensors chosen on one
    half would be bound to notice nothing of the other.
    """
    unit = "replicate" if cascades["replicate"].nunique() > 1 else "item"
    return pd.factorize(cascades[unit], sort=True)[0] % 2 == 1


def _neighbours(history: History, links: pd.DataFrame) -> Whole:
    """How many each user has in either direction, in the network or else along these links."""
    matrix, users = friend_matrix(history), history.adoptions["user"].to_numpy()
    if not matrix.nnz:
        matrix = as_matrix(users[links["sender"]], users[links["receiver"]], history.users)
    return whole(np.diff((matrix + matrix.T).tocsr().indptr))
