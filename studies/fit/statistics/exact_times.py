"""Draws exact times for a log whose times were rounded, from the model as it is fitted.

Spreading a day's adoptions evenly over the day would put half of the receivers before their
senders, and word of mouth would pass for outside exposure. So times are drawn by Metropolis steps
and the model fitted again, in turn: stochastic EM.

fit: rounded times
------------------

If all times are whole numbers of weeks, days or another unit apart, or of tenths or hundredths of
their own unit, they are taken as rounded down to that. A log that spans 10,000 or more such
intervals counts as exact. Where most adoptions crowd on evenly spaced times, that spacing is taken
instead, which covers calendar months, summer time, bins of three days and a few rows with a time of
day. ``fit.resolution`` sets the length, and 0 makes times exact. ``fit.rounding`` gives the
direction, which no log reveals: a wrong one shifts ages by up to one interval, and ``beta0`` by a
share of up to ``decay`` × ``resolution``.

The true times behind rounded ones are drawn from the model, in turn with fitting it (stochastic
EM). The draws follow ``seed``, and their spread widens the intervals. Everyone who adopts within
the launch's interval is a seed, and the likelihood starts at that interval's end.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from recspread.common.arrays import Numbers
from recspread.common.jit import entry, hot
from recspread.engine.kernel.machine import bits_of
from recspread.studies.fit.statistics.bins import BITS_PER_BIN, total_at
from recspread.studies.fit.statistics.contacts import AdoptionHistory
from recspread.studies.fit.statistics.fading import Rates
from recspread.studies.fit.statistics.hazards import Hazards
from recspread.studies.fit.statistics.joint_fit import JointFit, fit_jointly
from recspread.studies.fit.statistics.timeline import Timeline

SWEEPS = 3
"""The chain passes over all adoptions this many times before each fit."""
_FLOOR = 1e-100


class AgeChain:
    """This Markov chain draws exact ages, each within the interval that was recorded."""

    def __init__(self, recorded: AdoptionHistory, seed: int) -> None:
        self._recorded, self._random = recorded, np.random.default_rng(seed)

    def uniform(self) -> AdoptionHistory:
        """Give the history with each age anywhere in its interval."""
        recorded = self._recorded
        half = np.where(recorded.is_seed, 0.0, recorded.resolution / 2)
        return replace(recorded, age=recorded.age + half * self._random.uniform(-1, 1, len(half)))

    def refitted(self, fit: JointFit, times: int) -> tuple[JointFit, list[Rates]]:
        """Draw the ages and fit them, so many times. Give the last fit, and the rates of each."""
        draws = []
        for _ in range(times):
            last = fit.hazards.timeline
            history = replace(last.history, age=self.ages_after(SWEEPS, fit.hazards, fit.rates))
            timeline = Timeline(history, last.contacts, last.clock, last.has_outside)
            fit = fit_jointly(timeline, fit.form, fit.effects, fit.rates, most_rounds=2)
            draws.append(fit.rates)
        return fit, draws

    def ages_after(self, sweeps: int, hazards: Hazards, rates: Rates) -> Numbers:
        timeline, history, levels = hazards.timeline, hazards.history, hazards.levels(rates)
        bins, age = timeline.bins, history.age.copy()
        friends, outside = (
            (level, bins.totals(level), bins.offset, float(is_own))
            for level, is_own in zip(levels, (timeline.clock == "adoption", False), strict=True)
        )
        outgoing, incoming = (
            (links.indptr, links.indices, links.data)
            for links in (hazards.links, hazards.links.T.tocsr())
        )
        given = hazards.readiness, hazards.appeal, hazards.open_pull, history.end[history.item]
        hazard = np.add(*hazards.at_adoptions(levels))
        for _ in range(sweeps):
            offer, luck = self.uniform().age, self._random.exponential(size=len(age))
            _sweep(age, hazard, offer, luck, given, friends, outside, outgoing, incoming)
        return age


@hot
def _cause(curve: Any, sent: float, age: float) -> tuple[float, float]:
    """Give a cause's level at an age, and its integral since it was ``sent``."""
    if age <= sent:
        return 0.0, 0.0
    levels, totals, offset, ages_from_sender = curve
    origin = sent * ages_from_sender
    start = (bits_of(sent - origin + offset) - bits_of(offset)) / BITS_PER_BIN
    stop = (bits_of(age - origin + offset) - bits_of(offset)) / BITS_PER_BIN
    return levels[int(stop)], total_at(totals, stop) - total_at(totals, start)


@entry
def _sweep(
    age: Numbers,
    hazard: Numbers,
    offer: Numbers,
    luck: Numbers,
    given: Any,
    friends: Any,
    outside: Any,
    outgoing: Any,
    incoming: Any,
) -> None:
    """Offer each adoption a new age, and take it with the ratio of the likelihoods."""
    readiness, appeal, open_pull, end = given
    (first_out, receivers, sent), (first_in, senders, received) = outgoing, incoming
    changed = np.empty(len(receivers))
    for row in range(len(age)):
        old, new = age[row], offer[row]
        if old == new:
            continue
        level, waited = _cause(outside, 0.0, new)
        new_hazard, longer = (
            appeal[row] * level,
            appeal[row] * (waited - _cause(outside, 0.0, old)[1]),
        )
        for link in range(first_in[row], first_in[row + 1]):
            level, waited = _cause(friends, age[senders[link]], new)
            new_hazard += received[link] * level
            longer += received[link] * (waited - _cause(friends, age[senders[link]], old)[1])
        cost = _cause(friends, new, end[row])[1] - _cause(friends, old, end[row])[1]
        cost = open_pull[row] * cost + readiness[row] * longer
        gain = math.log((new_hazard + _FLOOR) / (hazard[row] + _FLOOR))
        for link in range(first_out[row], first_out[row + 1]):
            other = receivers[link]
            level, waited = _cause(friends, new, age[other])
            old_level, old_waited = _cause(friends, old, age[other])
            cost += sent[link] * readiness[other] * (waited - old_waited)
            changed[link] = sent[link] * (level - old_level)
            if changed[link]:
                after = hazard[other] + changed[link]
                after = after if after > 1e-9 * hazard[other] else 0.0
                gain += math.log((after + _FLOOR) / (hazard[other] + _FLOOR))
        if gain - cost > -luck[row]:
            age[row], hazard[row] = new, new_hazard
            for link in range(first_out[row], first_out[row + 1]):
                hazard[receivers[link]] = max(hazard[receivers[link]] + changed[link], 0.0)
