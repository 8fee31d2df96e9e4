"""Estimates the share of adoptions that friends caused, with each adopter as their own control.

The likelihood here is that of when each adopter adopted, given that they did. A constant taste for
the item raises their hazard at all times, and so cancels. Word of mouth shows only as a hazard that
is higher after a friend's adoption than before it.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize

from recspread.common.arrays import Numbers
from recspread.studies.fit.statistics.bins import Spells
from recspread.studies.fit.statistics.fading import SHAPES, TREND, Clock, Rates
from recspread.studies.fit.statistics.hazards import TINY
from recspread.studies.fit.statistics.joint_fit import JointFit
from recspread.studies.fit.statistics.maximum_likelihood import ranges

MOST_ADOPTIONS = 10_000
_ROUNDS = 3
_LEVELS = ("beta0", "outside")
_FARTHEST = 12.0
"""The levels are sought within this distance of the plain ones, in their logarithms."""


class Controlled(NamedTuple):
    share: float
    clock: Clock


def self_controlled(fits: list[JointFit], seed: int) -> Controlled:
    """Start from the plain fit under each clock. Common causes also distort the choice of clock."""
    events = np.flatnonzero(fits[0].hazards.timeline.is_event)
    if len(events) > MOST_ADOPTIONS:
        events = np.sort(np.random.default_rng(seed).choice(events, MOST_ADOPTIONS, replace=False))
    timings = [_Timing(fit, events) for fit in fits]
    for timing in timings:
        timing.climb()
    best = max(timings, key=lambda timing: timing.log_likelihood(timing.rates))
    share = best.hazards.shares(best.rates).friends[best.hazards.timeline.is_event].mean()
    return Controlled(float(share), best.hazards.timeline.clock)


class _Timing:
    """Holds what some adopters met before they adopted, and would have met had they waited."""

    def __init__(self, fit: JointFit, events: np.ndarray) -> None:
        self.fit, self.hazards, self.events = fit, fit.hazards, events
        timeline, history = fit.hazards.timeline, fit.hazards.history
        incoming = fit.hazards.links.T.tocsr()[events].tocoo()
        self.event, self.friend, self.weight = incoming.row, incoming.col, incoming.data
        sending, item = timeline.sending, history.item[events]
        self.sending = Spells(timeline.bins, sending.start[self.friend], sending.stop[self.friend])
        self.lag = history.age[events][self.event] - history.age[self.friend]
        origin = history.age[self.friend] if timeline.clock == "adoption" else 0.0
        met = history.age[self.friend] + self.lag.clip(min=0.0) - origin
        self.reaching = Spells(timeline.bins, self.sending.start, timeline.bins.places(met))
        started, stopped = timeline.watching.start[item], timeline.watching.stop[item]
        self.watching = Spells(timeline.bins, started, stopped)
        self.waiting = Spells(timeline.bins, started, timeline.holding.start[events])
        self.rates = fit.rates
        self._discount()

    def _discount(self) -> None:
        """A later friend whom the adopter won would not have adopted had the adopter waited."""
        hazards, timeline = self.hazards, self.hazards.timeline
        levels = hazards.levels(self.rates)
        own_age = hazards.history.age[self.friend]
        sent = np.abs(self.lag) if timeline.clock == "adoption" else own_age
        level = levels.friends[timeline.bins.places(sent).astype(int)] * (self.lag < 0)
        back = hazards.links[self.events[self.event], self.friend] if len(level) else level
        hazard = np.add(*hazards.at_adoptions(levels))[self.friend] + TINY
        self.independent = self.weight * (1.0 - back * level / hazard).clip(min=0.0)

    def log_likelihood(self, rates: Rates) -> float:
        hazards, events = self.hazards, self.events
        levels, appeal = hazards.levels(rates), hazards.appeal[events]

        def total(outside: Numbers, friends: Numbers) -> Numbers:
            return np.asarray(appeal * outside + np.bincount(self.event, friends, len(events)))

        met = levels.friends[self.reaching.stop.astype(int)] * (self.lag > 0)
        hazard = total(levels.outside[hazards.timeline.age_bin[events]], self.weight * met)
        before, in_all = (
            hazards.readiness[events]
            * total(outside.integrals(levels.outside), weight * friends.integrals(levels.friends))
            for outside, friends, weight in (
                (self.waiting, self.reaching, self.weight),
                (self.watching, self.sending, self.independent),
            )
        )
        return float((np.log((hazard + TINY) / (TINY - np.expm1(-in_all))) - before).sum())

    def climb(self) -> None:
        """Find the most likely rates, and the friends to discount, in turn."""
        fit, limits = self.fit, ranges(self.fit.risks)
        trend = () if "outside" in fit.form.held else TREND
        names = [*SHAPES[fit.form.shape], *trend]
        low, high, unit = np.array([limits[name] for name in names]).reshape(-1, 3).T
        usual = {"outside_exponent": 0.0, "outside_timescale": fit.risks.bins.edges[-1] / 4}
        guess = np.clip([(usual | fit.rates)[name] for name in names], low, high)
        point = np.append(np.zeros(2), np.arcsinh(guess / unit))
        bounds = [(-_FARTHEST, _FARTHEST)] * 2 + np.arcsinh([low / unit, high / unit]).T.tolist()

        def rates_at(point: Numbers) -> Rates:
            levels = np.array([fit.rates[name] for name in _LEVELS]) * np.exp(point[:2])
            values = [*levels.tolist(), *(unit * np.sinh(point[2:])).tolist()]
            return dict(zip([*_LEVELS, *names], values, strict=True))

        for _ in range(_ROUNDS):
            point = optimize.minimize(
                lambda point: -self.log_likelihood(rates_at(point)),
                point,
                bounds=bounds,
                options={"ftol": 1e-7, "eps": 1e-6, "maxiter": 30},
            ).x
            self.rates = rates_at(point)
            self._discount()
