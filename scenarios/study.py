"""From a scenario to a result: the main job."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recspread.analysis.cocoon import MEASURES
from recspread.analysis.verdict import sweep_verdict, verdict
from recspread.engine.errors import InputError
from recspread.engine.influence import RISK
from recspread.scenarios import workers
from recspread.scenarios.campaign import NEEDED, Campaign
from recspread.scenarios.chunks import Journal
from recspread.scenarios.inputs import Inputs, inputs_key, load_inputs
from recspread.scenarios.loading import Loaded
from recspread.scenarios.outcome import Outcome
from recspread.scenarios.progress import Progress
from recspread.scenarios.readers import Reading
from recspread.scenarios.result import Result, result_of
from recspread.scenarios.runner import Runner
from recspread.scenarios.schema import Scenario
from recspread.scenarios.worlds import first_campaign

SHARED_BYTES = 500_000_000


@dataclass(frozen=True)
class Execution:
    """How to run. None of it changes a result. Work is saved in ``folder`` as it goes."""

    progress: Progress = field(default_factory=Progress)
    threads: int | None = None
    scheduler: Any = None
    folder: Path | None = None

    @contextmanager
    def runner(self) -> Iterator[Runner]:
        if self.scheduler is not None and self.threads is not None:
            raise InputError("Give threads or a scheduler: a cluster's workers have their own.")
        if self.scheduler is None:
            place = workers.threads(self.threads, self.progress)
        else:
            place = workers.cluster(self.scheduler, self.progress)
        with place as pool:
            yield Runner(pool, self.progress, Journal(self.folder) if self.folder else None)


class Planner:
    """Plans scenarios in turn. Those that follow each other with the same inputs share them."""

    def __init__(self, progress: Progress, shares_fits: bool) -> None:
        self.progress, self.shares_fits, self.reading = progress, shares_fits, Reading()
        self._key: str | None = None
        self._inputs: Inputs | None = None

    def plan(self, scenario: Scenario) -> Campaign:
        scenario.require(*NEEDED)
        if self._inputs is None or inputs_key(scenario) != self._key:
            progress, self._inputs = Progress() if self._inputs else self.progress, None
            self._key, self._inputs = inputs_key(scenario), load_inputs(scenario, progress)
            self._inputs.memo.room = SHARED_BYTES * self.shares_fits
        campaign = first_campaign(scenario, self._inputs)
        for warning in campaign.inputs.reading.warnings:
            if warning not in self.reading.warnings:
                self.progress.warn(warning)
        self.reading.include(campaign.inputs.reading)
        return campaign


def run_scenario(loaded: Loaded, execution: Execution) -> Result:
    progress, points = execution.progress, loaded.points
    planner, keys = Planner(progress, shares_fits=len(points) > 1), [*map(inputs_key, points)]
    order = sorted(range(len(points)), key=lambda at: keys.index(keys[at]))
    findings: dict[int, tuple[dict[str, pd.DataFrame], dict[str, Any]]] = {}
    with loaded.origin.located(), execution.runner() as runner:
        first = planner.plan(points[0])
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


def _findings(outcome: Outcome) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    campaign, tables = outcome.campaign, outcome.tables()
    noise = f"{campaign.scenario.replicates:,} replicates"
    noise += f" on {campaign.splits} hold-out splits" if campaign.splits > 1 else ""
    answer, winner = verdict(
        tables["summary"],
        tables["comparison"],
        users=campaign.users,
        within_reach=outcome.within_reach,
        noise=noise,
        same_world=campaign.seeding.affinity != "own",
        ceilings=campaign.ceilings,
        baseline=campaign.baseline,
    )
    facts = {"verdict": answer, "winner": winner, "clipped_share": outcome.clipped_share}
    scheme = campaign.contagion.scheme
    sending = next(iter(scheme.infectious)) if scheme.transitions else None
    return tables, facts | {"caveats": caveats(outcome), "sending": sending}


def _joined(
    loaded: Loaded, findings: list[tuple[dict[str, pd.DataFrame], dict[str, Any]]]
) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    """A sweep's tables, each with the swept keys as its last columns."""
    if not loaded.swept:
        return findings[0]
    swept = pd.DataFrame({key: _column(values) for key, values in loaded.swept.items()})
    keys = list(loaded.swept)
    parts, facts = zip(*findings, strict=True)
    tables = {}
    for name in parts[0]:
        table = pd.concat([part[name] for part in parts], ignore_index=True)
        rows = swept.loc[swept.index.repeat([len(part[name]) for part in parts])]
        tables[name] = table.join(rows.reset_index(drop=True))
    points = pd.DataFrame(facts)[["verdict", "winner", "clipped_share"]]
    tables["points"] = points.fillna({"winner": ""}).astype({"winner": "str"}).join(swept)
    return tables, {
        "verdict": sweep_verdict(
            tables["summary"], tables["points"]["winner"], keys, facts[0]["sending"]
        ),
        "caveats": list(dict.fromkeys(caveat for fact in facts for caveat in fact["caveats"]))[:10],
        "swept": keys,
        "sending": facts[0]["sending"],
    }


def _column(values: list[Any]) -> pd.Series:
    if all(isinstance(value, int | float) for value in values):
        return pd.Series(values)
    return pd.Series([v if isinstance(v, str) else json.dumps(v) for v in values], dtype="str")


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
    if campaign.ceilings:
        sentences.append(
            f"{campaign.ceilings[0]} knows the model and the true affinities, so it is a ceiling "
            f"and no contestant. With {1 - RISK:.1%} confidence, its choice for an item adds at "
            f"least {math.floor(100 * outcome.guarantee)}% of what the best possible one would."
        )
    if campaign.cocoon and np.isnan(outcome.cocoon[:, :, MEASURES.index("entropy")]).any():
        sentences.append(
            "Category entropy and miscalibration were left out where no user had a history of "
            f"{campaign.cocoon.window} items with a category. Set cocoon.categories or "
            "cocoon.window."
        )
    if outcome.clipped_share:
        sentences.append(
            f"On {outcome.clipped_share:.1%} of edges, hazard × step exceeds 1 and was clipped."
        )
    return sentences + campaign.inputs.reading.warnings
