"""Gives each user's affinity for a log's items. These are known before the fit.

fit: affinities
---------------

These are the factors that are known before the fit. The fitted activity and ``model.receptiveness``
multiply them.

- With no interactions, or ``fit.affinity: uniform``, the affinity is 1.
- With interactions in ``data``, the affinity is in proportion to 1 + the user's items there,
  without the log's items; 1 for the average user.
- With synthetic ``data`` that has the log's items, with ``model`` and ``seeding``, the affinity is
  the true tastes, as in a run.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from recspread.common.arrays import Numbers, Positions
from recspread.common.errors import KeyedError, about
from recspread.inputs.assembly import Inputs
from recspread.inputs.observed import Observed
from recspread.runs.campaigns.planning import plan_campaign
from recspread.runs.campaigns.worlds import World, world_of
from recspread.scenarios.schema import Scenario
from recspread.studies.fit.settings import base_id, settings_of


@dataclass(frozen=True)
class Affinities:
    """Affinities are the same for every item, or else those of the world that made the log."""

    rule: str
    shared: Numbers
    world: World | None = None

    def grouped(self, items: "pd.Index[str]") -> tuple[Numbers, Positions]:
        """Give the affinities as groups × users, and each item's group."""
        if self.world is None or self.world.training is None:
            return self.shared[None], np.zeros(len(items), np.intp)
        known = self.world.training.items
        group, names = pd.factorize(np.array([base_id(item, known) or item for item in items]))
        affinities = (self.world.affinity(name) for name in names)
        return np.array([self.shared * (1.0 if own is None else own) for own in affinities]), group

    def among(self, users: Positions) -> "Affinities":
        """Give the affinities as if there were nobody but these users."""
        shared = np.zeros(len(self.shared))
        shared[users] = self.shared[users]
        return replace(self, shared=shared)


def affinities_of(scenario: Scenario, observed: Observed) -> Affinities:
    inputs, model = observed.inputs, scenario.model
    wanted = settings_of(scenario).affinity
    shared = np.ones(len(inputs.network.users))
    if wanted is None and _is_own_world(scenario, observed):
        world = world_of(plan_campaign(scenario, inputs), 0)
        return Affinities("as in the scenario's synthetic world", shared, world)
    rule = "1 for everyone"
    if wanted == "activity" or (wanted is None and inputs.past):
        shared = _activity(inputs, observed.items)
        rule = (
            "in proportion to 1 + a user's items in the data, without the log's items, and 1 for "
            "the average user"
        )
    if model and model.receptiveness:
        with about("model.receptiveness"):
            shared = shared * inputs.per_user(model.receptiveness, 1.0, 1e6)
        rule += ", times model.receptiveness"
    return Affinities(rule, shared)


def _is_own_world(scenario: Scenario, observed: Observed) -> bool:
    """Say whether the log's users and items are all from the scenario's synthetic world."""
    past, seeding = observed.inputs.past, scenario.seeding
    if not (past and past.tastes and seeding and scenario.model) or seeding.affinity == "own":
        return False
    data = past.interactions
    has_no_strangers = len(data.users) == len(past.tastes.affinity(0))
    return has_no_strangers and all(base_id(item, data.items) for item in observed.items)


def _activity(inputs: Inputs, items: "pd.Index[str]") -> Numbers:
    """Give 1 + each user's other items in the data, scaled to a mean of 1."""
    if inputs.past is None:
        raise KeyedError("fit.affinity", "Activity comes from interactions, so it needs data.")
    data = inputs.past.interactions
    is_other = ~data.items.isin([base_id(item, data.items) for item in items])
    others = data.matrix @ is_other.astype(np.float64)
    return np.asarray((1 + others) / (1 + others.mean()))
