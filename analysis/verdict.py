"""The answer in a sentence or two, and no stronger than the evidence."""

import pandas as pd

SATURATED = 0.98


def amount(value: float) -> str:
    """A count or a time, to about three figures."""
    if pd.isna(value):
        return "–"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def verdict(
    summary: pd.DataFrame,
    comparison: pd.DataFrame,
    *,
    users: int,
    within_reach: float,
    noise: str,
    same_world: bool,
) -> str:
    """``within_reach`` is how many users could adopt an item; ``noise`` names what varied."""
    reach = summary[summary["measure"] == "reach"].set_index("strategy")
    reach = reach.sort_values("mean", ascending=False, kind="stable")
    best, means = str(reach.index[0]), reach["mean"]
    if means.max() == 0:
        return "Nobody adopted: there were no seeds, so this run cannot separate strategies."
    headline = f"{amount(means[best])} users per item ({means[best] / users:.1%})"
    if len(reach) == 1:
        return f"The spread reached {headline}{_interval(reach['low'][best], reach['high'][best])}."
    if not same_world:
        return (
            "Each strategy spread on its own scores, so their worlds differ and none is named the "
            f"winner. Reach ran from {amount(means.min())} to {amount(means.max())} users per item."
        )
    if means.min() >= SATURATED * within_reach:
        return (
            "Every strategy reached nearly everyone it could, so this run cannot separate them. "
            "Lower the rate or shorten the horizon."
        )
    pairs = _against(best, comparison).loc[reach.index[1:]]
    runner_up, lead = str(pairs.index[0]), pairs.iloc[0]
    margin = (
        f"{amount(lead['difference'])} more than {runner_up}{_interval(lead['low'], lead['high'])}"
    )
    if pairs["significant"].all():
        return f"{best} wins: it reached {headline}, {margin}. That is beyond the noise of {noise}."
    if pairs["se"].isna().all():
        return f"{best} reached {headline}, {margin}. One replicate cannot tell that from noise."
    tied, beaten = (
        " or ".join(pairs.index[pairs["significant"] == flag]) for flag in (False, True)
    )
    text = (
        f"No clear winner: {best} reached {headline}, {margin}, but cannot be told apart from "
        f"{tied} within the noise of {noise}."
    )
    return text + (f" It does beat {beaten.replace(' or ', ' and ')}." if beaten else "")


def _against(strategy: str, comparison: pd.DataFrame) -> pd.DataFrame:
    """The differences in reach, turned to read ``strategy`` minus the other."""
    rows = comparison[comparison["measure"] == "reach"]
    turned = rows.assign(
        strategy=rows["versus"],
        versus=rows["strategy"],
        difference=-rows["difference"],
        low=-rows["high"],
        high=-rows["low"],
    )
    both = pd.concat([rows, turned])
    return both[both["strategy"] == strategy].set_index("versus")


def _interval(low: float, high: float) -> str:
    return "" if pd.isna(low) else f" (95% interval {amount(low)} to {amount(high)})"
