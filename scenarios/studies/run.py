"""The run: every strategy at every point of a scenario, and the verdict."""

import json
import re
from typing import Any

import numpy as np
import pandas as pd

from recspread.analysis.tables import Tables
from recspread.analysis.verdicts.sweep import sweep_verdict, swept_threshold
from recspread.scenarios.campaigns.planner import Planner
from recspread.scenarios.inputs.data import Data
from recspread.scenarios.inputs.inputs import inputs_key
from recspread.scenarios.loading import Loaded
from recspread.scenarios.result import Result, result_of
from recspread.scenarios.running.answer import answer, threshold_ratio
from recspread.scenarios.running.caveats import caveats
from recspread.scenarios.running.execution import Execution
from recspread.scenarios.running.outcome import Outcome


def study_run(loaded: Loaded, execution: Execution, data: Data | None = None) -> Result:
    """``data`` is the scenario's, if that has been read already."""
    progress, points = execution.progress, loaded.points
    planner, keys = Planner(progress, shares_fits=len(points) > 1), [*map(inputs_key, points)]
    order = np.argsort(pd.factorize(pd.Series(keys))[0], kind="stable").tolist()
    findings: dict[int, tuple[Tables, dict[str, Any]]] = {}
    with loaded.origin.located(), execution.runner() as runner:
        first = planner.plan(points[0], data)
        runner.workers.prepare(first.contagion)
        total = sum(first.cascades * point.replicates // points[0].replicates for point in points)
        campaigns = (planner.plan(points[at]) if at else first for at in order)
        with progress.stage("Simulating", total, "cascades"):
            for at, outcome in zip(order, runner.outcomes(campaigns), strict=True):
                findings[at] = _findings(outcome)
    if runner.resumed:
        progress.say(f"{runner.resumed:,} of them were saved by an earlier run.")
    tables, facts = _joined(loaded, [findings[at] for at in range(len(points))])
    facts |= {"command": "run", **first.facts}
    return result_of(loaded, first.inputs, planner.reading, tables, **facts)


def _findings(outcome: Outcome) -> tuple[Tables, dict[str, Any]]:
    campaign, tables = outcome.campaign, outcome.tables()
    verdict, winner = answer(outcome, tables)
    facts = {"verdict": verdict, "winner": winner, "clipped_share": outcome.clipped_share}
    if (ratio := threshold_ratio(campaign)) is not None:
        facts["threshold_ratio"] = ratio
    scheme = campaign.contagion.scheme
    sending = next(iter(scheme.infectious)) if scheme.transitions else None
    return tables, facts | {"caveats": caveats(outcome), "sending": sending}


def _joined(
    loaded: Loaded, findings: list[tuple[Tables, dict[str, Any]]]
) -> tuple[Tables, dict[str, Any]]:
    """A sweep's tables, each with the swept keys as its last columns."""
    if not loaded.swept:
        return findings[0]
    swept = pd.DataFrame({key: _column(values) for key, values in loaded.swept.items()})
    keys = list(loaded.swept)
    parts, facts = zip(*findings, strict=True)
    tables = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        table = pd.concat([part[name] for part in parts if name in part], ignore_index=True)
        rows = swept.loc[swept.index.repeat([len(part.get(name, ())) for part in parts])]
        tables[name] = table.join(rows.reset_index(drop=True))
    points = pd.DataFrame(facts).drop(columns=["caveats", "sending"])
    tables["points"] = points.fillna({"winner": ""}).astype({"winner": "str"}).join(swept)
    sending = next(filter(None, (fact["sending"] for fact in facts)), None)
    return tables, {
        "verdict": sweep_verdict(tables, keys, sending),
        "caveats": _one_of_each_kind([caveat for fact in facts for caveat in fact["caveats"]]),
        "swept": keys,
        "sending": sending,
        "threshold": swept_threshold(tables["points"], keys),
    }


def _one_of_each_kind(caveats: list[str]) -> list[str]:
    """Points repeat a caveat with figures of their own, which would crowd the other kinds out."""
    kinds: dict[str, list[str]] = {}
    for caveat in dict.fromkeys(caveats):
        kinds.setdefault(re.sub(r"\d[\d.,]*", "", caveat), []).append(caveat)
    return [
        f"{first} Other points have this with other figures." if others else first
        for first, *others in kinds.values()
    ]


def _column(values: list[Any]) -> pd.Series:
    if all(isinstance(value, int | float) for value in values):
        return pd.Series(values)
    return pd.Series([v if isinstance(v, str) else json.dumps(v) for v in values], dtype="str")
