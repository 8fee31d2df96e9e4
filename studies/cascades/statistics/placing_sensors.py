"""Chooses which users to watch so as to notice a cascade earliest.

A sighting is a row of ``cascade, size, user, age``: watching that user would reveal that cascade,
that long after it began.
"""

import heapq

import numpy as np
import pandas as pd
from scipy import sparse


def place_sensors(sightings: pd.DataFrame, count: int) -> list[int]:
    """Choose users greedily, which saves at least 1 - 1/e of the time that the best choice would.

    A cascade that no sensor joins counts as noticed just after the oldest sighting of any. Fewer
    are chosen if no further user would save anything.
    """
    if sightings.empty:
        return []
    oldest = sightings["age"].max()
    unnoticed_age = 1.001 * oldest if oldest else 1.0
    ends = sightings["user"], sightings["cascade"]
    leads = sparse.csr_array((unnoticed_age - sightings["age"].to_numpy(), ends))
    best_leads = np.zeros(leads.shape[1])
    chosen: list[int] = []
    heap = [(-gain, user, 0) for user, gain in enumerate(leads.sum(axis=1).tolist()) if gain]
    heapq.heapify(heap)
    while heap and len(chosen) < count:
        _, user, measured_at = heapq.heappop(heap)
        row = slice(*leads.indptr[user : user + 2])
        cascades, own = leads.indices[row], leads.data[row]
        if measured_at == len(chosen):  # Gains only fall, so one that is up to date is the best.
            chosen.append(user)
            best_leads[cascades] = np.maximum(best_leads[cascades], own)
        elif gain := (own - best_leads[cascades]).clip(min=0.0).sum():
            heapq.heappush(heap, (-gain, user, len(chosen)))
    return chosen


def detection(sightings: pd.DataFrame, sensors: list[int]) -> pd.DataFrame:
    """Give a row for the first sensor, the first two, and so on.

    It has the cascades ``noticed``, their ``adopters`` in all, and the mean ``delay`` in noticing
    them.
    """
    seen = sightings[sightings["user"].isin(sensors)]
    cascade, cascades = pd.factorize(seen["cascade"])
    user, age = seen["user"].to_numpy(), seen["age"].to_numpy()
    sizes = seen["size"].groupby(cascade).first().to_numpy()
    earliest, rows = np.full(len(cascades), np.nan), []
    for sensor in sensors:
        own = user == sensor
        earliest[cascade[own]] = np.fmin(earliest[cascade[own]], age[own])
        is_noticed = ~np.isnan(earliest)
        delays = earliest[is_noticed]
        rows.append(
            (len(delays), sizes[is_noticed].sum(), delays.mean() if len(delays) else np.nan)
        )
    types = {"noticed": "int64", "adopters": "int64", "delay": "float64"}
    return pd.DataFrame(rows, columns=list(types)).astype(types)
