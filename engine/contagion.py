"""A model on a network, checked as a whole and laid out for the kernel.

Transmission delays
-------------------

```yaml
model: {kind: sir, delay: {distribution: gamma, mean: 5 days, shape: 3}, recovery: 0.2/day}
```

``delay`` takes any wait in place of ``beta0``. Each edge passes the item on that long after its
sender became infectious, if they still are, and again after each further delay. The delay is
divided by weight × affinity, and one that goes ``by`` an attribute is the sender's. Scaling
``beta0`` changes its speed.

Independent cascades and linear thresholds
------------------------------------------

```yaml
time: {horizon: end}
model: {kind: ic, probability: 0.1}
```

These kinds go in steps of ``time.step``, or else of one time unit. They have no ``beta0``, and
adopters stay in I.

- ``ic``: Independent cascade. An adopter tries each neighbour once, in the next step, with the
  chance ``probability`` × weight × affinity.
- ``wc``: Weighted cascade. The same, with the edge's share of the receiver's incoming weight ×
  affinity.
- ``lt``: Linear threshold. A user adopts once the summed weight × affinity from adopters reaches a
  threshold, drawn uniformly from 0 to 1.

On a network with no weights, ``wc`` and ``lt`` give each edge 1 / the receiver's in-degree. ``ic``
and ``wc`` also take the hazard shapes, ``outside``, ``friends``, ``fatigue`` and ``cross_effect``.

Thresholds
----------

```yaml
model: {kind: threshold, threshold: 20%, outside: 0.001/day, never: 10%}
```

A user adopts once at least that share of their friends have, weighted by their edges.

- ``30%`` or ``0.3`` means a share; a user without friends never meets it.
- ``2`` means a count of friends, whatever their weights; ``1`` is one friend, and ``100%`` all.
- ``{by: user.phi}`` means each user's own: counts if all are whole numbers, and otherwise shares.
  If all are 0 or 1, say which with ``default: 1`` or ``default: 100%``.
- ``{distribution: uniform, low: 0, high: 1}``, ``{distribution: normal, mean: 25%, sd: 10%}`` means
  a share that is drawn in each replicate.

Those with a threshold of 0 or less need no friend. Without ``beta0``, users adopt in the next
round, which lasts ``time.step`` or one time unit, with their affinity as the chance in each, which
any ``decay`` lowers over time. With ``beta0``, they adopt in continuous time at the rate ``beta0``
× affinity. The source in ``events`` is one of their adopting friends, drawn by weight.

These well-known models are special cases.

- Watts's cascades: one share, and a seed.
- Granovetter's crowd: a complete network, and own or drawn thresholds.
- The coordination game, where adopting together pays a and staying together b: the share b / (a +
  b).
- Kertész's: a share, with ``outside`` for spontaneous adopters and ``never`` for the blocked.
  Seeds can be blocked too. To spare them, as NDlib does, give ``never`` by user.

Friend counts
-------------

```yaml
model:
  beta0: 0.1/day
  friends: {critical_mass: 2}
```

Ordinarily, k infectious friends give k times the hazard of one. ``friends`` replaces k with g(k),
by multiplying each edge's hazard by g(k) / k. With fixed steps, ``ic`` and ``wc``, where one friend
succeeds with the chance p, k friends do with 1 − (1 − p)^g(k).

- With ``{exponent: 0.5}``, g(k) is k ^ 0.5: diminishing returns.
- With ``{critical_mass: 2}``, g(k) is 0 below two friends, then k.
- With ``{table: [1, 3, 4]}``, g(k) is 1, 3, and 4 from three friends on.

A friend in several layers counts once. Blocked friends, blocked edges and edges of weight 0 do not
count.

Fatigue
-------

```yaml
model: {kind: sis, beta0: 0.1/day, recovery: 0.3/day, fatigue: 50%}
```

Fatigue is per successful transmission: each adoption through an edge multiplies that edge's hazard
by 1 − ``fatigue``. Failed attempts cost nothing. The loss applies to all items, holds in that
direction only, and is never regained.

Rival items
-----------

```yaml
model: {beta0: 0.05/day, cross_effect: 0}
items: [incumbent, {id: challenger, beta0: 0.12/day, launch: 1 week}]
```

While a user holds one item, the hazard of each other item on them is multiplied by
``cross_effect``. Below 1 items compete, at 0 they exclude each other, and above 1 they help each
other. ``{phone: {case: 3}}`` sets it for single pairs: here, holding ``phone`` triples the hazard
of ``case``.

- A user holds an item from adoption until they return to the first state, so also in R.
- Exclusive items that arrive in the same instant are settled by lot.
- Seeds override exclusive rivals: a user who holds one item can still be seeded with the other.

Fixed steps
-----------

```yaml
time: {horizon: 4 weeks, step: 1 day}
```

``time.step`` gives the discrete-time model. In each step an edge fires with the probability min(1,
hazard × step), using the hazard and the states at the step's start. The event is dated at the
step's end.

- An exponential transition happens with the probability min(1, rate × step) in each step.
- Other waits are rounded up to whole steps, and last at least one.
- Competing transitions that fall due in the same step tie, and one is drawn by lot with equal
  chances.
- A seed or a change of rate inside a step takes effect from the next step's start.
- A timed contact keeps its own chance, needs a sender who was infectious at the step's start, and
  is dated at its end. An interval counts for the steps that start while it is open.
- A last step that would end after the horizon is not taken.
- Where hazard × step exceeds 1, the result's caveats give the share of edges that were clipped.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.common.errors import InputError
from recspread.engine.compatibility import check_combination
from recspread.engine.ids import hashes
from recspread.engine.kernel.state import DETAIL_BITS, NODE_BITS, States, Waiting
from recspread.engine.layout import outgoing
from recspread.engine.model import Item, Model
from recspread.engine.network import Network
from recspread.engine.people import Attributes, People

MOST_EVENTS = 100_000_000


class Contagion:
    """What all replicates of a campaign share. It never changes, so threads may share it too.

    ``never`` gives each user's chance of being someone who never adopts. ``one_queue`` runs even
    independent items together, which changes no event, and is faster if all are steered often.
    ``people`` are by default looked up in the network's attributes.
    """

    def __init__(
        self,
        network: Network,
        model: Model,
        items: Sequence[Item] = (Item(),),
        *,
        horizon: float = math.inf,
        step: float | None = None,
        never: NDArray[np.float64] | None = None,
        one_queue: bool = False,
        people: People | None = None,
    ) -> None:
        self.network, self.model, self.items = network, model, list(items)
        self.horizon, self.never, self.one_queue = horizon, never, one_queue
        self.step = 1.0 if step is None and model.in_rounds else step
        self.scheme = model.scheme
        check_combination(network, model, self.items, horizon, self.step)
        self.item_hashes = dict(zip(self.item_ids, hashes(self.item_ids), strict=True))
        self.people = people or People.of(model, Attributes.of(network))
        moves, states = self.scheme.transitions, self.scheme.states
        self.transitions = sorted(
            (name for name, move in moves.items() if move.wait.scale < math.inf),
            key=lambda name: (moves[name].friend is not None, states.index(moves[name].source)),
        )
        """These can happen: first those that do so by themselves, by their state."""
        self.columns = {item: column for column, item in enumerate(self.item_ids)}
        self.has_outside = any(map(self.outside, self.items))
        of_thresholds = "count" if self.people.counts_friends else "wc"
        weights = of_thresholds if model.kind == "threshold" else model.kind
        self.edges = outgoing(network, weights, self.has_outside and not model.follows_pressure)
        together = max(map(len, self.queues()))
        if together * self.edges.stride >= 1 << NODE_BITS or self.edges.count >= 1 << DETAIL_BITS:
            raise InputError(
                f"The limits are {1 << DETAIL_BITS:,} directed edges, and {1 << NODE_BITS:,} "
                "for users times items that interact."
            )

    @property
    def recipe(self) -> dict[str, Any]:
        """The arguments that, with the network, make this contagion again."""
        names = "model", "items", "horizon", "step", "never", "one_queue", "people"
        return {name: getattr(self, name) for name in names}

    @property
    def item_ids(self) -> list[str]:
        return [item.id for item in self.items]

    @property
    def sending_states(self) -> list[int]:
        """The numbers of the states that pass an item on."""
        return [*map(self.scheme.states.index, self.scheme.senders)]

    @property
    def users_return(self) -> bool:
        """Whether a user who has stopped passing an item on can adopt it again."""
        scheme = self.scheme
        return bool(self.transitions) and any(map(scheme.may_adopt, scheme.infectious))

    def queues(self, ids: Iterable[str] | None = None) -> list[list[Item]]:
        """All items, or these, in groups that must run together because they affect each other."""
        items = self.items if ids is None else [self.items[self.columns[item]] for item in ids]
        interact = self.model.cross_effect is not None or self.model.fatigue is not None
        return [items] if interact or self.one_queue else [[item] for item in items]

    def rate(self, item: Item) -> float:
        """The item's word-of-mouth hazard at age 0."""
        if self.model.delay:
            return 1.0  # Its clock keeps the time, and the delay is drawn apart.
        if self.step and self.model.in_rounds:
            return (self.probability(item) if self.model.kind == "ic" else 1.0) / self.step
        return (self.model.beta0 or 0.0) if item.beta0 is None else item.beta0

    def probability(self, item: Item) -> float:
        return (self.model.probability or 0.0) if item.probability is None else item.probability

    def decay(self, item: Item) -> float:
        return (self.model.decay or 0.0) if item.decay is None else item.decay

    def outside(self, item: Item) -> float:
        """The item's hazard from outside at age 0."""
        return (self.model.outside or 0.0) if item.outside is None else item.outside

    def typical_scale(self, wait: str) -> float:
        """Give the scale of a named wait, which for one that differs is the median user's."""
        own = self.people.mean_waits.get(wait, np.ones(1))
        return self.model.waits[wait].scale * float(np.quantile(own, 0.5, method="lower"))

    @cached_property
    def needs_no_seed(self) -> bool:
        """Whether anyone can adopt, or start as an adopter, though nobody is shown the item."""
        model, people, scheme = self.model, self.people, self.scheme
        starts = [
            name
            for name, share in ((model.initial and model.initial.shares) or {}).items()
            if share
        ]
        starts += (
            [] if people.states is None else [scheme.states[at] for at in np.unique(people.states)]
        )
        needs_no_friend = people.thresholds is not None and people.thresholds.min() == 0
        if model.threshold and model.threshold.distribution:
            needs_no_friend = model.threshold.distribution == "normal" or not any(
                model.threshold.line
            )
        moves = scheme.transitions.values()
        # Such as a move into an infectious state that susceptible friends cause.
        is_caused = any(
            scheme.holds_the_item(move.to) and not all(map(scheme.holds_the_item, move.friend))
            for move in moves
            if move.friend
        )
        has_adopters = any(map(scheme.holds_the_item, starts))
        return bool(self.has_outside or needs_no_friend or has_adopters or is_caused)

    def ages(self, item: Item) -> bool:
        model = self.model
        return bool(self.decay(item) or model.power_law or (model.table and not model.repeat))

    def within_reach(self, affinity: NDArray[np.float64] | None) -> NDArray[np.float64]:
        """Each user's chance of being someone whom the spread could ever win."""
        able = self._has_sender if affinity is None else self._has_sender & (affinity > 0)
        return np.where(able, 1.0 if self.never is None else 1.0 - self.never, 0.0)

    def starts_able(self) -> float | NDArray[np.bool_]:
        """Give the chance of starting in a state that holds the item or can come to."""
        scheme, initial = self.scheme, self.model.initial
        is_able = {
            name: scheme.holds_the_item(name) or scheme.may_adopt(name) for name in scheme.states
        }
        if self.people.states is not None:
            return np.array([*is_able.values()])[self.people.states]
        shares = (initial and initial.shares) or {}
        return 1.0 - sum(share for name, share in shares.items() if not is_able[name])

    @cached_property
    def _has_sender(self) -> NDArray[np.bool_]:
        return self.network.has_sender | self.has_outside

    def clipped_share(self, item: Item, affinity: NDArray[np.float64] | None) -> float:
        """The share of edges whose probability in a step exceeds 1 at the hazard's peak."""
        if (
            not self.step
            or self.model.kind == "lt"
            or self.model.delay
            or self.model.follows_pressure
        ):
            return 0.0
        arcs = len(self.network.arcs)
        peak = self.model.peak_level * max(self.scheme.infectious.values())
        plain, most = self.rate(item) * peak * self.step, 1.0 + 1e-12
        if plain * self.edges.heaviest * (1.0 if affinity is None else affinity.max()) <= most:
            return 0.0
        chances = np.full(arcs, plain)
        if self.edges.weighted:
            chances *= self.edges.weight[:arcs]
        if affinity is not None:
            chances *= affinity[self.edges.target[:arcs]]
        return np.count_nonzero(chances > most) / max(arcs, 1)

    @cached_property
    def states(self) -> States:
        scheme, names = self.scheme, self.scheme.states
        moves = [scheme.transitions[name] for name in self.transitions]
        timers = [move for move in moves if not move.friend]
        sources = [names.index(move.source) for move in timers]
        named = [*self.transitions, *["delay"] * (self.model.delay is not None)]
        waits = [*map(self.model.waits.__getitem__, named)]
        differing = [name for name in named if name in self.people.mean_waits]
        busy = {*scheme.infectious, *scheme.susceptibility, *(move.source for move in moves)}
        return States(
            count=len(names),
            infectious=[*(scheme.infectious.get(name, 0.0) for name in names), 1.0],
            susceptible=[*(scheme.susceptibility.get(name, 0.0) for name in names), 0.0],
            idle_due=np.where([*map(scheme.may_adopt, names), False], math.inf, -math.inf),
            is_final=[name not in busy for name in names],
            on_adoption=names.index(scheme.on_adoption),
            on_seed=names.index(scheme.senders[0]),
            timed=bool(timers),
            first_transition=np.searchsorted(sources, np.arange(len(names) + 2)),
            to=[names.index(move.to) for move in moves],
            waiting=[Waiting[wait.distribution.upper()] for wait in waits],
            scale=[wait.scale for wait in waits],
            shape=[wait.shape or 1.0 for wait in waits],
            has_delay=self.model.delay is not None,
            delay=len(moves),
            differ=bool(differing),
            own_row=[differing.index(name) if name in differing else -1 for name in named],
            own_mean=[self.people.mean_waits[name] for name in differing],
        )
