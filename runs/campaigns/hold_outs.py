"""Splits the interactions into those that strategies learn from and those that judge them."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Positions
from recspread.engine import chance
from recspread.engine.kernel.draws import Purpose
from recspread.inputs.assembly import Inputs
from recspread.inputs.data import Data
from recspread.recommenders.interactions import Interactions
from recspread.scenarios.schema import Scenario

HELD_OUT = 0.2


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
    past, hides_rows = inputs.past, holds_out(scenario, inputs)
    if past is None:
        return HoldOut(inputs, None)
    if not hides_rows and past.cold is None:
        return HoldOut(inputs, past.interactions)
    identity = scenario.seed, split, hides_rows
    key = chance.keys(scenario.seed, split, Purpose.HOLD_OUT)[0] if hides_rows else None
    user_hashes, size = inputs.network.user_hashes, 80 * past.interactions.matrix.nnz
    training, held_out = inputs.memo.get(
        identity, lambda: _training_and_held_out(past, user_hashes, key), size
    )
    if (rebuild := inputs.rebuild) and inputs.built_for != identity:
        # Made from all the data, the network would lead strategies to the held-out adopters.
        size = 100 * len(inputs.network.edges)
        network = inputs.memo.get((identity, "network"), lambda: rebuild(training), size)
        inputs = replace(inputs, network=network, built_for=identity)
    return HoldOut(inputs, training, held_out, identity)


def _training_and_held_out(
    past: Data, user_hashes: chance.Words, key: np.uint64 | None
) -> tuple[Interactions, Interactions]:
    """Give the training part and the held-out part. Without a key, no row is held out."""

    def is_held_out(users: Positions, items: Positions) -> NDArray[np.bool_]:
        """Hold out cold users' rows alike, or they would be five times as easy to win."""
        if key is None:
            return np.zeros(len(users), bool)
        pairs = chance.keys(user_hashes[users], past.item_hashes[items])
        return chance.draws(key, pairs) < HELD_OUT

    def is_seen(users: Positions, items: Positions) -> NDArray[np.bool_]:
        seen = ~is_held_out(users, items)
        return seen if past.cold is None else seen & ~past.cold[users]

    data = past.interactions
    return data.keeping(is_seen), replace(data, pairs=None).keeping(is_held_out)
