"""Chooses sensors on half of a history's cascades, and judges them on the other half."""

from typing import Any

import numpy as np
import pandas as pd

from recspread.engine.ids import named
from recspread.studies.cascades.statistics.friends import friend_matrix
from recspread.studies.cascades.statistics.history import History, Integers, as_integers
from recspread.studies.cascades.statistics.links import as_matrix
from recspread.studies.cascades.statistics.placing_sensors import detection, place_sensors
from recspread.studies.cascades.statistics.proportions import wilson_interval
from recspread.studies.cascades.statistics.significance import is_lopsided


def judge_sensors(
    history: History, links: pd.DataFrame, cascades: pd.DataFrame, cascade_of: Integers, count: int
) -> tuple[pd.DataFrame, bool]:
    """Tabulate the ``chosen`` users and as many of the best ``connected``, and say whether the
    shares that they notice differ beyond noise. There are no rows unless two runs have a link.
    """
    linked = cascades[cascades["size"] > 1]
    is_held_out = _held_out(linked)
    held_out = linked["cascade"][is_held_out]
    # Sensors are not chosen if there is nothing to judge them on.
    training = linked["cascade"][~is_held_out] if is_held_out.any() else linked["cascade"].iloc[:0]

    sightings = _sightings(history, links, cascades, cascade_of)
    chosen = place_sensors(sightings[sightings["cascade"].isin(training)], count)
    neighbours = _count_neighbours(history, links[np.isin(cascade_of[links["receiver"]], training)])
    adopters = np.unique(history.adoptions["user"])  # A hub who never adopts is too easy to beat.
    hubs = adopters[np.argsort(-neighbours[adopters], kind="stable")[: len(chosen)]].tolist()

    held_out_sightings = sightings[sightings["cascade"].isin(held_out)]
    parts = []
    for choice, users in {"chosen": chosen, "connected": hubs}.items():
        found = detection(held_out_sightings, users)
        columns = {
            "choice": choice,
            "rank": np.arange(len(users)) + 1,
            "user": named(history.network.users, np.array(users, np.int64)),
            "cascades": len(held_out),
            "noticed": found["noticed"] / len(held_out),
            **wilson_interval(found["noticed"], len(held_out)),
            "adopters": found["adopters"] / linked["size"][is_held_out].sum(),
            "delay": found["delay"],
        }
        parts.append(pd.DataFrame(columns).astype({"choice": "str"}))

    def notices(users: list[int]) -> pd.Series:
        seen = held_out_sightings[held_out_sightings["user"].isin(users)]
        return linked["cascade"].isin(seen["cascade"]).astype(int)

    # The cascades of one run share their luck, so a run is one piece of evidence.
    leads = (notices(chosen) - notices(hubs)).groupby([linked["item"], linked["replicate"]]).sum()
    return pd.concat(parts, ignore_index=True), is_lopsided(as_integers(leads))


def _sightings(
    history: History, links: pd.DataFrame, cascades: pd.DataFrame, cascade_of: Integers
) -> pd.DataFrame:
    """Give ``user, cascade, size, age`` for each adoption that a sensor could report."""
    age = history.adoptions["time"] - cascades["start"].to_numpy()[cascade_of]
    size = cascades["size"].to_numpy()[cascade_of]
    sightings = history.adoptions[["user"]].assign(cascade=cascade_of, size=size, age=age)
    if history.is_simulated:  # Whoever launches an item needs no sensor to learn of its seeds.
        sightings = sightings.iloc[links["receiver"].unique()]
    return sightings


def _held_out(cascades: pd.DataFrame) -> Any:
    """Hold out every second replicate, or else item.

    A single run cannot be split. A user is in only one of its cascades, so sensors chosen on one
    half would be bound to notice nothing of the other.
    """
    unit = "replicate" if cascades["replicate"].nunique() > 1 else "item"
    return pd.factorize(cascades[unit], sort=True)[0] % 2 == 1


def _count_neighbours(history: History, links: pd.DataFrame) -> Integers:
    """Count each user's neighbours in either direction, in the network or else along the links."""
    matrix, users = friend_matrix(history), history.adoptions["user"].to_numpy()
    if not matrix.nnz:
        matrix = as_matrix(users[links["sender"]], users[links["receiver"]], history.users)
    return as_integers(np.diff((matrix + matrix.T).tocsr().indptr))
