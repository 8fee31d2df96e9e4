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
from recspread.runs.campaigns.hold_outs import holds_out
from recspread.runs.seeding.strategies import NOBODY, Chooser, Optimal, Ranking, Schedule
from recspread.runs.versions import versions
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.cocoon import Cocoon
from recspread.scenarios.schema.seeding import Seeding
from recspread.scenarios.schema.values import FROM_PYTHON, PRESENTATION_KEYS

DEFAULT_SPLITS = 10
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
        text = repr([settings, self.contagion.step, self.inputs.notes.hashes(), versions()])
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
        wanted = (self.seeding.splits or DEFAULT_SPLITS) if self.holds_out else 1
        return min(wanted, self.replicates)

    @property
    def clusters(self) -> int:
        """Count the independent pieces of evidence among the replicates."""
        return self.splits if self.splits > 1 else self.replicates
