"""Draws exact times for a log whose times were rounded, from the model as it is fitted.

Spreading a day's adoptions evenly over the day would put half of the receivers before their
senders, and word of mouth would pass for outside exposure. So times are drawn by Metropolis steps
and the rates fitted again, in turn: stochastic EM.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from recspread.common.arrays import Numbers
from recspread.common.jit import entry
from recspread.studies.fit.statistics.contacts import AdoptionHistory, Contacts
from recspread.studies.fit.statistics.fading import Rates, Shape, fading_factor, fading_integral
from recspread.studies.fit.statistics.maximum_likelihood import maximise
from recspread.studies.fit.statistics.risks import TINY, Risks, risks_of

SWEEPS = (15, 5, 3, 3, 3, 3)
"""The chain passes over all adoptions this many times before each fit."""
SETTLING = 1
"""The fits that are too close to the start to count as draws."""


def fit_with_drawn_times(
    history: AdoptionHistory, contacts: Contacts, shape: Shape, held: Rates, seed: int
) -> tuple[Risks, list[Rates]]:
    """Give the risks under the last draw of exact ages, and the estimates from each draw."""
    draws = []
    has_outside = "outside" not in held
    # To begin with, a friend of the same day counts as half.
    halved = replace(contacts, friends=contacts.friends + contacts.ties.sum(axis=0) / 2)
    rates = maximise(risks_of(history, halved, has_outside).merged(), shape, held).rates
    sampler = AgeChain(history, contacts, seed)
    for sweeps in SWEEPS:
        age = sampler.ages_after(sweeps, rates)
        risks = risks_of(replace(history, age=age), _in_order(contacts, age), has_outside)
        rates = maximise(risks.merged(), shape, held, rates).rates
        draws.append(rates)
    return risks, draws[SETTLING:]


class AgeChain:
    """This Markov chain draws exact ages, each within the interval that was recorded."""

    def __init__(self, history: AdoptionHistory, contacts: Contacts, seed: int) -> None:
        self._history, self._contacts = history, contacts
        self._random = np.random.default_rng(seed)
        self._outgoing, self._incoming = (
            (ties.indptr, ties.indices, ties.data)
            for ties in (contacts.ties, contacts.ties.T.tocsr())
        )
        self._age: Numbers = self._uniform_ages()

    def ages_after(self, sweeps: int, rates: Rates) -> Numbers:
        contacts, outside = self._contacts, rates["outside"]
        given = contacts.friends, contacts.pull, contacts.affinity
        friends, state = _in_order(contacts, self._age).friends, _state(rates, self._age)
        for _ in range(sweeps):
            offer = _state(rates, self._uniform_ages())
            luck = self._random.exponential(size=len(friends))
            _sweep(state, offer, luck, friends, given, self._outgoing, self._incoming, outside)
        self._age = state[0]
        return np.asarray(self._age)

    def _uniform_ages(self) -> Numbers:
        half = np.where(self._history.is_seed, 0.0, self._history.resolution / 2)
        return self._history.age + half * self._random.uniform(-1, 1, len(half))


def _state(rates: Rates, age: Numbers) -> Numbers:
    """Give the ages, with one edge's hazard at each and its integral up to each."""
    hazards = fading_factor(rates, age), fading_integral(rates, np.zeros(1), age)
    return np.array([age, *(rates["beta0"] * values for values in hazards)])


def _in_order(contacts: Contacts, age: Numbers) -> Contacts:
    """Give the contacts with their ties settled by these ages."""
    ties = contacts.ties.tocoo()
    weight = ties.data * (age[ties.row] < age[ties.col])
    sent, received = (
        np.bincount(rows, weight * contacts.affinity[ties.col], len(age))
        for rows in (ties.row, ties.col)
    )
    friends = contacts.friends + np.bincount(ties.col, weight, len(age))
    return replace(contacts, friends=friends, pull=contacts.pull + sent - received)


@entry
def _sweep(
    state: Numbers,
    offer: Numbers,
    luck: Numbers,
    friends: Numbers,
    given: Any,
    outgoing: Any,
    incoming: Any,
    outside: float,
) -> None:
    """Offer each adoption a new age, and take it with the ratio of the likelihoods."""
    age, hazard, total = state[0], state[1], state[2]
    earlier_friends, pull, affinity = given
    (first_out, receivers, sent), (first_in, senders, received) = outgoing, incoming
    floor = max(outside, math.sqrt(TINY))
    for row in range(len(age)):
        new_age, new_hazard, new_total = offer[0, row], offer[1, row], offer[2, row]
        gain = pull[row] * (new_total - total[row]) - outside * affinity[row] * (new_age - age[row])
        new_friends = earlier_friends[row]
        for tie in range(first_in[row], first_in[row + 1]):
            other = senders[tie]
            new_friends += received[tie] * (age[other] < new_age)
            longer = max(new_total, total[other]) - max(total[row], total[other])
            gain -= received[tie] * affinity[row] * longer
        gain += math.log((new_hazard * new_friends + floor) / (hazard[row] * friends[row] + floor))
        for tie in range(first_out[row], first_out[row + 1]):
            other = receivers[tie]
            shorter = min(new_total, total[other]) - min(total[row], total[other])
            gain += sent[tie] * affinity[other] * shorter
            turn = int(new_age < age[other]) - int(age[row] < age[other])
            if turn:
                after = hazard[other] * max(friends[other] + turn * sent[tie], 0.0)
                gain += math.log((after + floor) / (hazard[other] * friends[other] + floor))
        if gain > -luck[row]:
            for tie in range(first_out[row], first_out[row + 1]):
                other = receivers[tie]
                turn = int(new_age < age[other]) - int(age[row] < age[other])
                friends[other] = max(friends[other] + turn * sent[tie], 0.0)
            age[row], hazard[row], total[row] = new_age, new_hazard, new_total
            friends[row] = new_friends
