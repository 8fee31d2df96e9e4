"""Splits the interactions into those that strategies learn from and those that judge them.

Random hold-outs
----------------

With real data and ``affinity: shared``, each known adoption is held out with probability 1/5.
Recommenders
are fitted on the rest. ``background`` defaults to the item's held-out adopters as a share of its
eligible users. With ``background: 0``, only held-out users can be won.

The split is drawn ``splits`` times (10, and at most once for each replicate). Replicate r uses
split r mod ``splits``.

A split in time
---------------

``seeding.split: {at: DATE}`` trains on the rows before the date, or without one. All adoptions from
then on are held out, and ``items.top`` counts only the earlier ones. If the data's times are plain
numbers, give a number.

Fit your model on the earlier rows alone: that cannot be checked. The table ``actual`` and the
verdict set what really followed beside what the model gives without a campaign.

One split is one sample of later adopters, whose luck all replicates share. So the run is repeated
with a tenth of the users' later adoptions left out at a time, and that jackknife widens the
intervals of ``summary``, ``comparison``, ``equity``, ``sensitivity`` and ``budgets``. Those of
``curves`` and of half times take the adopters as given.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.common.arrays import Positions
from recspread.common.errors import KeyedError
from recspread.engine import chance
from recspread.engine.kernel.draws import Purpose
from recspread.inputs.assembly import Inputs
from recspread.inputs.data import Data
from recspread.recommenders.cells import pair_keys
from recspread.recommenders.interactions import Interactions
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.seeding import TimeSplit

HELD_OUT = 0.2
DEFAULT_SPLITS = 10
EXPORT_SEED = 0
"""Exported folds never follow the scenario's seed, or a new one would leak training rows."""


@dataclass(frozen=True)
class HoldOut:
    inputs: Inputs
    """If the network is made from the data, here it is made from the training part alone."""
    training: Interactions | None
    held_out: Interactions | None = None
    identity: Hashable = None
    """This is equal for hold-outs with the same training data."""


def holds_out(scenario: Scenario, inputs: Inputs) -> bool:
    """Say whether the affinities come from held-out interactions."""
    past, seeding = inputs.past, scenario.seeding
    assert seeding is not None
    return past is not None and past.tastes is None and seeding.affinity == "shared"


def hold_out(scenario: Scenario, inputs: Inputs, split: int) -> HoldOut:
    """Draw one of the scenario's splits. Cold users are always hidden from the training data."""
    past, seeding, hides_rows = inputs.past, scenario.seeding, holds_out(scenario, inputs)
    assert seeding is not None
    if past is None:
        return HoldOut(inputs, None)
    if not hides_rows and past.cold is None:
        return HoldOut(inputs, past.interactions)
    has_tables = any(strategy.scores is not None for strategy in seeding.named.values())
    seed, date = EXPORT_SEED if has_tables else scenario.seed, seeding.split

    def parts() -> tuple[Interactions, Interactions]:
        if date is not None:
            return split_in_time(past, date)
        return random_split(past, inputs.network.user_hashes, seed, split, HELD_OUT * hides_rows)

    identity = date.day if date else (seed, split, hides_rows)
    training, held_out = inputs.memo.get(identity, parts, 80 * past.interactions.matrix.nnz)
    if (rebuild := inputs.rebuild) and inputs.built_for != identity:
        # Made from all the data, the network would lead strategies to the held-out adopters.
        size = 100 * len(inputs.network.edges)
        network = inputs.memo.get((identity, "network"), lambda: rebuild(training), size)
        inputs = replace(inputs, network=network, built_for=identity)
    return HoldOut(inputs, training, held_out, identity)


def random_split(
    past: Data, user_hashes: chance.Words, seed: int, split: int, share: float = HELD_OUT
) -> tuple[Interactions, Interactions]:
    """Give the training part and the held-out part."""
    key = chance.keys(seed, split, Purpose.HOLD_OUT)[0]

    def is_held_out(users: Positions, items: Positions) -> NDArray[np.bool_]:
        """Hold out cold users' rows alike, or they would be five times as easy to win."""
        return chance.draws(key, chance.keys(user_hashes[users], past.item_hashes[items])) < share

    return _parts(past, is_held_out)


def split_in_time(past: Data, split: TimeSplit) -> tuple[Interactions, Interactions]:
    """Give what came before the date or has none, and what came from then on."""
    pairs = past.interactions.pairs
    if pairs is None or "time" not in pairs:
        raise KeyedError(
            "seeding.split",
            "The data has no times. If a date lies in several columns, such as day, month and "
            "year, join them in one. Without times, `recspread split` exports random folds.",
        )
    later = pairs[pairs["time"] >= split.day]
    if len(later) == pairs["time"].count() or not later["adopted"].any():
        first, last = (_written(day, split) for day in pairs["time"].agg(["min", "max"]))
        raise KeyedError(
            "seeding.split",
            f"The data runs from {first} to {last}. Give a date between them, as in 2024-01-31, or "
            "a number if its times are plain numbers.",
        )
    keys = pair_keys(later["user"].to_numpy(), later["item"].to_numpy())
    return _parts(past, lambda users, items: np.isin(pair_keys(users, items), keys))


def _written(day: float, split: TimeSplit) -> str:
    is_date = isinstance(split.at, str) and abs(day) < 100_000
    return f"{pd.Timestamp(day, unit='D'):%Y-%m-%d}" if is_date else f"day {day:,.6g}"


def _parts(
    past: Data, is_held_out: Callable[[Positions, Positions], NDArray[np.bool_]]
) -> tuple[Interactions, Interactions]:
    def is_seen(users: Positions, items: Positions) -> NDArray[np.bool_]:
        seen = ~is_held_out(users, items)
        return seen if past.cold is None else seen & ~past.cold[users]

    data = past.interactions
    return data.keeping(is_seen), replace(data, pairs=None).keeping(is_held_out)
