"""Each item's rates over time, and the tables that tell the kernel about them.

Hazard shapes
-------------

```yaml
model:
  beta0: 0.2/day
  power_law: {exponent: 0.8, timescale: 1 day}
  clock: adoption
  table: {0: 0.1, 8 hours: 1, 18 hours: 2.5}
  repeat: 1 day
```

These keys multiply the hazard.

- ``decay`` multiplies it by exp(−decay × age).
- ``power_law`` multiplies it by (1 + age / timescale) ^ −exponent, instead of ``decay``.
- ``table`` multiplies it by each row's number, from that age until the next row; it multiplies
  either of the above.
- ``table`` with ``repeat`` does the same by the time of day or week.

With ``clock: adoption``, age counts from the sender's latest adoption instead of the launch.

A repeating table follows the calendar. Its period starts at time 0 of the run, so the evening is
the same evening for every item and sender, whatever the launch, ``clock`` or revival.

Outside exposure
----------------

```yaml
model: {beta0: 0.02/day, outside: 0.01/week, outside_shape: {decay: 0.05/day}}
items: [quiet, {id: advertised, outside: 0.05/week}]
seeding: {users: []}
```

From the launch on, every susceptible user also adopts at the rate ``outside`` × affinity, with or
without friends. Each item may have its own level. With a steady rate this is the Bass model on a
network. For no word of mouth at all, set ``beta0: 0``.

``outside_shape`` lets the rate change with the item's age: it falls with ``decay``, rises with
``growth``, or follows (1 + age / ``timescale``) ^ −``exponent``, which rises if the exponent is
negative. A rising shape needs a finite horizon. The shapes of word of mouth, friend counts and
fatigue do not apply to outside exposure.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from recspread.common.errors import InputError, suggest
from recspread.common.jit import entry
from recspread.common.units import as_fraction
from recspread.engine.contagion import Contagion
from recspread.engine.kernel.accept import cycle_level
from recspread.engine.kernel.clock import Clocks, piece_at
from recspread.engine.kernel.state import FIRST_TRANSITION, OUTSIDE, WORD_OF_MOUTH, Thinning
from recspread.engine.model import Item


@dataclass(frozen=True)
class Segment:
    start: float
    scale: float
    origin: float


class RateClocks:
    """One clock for each rate of each item. Changing one adds a segment, so the past stays."""

    def __init__(self, contagion: Contagion, items: Sequence[Item]) -> None:
        self.contagion, self.items = contagion, items
        self.names = ["beta0", "outside", *contagion.transitions]
        self.segments = [[Segment(0.0, 1.0, item.launch)] for item in items for _ in self.names]

    def scale(self, item: int, name: str, factor: float, now: float) -> bool:
        """Multiply a rate from now on. Says whether anything changed."""
        check_scalable(self.contagion, name)
        if name not in self.names:
            return False  # A transition at rate 0.
        segments = self.segments[item * len(self.names) + self.names.index(name)]
        return _extend(segments, now, scale=segments[-1].scale * factor)

    def set(self, item: int, name: str, rate: float, now: float) -> bool:
        """Give a rate this value from now on, before any fading. Says whether anything changed."""
        stated = stated_rate(self.contagion, self.items[item], name)
        segments = self.segments[item * len(self.names) + self.names.index(name)]
        return _extend(segments, now, scale=rate / stated)

    def revive(self, item: int, now: float) -> bool:
        """Set an item's age back to 0. Says whether anything changed."""
        ages = {
            WORD_OF_MOUTH: self.contagion.ages(self.items[item]),
            OUTSIDE: self.contagion.model.outside_shape is not None,
        }
        ageing = [self.segments[item * len(self.names) + clock] for clock in ages if ages[clock]]
        changed = [_extend(own, now, origin=max(now, own[-1].origin)) for own in ageing]
        return any(changed)

    def _age_table(self) -> list[tuple[float, float]]:
        model = self.contagion.model
        return [] if model.repeat or not model.table else sorted(model.table.items())

    def per_clock(self, word_of_mouth: ArrayLike, outside: ArrayLike = 0.0) -> np.ndarray:
        values = np.zeros((len(self.items), FIRST_TRANSITION + len(self.contagion.transitions)))
        values[:, WORD_OF_MOUTH], values[:, OUTSIDE] = word_of_mouth, outside
        return values.ravel()

    def plain_rates(self) -> np.ndarray:
        """Give each clock's rate at a level of 1. A transition's is that of one friend."""
        contagion, items = self.contagion, self.items
        rates = self.per_clock([*map(contagion.rate, items)], [*map(contagion.outside, items)])
        speeds = 1.0 / contagion.states.scale[: len(contagion.transitions)]
        rates.reshape(len(items), -1)[:, FIRST_TRANSITION:] = speeds
        return rates

    def clocks(self) -> Clocks:
        contagion, table = self.contagion, self._age_table()
        law, step = contagion.model.power_law, contagion.step or 0.0
        outside = contagion.model.outside_shape
        flat = [part for clock in self.segments for part in (*clock, Segment(math.inf, 0.0, 0.0))]
        return Clocks(
            decay=self.per_clock(
                law.exponent if law else [*map(contagion.decay, self.items)],
                outside.steepness if outside else 0.0,
            ),
            timescale=self.per_clock(
                law.timescale if law else 0.0,
                outside.timescale if outside and outside.exponent else 0.0,
            ),
            rows=self.per_clock(len(table)),
            table_start=[*(start for start, _ in table), math.inf],
            table_level=[level for _, level in table],
            first_segment=np.cumsum([0, *(len(clock) + 1 for clock in self.segments)]),
            segment_start=[segment.start for segment in flat],
            segment_scale=[segment.scale for segment in flat],
            segment_origin=[segment.origin for segment in flat],
            step=step,
            step_numerator=float(as_fraction(step).numerator),
            step_denominator=float(as_fraction(step).denominator),
            slack=step * 1e-9,
        )

    def thinning(self) -> Thinning:
        """What may refuse an attempt, and how fast attempts must come to allow for it."""
        contagion, count = self.contagion, len(self.items)
        model, edges = contagion.model, contagion.edges
        nodes = count * edges.stride
        thinning = Thinning()
        bound = np.full(count, max(contagion.scheme.susceptibility.values()))
        word_of_mouth = 1.0
        if model.cross_effect is not None:
            thinning.crosses, thinning.cross_factor = True, self._cross_factors()
            bound *= thinning.cross_factor.clip(min=1.0).prod(axis=0)
        if model.friends:
            thinning.counts_friends, thinning.friends = True, np.zeros(nodes, np.int32)
            most = np.bincount(edges.target).max(initial=1)
            thinning.friend_factor = model.friends.per_friend(most)
            # In a step, a factor below 1 lowers a chance by less than in proportion.
            word_of_mouth *= thinning.friend_factor.max(initial=1.0 if contagion.step else 0.0)
        if model.table and model.repeat:
            starts, levels = zip(*sorted(model.table.items()), strict=True)
            thinning.cycle_rows = len(starts)
            thinning.cycle_start = np.array([*starts, model.repeat])
            thinning.cycle_level = np.array(levels)
            word_of_mouth *= max(levels)
        if model.fatigue is not None:
            thinning.tires, thinning.fatigue = True, model.fatigue
            thinning.wear, thinning.via = np.ones(edges.count), np.empty(nodes, np.int32)
        if model.kind == "lt":
            thinning.has_thresholds, thinning.pressure = True, np.zeros(nodes)
        bounds = self.per_clock(bound * word_of_mouth).reshape(count, -1)
        bounds[:, OUTSIDE] = bound
        thinning.bound = bounds

        varies = contagion.scheme.has_second_chances or model.friends or model.repeat
        varies = varies and not model.follows_pressure  # Such models make no attempts.
        thinning.lasting = not varies
        if varies or thinning.crosses or thinning.tires or thinning.has_thresholds:
            thinning.active, thinning.attempts = True, np.empty(count * edges.count, np.int32)
        return thinning

    def _cross_factors(self) -> np.ndarray:
        effect, ids = self.contagion.model.cross_effect, [item.id for item in self.items]
        if isinstance(effect, dict):
            return np.array([[effect.get(held, {}).get(id_, 1.0) for id_ in ids] for held in ids])
        return np.where(np.eye(len(ids)), 1.0, effect or 0.0)


def check_scalable(contagion: Contagion, name: str) -> None:
    model = contagion.model
    has_no_rate = model.kind == "lt" or (model.kind == "threshold" and model.in_rounds)
    names = [] if has_no_rate else ["beta0", *contagion.scheme.transitions]
    if model.outside is not None or any(item.outside is not None for item in contagion.items):
        names.append("outside")
    if name not in names:
        raise InputError(f"This model has no rate {name!r} to change. {suggest(name, names)}")


def stated_rate(contagion: Contagion, item: Item, name: str) -> float:
    """Give the rate that the model starts with, or refuse if no other can be set in its place."""
    check_scalable(contagion, name)
    model = contagion.model
    if name == "outside":
        rate = contagion.outside(item)
    elif wait := model.waits.get("delay" if name == "beta0" else name):
        if wait.by_user:
            raise InputError(f"Users differ in {name}, so it can be scaled but not set.")
        rate = 1.0 / wait.mean_wait
    elif model.in_rounds or contagion.network.is_contact.any():
        raise InputError("This model has a probability and no beta0. It can be scaled but not set.")
    else:
        rate = contagion.rate(item)
    if not rate:
        raise InputError(
            f"{name} is 0 in the model, which leaves it out. Give it a rate there, and set it to 0 "
            "at the start."
        )
    return rate


def _extend(segments: list[Segment], now: float, **changes: float) -> bool:
    changed = replace(segments[-1], **changes)
    if changed == segments[-1]:
        return False
    if changed.scale == math.inf:
        raise InputError("A rate has been scaled up to infinity.")
    segments.append(replace(changed, start=now))
    return True


def hazards_over_time(contagion: Contagion, item: Item) -> Callable[[float], tuple[float, float]]:
    """The hazards over time along an edge of weight 1 and from outside, aged from the launch."""
    rates = RateClocks(contagion, [item])
    clocks, thinning = rates.clocks(), rates.thinning()
    rate, outside = contagion.rate(item), contagion.outside(item)

    def at(time: float) -> tuple[float, float]:
        levels = _levels(clocks, thinning, float(time))
        return rate * levels[0], outside * levels[1]

    return at


@entry
def _levels(clocks: Clocks, thinning: Thinning, time: float) -> tuple[float, float]:
    level = piece_at(clocks, WORD_OF_MOUTH, 0.0, time).level
    if thinning.cycle_rows:
        level *= cycle_level(thinning, time)
    return level, piece_at(clocks, OUTSIDE, 0.0, time).level
