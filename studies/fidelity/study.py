"""Runs the exact process beside fixed steps and equations, on shared draws.

fidelity: steps and methods
---------------------------

```yaml
replicates: 200
time: {horizon: 2 weeks}
network: {generator: barabasi_albert, users: 2000}
model: {beta0: 0.1/day, decay: 0.1/day}
seeding: {strategies: [degree, random], budget: 10}
fidelity: {steps: [1 day, 12 hours, 6 hours, 3 hours], tolerance: 5%}
```

The ``fidelity`` section is optional. By default there are five steps, each half the last. The
longest is ``time.step`` if the scenario has one. Otherwise it is a round number, no longer than the
time scale of the fastest rate or a fifth of the horizon, and adjusted to divide the horizon.

- ``exact`` is the continuous-time process.
- ``fixed_step`` is the stepped process at each step, on the same draws, so its bias is a paired
  difference.
- ``mean_field`` is one set of equations for a well-mixed population, at the rate ``beta0`` × mean
  weighted degree × mean affinity.
- ``network_mean_field`` is a set for each user, which treats friends' states as independent.
- ``master_equation`` is the exact probabilities of all joint states; its bias is only the
  simulation's noise.

The master equation is solved up to 20,000 joint states, which is 14 users for ``si`` and 9 for
``sir`` or ``sis``, and not with ``never``.

No equations are solved with timed edges, interventions, seeds at their own times, ``friends``,
``fatigue``, ``cross_effect``, ``clock: adoption`` or a wait that is not exponential, nor where the
run lasts over 30,000 times the fastest rate's time scale. A caveat says so, and the steps are still
compared. Sweeps and the kinds ``ic``, ``wc`` and ``lt`` are refused.

The study also runs the first replicate in both dispatch modes, and gives no result unless the
events are equal.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from recspread.analysis.columns import frame
from recspread.analysis.curves import shares_over_time
from recspread.analysis.uncertainty import mean
from recspread.common.arrays import Numbers
from recspread.common.errors import KeyedError
from recspread.common.units import as_fraction
from recspread.engine.contagion import Contagion
from recspread.engine.model import Item
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.planner import Planner
from recspread.runs.campaigns.planning import plan_campaign
from recspread.runs.caveats import caveats
from recspread.runs.scheduling.execution import Execution
from recspread.runs.scheduling.outcome import Outcome
from recspread.runs.scheduling.runner import Runner
from recspread.scenarios.loading import Loaded
from recspread.scenarios.schema.scenario import Fidelity, Time
from recspread.studies.fidelity.bias import (
    Method,
    Setting,
    bias_tables,
    largest_step,
    loses_lasting_spread,
    observed_order,
)
from recspread.studies.fidelity.findings import FidelityFindings
from recspread.studies.fidelity.solving import solved, why_unsolvable
from recspread.studies.fidelity.verdict import fidelity_verdict
from recspread.studies.shared.findings import Conclusion

DEFAULT_STEP_COUNT = 5
MOST_POINTS = 200


def carry_out(loaded: Loaded, execution: Execution) -> Conclusion:
    scenario, progress = loaded.scenario, execution.progress
    settings = scenario.fidelity or Fidelity()
    with loaded.origin.located(), execution.runner() as runner:
        loaded.refuse_sweep()
        given = Planner(progress, shares_fits=True).plan(scenario)
        if given.contagion.model.in_rounds:
            raise KeyedError("model.kind", "This model runs in steps, so it has no exact time.")
        steps = sorted(set(settings.steps or _default_steps(given)), reverse=True)
        try:
            campaigns = [_for_comparing(given, step, steps) for step in (None, *steps)]
        except KeyedError as error:
            raise KeyedError("fidelity.steps", error.reason) from None
        for campaign in campaigns[:2]:
            runner.workers.prepare(campaign)
        with progress.stage("Simulating", len(campaigns) * given.cascades, "cascades"):
            outcomes = list(runner.outcomes(campaigns))
        with progress.stage("Comparing the dispatch modes"):
            if not _dispatch_agrees(outcomes[0], runner):
                raise RuntimeError(
                    "SimPy's event-by-event run of the first replicate differs from the batched "
                    "one. This is a fault in recspread, so no result is given. Please report it."
                )

    campaign = campaigns[0]
    times = outcomes[0].grid.times(max(outcome.last_event for outcome in outcomes))
    methods = [_simulated(outcome, times, scenario.time) for outcome in outcomes]
    remarks = caveats(outcomes[0])
    if not settings.equations:
        remarks.append("No equations were solved, as the scenario asks for none.")
    elif obstacle := why_unsolvable(campaign, times[-1]):
        remarks.append(
            f"No mean-field equations were solved, since they cannot express {obstacle}."
        )
    else:
        methods += solved(campaign, times, progress)
    contagion = campaign.contagion
    prior_adopters = next(iter(outcomes[0].runs.values()))["prior_adopters"]
    setting = Setting(
        strategies=list(campaign.strategies),
        states=contagion.scheme.states,
        sending=contagion.sending_states,
        times=times,
        users=campaign.users,
        clusters=campaign.clusters,
        prior_share=prior_adopters.mean() / campaign.users,
    )
    tables = bias_tables(methods, setting)
    table = tables["fidelity"]
    tolerance = settings.tolerance * float(table["reach_share"][0])
    loses_spread = loses_lasting_spread(table, campaign.users) & contagion.users_return
    is_safe = (table["curve_error_bound"] <= tolerance) & ~loses_spread
    order, longest_safe = observed_order(table), largest_step(table, is_safe)
    if outcomes[0].nothing_spread:
        remarks.insert(0, "Nothing spread in this scenario, so it says nothing of word of mouth.")
    remarks.append("SimPy's event-by-event run of the first replicate equals the batched one.")
    verdict = fidelity_verdict(
        table.assign(loses_spread=loses_spread),
        setting,
        tolerance=tolerance,
        order=order,
        largest_step=longest_safe,
        unit=scenario.time.unit,
        only_adopts=not contagion.transitions,
    )
    findings = FidelityFindings(
        verdict=verdict,
        caveats=remarks,
        tolerance=tolerance,
        order=order,
        largest_step=longest_safe,
        dispatch_agrees=True,
        **given.facts,
    )
    return Conclusion.on(given.inputs, findings, tables)


def _default_steps(campaign: Campaign) -> list[float]:
    """Halve the scenario's own step repeatedly, or else a round one in which little happens."""
    contagion = campaign.contagion
    longest = _round_step(contagion) if contagion.step is None else contagion.step
    return [longest / 2**halvings for halvings in range(DEFAULT_STEP_COUNT)]


def _round_step(contagion: Contagion) -> float:
    """Return a round step within the fastest rate's time scale, fitted to the horizon."""
    rates = [
        max(_spreading_rate(contagion, item), contagion.decay(item)) for item in contagion.items
    ]
    rates += [1.0 / contagion.typical_scale(name) for name in contagion.model.waits]
    fastest = max(*rates, *map(contagion.outside, contagion.items), 5.0 / contagion.horizon)
    time_scale = 1.0 / (fastest or 1.0)
    decade = math.floor(math.log10(time_scale))
    round_numbers = [float(f"{digit}e{decade}") for digit in (1, 2, 5)]
    step = max(number for number in round_numbers if number <= time_scale * (1 + 1e-9))
    if contagion.horizon == math.inf:
        return step
    # A last step cut short would add an error of its own.
    step_count = math.ceil(contagion.horizon / step - 1e-9)
    return float(f"{contagion.horizon / step_count:.15g}")


def _spreading_rate(contagion: Contagion, item: Item) -> float:
    """Give the rate at which an average user would pass the item on, if all friends lacked it."""
    if contagion.model.kind == "threshold":
        return contagion.rate(item)
    if contagion.model.delay:
        return float(
            contagion.edges.total_weight / contagion.edges.users / contagion.typical_scale("delay")
        )
    arcs, users = contagion.network.arcs, len(contagion.network.users)
    weights = arcs["weight"].to_numpy() if "weight" in arcs else np.ones(len(arcs))
    if "start" not in arcs:
        return float(contagion.rate(item) * weights.sum() / users)
    starts, ends = arcs["start"].to_numpy(), arcs["end"].to_numpy()
    last = min(contagion.horizon, np.append(starts, ends[ends < math.inf]).max(initial=0.0)) or 1.0
    lengths = ends.clip(0.0, last) - starts.clip(0.0, last)
    is_contact = (starts == ends) & (starts >= 0.0) & (starts <= last)
    chances = contagion.probability(item) * is_contact + contagion.rate(item) * lengths
    return float(chances @ weights / users / last)


def _bin_for(time: Time, step: float) -> str:
    is_endless = time.end == math.inf
    least = float(min(time.bin_widths.values())) if is_endless else time.end / MOST_POINTS
    return str(float(as_fraction(step) * math.ceil(least / step)))


def _for_comparing(campaign: Campaign, step: float | None, steps: list[float]) -> Campaign:
    """Plan the campaign again with ``step``, and with a bin that is a multiple of each step."""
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
    events = [frame(outcome.kept_tables()["events"]) for outcome in (each, batch)]
    return same_reach and events[0].equals(events[1])


def _simulated(outcome: Outcome, times: Numbers, given: Time) -> Method:
    pairs, step = outcome.campaign.groups.pairs[0], outcome.contagion.step
    shares = [shares_over_time(counts[:, 0], pairs, len(times)) for counts in outcome.counts]
    half_times = np.array([mean(runs["half_time"], axis=1) for runs in outcome.runs.values()])
    method = Method("exact", np.array(shares), half_times, outcome.seconds)
    if not step:
        return method
    # Its curve is a staircase, so it is compared only at the ends of its own steps.
    is_compared = np.isin(times, outcome.grid.edges(_bin_for(given, step), times[-1]))
    is_compared[-1] = True
    return replace(
        method,
        name="fixed_step",
        is_compared=is_compared,
        step=step,
        clipped_share=outcome.clipped_share,
    )
