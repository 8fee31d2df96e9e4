"""Campaigns for a series of scenarios, such as the points of a sweep."""

from recspread.scenarios.campaigns.campaign import Campaign
from recspread.scenarios.campaigns.planning import NEEDED
from recspread.scenarios.campaigns.worlds import first_campaign
from recspread.scenarios.inputs.data import Data
from recspread.scenarios.inputs.inputs import Inputs, inputs_key, load_inputs
from recspread.scenarios.progress import SILENT, Progress
from recspread.scenarios.readers import Reading
from recspread.scenarios.schema import Scenario

SHARED_BYTES = 500_000_000


class Planner:
    """Plans scenarios in turn. Those that follow each other with the same inputs share them."""

    def __init__(self, progress: Progress, shares_fits: bool) -> None:
        self.progress, self.shares_fits, self.reading = progress, shares_fits, Reading()
        self._key: str | None = None
        self._inputs: Inputs | None = None

    def plan(self, scenario: Scenario, data: Data | None = None) -> Campaign:
        scenario.require(*NEEDED)
        if self._inputs is None or inputs_key(scenario) != self._key:
            progress, self._inputs = SILENT if self._inputs else self.progress, None
            self._key, self._inputs = inputs_key(scenario), load_inputs(scenario, progress, data)
            self._inputs.memo.room = SHARED_BYTES * self.shares_fits
        campaign = first_campaign(scenario, self._inputs)
        for warning in campaign.inputs.reading.warnings:
            if warning not in self.reading.warnings:
                self.progress.warn(warning)
        self.reading.include(campaign.inputs.reading)
        return campaign
