"""Maximises influence: finds whom to show an item so that it reaches the most users.

Reach is proportional to the share of reverse samples that the shown users meet. Users are chosen
greedily on one batch of samples and judged on another, and both grow until the bounds of
Tang, Tang, Xiao and Yuan's OPIM-C show that the choice is good enough.

The optimal strategy
--------------------

``optimal`` chooses the users whose being shown the item adds the most expected reach by the
horizon. It knows the model, the network and the true affinities, and allows for those who will not
accept. No real recommender has that, so it cannot win: the verdict and the report say what share of
its reach the others get.

```yaml
seeding: {strategies: [optimal, content, degree], budget: 10}
```

It samples backwards from random users until the bounds of OPIM-C (Tang, Tang, Xiao and Yuan, 2018)
hold. With 99.9% confidence, the choice then adds at least 1 − 1/e − ``epsilon`` of the most that
any choice could. ``options: {epsilon: 0.1}`` is the default. Sampling stops at 50,000,000 visits to
users, and a caveat gives the guarantee that was reached.

The guarantee needs an earlier adoption or one more seed never to do harm. So these are refused:

- reinfection, custom compartments, ``threshold``, ``delay``, ``initial``, waits that differ by
  user, ``friends``, ``fatigue``, ``cross_effect`` and a repeating ``table``;
- senders who stop (recovery, ``ic``) with a rising ``table`` or with timed edges;
- ``clock: adoption`` with timed edges or with ``seir``, and fixed steps on timed edges;
- interventions, ``lists``, ``rounds`` and ``affinity: own``.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recspread.engine.contagion import Contagion
from recspread.engine.coverage import cover, met
from recspread.engine.driver import Affinity
from recspread.engine.model import Item
from recspread.engine.sampler import Sampler

GREEDY = 1.0 - 1.0 / math.e
RISK = 0.001
"""The chance that a guarantee is wrong."""

MOST_VISITS = 50_000_000
_MOST_TRIES = 64
_VISITS_BEFORE_CHOOSING = 300_000
_SETTLED = 0.985  # of the samples met in training, this share is surely met among fresh ones


@dataclass(frozen=True)
class Choice:
    users: NDArray[np.int32]
    guarantee: float
    """These users add at least this share of the reach that the best choice would add."""


def best_users(
    contagion: Contagion,
    item: Item,
    affinity: Affinity,
    *,
    budget: int,
    eligible: NDArray[np.bool_],
    prior_adopters: NDArray[np.int32],
    always_accept: bool,
    epsilon: float,
    key: np.uint64,
    acceptance: Affinity = None,
) -> Choice:
    """Choose ``budget`` eligible users, aiming at a guarantee of 1 - 1/e - ``epsilon``.

    The ``prior_adopters`` adopt whoever is chosen. A shown user accepts with the chance in
    ``acceptance``, or else with their affinity.
    """
    likes = affinity if acceptance is None else acceptance
    accepts = np.where(eligible, 1.0 if always_accept or likes is None else likes, 0.0)
    if budget == 0 or budget >= np.count_nonzero(accepts):
        return Choice(np.flatnonzero(accepts)[:budget].astype(np.int32), 1.0)
    sampler = Sampler(contagion, item, affinity, accepts, prior_adopters, not always_accept, key)
    # The guarantee comes early, while more samples still improve the choice: so spend these too.
    effort = min(max(50 * len(eligible), 1_000_000), MOST_VISITS // 4) * (0.1 / epsilon) ** 2
    training, samples = sampler.draw(256), 256
    # Choosing costs a third as much as sampling, so it waits until a choice may be the last.
    while sampler.visits < min(effort / 4, _VISITS_BEFORE_CHOOSING):
        training, samples = np.concatenate([training, sampler.draw(samples)]), 2 * samples
    while True:
        users, covered, ceiling = cover(training, eligible, budget)
        # Once the effort is spent, fresh samples only prove the guarantee, which takes fewer.
        is_spent = 2 * sampler.visits > effort
        count = samples // 4 if is_spent else samples
        fresh = sampler.draw(count)
        confirmed = _lower_bound(met(fresh, users, len(eligible))) * samples / count
        guarantee = confirmed / _upper_bound(min(ceiling, covered / GREEDY))
        is_settled = is_spent or confirmed >= _SETTLED * covered
        if (guarantee >= GREEDY - epsilon and is_settled) or sampler.visits > MOST_VISITS:
            return Choice(users, guarantee)
        training, samples = np.concatenate([training, fresh]), samples + count


_SURPRISE = math.log(2 * _MOST_TRIES / RISK)


def _lower_bound(count: float) -> float:
    """Bound from below the expectation of a count of samples."""
    root = math.sqrt(count + 2 * _SURPRISE / 9) - math.sqrt(_SURPRISE / 2)
    return max(max(root, 0.0) ** 2 - _SURPRISE / 18, 0.0)


def _upper_bound(count: float) -> float:
    """Bound from above the expectation of a count of samples."""
    return (math.sqrt(count + _SURPRISE / 2) + math.sqrt(_SURPRISE / 2)) ** 2
