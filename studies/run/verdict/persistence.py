"""Says whether a spread lasts, where users recover and can return."""

import pandas as pd

from recspread.analysis.persistence import course
from recspread.common.wording import amount
from recspread.studies.run.verdict.phrases import percent, users_per_item, with_interval

_COURSES = {
    "steady": "The count has levelled off, so the spread persists.",
    "rising": "The count is still rising.",
    "falling": "The count is still falling, so the spread may yet die out.",
    "mostly": "In most runs it has died out.",
    "unclear": "These runs cannot tell whether the count has levelled off.",
}


def persistence_verdict(
    persistence: pd.DataFrame, users: int, horizon: str, state: str, threshold_ratio: float | None
) -> str:
    """Describe the strategy that leaves the most users in ``state`` after ``horizon``."""
    rows = persistence.sort_values("mean", ascending=False, kind="stable")
    top = rows.iloc[0]
    if course(top) == "died out":
        sentences = [f"The spread dies out in every run: after {horizon}, nobody is in {state}."]
    else:
        under = f" under {top['strategy']}" if len(rows) > 1 else ""
        interval = with_interval(top, ", with a 95% interval of {} to {}")
        left = users_per_item(top["mean"], users)
        sentences = [f"After {horizon}{under}, {left} are still in {state}{interval}."]
        if top["alive"] < 1:
            sentences.append(
                f"The spread is alive in {percent(top['alive'])} of runs, with a mean of "
                f"{amount(top['mean'] / top['alive'])} users."
            )
        sentences.append(_COURSES[course(top)])
        if len(rows) > 1:
            sentences.append(_others(rows.iloc[1:]))
    if threshold_ratio is not None:
        sentences.append(
            f"The strength beta0 × λ₁ / recovery is {threshold_ratio:.3g}; below the epidemic "
            "threshold of 1, a spread must die out."
        )
    return " ".join(sentences)


def _others(rows: pd.DataFrame) -> str:
    means, alive = rows["mean"], rows["alive"].min()
    if len(rows) == 1:
        text = f"Under {rows['strategy'].iloc[0]}, the mean is {amount(means.iloc[0])}"
        return f"{text}, with the spread alive in {alive:.0%} of runs." if alive < 1 else f"{text}."
    text = f"The other strategies leave a mean of {amount(means.min())} to {amount(means.max())}"
    return (
        f"{text}, and keep it alive in as few as {alive:.0%} of runs." if alive < 1 else f"{text}."
    )
