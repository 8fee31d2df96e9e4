"""Implements embedding and mapping (Man, Shen, Jin and Cheng, 2017)."""

from typing import Literal

import numpy as np
from pydantic.dataclasses import dataclass

from recspread.common.arrays import Positions
from recspread.recommenders.cross_domain.embedding import Space
from recspread.recommenders.cross_domain.factorising import Factorising
from recspread.recommenders.cross_domain.mapping import Map, Mapping
from recspread.recommenders.cross_domain.maps import linear_map, squared_distance, tanh_map


@dataclass(kw_only=True, eq=False)
class Emcdr(Factorising, Mapping):
    """Factorises each domain, and regresses the shared users' target vectors on their source's."""

    map: Literal["network", "linear"] = "network"

    def _map(self, theirs: Space, ours: Space, shared: Positions, rng: np.random.Generator) -> Map:
        inputs, goals = theirs.users[shared], ours.users[shared]
        if self.map == "linear":
            return linear_map(inputs, goals, self.map_penalty)
        return tanh_map(inputs, goals, squared_distance(goals), self.map_penalty, rng)
