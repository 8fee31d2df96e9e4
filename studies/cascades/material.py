"""Holds what a study of cascades starts from, whether that was observed or simulated."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from recspread.inputs.assembly import Inputs
from recspread.studies.cascades.statistics.history import History
from recspread.studies.cascades.statistics.traits import Traits


@dataclass(frozen=True)
class Design:
    """This says how the cascades came about, which limits what may be said of them."""

    is_simulated: bool
    replicates: int = 1
    clusters: int = 1
    """The replicates are this many independent pieces of evidence."""
    same_world: bool = True
    """Strategies may be ranked only if their users have the same affinities."""

    @property
    def can_rank(self) -> bool:
        return self.same_world and self.clusters > 1


@dataclass(frozen=True)
class Material:
    inputs: Inputs
    traits: Traits
    histories: dict[str, History]
    """Each strategy has one. A log's is called ``observed``."""
    design: Design
    facts: Mapping[str, Any]
    """These go into the findings as they are."""
    caveats: list[str]
