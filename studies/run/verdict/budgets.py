"""Says what a further showing adds, and which budget pays."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from recspread.analysis.comparison import LEVEL
from recspread.analysis.uncertainty import intervals
from recspread.common.wording import amount, listed, percentage
from recspread.studies.run.budgets import BUDGET_KEYS, Returns, budget_table
from recspread.studies.run.verdict.phrases import with_interval

_MOST_TIES = 4


def budget_verdict(points: Sequence[Returns], swept: pd.DataFrame) -> Iterator[str]:
    """Judge one point, or a sweep of the budget alone. With other keys, there is no one answer."""
    if not set(swept) <= set(BUDGET_KEYS):
        return
    labels = [str(value) for key in swept for value in swept[key]]
    yield from _of_the_margin(budget_table(points), labels, points[0].has_arbitrary_scale)
    yield from _of_the_profit(points, labels)


def _of_the_margin(table: pd.DataFrame, labels: Sequence[str], is_arbitrary: bool) -> Iterator[str]:
    """Compare the first and the last step of the strategy that adds the most in the end."""
    leader = table["strategy"].iloc[int(table["extra"].argmax())]
    steps = table[table["strategy"] == leader].dropna(subset="marginal")
    if len(steps) < 2 or not steps["marginal"].iloc[0] > 0:
        return
    first, last = steps.iloc[0], steps.iloc[-1]
    early, before, late = (labels[steps.index[at]] for at in (0, -2, -1))
    stretch = f"a showing between budgets of {before} and {late} adds"
    if is_arbitrary:
        share = last["marginal"] / first["marginal"]
        text = f"Under {leader}, {stretch} {share:.0%} as much as one up to {early}"
    else:
        text = (
            f"Under {leader}, {stretch} {amount(last['marginal'])} adoptions, and one up to "
            f"{early} adds {amount(first['marginal'])}"
        )
    are_apart = (
        last["marginal_high"] < first["marginal_low"]
        or first["marginal_high"] < last["marginal_low"]
    )
    yield text + ("." if are_apart else ", which may be noise.")


def _of_the_profit(points: Sequence[Returns], labels: Sequence[str]) -> Iterator[str]:
    """Name the budget that earns the most. ``labels`` is empty if there is only one."""
    first = points[0]
    if first.value is None:
        return
    options = [
        (name, f"{name} at a budget of {labels[at]}" if labels else name)
        for at, point in enumerate(points)
        for name in point.strategies
    ]
    profits = np.vstack([point.profit(point.extra) for point in points])
    shown = np.concatenate([point.shown.mean(axis=1) for point in points])
    if not shown.any():
        return
    found = pd.DataFrame(intervals(profits, first.clusters, -np.inf, np.inf))
    best = int(np.where(shown > 0, found["mean"], -np.inf).argmax())
    row, (strategy, option) = found.iloc[best], options[best]
    start = (
        f"At a value of {first.value:g} for an adoption and a cost of {first.cost:g} for a showing"
    )
    if first.has_arbitrary_scale:
        start = (
            f"If these counts were right, which the data cannot tell: {start[0].lower()}{start[1:]}"
        )
    earns = f"{amount(row['mean'])} per item{with_interval(row)}"
    # The best of many would often pass a plain test by luck.
    if not (row["mean"] > 0 and row["p_value"] * len(found) < LEVEL):
        surely = "" if (found["high"][shown > 0] < 0).all() else "clearly "
        subject = "none of these budgets" if labels else "no strategy"
        yield f"{start}, {subject} {surely}pays. The best, {option}, earns {earns}."
        return
    gaps = intervals(profits[best] - profits, first.clusters, -np.inf, np.inf)
    is_beaten = gaps["p_value"] * len(options) < LEVEL
    tied = [own for at, (_, own) in enumerate(options) if at != best and not is_beaten[at]]
    pays = "pays best" if len(options) > 1 and not tied else "pays"
    yield f"{start}, {option} {pays}: it earns {earns}."
    if tied:
        others = listed(tied) if len(tied) <= _MOST_TIES else f"{len(tied):,} other choices"
        yield f"Within the noise, {others} may earn as much."
    own = [at for at, (name, _) in enumerate(options) if name == strategy]
    if labels and shown[best] == shown[own].max():
        yield "That is the largest budget tried, so a larger one may pay more."
    alone = np.vstack([point.profit(point.direct) for point in points]).mean(axis=1)
    if alone.max() <= 0:
        yield "On direct takers alone, without word of mouth, nothing would pay."
    elif alone.argmax() != best:
        _, other = options[alone.argmax()]
        yield f"On direct takers alone, without word of mouth, {other} earns most."
    if first.take_up is not None and first.cost:
        spent = first.cost * shown[best]
        yield (
            f"This takes the given take-up of {percentage(first.take_up)} as exact. With "
            f"{spent / (spent + row['mean']):.0%} of the extra adoptions, it would only break even."
        )
