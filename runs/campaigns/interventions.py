"""Carries out a scenario's interventions, as SimPy processes.

Interventions
-------------

```yaml
interventions:
  - when: {reach: 10%}
    scale: {beta0: 0.5}
    block: {degree: 10}
  - at: 3 weeks
    revive: true
    seed: {random: 1%}
```

An intervention acts once on each item, or on the one named by ``item``. It acts ``at`` a time, or
``when`` reach first meets a count or a share of all users. Each item watches its own reach unless
``when.item`` names another. Actions run in this order:

- ``set``: Gives ``beta0``, ``outside`` or a named transition a new rate, whatever it was scaled by.
  Any fading still applies. The model's own must be above 0, and the same for all users.
- ``scale``: Multiplies ``beta0``, ``outside`` or the speed of a named transition from now on.
  Factors compound. ``beta0`` also stands for the probability of ``ic``, ``wc`` and timed contacts.
- ``revive``: Sets the item's age to 0, for word of mouth and outside exposure. It has no effect on
  a hazard that does not age.
- ``block``: These users neither adopt nor send, even as seeds, though their transitions go on.
  These edges carry nothing.
- ``unblock``: Lifts a block. With the same ``random`` count, it finds the users that ``block``
  drew.
- ``seed``: Shows the item to more users, who accept as the first did. Before the launch, it waits
  for the launch.

Users are chosen by ``users``, ``random`` or ``degree``, and edges by ``edges: [[ann, bob]]``.

Interventions are exact, and one that changes nothing leaves the whole event log the same. A change
of rate takes time in proportion to the edges of those who can still pass the item on. It passes
over all users the first time, and every time under ``outside``, ``initial``, thresholds, moves that
friends cause, or a move out of the first state. For a rate that changes often on a schedule, use
``table``. For other conditions, write a SimPy process.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np
import simpy

from recspread.common.arrays import Users
from recspread.engine.model import Item
from recspread.engine.simulation import Simulation
from recspread.runs.campaigns.actions import Action
from recspread.runs.campaigns.replicate import Replicate
from recspread.runs.seeding.audiences import show

# This keeps an intervention's draws apart from the strategies', which are numbered from 0.
_FIRST_PICKS = 1 << 32


@dataclass(frozen=True)
class InterventionProcess:
    action: Action

    @property
    def runs_users_code(self) -> bool:
        return self.action.intervention.process is not None

    def start(self, replicate: Replicate) -> None:
        env = replicate.simulation.env
        if self.runs_users_code:
            env.process(self._users_process(replicate.simulation))
            return
        for launch in replicate.launches:
            if self.action.intervention.item in (None, launch.item.id):
                env.process(self._acting(replicate, launch.item))

    def _users_process(self, simulation: Simulation) -> Generator[simpy.Event, Any, None]:
        """Run the user's generator, or a plain function, which may start processes of its own."""
        yield simulation.at(0)  # The wait puts it after the first seeds.
        if isinstance(process := self.action.intervention.process(simulation), Generator):
            yield from process

    def _acting(self, replicate: Replicate, item: Item) -> Generator[simpy.Event, None, None]:
        simulation, rule = replicate.simulation, self.action.intervention
        if rule.when and self.action.reach is not None:
            yield simulation.reached(self.action.reach, rule.when.item or item.id)
        else:
            yield simulation.at(rule.at or 0.0)
        for rate, value in (rule.rates or {}).items():
            simulation.set(rate, value, item.id)
        for rate, factor in (rule.scale or {}).items():
            simulation.scale(rate, factor, item.id)
        if rule.revive:
            simulation.revive(item.id)
        for name, change in (("block", simulation.block), ("unblock", simulation.unblock)):
            if selection := getattr(rule, name):
                users = simulation.network.users[self._draw(name, replicate, item)]
                change(users, selection.edges or (), item.id)
        if rule.seed:
            if simulation.env.now < item.launch:
                yield simulation.at(item.launch)
            replicate.offer(item, self._draw("seed", replicate, item))

    def _draw(self, name: str, replicate: Replicate, item: Item) -> Users:
        """Draw the users for the intervention's ``seed``, ``block`` or ``unblock``."""
        # Blocking draws alike in every intervention, so that `unblock` can undo a random `block`.
        picks = _FIRST_PICKS
        if name == "seed":
            picks += 1 + self.action.number
        contagion, keys = replicate.simulation.contagion, np.array([replicate.key])
        showings = [
            show(audience, contagion, item, keys, picks) for audience in self.action.audiences[name]
        ]
        return np.unique(np.concatenate([showing.user for showing in showings]))
