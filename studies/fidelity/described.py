"""Describes the tables and the manifest's keys that ``fidelity`` writes, for the reference."""

from recspread.studies.shared.described import TableDescription

TABLES = {
    "fidelity": TableDescription(
        about=(
            "It has a row for each method and step. Values are averaged over items and "
            "replicates, and except for the curve error over strategies. A bias is the "
            "method's value minus the exact one."
        ),
        columns={
            "method, step": "the method, and its step, which is empty except for `fixed_step`",
            "reach, bias": "in users per item",
            "se, low, high": "the bias's standard error and 95% interval",
            "reach_share, bias_share": "the same two, as shares of all users",
            "half_time, half_time_bias, half_time_se": "the time to half of the new adopters",
            "curve_error, curve_error_se": (
                "the largest gap from an exact curve, of adoption or of any state and under "
                "any strategy, as a share of all users"
            ),
            "worst_curve": "`adopted` or the state that has that gap",
            "curve_error_bound": (
                "the largest gap plus two standard errors at any point; empty with one replicate"
            ),
            "peak_prevalence, peak_bias, peak_se": (
                "the highest point of the mean share of users who are infectious"
            ),
            "final_prevalence, final_bias, final_se": "that share at the end",
            "order": (
                "the slope of log error between this step and the next longer one that stands "
                "out from the noise"
            ),
            "clipped_share": (
                "the share of edges whose probability in a step exceeds 1 at the hazard's peak"
            ),
            "seconds": "processor time, for all the replicates or for solving the equations",
            "ranking": "the strategies, by reach",
            "same_ranking": (
                "whether every pair that the exact process clearly orders keeps its order"
            ),
        },
        notes=(
            "A simulation's `half_time` is the mean over its cascades, and an equation's is "
            "read off its mean curve. So an equation's `half_time_bias` is measured against "
            "the exact mean curve, and has no `half_time_se`."
        ),
    ),
    "fidelity_curves": TableDescription(
        about="It gives each method's curve of adoption.",
        columns={
            "method, step, time": "the method, its step if it has one, and the time",
            "mean": "the share of users who have adopted",
            "bias, se": "its gap from the exact curve",
        },
    ),
    "fidelity_states": TableDescription(
        about="It gives each method's curve for each state.",
        columns={
            "method, step, state, time": (
                "the method, its step if it has one, a state, and the time"
            ),
            "mean, bias, se": (
                "the share of users in that state, and its gap from the exact curve with a "
                "standard error"
            ),
        },
    ),
}

MANIFEST = {
    "tolerance": "the error that was allowed, as a share of all users",
    "largest_step": "the longest safe step",
    "order": "the measured order of convergence",
    "dispatch_agrees": "that both dispatch modes gave the same events",
}
