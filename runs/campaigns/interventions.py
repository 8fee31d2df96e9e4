"""Carries out a scenario's interventions, as SimPy processes."""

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
