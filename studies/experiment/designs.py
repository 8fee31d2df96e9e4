"""Sorts users into the units of a test, and puts those in its arms at random."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.common.arrays import Numbers, Positions
from recspread.common.errors import KeyedError, about
from recspread.common.wording import count
from recspread.engine import chance, igraph_jobs, igraph_process
from recspread.engine.ids import hashes
from recspread.engine.network import Network
from recspread.inputs.assembly import Inputs
from recspread.scenarios.schema.experiment import Assign, Experiment

FEWEST_PER_ARM = 2
"""With one unit, an arm has no variance to test against."""


@dataclass(frozen=True)
class Design:
    """Says which users go into an arm together. Such a unit is one user, or one cluster."""

    assign: Assign
    unit_of_user: Positions
    unit_hashes: chance.Words
    share_treated: float

    @cached_property
    def sizes(self) -> Numbers:
        return np.bincount(self.unit_of_user).astype(np.float64)

    @property
    def units(self) -> int:
        return len(self.unit_hashes)

    @property
    def treated_units(self) -> int:
        return round(self.share_treated * self.units)

    @property
    def effective_units(self) -> float:
        """Count the units of equal size that would weigh as these do."""
        return float(self.sizes.sum() ** 2 / np.square(self.sizes).sum())

    def draw(self, key: np.uint64) -> NDArray[np.bool_]:
        """Say of each unit whether it is treated in the replicate with this key.

        Every unit has the same chance, whatever its size. Keeping only draws that balance the
        arms' sizes would upset the test, and with a small share never treat a large cluster.
        """
        own_key = chance.keys(key, hashes(f"assign by {self.assign}"))[0]
        draws = chance.draws(own_key, self.unit_hashes)
        return np.asarray(draws < np.partition(draws, self.treated_units)[self.treated_units])

    def totals(self, by_user: NDArray[np.int32]) -> Numbers:
        """Add up a number over the users of each unit."""
        return np.bincount(self.unit_of_user, by_user).astype(np.float64, copy=False)


def design_of(assign: Assign, settings: Experiment, inputs: Inputs, seed: int) -> Design:
    """Find the units, and refuse if they are too few to test."""
    network = inputs.network
    labels: Positions
    if assign == "user":
        labels = np.arange(len(network.users))
    elif settings.clusters is None:
        labels = _communities(network, settings.resolution or 1.0, seed)
    else:
        labels = _groups(inputs, settings.clusters)
    _, first_members, unit_of_user = np.unique(labels, return_index=True, return_inverse=True)
    design = Design(assign, unit_of_user, network.user_hashes[first_members], settings.treated)
    _refuse_too_few(design, settings)
    return design


def _communities(network: Network, resolution: float, seed: int) -> Positions:
    edges = network.edges
    weights = igraph_process.raw(edges["weight"], np.float64) if "weight" in edges else None
    graph = igraph_process.raw_graph(network)
    found = igraph_process.run(igraph_jobs.communities, *graph, weights, resolution, seed)
    return np.frombuffer(found, np.int32)


def _groups(inputs: Inputs, attribute: str) -> Positions:
    with about("experiment.clusters"):
        labels, names = pd.factorize(inputs.attribute(attribute, "user"))
    if lacking := int((labels < 0).sum()):
        labels[labels < 0] = len(names) + np.arange(lacking)
        inputs.notes.warn(f"Users with no {attribute}, each a cluster of their own: {lacking:,}.")
    return labels


def _refuse_too_few(design: Design, settings: Experiment) -> None:
    treated, control = design.treated_units, design.units - design.treated_units
    if min(treated, control) >= FEWEST_PER_ARM:
        return
    if design.units >= 2 * FEWEST_PER_ARM:
        key, cure = "treated", "Treat a share nearer to half."
    elif design.assign == "user":
        key, cure = "assign", "Use a larger network."
    elif settings.clusters is None:
        key, cure = "assign", "Raise experiment.resolution, or name experiment.clusters."
    else:
        key, cure = "clusters", "Name an attribute with more groups."
    raise KeyedError(
        f"experiment.{key}",
        f"There are too few {design.assign}s: of {count(design.units, design.assign)}, "
        f"{treated:,} would be treated, and each arm needs at least {FEWEST_PER_ARM}. {cure}",
    )
