"""Describes the tables and the manifest's keys that ``fit`` writes, for the reference."""

from recspread.studies.shared.described import TableDescription

TABLES = {
    "fit": TableDescription(
        about="It gives the estimates.",
        columns={
            "item": "`all` for the pooled rates",
            "parameter": (
                "`beta0`, `decay`, `outside`; for a power law, `exponent` and `timescale` "
                "replace `decay`; with a trend, `outside_exponent` and `outside_timescale`"
            ),
            "estimate, low, high": (
                "in `time.unit`; empty if not identified, but for the `low` of `beta0`, which "
                "is then 0"
            ),
            "identified": "whether the log pins the parameter down",
        },
    ),
    "fit_influence": TableDescription(
        about="It gives the evidence for word of mouth.",
        columns={
            "claimed, p_value, shuffles": "whether word of mouth is claimed, and the shuffle test",
            "controlled, plain": "the two estimates of `beta0`",
            "controlled_share, plain_share": "the share of adoptions that friends caused, by each",
        },
    ),
    "fit_covariates": TableDescription(
        about="With `fit.covariates`, it gives the effect of each attribute.",
        columns={
            "by, group, users": "an attribute, one of its groups, and that group's size",
            "per": "for a quantity, its standard deviation",
            "factor, low, high": "on the hazard: against the largest group, or for `per` more",
        },
    ),
    "fit_shapes": TableDescription(
        about="It compares the ways in which word of mouth may fade.",
        columns={
            "shape, parameters": "a shape, and the number of parameters fitted for it",
            "log_likelihood, aic, aic_gap": (
                "the fit's log-likelihood, its AIC, and the gap to the best, which comes first"
            ),
        },
    ),
    "fit_clocks": TableDescription(
        about="It compares fading from the launch with fading from the friend's adoption.",
        columns={
            "clock, parameters": "a clock, and the number of parameters fitted for it",
            "log_likelihood, aic, aic_gap": (
                "the fit's log-likelihood, its AIC, and the gap to the best, which comes first"
            ),
        },
    ),
    "fit_hazard": TableDescription(
        about="It gives the observed rate of word of mouth by age.",
        columns={
            "start, end": "a bin of age",
            "observed, low, high": (
                "adoptions due to friends over the time that edges were open, with a Poisson "
                "interval"
            ),
            "exponential, power_law, constant": "each fitted shape's mean rate in the bin",
        },
    ),
    "fit_curves": TableDescription(
        about="It sets the log beside simulations of the fitted model.",
        columns={
            "method": "`observed`, or the model or forecast",
            "time": "the time since the launch",
            "mean, low, high": "adopters per item, and the model's band",
            "items": "how many were simulated, which is as many as `fit.work` pays for",
        },
    ),
    "backtest": TableDescription(
        about="It scores each method's forecast of the later part of the log.",
        columns={
            "method, cut, items": (
                "the forecast, the time it was made, and the number of items scored"
            ),
            "actual, forecast": "adoptions per item after the cut",
            "error, curve_error": (
                "each item's absolute error, averaged: at the end, and over up to 20 times"
            ),
            "coverage": (
                "the share of those items and times within the model's band; ideally 0.9. A "
                "count on the band's edge counts in part"
            ),
            "gap_low, gap_high": (
                "the 95% interval of how much larger the error is than the model's, paired by item"
            ),
        },
    ),
    "backtest_curves": TableDescription(
        about="It has the curves of those forecasts.",
        columns={
            "method": "`observed`, or the model or forecast",
            "time": "the time on the log's clock",
            "mean, low, high": "adopters per item, and the model's band",
        },
    ),
    "forecast": TableDescription(
        about="It gives each item's further adoptions after the log's end.",
        columns={
            "item, time, date": "ten times after the log's end; `date` if the log has dates",
            "adopted": "the item's adopters in the log",
            "mean, median, low, high": (
                "further adoptions by then, with a 90% band. The means add up to the total that "
                "the verdict gives. Medians and bands do not add up"
            ),
        },
    ),
    "forecast_curves": TableDescription(
        about="It has that forecast for all items together.",
        columns={
            "method": "`observed`, or the model or forecast",
            "time": "the time on the log's clock",
            "mean, low, high": "adopters per item, and the model's band",
        },
    ),
    "fitted_seeds": TableDescription(
        about="It has the seeds of `fitted.yaml`, unless that file lists them itself.",
        columns={
            "item, user": "an item, and one of its seeds",
            "time": "when they adopt; absent if that is at the launch",
        },
    ),
    "fitted_users": TableDescription(
        about="It has the users of `fitted.yaml`, where that file needs them.",
        columns={"user, affinity": "a user, and their affinity in the fitted model"},
    ),
    "fitted_edges": TableDescription(
        about="It has the network of `fitted.yaml`, if that could not be built again.",
        columns={"source, target, weight": "an edge, and its weight summed over layers"},
    ),
}

MANIFEST = {
    "shape, clock": "how word of mouth fades in the fitted model, and from when",
    "fitted, compare": "the scenarios that are saved as `fitted.yaml` and `compare.yaml`",
    "adoptions": "how many adoptions the likelihood covers; empty for an aggregate curve",
    "spreads": (
        "the standard deviations of `appeal` and `activity`, where the log showed differences"
    ),
}
