"""Plans campaigns for a series of scenarios, such as the points of a sweep."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from recspread.common.progress import SILENT, Progress
from recspread.inputs.assembly import Inputs, inputs_key, load_inputs
from recspread.inputs.data import Data
from recspread.inputs.readers import InputNotes
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.leaks import refuse_leaks
from recspread.runs.campaigns.planning import NEEDED, plan_campaign, plan_like
from recspread.runs.campaigns.sharing import can_share, within_memory
from recspread.scenarios.schema import Scenario

SHARED_BYTES = 500_000_000


class Planner:
    """Plans scenarios in turn. Those that follow each other with the same inputs share them."""

    def __init__(self, progress: Progress, shares_fits: bool, parts_reach: bool = False) -> None:
        self.parts_reach = parts_reach
        self.progress, self.shares_fits, self.notes = progress, shares_fits, InputNotes()
        self._key: str | None = None
        self._inputs: Inputs | None = None

    def plan(self, scenario: Scenario, data: Data | None = None) -> Campaign:
        scenario.require(*NEEDED)
        if self._inputs is None or inputs_key(scenario) != self._key:
            progress = SILENT if self._inputs else self.progress  # Only the first load is shown.
            self._inputs = None  # The next inputs need the memory.
            self._key = inputs_key(scenario)
            self._inputs = load_inputs(scenario, progress, data)
            # Real data is run again under other assumptions, with the same fits.
            is_real = self._inputs.past is not None and self._inputs.past.tastes is None
            self._inputs.memo.room = SHARED_BYTES if self.shares_fits or is_real else 0
        campaign = plan_campaign(scenario, self._inputs)
        refuse_leaks(campaign)
        return self._noted(replace(campaign, parts_reach=self.parts_reach))

    @property
    def inputs(self) -> Inputs:
        """Return the last scenario's inputs, before any hold-out."""
        assert self._inputs is not None
        return self._inputs

    def groups(self, first: Campaign, others: Sequence[Scenario]) -> Iterator[list[Campaign]]:
        """Plan scenarios that have a campaign's `sharing_key`, in groups that share solutions."""
        if others and can_share(first):
            alike = (self._noted(plan_like(first, scenario)) for scenario in others)
            return within_memory(chain([first], alike))
        return ([campaign] for campaign in chain([first], map(self.plan, others)))

    def _noted(self, campaign: Campaign) -> Campaign:
        for warning in campaign.inputs.notes.warnings:
            if warning not in self.notes.warnings:
                self.progress.warn(warning)
        self.notes.include(campaign.inputs.notes)
        return campaign
