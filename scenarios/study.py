"""From a scenario to a result: the main job."""

from recspread.analysis.verdict import verdict
from recspread.scenarios.campaign import NEEDED, Campaign, plan_campaign
from recspread.scenarios.inputs import load_inputs
from recspread.scenarios.loading import Origin
from recspread.scenarios.outcome import Outcome
from recspread.scenarios.progress import Progress
from recspread.scenarios.result import Result, result_of
from recspread.scenarios.runner import simulate
from recspread.scenarios.schema import Scenario


def prepare(scenario: Scenario, progress: Progress) -> Campaign:
    scenario.require(*NEEDED)
    campaign = plan_campaign(scenario, load_inputs(scenario, progress))
    for warning in campaign.inputs.reading.warnings:
        progress.warn(warning)
    return campaign


def run_scenario(
    scenario: Scenario, origin: Origin, threads: int | None, progress: Progress
) -> Result:
    with origin.located():
        campaign = prepare(scenario, progress)
        (outcome,) = simulate(campaign, [campaign.contagion], threads, progress)
    with progress.stage("Making the tables"):
        tables = outcome.tables()
    answer = verdict(
        tables["summary"],
        tables["comparison"],
        users=campaign.users,
        within_reach=outcome.within_reach,
        noise=noise_of(campaign),
        same_world=campaign.seeding.affinity != "own",
    )
    findings = {"command": "run", "verdict": answer, "caveats": caveats(outcome)}
    return result_of(campaign, origin.name, tables, **findings, clipped_share=outcome.clipped_share)


def noise_of(campaign: Campaign) -> str:
    replicates = f"{campaign.scenario.replicates:,} replicates"
    return (
        f"{replicates} on {campaign.splits} hold-out splits" if campaign.splits > 1 else replicates
    )


def caveats(outcome: Outcome) -> list[str]:
    """What a reader must know before trusting the verdict."""
    campaign, sentences = outcome.campaign, []
    if (log := campaign.inputs.log) and log.tastes:
        sentences.append("The data is synthetic, so these figures describe no real platform.")
    if campaign.holds_out:
        sentences.append(
            "Affinities come from held-out interactions, so reach compares strategies and is no "
            "forecast."
        )
        if campaign.splits == 1:
            sentences.append("With one hold-out, the intervals leave out the noise of the split.")
    if outcome.clipped_share:
        sentences.append(
            f"On {outcome.clipped_share:.1%} of edges, hazard × step exceeds 1 and was clipped."
        )
    return sentences + campaign.inputs.reading.warnings
