"""Which users to watch so as to notice a cascade earliest."""

import heapq

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse


def head_starts(
    cascade: NDArray[np.integer], user: NDArray[np.integer], age: NDArray[np.float64], users: int
) -> tuple[sparse.csr_array, float]:
    """Users × cascades: how long before the patience runs out each user joins. And the patience.

    A cascade that no sensor joins counts as noticed only then, just after the longest one ends.
    """
    patience = float(age.max(initial=0.0)) * 1.001 or 1.0
    shape = users, int(cascade.max(initial=-1)) + 1
    return sparse.csr_array((patience - age, (user, cascade)), shape=shape), patience


def place_sensors(leads: sparse.csr_array, count: int) -> list[int]:
    """Greedily, which gains at least 1 - 1/e of the time that the best choice would."""
    best, chosen = np.zeros(leads.shape[1]), list[int]()
    heap = [(-gain, user, 0) for user, gain in enumerate(leads.sum(axis=1).tolist()) if gain]
    heapq.heapify(heap)
    while heap and len(chosen) < count:
        _, user, measured_at = heapq.heappop(heap)
        row = slice(*leads.indptr[user : user + 2])
        cascades, own = leads.indices[row], leads.data[row]
        if measured_at == len(chosen):  # Gains only fall, so one that is up to date is the best.
            chosen.append(user)
            best[cascades] = np.maximum(best[cascades], own)
        elif gain := (own - best[cascades]).clip(min=0.0).sum():
            heapq.heappush(heap, (-gain, user, len(chosen)))
    return chosen


def detection(leads: sparse.csr_array, sensors: list[int], patience: float) -> pd.DataFrame:
    """With the first 1, 2, ... sensors: the share of cascades ``noticed``, the mean ``delay``."""
    best, rows = np.zeros(leads.shape[1]), []
    for sensor in sensors:
        best = np.maximum(best, leads[[sensor]].toarray()[0])
        rows.append((np.mean(best > 0), patience - best.mean()))
    return pd.DataFrame(rows, columns=["noticed", "delay"], dtype=float)


def sensor_table(
    leads: sparse.csr_array, patience: float, degrees: NDArray[np.int64], count: int
) -> pd.DataFrame:
    """Chosen on every other cascade and judged on the rest, beside the best connected users."""
    sensors, unseen = place_sensors(leads[:, ::2], count), leads[:, 1::2]
    hubs = np.argsort(-degrees, kind="stable")[: len(sensors)].tolist()
    table = pd.DataFrame({"rank": np.arange(len(sensors)) + 1, "user": np.array(sensors, int)})
    baseline = detection(unseen, hubs, patience).add_prefix("degree_")
    return pd.concat([table, detection(unseen, sensors, patience), baseline], axis=1)
