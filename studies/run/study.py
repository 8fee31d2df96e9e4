"""Runs every strategy at every point of a scenario, and gives the verdict."""

from collections import defaultdict
from itertools import chain

from recspread.analysis.columns import frame
from recspread.inputs.assembly import inputs_key
from recspread.inputs.data import Data
from recspread.runs.campaigns.planner import Planner
from recspread.runs.caveats import caveats
from recspread.runs.scheduling.execution import Execution
from recspread.runs.scheduling.outcome import Outcome
from recspread.scenarios.loading import Loaded
from recspread.scenarios.schema import Scenario
from recspread.scenarios.sweeps import sharing_key
from recspread.studies.run.findings import RunFindings
from recspread.studies.run.sweep import AtOnePoint, joined
from recspread.studies.run.tables import run_tables
from recspread.studies.run.verdict.answer import answer, threshold_ratio
from recspread.studies.shared.findings import Conclusion


def carry_out(loaded: Loaded, execution: Execution, data: Data | None = None) -> Conclusion:
    """Run the scenario. ``data`` is the scenario's own, if that has been read already."""
    progress, points = execution.progress, loaded.points
    planner = Planner(progress, shares_fits=len(points) > 1)
    families = _families(points)
    found: dict[int, AtOnePoint] = {}
    with loaded.origin.located(), execution.runner() as runner:
        first = planner.plan(points[0], data)
        runner.workers.prepare(first.contagion)
        total = sum(first.cascades * point.replicates // points[0].replicates for point in points)
        groups = chain.from_iterable(
            planner.groups(planner.plan(points[at]) if at else first, [points[i] for i in others])
            for at, *others in families
        )
        with progress.stage("Simulating", total, "cascades"):
            for at, outcome in zip(chain(*families), runner.shared_outcomes(groups), strict=True):
                found[at] = _at_one_point(outcome)
    if runner.resumed:
        progress.say(f"{runner.resumed:,} of them were saved by an earlier run.")
    if runner.checked:
        progress.say(f"SimPy followed {runner.checked:,} of them, and confirmed the solver.")
    if loaded.swept:
        tables, findings = joined(loaded.swept, [found[at] for at in sorted(found)], first.facts)
    else:
        columns, findings = found.pop(0)
        tables = {name: frame(columns.pop(name)) for name in list(columns)}
    return Conclusion.on(first.inputs, findings, tables, planner.notes)


def _families(points: list[Scenario]) -> list[list[int]]:
    """Gather the points that may share solutions. Those with the same inputs come side by side."""
    by_key, by_inputs = defaultdict(list), defaultdict(list)
    for at, point in enumerate(points):
        by_key[sharing_key(point)].append(at)
    for family in by_key.values():
        by_inputs[inputs_key(points[family[0]])].append(family)
    return [*chain(*by_inputs.values())]


def _at_one_point(outcome: Outcome) -> AtOnePoint:
    campaign, tables, scheme = outcome.campaign, run_tables(outcome), outcome.contagion.scheme
    verdict, winner = answer(outcome, tables)
    findings = RunFindings(
        verdict=verdict,
        winner=winner,
        clipped_share=outcome.clipped_share,
        caveats=caveats(outcome),
        sending=next(iter(scheme.infectious)) if scheme.transitions else None,
        **campaign.facts,
    )
    if (ratio := threshold_ratio(campaign)) is not None:
        findings = findings.model_copy(update={"threshold_ratio": ratio})
    return tables, findings
