"""Works out what a scenario would run, without running it."""

from dataclasses import dataclass, field, replace

import pandas as pd

from recspread.common.progress import Progress
from recspread.engine import chance
from recspread.engine.structure import Structure, describe
from recspread.inputs.assembly import load_inputs
from recspread.inputs.data import Data, load_data
from recspread.inputs.readers import InputNotes
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.launches import Launch, launches
from recspread.runs.campaigns.leaks import refuse_leaks
from recspread.runs.campaigns.planning import NEEDED, plan_campaign
from recspread.runs.campaigns.rounds import FittedRounds, Platform, rounds_of
from recspread.runs.campaigns.worlds import world_of
from recspread.runs.scheduling.outcome import Outcome
from recspread.runs.seeding.audiences import Audience
from recspread.scenarios.loading import Loaded


@dataclass
class Preview:
    """Each part is None if the scenario lacks the sections for it."""

    notes: InputNotes
    points: int
    data: Data | None = None
    structure: Structure | None = None
    campaign: Campaign | None = None
    seeds: pd.DataFrame | None = None
    """This has each strategy's eligible, shown and expected seeds per item, on the first split."""
    missing: list[str] = field(default_factory=list)
    """These are the further keys that `run` would need."""


def preview(loaded: Loaded, progress: Progress) -> Preview:
    """Load and plan a scenario, or a sweep's first point, as far as its sections allow."""
    scenario, found = loaded.scenario, Preview(InputNotes(), len(loaded.points))
    found.missing = scenario.lacks(*NEEDED)
    with loaded.origin.located():
        if scenario.network is None and scenario.data is not None:
            found.data = load_data(scenario.data, scenario.seed, progress)
            found.notes = found.data.notes
            return found
        scenario.require("network")
        inputs = load_inputs(scenario, progress)
        found.notes, found.data = inputs.notes, inputs.past
        with progress.stage("Measuring the network"):
            found.structure = describe(inputs.network)
        if scenario.model and scenario.seeding:
            found.campaign = plan_campaign(scenario, inputs)
            found.notes = found.campaign.inputs.notes
            Outcome(found.campaign)  # This refuses a run that would be too large.
            with progress.stage("Choosing seeds"):
                refuse_leaks(found.campaign)
                found.seeds = _expected_seeds(found.campaign)
            if scenario.seeding.rounds:
                count = len(found.campaign.round_times)
                found.notes.add(f"The seeds above are of the first of {count:,} rounds.")
            elif found.seeds["seeds"].max() == 0 and not found.campaign.contagion.needs_no_seed:
                found.notes.warn("No seeds are expected, so a run cannot separate strategies.")
    return found


def _expected_seeds(campaign: Campaign) -> pd.DataFrame:
    world, rows = world_of(campaign, 0), []
    for strategy in campaign.strategies:
        rounds = rounds_of(world, strategy)
        for group in launches(world, strategy):
            if rounds:
                group = _first_round(campaign, rounds, group)
            for launch in group:
                shown = launch.audience.chances(campaign.users)
                seeds = launch.seed_chances(campaign.contagion, campaign.always_accepts).sum()
                rows.append((strategy, campaign.users - len(launch.history), shown.sum(), seeds))
    table = pd.DataFrame(rows, columns=["strategy", "eligible", "shown", "seeds"])
    return table.groupby("strategy", sort=False).mean()


def _first_round(campaign: Campaign, rounds: FittedRounds, group: list[Launch]) -> list[Launch]:
    key = chance.keys(campaign.scenario.seed, 0)[0]
    items, users, _ = Platform(rounds, group, campaign.contagion, key).show(0)
    return [replace(part, audience=Audience(users[items == at])) for at, part in enumerate(group)]
