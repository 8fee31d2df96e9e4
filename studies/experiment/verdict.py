"""Says which design to use and what it would miss, as far as the replicates can tell.

experiment: the verdict
-----------------------

A design qualifies if the whole interval of its power is at 80% or above, unless its false alarms
are clearly over 7.5%. The manifest's ``design`` has the one that is recommended, if any.

- When the true effect's interval includes 0, the verdict favours no design.
- When both qualify, the verdict names the one with the clearly smaller squared error, or says that
  either will do.
- When one qualifies, the verdict names it, unless the other errs less and may yet qualify with more
  replicates.
- When neither qualifies, the verdict says so, or asks for more replicates if an interval includes
  80%.

With few and unequal clusters, a difference of means is biased even without word of mouth.
``spillover`` leaves that part out, and a caveat appears when the clusters weigh as fewer than 20 of
equal size.
"""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from recspread.analysis.comparison import LEVEL
from recspread.common.wording import amount, percentage
from recspread.studies.experiment.summary import ends, is_clear

USEFUL_POWER = 0.8
FEW_CLUSTERS = 20
"""Below this many clusters of equal weight, the test's own approximations begin to show."""
LARGE_BIAS = 0.1
"""This is a share of the true effect."""
MOST_FALSE_ALARMS = 1.5 * LEVEL
_HAS_POWER = f"a power of {USEFUL_POWER:.0%} or more"


def experiment_verdict(
    table: pd.DataFrame,
    treatment: str,
    control: str,
    closer: str | None,
    is_fitted: bool,
    take_up: float | None = None,
) -> tuple[str, str | None]:
    """Give the verdict, and the design that it recommends, if any.

    ``closer`` is the design whose measurement is clearly nearer to the true effect.
    """
    rows, choice = table.to_dict("records"), None
    if is_clear(rows[0], "true_effect"):
        advice, choice = _advice(rows, closer)
        sentences = [advice, _true_effect(rows[0], treatment, control), *map(_measurement, rows)]
    else:
        sentences = _without_effect(rows, treatment, control)
    sentences += _false_alarms(rows)
    basis = "fitted" if is_fitted else "assumed, not fitted to data"
    if take_up:
        basis += f", and on the given take-up of {percentage(take_up)}"
    return " ".join([*sentences, f"This rests on rates of spread that were {basis}."]), choice


def design_caveats(table: pd.DataFrame) -> Iterator[str]:
    for row in table.to_dict("records"):
        if row["assign"] == "cluster" and row["effective_units"] < FEW_CLUSTERS:
            yield (
                f"The {row['units']:,} clusters weigh as {row['effective_units']:.2g} of equal "
                "size. So few clusters give little power, and if their sizes differ they can bias "
                "the measurement. Smaller ones (experiment.resolution or experiment.clusters) give "
                "more power, and let more word of mouth cross between the arms."
            )


def _false_alarms(rows: list[Any]) -> Iterator[str]:
    for row in rows:
        if row["false_alarms_low"] > MOST_FALSE_ALARMS:
            yield (
                f"Do not trust the test by {row['assign']}: with both arms treated alike, it is "
                f"significant {_rate(row, 'false_alarms')} of the time instead of {LEVEL:.0%}."
            )


def _advice(rows: list[Any], closer: str | None) -> tuple[str, str | None]:
    """Choose among the designs that surely have useful power, by the error of their measurement."""
    valid = [row for row in rows if row["false_alarms_low"] <= MOST_FALSE_ALARMS]
    strong = [row for row in valid if row["power_low"] >= USEFUL_POWER]
    unsure = [
        row["assign"] for row in valid if row["power_low"] < USEFUL_POWER <= row["power_high"]
    ]
    if not strong and unsure:
        designs = " or by ".join(unsure)
        return f"It takes more replicates to tell if a test by {designs} has {_HAS_POWER}.", None
    if not strong:
        subject = "Neither design gives a" if len(rows) > 1 else "This design gives no"
        return f"{subject} sound test with {_HAS_POWER}, so the effect could go unseen.", None
    if len(strong) > 1 and closer is None:
        return (
            f"Either design will do: both have {_HAS_POWER}, and these replicates cannot tell "
            "which measures the effect better."
        ), None
    if len(strong) > 1:
        return f"Assign by {closer}, which errs less. Both designs have {_HAS_POWER}.", closer
    choice = strong[0]["assign"]
    advice = f"A test by {choice} has {_HAS_POWER}."
    if unsure and closer == unsure[0]:
        return (
            f"{advice} One by {closer} errs less, but it takes more replicates to tell "
            "if it has that power too."
        ), None
    if len(rows) > 1:
        advice = f"Assign by {choice}: only that clearly gives a sound test with {_HAS_POWER}."
    (row,) = strong
    column = _bias_column(row)
    if is_clear(row, column) and abs(row[column] / row["true_effect"]) > LARGE_BIAS:
        advice += " Use it to learn which strategy is better, and not by how much."
    return advice, choice


def _true_effect(row: Any, treatment: str, control: str) -> str:
    return (
        f"In a full launch, {treatment} instead of {control} changes the share of users who adopt "
        f"an item by {_estimate(row, 'true_effect')}."
    )


def _bias_column(row: Any) -> str:
    """Spillover is the only bias of a test by user, and is known far more precisely."""
    return "spillover" if row["assign"] == "user" else "bias"


def _measurement(row: Any) -> str:
    column = _bias_column(row)
    kept, ends_of_bias = 1 + row[column] / row["true_effect"], _range(row, column)
    if not is_clear(row, column) or abs(1 - kept) < 0.005:
        bias = f"with no {'notable' if is_clear(row, column) else 'clear'} bias ({ends_of_bias})"
    elif kept < 0 and is_clear(row, "measured_effect"):
        bias = "which has the wrong sign"
    elif kept < 1:
        missed = "all or nearly all" if kept < 0.01 else f"about {1 - kept:.0%}"
        bias = f"which misses {missed} of that (bias {ends_of_bias})"
    else:
        bias = f"which overstates that by about {kept - 1:.0%} (bias {ends_of_bias})"
    wrong = f", but names the wrong winner in {row['wrong_sign']:.0%} of tests"
    return (
        f"A test by {row['assign']} measures {points(row['measured_effect'])}, {bias}, and has a "
        f"power of {_rate(row, 'power')}{wrong if row['wrong_sign'] > LEVEL else ''}."
    )


def _without_effect(rows: list[Any], treatment: str, control: str) -> list[str]:
    first = rows[0]
    if first["true_low"] == first["true_high"] == 0:
        opening = (
            f"There is no effect to find: in a full launch, {treatment} and {control} reach "
            "equally many users in every replicate."
        )
    else:
        opening = (
            "These replicates show no effect to find, so they favour no design. "
            + _true_effect(first, treatment, control)
        )
    rates = " and ".join(f"{_rate(row, 'power')} of tests by {row['assign']}" for row in rows)
    sentences = [opening, f"{rates} are significant, against {LEVEL:.0%} by chance alone."]
    return sentences + [
        f"A test by {row['assign']} would mislead: it measures {_estimate(row, 'measured_effect')}."
        for row in rows
        if row["power_low"] > LEVEL and is_clear(row, "measured_effect") and is_clear(row, "bias")
    ]


def points(share: float) -> str:
    """Write a difference between two shares in percentage points, with its sign."""
    return f"{'+' if share > 0 else ''}{amount(round(100 * share, 6) + 0.0)}"


def _range(row: Any, column: str) -> str:
    return " to ".join(map(points, ends(row, column)))


def _estimate(row: Any, column: str) -> str:
    return f"{points(row[column])} points (95% interval {_range(row, column)})"


def _rate(row: Any, column: str) -> str:
    low, high = ends(row, column)
    return f"{row[column]:.0%} ({low:.0%} to {high:.0%})"
