"""A campaign is a scenario with its inputs read and every name in it resolved."""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from recspread.analysis.grid import Grid
from recspread.analysis.groups import Groups
from recspread.common.errors import KeyedError
from recspread.common.units import as_fraction
from recspread.engine.contagion import Contagion
from recspread.engine.model import Item
from recspread.inputs.assembly import Inputs
from recspread.runs.campaigns.actions import Action
from recspread.runs.campaigns.hold_outs import DEFAULT_SPLITS, holds_out
from recspread.runs.seeding.strategies import (
    NOBODY,
    Chooser,
    Optimal,
    Ranking,
    Schedule,
    score_tables,
)
from recspread.runs.versions import versions
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.cocoon import Cocoon
from recspread.scenarios.schema.seeding import Seeding
from recspread.scenarios.schema.values import FROM_PYTHON, PRESENTATION_KEYS

MOST_ROUNDS = 100_000
COCOON_POINTS = 60


class CampaignFacts(TypedDict):
    """Holds what the findings of every study that simulates have in common."""

    items: list[str]
    states: list[str]
    splits: int
    ceilings: list[str]
    baseline: str | None


@dataclass(frozen=True)
class Campaign:
    scenario: Scenario
    seeding: Seeding
    inputs: Inputs
    contagion: Contagion
    strategies: dict[str, Chooser]
    budget: int | None
    receptiveness: NDArray[np.float64] | None
    actions: list[Action]
    groups: Groups
    cocoon: Cocoon | None = None
    parts_reach: bool = False
    """Also find who would have adopted without the campaign."""
    is_resampled: bool = False
    """Under a split in time, each of several worlds leaves out some of the later adopters."""

    @property
    def users(self) -> int:
        return len(self.inputs.network.users)

    @property
    def replicates(self) -> int:
        return self.scenario.replicate_count

    @property
    def grid(self) -> Grid:
        return Grid(self.scenario.time.bin_widths, self.scenario.time.end)

    @property
    def cascades(self) -> int:
        return len(self.strategies) * len(self.contagion.items) * self.replicates

    @cached_property
    def fingerprint(self) -> str | None:
        """Hash all that the outcome depends on. Return None if that includes the user's code."""
        for strategy in self.strategies.values():
            if isinstance(strategy, Ranking | Schedule) and strategy.is_foreign:
                return None
        settings = self.scenario.as_dict() | dict.fromkeys([*PRESENTATION_KEYS, "sweep"])
        own = self.contagion.step, list(self.strategies), self.parts_reach, self.is_resampled
        text = repr([settings, own, self.inputs.notes.hashes(), versions()])
        return None if FROM_PYTHON in text else hashlib.sha256(text.encode()).hexdigest()

    @property
    def facts(self) -> CampaignFacts:
        return CampaignFacts(
            items=self.contagion.item_ids,
            states=self.contagion.scheme.states,
            splits=self.splits,
            ceilings=self.ceilings,
            baseline=self.baseline,
        )

    @property
    def ceilings(self) -> list[str]:
        """List the names of the strategies that are optimal."""
        return [name for name, kind in self.strategies.items() if isinstance(kind, Optimal)]

    @property
    def baseline(self) -> str | None:
        """Return the name of the strategy that shows nothing, if there is one."""
        return next((name for name, kind in self.strategies.items() if kind is NOBODY), None)

    @property
    def contestants(self) -> list[str]:
        """List the strategies that could be launched, which are neither ceilings nor nothing."""
        strategies = self.strategies.items()
        return [name for name, own in strategies if own is not NOBODY and name not in self.ceilings]

    @property
    def has_real_interactions(self) -> bool:
        return self.inputs.past is not None and self.inputs.past.tastes is None

    @property
    def has_fitted_rates(self) -> bool:
        """Say whether a fit left the rates, and they have not been changed to ones it rules out."""
        estimated, rate = self.scenario.estimated, self.contagion.model.beta0
        if estimated is None or rate is None:
            return estimated is not None
        return estimated.low <= rate <= (math.inf if estimated.high is None else estimated.high)

    @property
    def has_arbitrary_scale(self) -> bool:
        """Say whether real data lends its authority to counts that it cannot support."""
        knows_takers = self.seeding.take_up is not None
        return self.has_real_interactions and not (knows_takers and self.has_fitted_rates)

    @property
    def is_steered(self) -> bool:
        """Say whether processes act during its replicates."""
        return bool(self.actions or self.seeding.rounds)

    @property
    def spreads_anyway(self) -> bool:
        """Say whether anyone could adopt if no strategy showed them anything."""
        rules = self.scenario.interventions
        may_be_seeded = any(rule.seed or rule.process for rule in rules)
        return self.contagion.needs_no_seed or self.seeding.history == "spreading" or may_be_seeded

    @property
    def counts_anyway(self) -> bool:
        """Say whether each replicate is run again without the campaign."""
        return self.parts_reach and self.spreads_anyway and not self.is_steered

    @property
    def has_parts(self) -> bool:
        """Say whether it is known who would have adopted anyway."""
        return self.counts_anyway or (self.parts_reach and not self.spreads_anyway)

    @property
    def together(self) -> list[list[Item]]:
        """Return the items, in groups that one job must run side by side."""
        is_linked = (
            any(action.links_items for action in self.actions)
            or self.seeding.rounds is not None
            or self.cocoon is not None
        )
        return [self.contagion.items] if is_linked else self.contagion.queues()

    @cached_property
    def round_times(self) -> NDArray[np.float64]:
        rounds, horizon = self.seeding.rounds, self.contagion.horizon
        assert rounds is not None
        every, last = as_fraction(rounds.every), min(horizon, rounds.last)
        if last / every > MOST_ROUNDS:
            raise KeyedError("rounds", f"This is over the limit of {MOST_ROUNDS:,} rounds.")
        times = np.arange(last // every + 2) * float(every.numerator) / float(every.denominator)
        return np.asarray(times[(times <= last) & (times < horizon)])

    @property
    def cocoon_times(self) -> NDArray[np.float64]:
        """Return the ends of the finest bins, or of every so many of them, and the horizon."""
        edges = self.grid.edges(self.grid.finest)
        stride = math.ceil((len(edges) - 1) / COCOON_POINTS)
        return np.append(edges[:-1:stride], edges[-1])

    @property
    def always_accepts(self) -> bool:
        return self.seeding.accept == "always"

    @property
    def holds_out(self) -> bool:
        """Say whether the world is made of held-out interactions."""
        return holds_out(self.scenario, self.inputs)

    @property
    def splits(self) -> int:
        if not self.holds_out or (self.seeding.split and not self.is_resampled):
            return 1
        exported = [len(table.folds) for table in score_tables(self.strategies) if table.folds]
        return min(self.seeding.splits or min(exported, default=DEFAULT_SPLITS), self.replicates)

    @property
    def clusters(self) -> int:
        """Count the independent pieces of evidence among the replicates."""
        return self.splits if self.splits > 1 else self.replicates
