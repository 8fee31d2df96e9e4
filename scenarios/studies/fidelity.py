"""The fidelity study: the exact process beside fixed steps and equations, on shared draws."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from recspread.analysis.curves import shares_over_time
from recspread.analysis.fidelity import Method, bias_tables, largest_step, observed_order
from recspread.analysis.tally import ADOPTED
from recspread.analysis.uncertainty import mean
from recspread.engine.arrays import Numbers
from recspread.engine.errors import KeyedError
from recspread.engine.fields import as_fraction
from recspread.engine.model import STEPPED
from recspread.engine.wording import span
from recspread.scenarios.campaigns.campaign import Campaign
from recspread.scenarios.campaigns.planner import Planner
from recspread.scenarios.campaigns.planning import plan_campaign
from recspread.scenarios.loading import Loaded
from recspread.scenarios.result import Result, result_of
from recspread.scenarios.running.caveats import caveats
from recspread.scenarios.running.execution import Execution
from recspread.scenarios.running.outcome import Outcome
from recspread.scenarios.running.runner import Runner
from recspread.scenarios.schema.scenario import Fidelity, Time
from recspread.scenarios.studies.solving import solved, why_unsolvable

RUNGS = 5
MOST_POINTS = 200


def study_fidelity(loaded: Loaded, execution: Execution) -> Result:
    scenario, progress = loaded.scenario, execution.progress
    settings = scenario.fidelity or Fidelity()
    with loaded.origin.located(), execution.runner() as runner:
        loaded.refuse_sweep()
        given = Planner(progress, shares_fits=True).plan(scenario)
        if given.contagion.model.kind in STEPPED:
            raise KeyedError("model.kind", "This model runs in steps, so it has no exact time.")
        if "start" in given.inputs.network.edges:
            raise KeyedError("network", "Timed edges have no fixed-step model to compare with.")
        steps = sorted(set(settings.steps or _ladder(given)), reverse=True)
        try:
            campaigns = [_for_comparing(given, step, steps) for step in (None, *steps)]
        except KeyedError as error:
            raise KeyedError("fidelity.steps", error.reason) from None
        for campaign in campaigns[:2]:
            runner.workers.prepare(campaign.contagion)
        with progress.stage("Simulating", len(campaigns) * given.cascades, "cascades"):
            outcomes = list(runner.outcomes(campaigns))
        with progress.stage("Comparing the dispatch modes"):
            agrees = _dispatch_agrees(outcomes[0], runner)

    campaign = campaigns[0]
    times = outcomes[0].grid.times(max(outcome.last_event for outcome in outcomes))
    methods, remarks = (
        [_simulated(outcome, times, scenario.time) for outcome in outcomes],
        caveats(outcomes[0]),
    )
    if obstacle := why_unsolvable(campaign):
        remarks.append(
            f"No mean-field equations were solved, since they cannot express {obstacle}."
        )
    else:
        methods += solved(campaign, times, progress)
    strategies = list(campaign.strategies)
    table, curves = bias_tables(methods, strategies, times, campaign.users, campaign.clusters)
    tolerance = settings.tolerance * float(table["reach_share"][0])
    findings: dict[str, Any] = {"tolerance": tolerance, "order": observed_order(table)}
    findings |= {"largest_step": largest_step(table, tolerance), "dispatch_agrees": agrees}
    remarks.append(
        "SimPy's event-by-event run of the first replicate "
        + ("equals the batched one." if agrees else "DIFFERS from the batched one: report this.")
    )
    answer = _verdict(table, findings, settings.tolerance, scenario.time.unit, len(strategies))
    tables = {"fidelity": table, "fidelity_curves": curves}
    return result_of(
        loaded,
        given.inputs,
        given.inputs.reading,
        tables,
        command="fidelity",
        verdict=answer,
        caveats=remarks,
        **findings,
        **given.facts,
    )


def _ladder(campaign: Campaign) -> list[float]:
    """Halvings of the scenario's own step, or else of a round one in which little can happen."""
    contagion, network = campaign.contagion, campaign.inputs.network
    longest = contagion.step
    if longest is None:
        degree = np.sum(network.arcs.get("weight", len(network.arcs))) / campaign.users
        rates = [
            max(contagion.rate(item) * degree, contagion.decay(item)) for item in contagion.items
        ]
        rates += [1.0 / move.wait.scale for move in contagion.scheme.transitions.values()]
        most = 1.0 / (max(*rates, contagion.model.outside or 0.0, 5.0 / contagion.horizon) or 1.0)
        decade = math.floor(math.log10(most))
        longest = max(s for d in (1, 2, 5) if (s := float(f"{d}e{decade}")) <= most * (1 + 1e-9))
        if contagion.horizon < math.inf:  # A last step cut short would add an error of its own.
            longest = float(
                f"{contagion.horizon / math.ceil(contagion.horizon / longest - 1e-9):.15g}"
            )
    return [longest / 2**rung for rung in range(RUNGS)]


def _bin_for(time: Time, step: float) -> str:
    is_endless = time.end == math.inf
    least = float(time.grid.widths[time.grid.finest]) if is_endless else time.end / MOST_POINTS
    return str(float(as_fraction(step) * math.ceil(least / step)))


def _for_comparing(campaign: Campaign, step: float | None, steps: list[float]) -> Campaign:
    """With a width of bin for each step, which is a whole number of it."""
    time = campaign.scenario.time
    bins = list(dict.fromkeys(_bin_for(time, length) for length in steps))
    keys = {"time": time.model_copy(update={"bin": bins, "step": step}), "group_by": []}
    keys |= {"keep_events": 0, "keep_exposures": False, "dispatch": "batch"}
    return plan_campaign(campaign.scenario.model_copy(update=keys), campaign.inputs)


def _changed(campaign: Campaign, **keys: Any) -> Campaign:
    return replace(campaign, scenario=campaign.scenario.model_copy(update=keys))


def _dispatch_agrees(exact: Outcome, runner: Runner) -> bool:
    each, batch = runner.outcomes(
        _changed(exact.campaign, replicates=1, keep_events=1, dispatch=dispatch)
        for dispatch in ("each", "batch")
    )
    same_reach = all(
        np.array_equal(each.runs[name]["reach"][0], exact.runs[name]["reach"][0])
        for name in exact.runs
    )
    return same_reach and each.tables()["events"].equals(batch.tables()["events"])


def _simulated(outcome: Outcome, times: Numbers, given: Time) -> Method:
    pairs, step = outcome.campaign.groups.pairs[0], outcome.contagion.step
    shares = [
        shares_over_time(counts[:, 0], pairs, len(times))[:, ADOPTED] for counts in outcome.counts
    ]
    halves = np.array([mean(runs["half_time"], axis=1) for runs in outcome.runs.values()])
    method = Method("exact", np.array(shares), halves, outcome.seconds)
    if not step:
        return method
    # Read at the ends of its own steps, where its staircase costs it nothing.
    is_read = np.isin(times, outcome.grid.edges(_bin_for(given, step), times[-1]))
    is_read[-1] = True
    return replace(
        method, name="fixed_step", is_read=is_read, step=step, clipped_share=outcome.clipped_share
    )


def _verdict(
    table: pd.DataFrame, findings: dict[str, Any], tolerance: float, unit: str, strategies: int
) -> str:
    ladder = table[table["step"].notna()]
    exact, longest, shortest = table.iloc[0], ladder.iloc[0], ladder.iloc[-1]

    length = partial(span, unit=unit, digits=3)

    sentences = [
        f"A fixed step of {length(longest['step'])} reaches {longest['reach_share']:.1%} of users, "
        f"where the exact process reaches {exact['reach_share']:.1%}."
    ]
    if findings["order"] is not None:
        sentences.append(f"The error shrinks with the step at order {findings['order']:.2f}.")
    goal = f"within {tolerance * 100:g}% of the exact reach ({findings['tolerance']:.2%} of users)"
    if findings["largest_step"] is not None:
        sentences.append(f"Steps up to {length(findings['largest_step'])} keep the curve {goal}.")
    elif shortest["curve_error"] > findings["tolerance"] > 0:
        needed = shortest["step"] * findings["tolerance"] / shortest["curve_error"]
        sentences.append(
            f"No step tried keeps the curve {goal}; at first order, {length(needed)} would."
        )
    else:
        sentences.append(f"More replicates are needed to tell which steps keep the curve {goal}.")
    if strategies > 1:
        changed = ", ".join(map(length, ladder["step"][~ladder["same_ranking"]]))
        sentences.append(
            f"The ranking of strategies changes at {changed}."
            if changed
            else "No step changes the ranking of strategies."
        )
    return " ".join(sentences)
