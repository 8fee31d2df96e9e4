"""Defines what every section of a report is given, and what a study's page gives back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from recspread.output.page.blocks import Block
from recspread.output.result import Result
from recspread.scenarios.schema.scenario import ScenarioModel
from recspread.studies.shared.findings import Findings, Record
from recspread.studies.shared.page.gallery import Gallery

MOST_STATES = 8
"""How many states a figure draws."""
_STATE_NAMES = {
    "S": "susceptible (S)",
    "E": "exposed (E)",
    "I": "infectious (I)",
    "R": "recovered (R)",
    "Z": "immune (Z)",
}


OwnFindings = TypeVar("OwnFindings", bound=Findings, covariant=True)


class Layout(NamedTuple):
    """A page's sections by title, and any remarks that follow the verdict."""

    sections: Mapping[str, Iterable[Block]]
    remarks: Sequence[str] = ()
    study: str = ""
    """This opens the title. Without it, the command's name does."""
    question: str = ""
    """The verdict answers this."""
    terms: Mapping[str, str] = {}
    """These explain the words that the whole page relies on."""


@dataclass(frozen=True)
class ReportContext(Generic[OwnFindings]):
    """Holds a result, with the choices that every section of its report must make alike."""

    result: Result
    findings: OwnFindings
    record: Record
    gallery: Gallery

    def item(self, item: str) -> str:
        """Give what the page calls an item: its name, or its id if no name was loaded."""
        return self.record.item_names.get(item, item)

    @property
    def unit(self) -> str:
        return str(self.result.scenario["time"]["unit"])

    @property
    def same_world(self) -> bool:
        """Say whether all strategies face the same affinities. Only then may they be ranked."""
        return bool(self.result.scenario["seeding"]["affinity"] != "own")

    @property
    def history(self) -> str | None:
        """Say what becomes of users who already have an item, or None without interactions."""
        has_interactions = {"path", "synthetic"} & set(self.result.scenario.get("data", {}))
        return str(self.result.scenario["seeding"]["history"]) if has_interactions else None

    @property
    def which_point(self) -> list[str]:
        """Return the paragraph, if any, for a section that describes only one point of a sweep."""
        if "points" in self.result.tables:
            return ["This section describes the sweep's first point."]
        return []

    @property
    def stamp(self) -> str:
        """Return the sentence, if any, that ends a chart's caption, as figures have a stamp."""
        return " The data is synthetic." if self.record.synthetic else ""

    @cached_property
    def model(self) -> ScenarioModel:
        return ScenarioModel.model_validate(self.result.scenario["model"])

    @property
    def only_adopts(self) -> bool:
        """Say whether the states tell no more than who has adopted."""
        return len(self.model.scheme.states) == 2 and not self.model.scheme.transitions

    @property
    def states(self) -> dict[str, str]:
        """Return what the page calls each state."""
        states = self.model.scheme.states
        if self.model.kind == "custom":
            return {state: state for state in states}
        if self.only_adopts:
            return {"S": "susceptible", "I": "adopted"}
        return {state: _STATE_NAMES.get(state, state) for state in states}
