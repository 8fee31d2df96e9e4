"""Finds who recommended an item to whom in a replicate, whether or not it mattered."""

import numpy as np
import pandas as pd

from recspread.common.errors import InputError
from recspread.engine.contagion import MOST_EVENTS, Contagion
from recspread.engine.driver import Affinity, new_kernel
from recspread.engine.kernel.replay import Firings, replay
from recspread.engine.kernel.state import Log
from recspread.engine.log import COLUMNS, EventLog
from recspread.engine.model import Item
from recspread.engine.rates import RateClocks

_KEYS_THAT_THIN = "friends", "fatigue", "cross_effect", "repeat"


def check_exposures(contagion: Contagion) -> None:
    """Refuse a model whose edges fire at an upper bound on the hazard, which is nothing real."""
    model, scheme = contagion.model, contagion.scheme
    obstacles = [f"model.{key}" for key in _KEYS_THAT_THIN if key in model.given()]
    if model.kind == "lt":
        obstacles.append("model kind lt")
    if model.follows_pressure:
        obstacles += model.extensions
    if max(scheme.susceptibility.values()) != 1.0:
        obstacles.append("states that are more susceptible than the first")
    if obstacles:
        raise InputError(f"Exposures cannot be recorded with {obstacles[0]}.")


def exposures(
    contagion: Contagion, item: Item, affinity: Affinity, key: np.uint64, log: EventLog
) -> pd.DataFrame:
    """Return a replicate's exposures as a table that is sorted by ``time, source, user``.

    Affinity scales the hazard, as if users ignored the other share of what they are sent. The
    replicate never drew those, so they are drawn now.
    """
    parts = [_firings(contagion, item, affinity, key, log, is_independent=False)]
    if affinity is not None:
        ignored = (1.0 - affinity).clip(min=0.0)
        parts.append(_firings(contagion, item, ignored, key, log, is_independent=True))
    return pd.concat(parts).drop_duplicates().sort_values(["time", "source", "user"])


def _firings(
    contagion: Contagion,
    item: Item,
    affinity: Affinity,
    key: np.uint64,
    log: EventLog,
    *,
    is_independent: bool,
) -> pd.DataFrame:
    """Replay the log, and return each time that an edge fired."""
    size, columns = len(log.time), {name: getattr(log, name) for name in COLUMNS}
    firings = Firings(key=key, is_independent=is_independent, most=MOST_EVENTS, size=32 * size + 1)
    firings.events = Log(size=size, **columns)
    while firings.size > firings.capacity:  # A replay that lacks room still counts what it needs.
        if firings.size > MOST_EVENTS:
            raise InputError(
                f"One replicate has over {MOST_EVENTS:,} exposures. Set a shorter horizon."
            )
        firings.capacity, firings.size = firings.size, 0
        for name in ("time", "edge"):
            firings.allocate(name, firings.capacity)
        kernel = new_kernel(contagion, RateClocks(contagion, [item]), [affinity])
        kernel.thinning.active = False
        kernel.log = Log(**{name: np.empty_like(column) for name, column in columns.items()})
        replay(kernel, firings)
    arcs, edge = contagion.network.arcs, firings.edge[: firings.size]
    ends = {"source": arcs["source"].to_numpy()[edge], "user": arcs["target"].to_numpy()[edge]}
    return pd.DataFrame({"time": firings.time[: firings.size], **ends})
