"""Tests the scenario's first strategy against its second, in each way of splitting the users.

experiment: what is simulated
-----------------------------

It needs two strategies: the treatment, and then the control. Either may be ``none``. To check the
test itself, name one strategy twice. The ``experiment`` section is optional.

```yaml
time: {horizon: 2 weeks}
network: {generator: communities, users: 2000, groups: 50, mean_degree: 8}
model: {beta0: 0.03/day, decay: 0.1/day}
seeding: {strategies: [degree, none], budget: 5%}
experiment: {assign: [user, cluster], treated: 50%, clusters: user.community}
```

Without ``clusters``, the clusters are igraph's Leiden communities, which use weights and ignore
direction. With it, a user who has no value is a cluster alone. Each arm needs at least two users or
clusters. Sweeps, rounds, interventions, ``cocoon``, ``affinity: own`` and the strategy ``optimal``
are refused. ``group_by`` has no effect, no events are kept, and ``replicates: auto`` means 100.

Each replicate draws new arms. Users are shown what their strategy would show them in a full launch,
so a test of half the users spends about half of each budget. On the same random draws, the
replicate also launches each strategy to everyone, which gives the true effect.

A user's outcome is the share of the items that they newly adopt by the horizon, so several items
make one test. It compares the arms' means per user, and is two-sided at the 5% level. By user, it
is Welch's t test. By cluster, it has a cluster-robust error with Bell and McCaffrey's corrections
(CR2), which allow for unequal sizes. Neither adjusts for what users did before the test, which
could give a real one more power.
"""

from dataclasses import replace

from recspread.common.errors import KeyedError
from recspread.runs.campaigns.planner import Planner
from recspread.runs.campaigns.planning import NEEDED
from recspread.runs.caveats import campaign_caveats
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.loading import Loaded
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.experiment import Experiment
from recspread.studies.experiment.designs import design_of
from recspread.studies.experiment.findings import ExperimentFindings
from recspread.studies.experiment.simulating import simulate
from recspread.studies.experiment.summary import closer_design, experiment_table
from recspread.studies.experiment.verdict import design_caveats, experiment_verdict
from recspread.studies.shared.findings import Conclusion


def carry_out(loaded: Loaded, execution: Execution) -> Conclusion:
    scenario, progress = loaded.scenario, execution.progress
    settings = scenario.experiment or Experiment()
    with loaded.origin.located(), execution.runner() as runner:
        loaded.refuse_sweep()
        _refuse_unsupported(scenario)
        campaign = Planner(progress, shares_fits=True).plan(scenario)
        inputs = campaign.inputs
        with progress.stage("Finding the units to assign"):
            designs = [design_of(name, settings, inputs, scenario.seed) for name in settings.assign]
        runner.workers.prepare(campaign)
        trials = simulate(campaign, settings, designs, runner.workers.count, progress)
        judged, resampled = campaign, None
        if campaign.seeding.split:  # All replicates share the luck of who adopted after it.
            judged = replace(campaign, is_resampled=True)
            resampled = simulate(judged, settings, designs, runner.workers.count, progress)

    if unused := [key for key in ("group_by", "keep_exposures") if getattr(scenario, key)]:
        inputs.notes.warn(f"An experiment makes no use of {' or '.join(unused)}.")
    table = experiment_table(trials, designs, inputs.network, judged.clusters, resampled)
    treatment, control = campaign.strategies
    closer, is_fitted = closer_design(trials, campaign.clusters), campaign.has_fitted_rates
    verdict, design = experiment_verdict(
        table, treatment, control, closer, is_fitted, campaign.seeding.take_up
    )
    findings = ExperimentFindings(
        verdict=verdict,
        caveats=[*design_caveats(table), *campaign_caveats(campaign), *inputs.notes.warnings],
        treatment=treatment,
        control=control,
        design=design,
        **campaign.facts,
    )
    return Conclusion.on(inputs, findings, {"experiment": table, "experiment_trials": trials})


def _refuse_unsupported(scenario: Scenario) -> None:
    scenario.require(*NEEDED)
    seeding = scenario.seeding
    assert seeding is not None
    strategies = seeding.named.values()
    if len(strategies) != 2:
        raise KeyedError(
            "seeding.strategies",
            "An experiment needs two strategies, the treatment and then the control, and this has "
            f"{len(strategies)}. To test against showing nothing, make `none` the second.",
        )
    if any(strategy.kind == "optimal" for strategy in strategies):
        raise KeyedError(
            "seeding.strategies", "Strategy optimal knows the truth, so no team could test it."
        )
    if seeding.affinity == "own":
        raise KeyedError("seeding.affinity", "Both arms of an experiment must share one world.")
    if scenario.replicate_count < 2:
        raise KeyedError("replicates", "An experiment needs at least 2, to measure its spread.")
    unsupported = {
        "seeding.rounds": seeding.rounds,
        "interventions": scenario.interventions,
        "cocoon": scenario.cocoon,
    }
    for key, value in unsupported.items():
        if value:
            raise KeyedError(
                key, f"An experiment tests one launch alone. To leave this out, add: --set {key}="
            )
