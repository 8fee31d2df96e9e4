"""Lists what takes part in a world's replicates, beside the launches."""

from recspread.runs.campaigns.cocoon_sample import cocoon_sample_of
from recspread.runs.campaigns.interventions import InterventionProcess
from recspread.runs.campaigns.replicate import Probe, Process
from recspread.runs.campaigns.rounds import rounds_of
from recspread.runs.campaigns.worlds import World


def processes_of(world: World, strategy: str) -> list[Process]:
    """Give the strategy's rounds, with its recommenders fitted, and then the interventions."""
    rounds = rounds_of(world, strategy)
    interventions = [InterventionProcess(action) for action in world.campaign.actions]
    return [rounds, *interventions] if rounds else [*interventions]


def probe_of(world: World) -> Probe | None:
    return cocoon_sample_of(world)
