"""Says what changes over the points of a sweep."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.persistence import course
from recspread.common.tables import Tables
from recspread.common.wording import amount, count, listed
from recspread.studies.run.findings import Threshold

MOST_LISTED = 6
_FEW_WINS = 0.25  # of the points
_COURSES = {
    "steady": "has levelled off and persists",
    "rising": "is still growing",
    "falling": "is still falling",
    "unclear": "has no clear trend",
    "mostly": "has died out in most runs",
    "died out": "has died out in every run",
}


def sweep_verdict(tables: Tables, keys: list[str], sending: str | None, ceilings: list[str]) -> str:
    """Put a sweep's tables in words. ``sending`` is an infectious state that users can leave."""
    summary, points = tables["summary"], tables["points"]
    reach = summary[summary["measure"] == "reach"]
    reach_varies = reach["mean"].nunique() > 1
    if "persistence" in tables:
        ranges = {f"the count still in {sending} at the horizon": tables["persistence"]}
        if reach_varies:
            ranges["reach per item"] = reach
    elif sending and not reach_varies:
        ranges = {f"the final count in {sending}": summary[summary["measure"] == sending]}
    else:
        ranges = {"reach per item": reach}
    spans = "; ".join(f"{subject} {_span(rows, keys)}" for subject, rows in ranges.items())
    sentences = [f"Over {count(len(points), 'point')}, {spans}."]
    if "persistence" in tables:
        sentences.append(f"The spread {'; '.join(_courses(tables['persistence'], keys))}.")
    if threshold := swept_threshold(points, keys):
        side = "above" if threshold.key == "model.recovery" else "below"
        sentences.append(
            f"The epidemic threshold is at {threshold.key} {threshold.value:.3g}: {side} "
            "that, a spread must die out."
        )
    if "outbreaks" in tables:
        split = len(tables["outbreaks"].drop_duplicates(keys))
        sentences.append(
            f"At {count(split, 'point')}, runs either die out or take off, so a mean describes "
            "them badly: see outbreaks.csv."
        )
    if idle := _points_without_spread(summary, keys):
        where = "any point" if idle == len(points) else f"{idle:,} of the points"
        sentences.append(f"Nothing spread at {where}: the seeds won nobody else.")
    if len(set(reach["strategy"]) - set(ceilings)) > 1:
        sentences.append(_winners(points["winner"]))
    return " ".join(sentences)


def _points_without_spread(summary: pd.DataFrame, keys: list[str]) -> int:
    reach, seeds = (summary[summary["measure"] == measure] for measure in ("reach", "seeds"))
    by_point = reach.assign(won=reach["mean"] - seeds["mean"].to_numpy()).groupby(keys)
    return int(((by_point["won"].max() == 0) & (by_point["mean"].max() > 0)).sum())


def _winners(winners: pd.Series) -> str:
    wins = winners[winners != ""].value_counts()
    if wins.empty:
        return "No point has a clear winner."
    tally = listed(f"{name} wins at {count(number, 'point')}" for name, number in wins.items())
    if (undecided := len(winners) - wins.sum()) == 0:
        return f"Beyond the noise, {tally}."
    text = f"Beyond the noise, {tally}, and there is no clear winner at {undecided:,}."
    if wins.sum() <= _FEW_WINS * len(winners):
        text += " Each point is judged alone, so about one in twenty has a winner by chance."
    return text


def swept_threshold(points: pd.DataFrame, keys: list[str]) -> Threshold | None:
    """Find where a sweep of one rate meets the threshold."""
    powers = {"model.beta0": -1.0, "model.recovery": 1.0}
    if "threshold_ratio" not in points or len(keys) > 1 or keys[0] not in powers:
        return None
    rows = points[points["threshold_ratio"] > 0]
    if rows.empty or rows[keys[0]].dtype.kind not in "if":
        return None
    value = rows[keys[0]].iloc[0] * rows["threshold_ratio"].iloc[0] ** powers[keys[0]]
    return Threshold(key=keys[0], value=value)


def _span(rows: pd.DataFrame, keys: list[str]) -> str:
    least = rows.iloc[int(rows["mean"].argmin())]
    most = rows.iloc[int(rows["mean"].argmax())]
    if least["mean"] == most["mean"]:
        return f"is always {amount(most['mean'])}"

    def described(row: pd.Series) -> str:
        setting = [f"{key} {_written(row[key])}" for key in keys]
        if rows["strategy"].nunique() > 1:
            setting.insert(0, row["strategy"])
        return f"{amount(row['mean'])} ({', '.join(setting)})"

    text = f"runs from {described(least)} to {described(most)}"
    if pd.isna(most["low"]):
        return f"{text}, which one replicate cannot tell from noise"
    if least["high"] >= most["low"]:
        return f"{text}, which may be noise, as their intervals overlap"
    return text


def _courses(persistence: pd.DataFrame, keys: list[str]) -> Iterator[str]:
    """Say at which points the spread takes each course, under the strategy that leaves the most."""
    best = persistence.sort_values("mean", kind="stable").drop_duplicates(keys, keep="last")
    best = best.sort_index()
    courses = pd.Series([course(row) for _, row in best.iterrows()], best.index)
    for name, words in _COURSES.items():
        points = best[courses == name]
        if len(keys) == 1 and 0 < len(points) <= MOST_LISTED:
            yield f"{words} at {keys[0]} {listed(map(_written, points[keys[0]]))}"
        elif len(points):
            yield f"{words} at {count(len(points), 'point')}"


def _written(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
