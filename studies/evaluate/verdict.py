"""Puts an evaluation into words that are no stronger than the evidence."""

import pandas as pd

from recspread.analysis.comparison import both_ways
from recspread.analysis.metrics import ERRORS, metric_title
from recspread.common.tables import Tables
from recspread.common.wording import amount, count, listed
from recspread.scenarios.schema.evaluation import Evaluation
from recspread.scenarios.schema.seeding import NONE
from recspread.studies.evaluate.splits import Split


def four_decimals(value: float) -> str:
    return "–" if pd.isna(value) else f"{value:.4f}"


def has_metric(table: pd.DataFrame, metric: str) -> bool:
    return bool(table["metric"].eq(metric).any())


def ranked(evaluation: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Give the rows of one metric, indexed by recommender, the best first."""
    rows = evaluation[evaluation["metric"] == metric].set_index("recommender")
    return rows.sort_values("value", ascending=metric in ERRORS, kind="stable")


def gaps_from(best: str, comparison: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Give each other recommender's gap to ``best``, and whether that is significant."""
    rows = both_ways(comparison[comparison["metric"] == metric], "recommender")
    higher, lower = ("versus", "recommender") if metric in ERRORS else ("recommender", "versus")
    return rows[rows[higher] == best].set_index(lower)


def name_the_best(tables: Tables, metric: str) -> tuple[str, str | None]:
    """Give a sentence on who does best by this metric, and the winner if there is a clear one."""
    rows = ranked(tables["evaluation"], metric)
    best = str(rows.index[0])
    skill = "predicts ratings" if metric == "mae" else "ranks"
    score = f"{metric_title(metric)} {four_decimals(rows['value'].iloc[0])}"
    if len(rows) == 1:
        se = rows["se"].iloc[0]
        error = f" (standard error {four_decimals(se)})" if pd.notna(se) else ""
        return f"{best} {skill} with {score}{error}.", None
    pairs = gaps_from(best, tables["evaluation_comparison"], metric).loc[rows.index[1:]]
    gap, low, high = pairs.iloc[0][["difference", "low", "high"]]
    score += f", {four_decimals(gap)} {'below' if metric == 'mae' else 'above'} {pairs.index[0]}"
    if pd.isna(low):
        return f"{best} has {score}. One tested user cannot tell that from noise.", None
    score += f" (95% interval {four_decimals(low)} to {four_decimals(high)})"
    if pairs["significant"].all():
        return f"{best} {skill} best: {score}.", best
    tied = listed(pairs.index[~pairs["significant"]])
    is_corrected = (pairs["low"][~pairs["significant"]] > 0).any()
    start = "Allowing for all the pairs compared, it" if is_corrected else "It"
    ties = f"{start} ties with {tied}."
    return f"No recommender clearly {skill} best: {best} has {score}. {ties}", None


def describe_reach(summary: pd.DataFrame, winner: str | None, same_world: bool) -> str:
    reach = _reach(summary).drop(NONE, errors="ignore")
    if winner:
        return (
            f"In the simulation, {winner} reaches the most: {amount(reach[winner])} users per item."
        )
    if len(reach) == 1:
        return f"In the simulation, it reaches {amount(reach.iloc[0])} users per item."
    why = "no strategy clearly reaches the most" if same_world else "each has its own world"
    return (
        f"In the simulation, {why}: {amount(reach.min())} to {amount(reach.max())} users per item."
    )


def describe_split(split: Split, settings: Evaluation, names_cold: bool) -> str:
    share = f"{100 * settings.held_out:.4g}%"
    rows = split.rows[split.is_tested]
    users = "users in both domains" if split.data.source else "users"
    how = {
        "random": f"a random {share} of the rows was held out",
        "folds": f"each of {settings.folds} folds was held out in turn",
        "time": f"each user's latest {share} was held out",
        "cold": f"{share} of the {users} had all their rows held out",
    }[split.kind]
    if split.kind == "cold" and names_cold and not settings.validation:
        how = "the users of data.cold had all their rows held out"
    start = "Validation: with the test part set aside, " + how if settings.validation else how
    tested = count(len(split.tested), "user")
    if len(split.tested) < split.candidates:
        tested = f"a sample of {len(split.tested):,} of {split.candidates:,} users"
    return (
        f"{start[0].upper()}{start[1:]} (split: {split.kind}). The test is of {tested}, with "
        f"{count(int(rows['adopted'].sum()), 'adoption')} to find among "
        f"{count(len(split.data.items), 'item')}."
    )


def overview(tables: Tables, k: int) -> list[list[str]]:
    """Give the terminal's table. Only NDCG and MAE have errors, as more would crowd it."""
    evaluation, first = tables["evaluation"], f"ndcg@{k}"
    names = ranked(evaluation, first).index
    columns = {"± standard error": list(names)}
    for metric in dict.fromkeys([first, f"recall@{k}", *evaluation["metric"]]):
        rows = ranked(evaluation, metric).reindex(names)
        shows_error = metric in (first, "mae")
        columns[metric_title(metric)] = [
            _with_error(value, se) if shows_error else four_decimals(value)
            for value, se in zip(rows["value"], rows["se"], strict=True)
        ]
        if metric == first and "summary" in tables:
            columns["Reach"] = [*map(amount, _reach(tables["summary"])[names])]
    body = [list(row) for row in zip(*columns.values(), strict=True)]
    return [list(columns), *body]


def _with_error(value: float, se: float) -> str:
    return four_decimals(value) if pd.isna(se) else f"{four_decimals(value)} ± {four_decimals(se)}"


def _reach(summary: pd.DataFrame) -> pd.Series:
    return summary[summary["measure"] == "reach"].set_index("strategy")["mean"]
