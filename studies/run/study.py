"""Runs every strategy at every point of a scenario, and gives the verdict."""

import numpy as np
import pandas as pd

from recspread.common.tables import Tables
from recspread.inputs.assembly import inputs_key
from recspread.inputs.data import Data
from recspread.runs.campaigns.planner import Planner
from recspread.runs.caveats import caveats
from recspread.runs.scheduling.execution import Execution
from recspread.runs.scheduling.outcome import Outcome
from recspread.scenarios.loading import Loaded
from recspread.studies.run.findings import RunFindings
from recspread.studies.run.sweep import joined
from recspread.studies.run.tables import run_tables
from recspread.studies.run.verdict.answer import answer, threshold_ratio
from recspread.studies.shared.findings import Conclusion


def carry_out(loaded: Loaded, execution: Execution, data: Data | None = None) -> Conclusion:
    """Run the scenario. ``data`` is the scenario's own, if that has been read already."""
    progress, points = execution.progress, loaded.points
    planner = Planner(progress, shares_fits=len(points) > 1)
    # Points with the same inputs run one after another, so that those are read only once.
    input_numbers, _ = pd.factorize(pd.Series([inputs_key(point) for point in points]))
    order = np.argsort(input_numbers, kind="stable").tolist()
    found: dict[int, tuple[Tables, RunFindings]] = {}
    with loaded.origin.located(), execution.runner() as runner:
        first = planner.plan(points[0], data)
        runner.workers.prepare(first.contagion)
        total = sum(first.cascades * point.replicates // points[0].replicates for point in points)
        campaigns = (first if at == 0 else planner.plan(points[at]) for at in order)
        with progress.stage("Simulating", total, "cascades"):
            for at, outcome in zip(order, runner.outcomes(campaigns), strict=True):
                found[at] = _at_one_point(outcome)
    if runner.resumed:
        progress.say(f"{runner.resumed:,} of them were saved by an earlier run.")
    tables, findings = found[0]
    if loaded.swept:
        tables, findings = joined(loaded.swept, [found[at] for at in sorted(found)], first.facts)
    return Conclusion.on(first.inputs, findings, tables, planner.notes)


def _at_one_point(outcome: Outcome) -> tuple[Tables, RunFindings]:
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
