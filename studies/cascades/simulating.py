"""Simulates a scenario with every event kept, as the material for a study of cascades."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from recspread.analysis.columns import frame
from recspread.common.errors import InputError, KeyedError, some
from recspread.common.progress import Progress
from recspread.common.tables import Tables
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.planner import Planner
from recspread.runs.caveats import caveats
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.schema import Scenario
from recspread.studies.cascades.item_traits import read_traits
from recspread.studies.cascades.material import Design, Material
from recspread.studies.cascades.statistics.events import simulated_history
from recspread.studies.cascades.statistics.history import History

MOST_RUNS = 1_000_000
MOST_EVENTS = 20_000_000


def simulated_material(scenario: Scenario, execution: Execution) -> Material:
    """Run every replicate, and give a history for each strategy under which someone adopted."""
    campaign = _plan_on_one_network(scenario, execution.progress)
    traits = read_traits(scenario, campaign.inputs, campaign.contagion.item_ids)
    tables, run_caveats = _run_keeping_every_event(campaign, execution)
    histories = _histories_by_strategy(campaign, tables)
    design = Design(
        is_simulated=True,
        replicates=campaign.replicates,
        clusters=campaign.clusters,
        same_world=campaign.seeding.affinity != "own",
    )
    all_caveats = [*run_caveats, *_history_caveats(campaign, histories)]
    return Material(campaign.inputs, traits, histories, design, campaign.facts, all_caveats)


def _plan_on_one_network(scenario: Scenario, progress: Progress) -> Campaign:
    """Keep to one hold-out if each would have its own network, since friends are counted on one."""
    planner = Planner(progress, shares_fits=True)
    campaign = planner.plan(scenario)
    if campaign.inputs.rebuild and campaign.splits > 1:
        seeding = campaign.seeding.model_copy(update={"splits": 1})
        return planner.plan(scenario.model_copy(update={"seeding": seeding}))
    return campaign


def _run_keeping_every_event(campaign: Campaign, execution: Execution) -> tuple[Tables, list[str]]:
    """Give the tables and caveats of a run.

    A hundredth and a tenth of the replicates go first, to find out early if all would fit.
    """
    wanted = campaign.replicates
    if campaign.cascades > MOST_RUNS:
        raise KeyedError("replicates", f"Strategies × items × replicates is over {MOST_RUNS:,}.")
    stages = [replicates for replicates in (wanted // 100, wanted // 10, wanted) if replicates]
    total_runs = campaign.cascades // wanted * sum(stages)
    with execution.runner() as runner:
        runner.workers.prepare(campaign)
        with execution.progress.stage("Simulating", total_runs, "runs"):
            for replicates in stages:
                keys = {"replicates": replicates, "keep_events": replicates}
                stage = replace(campaign, scenario=campaign.scenario.model_copy(update=keys))
                (outcome,) = runner.outcomes([stage])
                found = {"runs": outcome.run_table(), **outcome.kept_tables()}
                tables = {name: frame(columns) for name, columns in found.items()}
                _refuse_too_many_events(tables, replicates, wanted)
    return tables, caveats(outcome)


def _refuse_too_many_events(tables: Tables, replicates_run: int, replicates_wanted: int) -> None:
    kept = len(tables["events"]) + len(tables.get("exposures", ()))
    if kept * replicates_wanted > MOST_EVENTS * replicates_run:
        expected = kept * replicates_wanted // replicates_run
        raise KeyedError(
            "replicates",
            f"These would give about {expected:,} events and exposures, "
            f"and at most {MOST_EVENTS:,} can be studied. Use fewer replicates or items.",
        )


def _histories_by_strategy(campaign: Campaign, tables: Tables) -> dict[str, History]:
    network, scheme = campaign.inputs.network, campaign.contagion.scheme
    histories = {}
    for strategy in tables["events"]["strategy"].unique():
        own = {name: table[table["strategy"] == strategy] for name, table in tables.items()}
        history = simulated_history(
            network, scheme, own["runs"], own["events"], own.get("exposures")
        )
        if len(history.adoptions):
            histories[strategy] = history
    if not histories:
        raise InputError("Nobody adopted, so there are no cascades. Show the item to more users.")
    return histories


def _history_caveats(campaign: Campaign, histories: Mapping[str, History]) -> Iterator[str]:
    without_adopters = [name for name in campaign.strategies if name not in histories]
    if without_adopters:
        yield f"Nobody adopted under {some(without_adopters)}."
    if campaign.contagion.scheme.has_second_chances and campaign.contagion.transitions:
        yield "Users can adopt again in this model. Cascades are of first adoptions."
