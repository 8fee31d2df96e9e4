"""Lays out for the kernel the moves that friends drive together, and the states at the start.

Moves that friends cause
------------------------

A transition with ``friend`` happens at its rate for each friend in one of those states, times the
edge's weight. This is a rumour whose tellers stop on meeting someone who knows it:

```yaml
model:
  kind: custom
  beta0: 0.1/day
  compartments:
    states: [unaware, teller, stifler]
    infectious: teller
    transitions:
      stifling: {from: teller, to: stifler, friend: [teller, stifler], wait: 0.1/day}
```

The voter model is ``{from: I, to: S, friend: S}`` at the rate of ``beta0``, so each edge copies at
the same rate. Every ``infectious`` state passes on the item, so a competitor is written as a move:
with ``infectious: A``, it is ``{from: S, to: B, friend: B}``, and reach counts only A. For two
contagions that cooperate, make a state of each combination, and give factors as in
``friend: {SI: 1, II: 3}``. A caused move into an infectious state or the state
of adoption is an adoption: affinity, ``never`` and blocks apply to it, and ``events`` names a
friend. Hazard shapes apply only to ``beta0``.

In these models and under thresholds, each user's next move is drawn from the sum over their
friends, and drawn again whenever that changes. With fixed steps a move has the probability min(1,
summed rate × step). A block or a change of rate may restart waits, which changes users' luck but
not their law.
"""

from typing import NamedTuple

import numpy as np

from recspread.engine.contagion import Contagion
from recspread.engine.kernel.state import (
    FIRST_TRANSITION,
    OUTSIDE,
    WORD_OF_MOUTH,
    Law,
    Pressure,
    Start,
)
from recspread.engine.layout import incoming


class _Channel(NamedTuple):
    source: str
    to: str
    clock: int
    factor: float
    pushes: dict[str, float]


def pressure_of(contagion: Contagion, nodes: int) -> Pressure:
    model, scheme = contagion.model, contagion.scheme
    if not model.follows_pressure:
        return Pressure()
    states = scheme.states
    channels = sorted(_channels(contagion), key=lambda channel: states.index(channel.source))
    first = np.searchsorted([states.index(own.source) for own in channels], range(len(states) + 1))
    pressure = Pressure(
        active=True,
        incoming=incoming(contagion.edges),
        first=first,
        clock=[own.clock for own in channels],
        to=[states.index(own.to) for own in channels],
        is_adoption=[scheme.holds_the_item(own.to) for own in channels],
        factor=[own.factor for own in channels],
        push=[[own.pushes.get(state, 0.0) for state in states] for own in channels],
        slots=np.diff(first).max(),
    )
    if threshold := model.threshold:
        pressure.has_threshold = True
        pressure.threshold_law = Law[(threshold.distribution or "given").upper()]
        given = contagion.people.thresholds
        pressure.threshold = np.array(threshold.line) if given is None else given
    for name in "felt", "strength":
        pressure.allocate(name, nodes * pressure.slots)
    for name in "steady_since", "winner", "previous", "moved_at":
        pressure.allocate(name, nodes)
    return pressure


def _channels(contagion: Contagion) -> list[_Channel]:
    scheme, channels = contagion.scheme, []
    for state, factor in scheme.susceptibility.items():
        channels.append(
            _Channel(state, scheme.on_adoption, WORD_OF_MOUTH, factor, scheme.infectious)
        )
        if contagion.has_outside:
            channels.append(_Channel(state, scheme.on_adoption, OUTSIDE, factor, {}))
    for at, name in enumerate(contagion.transitions):
        if friends := (move := scheme.transitions[name]).friend:
            channels.append(_Channel(move.source, move.to, FIRST_TRANSITION + at, 1.0, friends))
    return channels


def start_of(contagion: Contagion) -> Start:
    initial, scheme = contagion.model.initial, contagion.scheme
    if initial is None:
        return Start()
    # Rounding the running total keeps the counts within the number of users.
    later = np.cumsum([(initial.shares or {}).get(state, 0.0) for state in scheme.states[1:]])
    ends = np.append(0, np.rint(later.clip(max=1.0) * contagion.edges.users))
    given = contagion.people.states
    return Start(
        active=True,
        is_drawn=given is None,
        count=[contagion.edges.users - ends[-1], *np.diff(ends)],
        left=np.zeros(len(scheme.states)),
        state=[] if given is None else given,
        holds_the_item=[*map(scheme.holds_the_item, scheme.states)],
    )
