"""A result, with the choices that every section of its report must make alike."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from recspread.analysis.figures.palette import STRATEGIES, strategy_colours
from recspread.scenarios.report.blocks import Cell, Swatch
from recspread.scenarios.report.gallery import Gallery
from recspread.scenarios.result import Result
from recspread.scenarios.schema.scenario import ScenarioModel
from recspread.scenarios.schema.seeding import NONE

_STATE_NAMES = {
    "S": "susceptible (S)",
    "E": "exposed (E)",
    "I": "infectious (I)",
    "R": "recovered (R)",
    "Z": "immune (Z)",
}


@dataclass(frozen=True)
class Subject:
    result: Result
    gallery: Gallery

    @property
    def unit(self) -> str:
        return str(self.result.scenario["time"]["unit"])

    @property
    def clusters(self) -> int:
        """How many independent pieces of evidence the replicates are."""
        splits = int(self.result.manifest["splits"])
        return splits if splits > 1 else int(self.result.scenario["replicates"])

    @property
    def same_world(self) -> bool:
        """Only then may strategies be ranked."""
        return bool(self.result.scenario["seeding"]["affinity"] != "own")

    @property
    def history(self) -> str | None:
        """What becomes of users who already have an item. None without interactions."""
        has_interactions = {"path", "synthetic"} & set(self.result.scenario.get("data", {}))
        return str(self.result.scenario["seeding"]["history"]) if has_interactions else None

    @property
    def which_point(self) -> list[str]:
        """A paragraph for sections that can describe only one point of a sweep."""
        return ["This section describes the sweep's first point."] * (
            "points" in self.result.tables
        )

    @cached_property
    def model(self) -> ScenarioModel:
        return ScenarioModel.model_validate(self.result.scenario["model"])

    @property
    def only_adopts(self) -> bool:
        """Whether the states say no more than who has adopted."""
        return len(self.model.scheme.states) == 2 and not self.model.scheme.transitions

    @property
    def states(self) -> dict[str, str]:
        """What to call each state."""
        states = self.model.scheme.states
        if self.model.kind == "custom":
            return {state: state for state in states}
        if self.only_adopts:
            return {"S": "susceptible", "I": "adopted"}
        return {state: _STATE_NAMES.get(state, state) for state in states}

    @cached_property
    def strategies(self) -> list[str]:
        """By reach if they may be ranked, and otherwise as the scenario lists them."""
        rows = self.result.summary[self.result.summary["measure"] == "reach"]
        reach = rows.groupby("strategy", sort=False)["mean"].mean()  # A sweep has a row per point.
        if self.same_world:
            reach = reach.sort_values(ascending=False, kind="stable")
        return list(reach.index)

    @cached_property
    def colours(self) -> dict[str, str]:
        """Of the strategies that are drawn: no more than have a colour of their own."""
        drawn = [name for name in self.strategies if name != NONE][: len(STRATEGIES)]
        return strategy_colours(name for name in self.strategies if name in (*drawn, NONE))

    def drawn(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of those strategies, in their order."""
        return pd.concat([table[table["strategy"] == name] for name in self.colours])

    @property
    def left_out(self) -> str:
        """A sentence for captions, if some strategies are not drawn."""
        if len(self.colours) == len(self.strategies):
            return ""
        which = "with the largest reach" if self.same_world else "listed first"
        which += ", and the baseline" * (NONE in self.colours)
        return f" Of {len(self.strategies)} strategies, these are the {len(STRATEGIES)} {which}."

    def named(self, strategy: str) -> Cell:
        return Swatch(strategy, self.colours.get(strategy, ""))
