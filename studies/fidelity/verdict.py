"""Says what fixed steps get wrong, and which of them are safe.

fidelity: the answer
--------------------

- The tolerance is ``tolerance`` in the manifest. It is relative to the exact reach. If that is 40%
  of users, the default of 1% allows 0.004 as a share of users, which is the number saved.
- The longest safe step is ``largest_step`` in the manifest. It and all shorter steps have
  ``curve_error_bound`` within the tolerance. Where users can return, none of them may lose over
  half of the final prevalence, however small that is.
- The order of convergence is ``order`` in the manifest. It is the slope of log error on log step,
  over the three shortest steps whose error exceeds 6 standard errors. Expect about 1.

If no step is accurate enough, the verdict extrapolates to one at the measured order, or asks for
more replicates. It also names the steps at which the ranking of strategies changes.

Each step's curve is read at the ends of its own steps, at up to 200 times, so its error does not
depend on the other steps tried. With ``horizon: end``, ``time.bin`` sets their spacing.
``group_by`` is not used.
"""

from functools import partial

import pandas as pd

from recspread.common.wording import span
from recspread.studies.fidelity.bias import Setting

LEAST_ORDER = 0.2
"""An error that shrinks more slowly than this says nothing about shorter steps."""
NOTABLE_DELAY = 0.1
"""A half time is mentioned if it is clearly off by more than this share."""


def fidelity_verdict(
    table: pd.DataFrame,
    setting: Setting,
    *,
    tolerance: float,
    order: float | None,
    largest_step: float | None,
    unit: str,
    only_adopts: bool,
) -> str:
    """Put the table of biases in words.

    Its column ``loses_spread`` marks the steps that lose most of a lasting spread. ``tolerance``
    is a share of users.
    """
    steps = table[table["step"].notna()]
    exact, longest, shortest = table.iloc[0], steps.iloc[0], steps.iloc[-1]
    length = partial(span, unit=unit, digits=3)
    if not exact["reach_share"]:
        return "Nobody adopted, so this scenario cannot show what a step gets wrong."

    sentences = [
        f"A fixed step of {length(longest['step'])} reaches {longest['reach_share']:.1%} of users, "
        f"where the exact process reaches {exact['reach_share']:.1%}."
    ]
    if _is_mistimed(longest, exact):
        sentences.append(
            f"Half of its adopters have come after {length(longest['half_time'])}, against an "
            f"exact {length(exact['half_time'])}."
        )
    if not only_adopts:
        state = " or ".join(setting.states[at] for at in setting.sending)
        sentences.append(
            f"Its share in {state} peaks at {longest['peak_prevalence']:.1%} and ends at "
            f"{longest['final_prevalence']:.1%}, against an exact {exact['peak_prevalence']:.1%} "
            f"and {exact['final_prevalence']:.1%}."
        )
    if len(losing := steps["step"][steps["loses_spread"]]):
        sentences.append(f"A step of {length(losing.min())} loses most of what should persist.")
    if order is not None:
        sentences.append(f"The error shrinks with the step at order {order:.2f}.")

    goal = "the curve" if only_adopts else "every state's curve"
    relative = 100 * tolerance / exact["reach_share"]
    goal += f" within {relative:.6g}% of the exact reach ({100 * tolerance:.2g}% of users)"
    fails = steps["curve_error"] - 2 * steps["curve_error_se"] > tolerance
    if largest_step is not None:
        sentences.append(f"Steps up to {length(largest_step)} keep {goal}.")
    elif fails.iloc[-1]:
        sentences.append(f"No step tried keeps {goal}.")
        if order is not None and order > LEAST_ORDER:
            shrinkage = tolerance / shortest["curve_error_bound"]
            needed = shortest["step"] * shrinkage ** (1 / min(order, 1.0))
            sentences.append(f"At that pace, try {length(needed)}.")
    elif shortest["loses_spread"]:
        sentences.append("So no step tried is safe.")
    else:
        sentences.append(f"More replicates are needed to tell which steps keep {goal}.")
    if fails.iloc[0] and not fails.iloc[-1]:
        sentences.append(
            f"A step of {length(longest['step'])} does not: its curve is off by up to "
            f"{100 * longest['curve_error']:.2g}% of users."
        )

    if len(setting.strategies) > 1:
        if changed := ", ".join(map(length, steps["step"][~steps["same_ranking"]])):
            sentences.append(f"The ranking of strategies changes at {changed}.")
        else:
            sentences.append("No step changes a clear ranking of the strategies.")
    equations = table[table["step"].isna()].set_index("method")["curve_error"]
    if "mean_field" in equations:
        sentences.append(
            f"The mean field's curve is off by up to {100 * equations['mean_field']:.2g}% of "
            f"users, and the network mean field's by {100 * equations['network_mean_field']:.2g}%."
        )
    return " ".join(sentences)


def _is_mistimed(step: pd.Series, exact: pd.Series) -> bool:
    clear_bias = abs(step["half_time_bias"]) - 2 * step["half_time_se"]
    return bool(clear_bias > NOTABLE_DELAY * exact["half_time"])
