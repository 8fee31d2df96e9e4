"""The study of cascades: those of the scenario's log, or else those that it simulates."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from recspread.common.errors import InputError, KeyedError, about, some
from recspread.common.progress import Progress
from recspread.common.tables import Tables
from recspread.engine.ids import in_order
from recspread.engine.network import without_edges
from recspread.inputs.assembly import Inputs, load_inputs
from recspread.inputs.observed import Observed, load_observed, read_logs
from recspread.inputs.readers import InputNotes
from recspread.inputs.readers.logs import SIMULATED_LOG
from recspread.inputs.readers.numbers import NotNumbersError, attribute_numbers
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.planner import Planner
from recspread.runs.caveats import caveats
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.loading import Loaded
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.cascades import Cascades
from recspread.scenarios.schema.sources import NetworkSource
from recspread.studies.cascades import verdict as wording
from recspread.studies.cascades.findings import CascadeFindings
from recspread.studies.cascades.statistics.events import simulated_history
from recspread.studies.cascades.statistics.history import History
from recspread.studies.cascades.statistics.measure import Measured, measure
from recspread.studies.cascades.statistics.traits import Traits, as_predictor, usual_traits
from recspread.studies.shared.findings import Conclusion

MOST_RUNS = 1_000_000
MOST_EVENTS = 20_000_000


@dataclass(frozen=True)
class _Material:
    inputs: Inputs
    traits: Traits
    histories: dict[str, History]
    design: wording.Design
    facts: Mapping[str, Any]
    caveats: list[str] = field(default_factory=list)


def carry_out(loaded: Loaded, execution: Execution) -> Conclusion:
    scenario, progress = loaded.scenario, execution.progress
    settings = scenario.cascades or Cascades()
    with loaded.origin.located():
        loaded.refuse_sweep()
        material = (
            _observed(scenario, progress) if scenario.log else _simulated(scenario, execution)
        )
    with progress.stage("Measuring cascades"):
        found = {
            name: measure(history, material.traits, settings.window or math.inf, settings.sensors)
            for name, history in material.histories.items()
        }
    tables = {
        table: pd.concat({name: part.tables[table] for name, part in found.items()})
        .droplevel(1)
        .reset_index(names="strategy")
        for table in next(iter(found.values())).tables
    }
    remarks = [
        *_limits(scenario, [*found.values()]),
        *wording.other_tails(found),
        *wording.gaps(tables),
        *material.caveats,
    ]
    findings = CascadeFindings(
        verdict=wording.verdict(tables, found, material.design),
        simulated=material.design.is_simulated,
        caveats=remarks,
        overview=wording.overview(tables, found),
        evidence=next(iter(found.values())).evidence,
        **material.facts,
    )
    return Conclusion.on(material.inputs, findings, tables)


def _observed(scenario: Scenario, progress: Progress) -> _Material:
    inputs = load_inputs(scenario if scenario.network else _without_friends(scenario), progress)
    with progress.stage("Reading the log"):
        log = _until(scenario.time.end, load_observed(scenario, inputs))
    inputs, runs = log.inputs, pd.DataFrame({"item": log.items, "replicate": 0})
    as_runs = {"item": "run"}
    exposures = None if log.exposures is None else log.exposures.rename(columns=as_runs)
    history = History(inputs.network, runs, log.adoptions.rename(columns=as_runs), exposures)
    traits, facts = _traits(scenario, inputs, list(log.items)), {"items": list(log.items)}
    design = wording.Design(is_simulated=SIMULATED_LOG in inputs.notes.warnings)
    return _Material(inputs, traits, {"observed": history}, design, facts, inputs.notes.warnings)


def _until(horizon: float, log: Observed) -> Observed:
    adoptions, exposures = log.adoptions, log.exposures
    if not (is_seen := adoptions["time"] <= horizon).any():
        raise KeyedError("time.horizon", "The whole log comes after this. Set a later one, or end.")
    if not is_seen.all():
        log.inputs.notes.warn(f"Adoptions after the horizon, left out: {(~is_seen).sum():,}.")
    if exposures is not None:
        exposures = exposures[exposures["time"] <= horizon].reset_index(drop=True)
    return replace(log, adoptions=adoptions[is_seen].reset_index(drop=True), exposures=exposures)


def _without_friends(scenario: Scenario) -> Scenario:
    """With a network of everyone in the log, and no edges."""
    rows = pd.concat(read_logs(scenario, notes := InputNotes(), with_senders=True))
    if "source" not in rows:
        reason = "This key is needed, as the log has no sources or exposures."
        raise KeyedError("network", " ".join([reason, *notes.warnings]))
    network = without_edges(in_order(rows["user"], rows["source"].dropna()))
    return scenario.model_copy(update={"network": NetworkSource(graph=network)})


def _simulated(scenario: Scenario, execution: Execution) -> _Material:
    planner = Planner(execution.progress, shares_fits=True)
    campaign = planner.plan(scenario)
    if campaign.inputs.rebuild and campaign.splits > 1:  # Friends are counted on one network.
        seeding = campaign.seeding.model_copy(update={"splits": 1})
        campaign = planner.plan(scenario.model_copy(update={"seeding": seeding}))
    inputs, scheme = campaign.inputs, campaign.contagion.scheme
    traits = _traits(scenario, inputs, campaign.contagion.item_ids)
    tables, remarks = _with_every_event(campaign, execution)
    histories = {}
    for name in tables["events"]["strategy"].unique():
        own = {key: table[table["strategy"] == name] for key, table in tables.items()}
        logs = own["runs"], own["events"], own.get("exposures")
        if len((history := simulated_history(inputs.network, scheme, *logs)).adoptions):
            histories[name] = history
    if not histories:
        raise InputError("Nobody adopted, so there are no cascades. Show the item to more users.")
    if barren := [name for name in campaign.strategies if name not in histories]:
        remarks.append(f"Nobody adopted under {some(barren)}.")
    if scheme.has_second_chances and campaign.contagion.transitions:
        remarks.append("Users can adopt again in this model. Cascades are of first adoptions.")
    design = wording.Design(
        is_simulated=True,
        replicates=campaign.scenario.replicates,
        clusters=campaign.clusters,
        same_world=campaign.seeding.affinity != "own",
    )
    return _Material(inputs, traits, histories, design, campaign.facts, remarks)


def _with_every_event(campaign: Campaign, execution: Execution) -> tuple[Tables, list[str]]:
    """A hundredth and a tenth of the replicates go first, to find out early if all would fit."""
    wanted = campaign.scenario.replicates
    if campaign.cascades > MOST_RUNS:
        raise KeyedError("replicates", f"Strategies × items × replicates is over {MOST_RUNS:,}.")
    stages = [count for count in (wanted // 100, wanted // 10, wanted) if count]
    total = campaign.cascades // wanted * sum(stages)
    with execution.runner() as runner:
        runner.workers.prepare(campaign.contagion)
        with execution.progress.stage("Simulating", total, "runs"):
            for count in stages:
                keys = {"replicates": count, "keep_events": count}
                stage = replace(campaign, scenario=campaign.scenario.model_copy(update=keys))
                (outcome,) = runner.outcomes([stage])
                tables = {"runs": outcome.run_table(), **outcome.kept_tables()}
                kept = len(tables["events"]) + len(tables.get("exposures", ()))
                if kept * wanted > MOST_EVENTS * count:
                    raise KeyedError(
                        "replicates",
                        f"These would give about {kept * wanted // count:,} events and exposures, "
                        f"and at most {MOST_EVENTS:,} can be studied. "
                        "Use fewer replicates or items.",
                    )
    return tables, caveats(outcome)


def _traits(scenario: Scenario, inputs: Inputs, items: list[str]) -> Traits:
    settings = scenario.cascades or Cascades()
    known = inputs.data.interactions.item_attributes if inputs.data else pd.DataFrame()

    def columns(names: list[str]) -> pd.DataFrame:
        found = (inputs.attribute(name, "item").reindex(items) for name in names)
        return pd.DataFrame({f"item.{values.name}": values for values in found}, pd.Index(items))

    with about("cascades.categories" if settings.categories else "group_by"):
        grouped = [name for name in scenario.group_by if name.lower().startswith("item.")]
        named = columns(settings.categories or grouped)
    everything = columns([f"item.{name}" for name in known])
    for name in everything.columns.drop([*named.columns, "item.name"], errors="ignore"):
        try:
            everything[name] = _numbers_or_words(everything[name])
        except InputError as error:
            inputs.notes.warn(f"{error} Until then it is no predictor.")
    categories, predictors = usual_traits(everything, list(named.columns))
    with about("cascades.predictors"):
        numbers = columns(predictors if settings.predictors is None else settings.predictors)
        for name in numbers.columns:
            numbers[name] = as_predictor(_numbers_or_words(numbers[name]))
    if settings.categories is not None:
        categories = list(named.columns) if settings.categories else []
    return Traits(columns(categories), numbers)


def _numbers_or_words(values: pd.Series) -> pd.Series:
    try:
        return attribute_numbers(values, name := str(values.name)).rename(name)
    except NotNumbersError:
        return values


def _limits(scenario: Scenario, found: list[Measured]) -> Iterator[str]:
    if found[0].evidence == "friends":
        yield (
            "The log does not say who passed an item on, so each adopter is linked to the friend "
            "who adopted last before them. Friends may also adopt alike because they are alike."
        )
    if found[0].evidence != "exposures":
        cure = "Give one as log.exposures." if scenario.log else "Add: --set keep_exposures=true"
        yield (
            "Collisions, repeats and success rates cannot be computed without an exposure log. "
            + cure
        )
    if impossible := sum(part.impossible for part in found):
        yield f"Links left out because the sender had not adopted first: {impossible:,}."
    if scenario.network is None:
        yield "Adoption by the number of adopting friends cannot be computed without a network."
