"""Runs every strategy at every point of a scenario, and gives the verdict."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import pandas as pd

from recspread.analysis.columns import Columns, frame
from recspread.analysis.sensitivity import Sensitivity
from recspread.inputs.assembly import inputs_key
from recspread.inputs.data import Data
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.planner import SHARED_BYTES, Planner
from recspread.runs.caveats import caveats
from recspread.runs.scheduling.execution import Execution
from recspread.runs.scheduling.runner import Runner
from recspread.scenarios.loading import Loaded
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.replicates import USUAL_REPLICATES, AutoReplicates
from recspread.scenarios.sweeps import sharing_key
from recspread.studies.run.actual import actual_caveats
from recspread.studies.run.assumptions import Assumptions, free_sensitivity, sensitivities
from recspread.studies.run.budgets import BUDGET_KEYS, Returns, budgets_of
from recspread.studies.run.evidence import Evidence, gather, needs_resampling
from recspread.studies.run.findings import RunFindings
from recspread.studies.run.other_rates import replicates_for_sliders, slider_tables
from recspread.studies.run.picks import pick_table
from recspread.studies.run.precision import (
    Precision,
    auto_of,
    precision_of,
    splits_can_grow,
    with_replicates,
)
from recspread.studies.run.sweep import joined
from recspread.studies.run.tables import run_tables
from recspread.studies.run.verdict.answer import answer, threshold_ratio
from recspread.studies.run.verdict.budgets import budget_verdict
from recspread.studies.run.verdict.parts import asks_what_is_added
from recspread.studies.shared.findings import Conclusion


class _AtOnePoint(NamedTuple):
    tables: dict[str, Columns]
    findings: RunFindings
    precision: Precision | None
    returns: Returns | None


class _Aside(NamedTuple):
    sensitivity: Sensitivity | None
    picks: Columns | None


def carry_out(loaded: Loaded, execution: Execution, data: Data | None = None) -> Conclusion:
    """Run the scenario. ``data`` is the scenario's own, if that has been read already."""
    with loaded.origin.located(), execution.runner() as runner:
        auto = auto_of(loaded)
        shares_fits = len(loaded.points) > 1 or bool(auto) or loaded.scenario.keep_picks
        planner = Planner(execution.progress, shares_fits, parts_reach=True)
        first = planner.plan(loaded.points[0], data)
        runner.workers.prepare(first)
        if _has_sliders(loaded, first):  # They use the same fits.
            first.inputs.memo.room = SHARED_BYTES
        if auto:
            return _until_precise(loaded, auto, first, planner, runner)
        return _conclusion(loaded, _run(loaded, first, planner, runner), first, planner)


def _has_sliders(loaded: Loaded, first: Campaign) -> bool:
    return not loaded.swept and replicates_for_sliders(first) > 0


def _until_precise(
    loaded: Loaded, auto: AutoReplicates, asked: Campaign, planner: Planner, runner: Runner
) -> Conclusion:
    """Repeat the run with more replicates. The last is just what that number would have given."""
    replicates, grows = USUAL_REPLICATES, splits_can_grow(loaded, asked)
    while True:
        fixed = with_replicates(loaded, replicates, grows)
        first = planner.plan(fixed.points[0])
        found = _run(fixed, first, planner, runner, measures_precision=True)
        precision = Precision.worst(point.precision for point in found if point.precision)
        remark = precision.remark(auto, replicates)
        runner.progress.say(remark)
        needs_splits = not grows and precision.floor > auto.precision
        if precision.is_met(auto, replicates) or needs_splits or replicates == auto.most:
            break
        replicates = precision.next_count(auto, replicates)
    planner.notes.add(f"The number of replicates was chosen automatically. {remark}")
    conclusion = _conclusion(fixed, found, first, planner)
    findings = conclusion.findings
    if not precision.is_met(auto, replicates):
        missed = f"The run stopped at its cap. {remark} To go further, raise replicates.most."
        if needs_splits and first.seeding.split:
            missed = f"{remark} More replicates would not help: the noise is that of the data."
        elif needs_splits:
            splits = math.ceil(first.splits * (precision.margin / auto.precision) ** 2)
            missed = (
                f"{remark} More replicates would not help, as the noise is that of the "
                f"{first.splits:,} hold-outs. It takes about {splits:,} seeding.splits."
            )
        findings = findings.model_copy(update={"caveats": [missed, *findings.caveats]})
    return replace(conclusion, findings=findings, scenario=fixed.scenario.as_dict())


def _run(
    loaded: Loaded,
    first: Campaign,
    planner: Planner,
    runner: Runner,
    measures_precision: bool = False,
) -> list[_AtOnePoint]:
    """Run all points. The first has been planned already."""
    points, progress, families = loaded.points, runner.progress, _families(loaded.points)
    asides: deque[_Aside] = deque()

    def groups() -> Iterator[list[Campaign]]:
        for at, *others in families:
            head = planner.plan(points[at]) if at else first
            for group in planner.groups(head, [points[other] for other in others]):
                asides.extend(_asides(group, planner, runner))
                yield group

    doubted = Assumptions.of(first)
    cascades = (first.cascades + (doubted.cascades if doubted else 0)) * (
        1 + needs_resampling(first)
    )
    total = sum(cascades // first.replicates * point.replicate_count for point in points)
    runner.resumed = runner.checked = 0
    with progress.stage("Simulating", total, "cascades"):
        found = {
            at: _at_one_point(evidence, asides.popleft(), loaded, measures_precision)
            for at, evidence in zip(chain(*families), gather(groups(), runner), strict=True)
        }
    if runner.resumed:
        progress.say(f"{runner.resumed:,} of them were saved by an earlier run.")
    if runner.checked:
        progress.say(f"SimPy followed {runner.checked:,} of them, and confirmed the solver.")
    return [found[at] for at in sorted(found)]


def _asides(group: list[Campaign], planner: Planner, runner: Runner) -> list[_Aside]:
    """Do what a group's points need beside their own runs, while their inputs are at hand."""
    doubted = [one for campaign in group if (one := Assumptions.of(campaign))]
    tried = sensitivities(doubted, runner) if doubted else [None] * len(group)
    picks = [
        pick_table(own, planner.inputs) if own.scenario.keep_picks and own.contestants else None
        for own in group
    ]
    return [*map(_Aside, tried, picks)]


def _families(points: list[Scenario]) -> list[list[int]]:
    """Gather the points that may share solutions. Those with the same inputs come side by side."""
    by_key, by_inputs = defaultdict(list), defaultdict(list)
    for at, point in enumerate(points):
        by_key[sharing_key(point)].append(at)
    for family in by_key.values():
        by_inputs[inputs_key(points[family[0]])].append(family)
    return [*chain(*by_inputs.values())]


def _at_one_point(
    evidence: Evidence, aside: _Aside, loaded: Loaded, measures_precision: bool
) -> _AtOnePoint:
    outcome, tables, tried = evidence.outcome, run_tables(evidence), aside.sensitivity
    campaign, scheme = outcome.campaign, outcome.contagion.scheme
    if tried := tried or free_sensitivity(outcome):
        tables["sensitivity"] = tried.table()
    if aside.picks:
        tables["picks"] = aside.picks
    verdict, winner = answer(evidence, tables, tried)
    misses = (
        actual_caveats(tables["actual"], campaign.contagion.horizon) if "actual" in tables else []
    )
    findings = RunFindings(
        verdict=verdict,
        winner=winner,
        clipped_share=outcome.clipped_share,
        caveats=[*misses, *caveats(outcome)],
        sending=scheme.senders[0] if scheme.transitions else None,
        shows_parts=asks_what_is_added(campaign),
        shows_sensitivity=bool(tried and (campaign.has_real_interactions or tried.reversals())),
        **campaign.facts,
    )
    if (ratio := threshold_ratio(campaign)) is not None:
        findings = findings.model_copy(update={"threshold_ratio": ratio})
    precision = precision_of(evidence, tables) if measures_precision else None
    has_budgets = campaign.seeding.value is not None or set(loaded.swept) & set(BUDGET_KEYS)
    return _AtOnePoint(tables, findings, precision, Returns.of(evidence) if has_budgets else None)


def _conclusion(
    loaded: Loaded, found: list[_AtOnePoint], first: Campaign, planner: Planner
) -> Conclusion:
    columns, findings, *_ = found[0]
    if loaded.swept:
        points = [(point.tables, point.findings) for point in found]
        tables, findings = joined(loaded.swept, points, first.facts)
    else:
        tables = {name: frame(columns.pop(name)) for name in list(columns)}
    returns = [point.returns for point in found if point.returns]
    if len(returns) == len(found):
        swept = tables["points"][list(loaded.swept)] if loaded.swept else pd.DataFrame(index=[0])
        tables["budgets"] = budgets_of(returns, swept)
        verdict = " ".join([findings.verdict, *budget_verdict(returns, swept)])
        findings = findings.model_copy(update={"verdict": verdict})
    if "picks" in tables:
        findings = findings.model_copy(update={"has_picks": True})
    page_work = partial(slider_tables, first) if _has_sliders(loaded, first) else None
    conclusion = Conclusion.on(first.inputs, findings, tables, planner.notes)
    return replace(conclusion, page_work=page_work)
