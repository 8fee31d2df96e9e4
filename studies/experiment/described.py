"""Describes the tables and the manifest's keys that ``experiment`` writes, for the reference."""

from recspread.studies.shared.described import TableDescription

TABLES = {
    "experiment": TableDescription(
        about="It has a row for each design. Effects are shares of users, averaged over the items.",
        columns={
            "assign": "what is put in an arm: `user` or `cluster`",
            "true_effect, true_low, true_high": (
                "everyone treated minus everyone in control, with a 95% interval"
            ),
            "measured_effect, measured_low, measured_high": (
                "the treated arm minus the control arm, with a 95% interval"
            ),
            "bias, bias_low, bias_high": "measured minus true, with a 95% interval",
            "spillover, spillover_low, spillover_high": (
                "measured minus what the same arms would give if each user did as in their "
                "strategy's full launch, with a 95% interval"
            ),
            "spread": "the standard deviation of one test's measurement",
            "error": "the root mean square of measured minus true",
            "power, power_low, power_high": (
                "the share of tests that are significant, less `wrong_sign`, with a 95% interval"
            ),
            "wrong_sign": "the share that are significant against a clear true effect",
            "false_alarms, false_alarms_low, false_alarms_high": (
                "the share that are significant if both arms get the strategy that reaches "
                "more, with a 95% interval"
            ),
            "units, effective_units": (
                "the number of users or clusters, and of equal ones that would weigh the same"
            ),
            "edges_within": "the share of edges inside a unit",
        },
        notes=(
            "With real interactions, the 95% intervals count each hold-out as one piece of "
            "evidence, so it takes more `seeding.splits` to narrow some of them. Under a split "
            "in time, the effects' intervals include the luck of that split. For a test by "
            "user, the verdict gives `spillover` as the bias: the two have the same "
            "expectation there, and `spillover` has far less noise.\n\n"
            "If each hold-out has its own network, `units`, `effective_units` and "
            "`edges_within` describe the first."
        ),
    ),
    "experiment_trials": TableDescription(
        about="It has a row for each simulated test.",
        columns={
            "assign, replicate": "the design and the replicate",
            "treated_share": "the share of users who were treated",
            "true_effect, measured_effect, spillover": "as in `experiment`, for this replicate",
            "se, p_value": "the test's standard error and p value",
            "placebo_p_value": "the p value from which false alarms are counted",
        },
    ),
}

MANIFEST = {
    "treatment, control": "the two strategies",
    "design": "the `assign` that the verdict recommends, if any",
}
