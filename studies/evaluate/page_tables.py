"""Makes the tables of an evaluation's page. ``colours`` has the recommenders in their order."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.metrics import metric_title
from recspread.output.page.blocks import Cell, NumberCell, Swatch, Table
from recspread.output.page.numbers import estimate, plain
from recspread.output.result import Result
from recspread.studies.evaluate.verdict import four_decimals, gaps_from, ranked
from recspread.studies.shared.page.terms import meanings

_METRICS = {
    "ndcg": "how many held-out items a list finds, and how near its top. Higher is better.",
    "recall": "the share of a user's held-out items that are in their list.",
    "coverage": "the share of all items that are in anyone's list.",
    "diversity": "how unlike the items of one list are, by their features, from 0 to 1.",
    "gini": "how unequally items are listed: 0 if all equally often, and near 1 if only a few are.",
    "mae": "the mean error of a predicted rating. A dash means that it predicts none.",
    "rmse": "like MAE, but large errors count for more.",
}


def _with_minus_sign(value: float) -> str:
    return four_decimals(value).replace("-", "−")


def _cells(rows: pd.DataFrame) -> list[Cell]:
    return [
        NumberCell(four_decimals(value), f"± {four_decimals(se)}" if se > 0 else "")
        for value, se in zip(rows["value"], rows["se"], strict=True)
    ]


def _by_recommender(
    colours: dict[str, str],
    columns: dict[str, list[Cell]],
    caption: str,
    terms: dict[str, str] | None = None,
) -> Table:
    names: list[Cell] = [Swatch(name, colour) for name, colour in colours.items()]
    rows = list(zip(names, *columns.values(), strict=True))
    return Table(["Recommender", *columns], rows, caption, terms=terms or {})


def metrics_table(result: Result, colours: dict[str, str]) -> Table:
    table = result.evaluation
    order = sorted(table["metric"].unique(), key=lambda metric: "@" not in metric)
    columns = {
        metric_title(metric): _cells(ranked(table, metric).reindex(list(colours)))
        for metric in order
    }
    terms = {metric_title(metric): _METRICS[metric.partition("@")[0]] for metric in order}
    caption = "The number after @ is the length of each user's list."
    return _by_recommender(colours, columns, caption, terms | meanings("±"))


def gap_tables(result: Result, colours: dict[str, str], k: int) -> Iterator[Table]:
    columns: dict[str, list[Cell]] = {}
    for metric in f"ndcg@{k}", "mae":
        order = ranked(result.evaluation, metric).index
        if len(order) > 1:
            rows = gaps_from(order[0], result.evaluation_comparison, metric)
            cells: dict[object, Cell] = {order[0]: "best"} | {
                name: estimate(
                    row["difference"], row["low"], row["high"], _with_minus_sign, row["significant"]
                )
                for name, row in rows.iterrows()
            }
            columns[f"Gap in {metric_title(metric)}"] = [cells.get(name, "–") for name in colours]
    if columns:
        yield _by_recommender(
            colours,
            columns,
            "How far each is from the best on the same users, with 95% intervals. Bold gaps are "
            "significant after allowing for all the pairs compared.",
        )


def reach_table(result: Result, colours: dict[str, str]) -> Table:
    summary = result.summary.set_index(["measure", "strategy"])
    colours = colours | {name: "" for name in result.summary["strategy"] if name not in colours}
    columns: dict[str, list[Cell]] = {
        measure.capitalize(): [
            estimate(*summary.loc[(measure, name), ["mean", "low", "high"]]) for name in colours
        ]
        for measure in ("shown", "seeds", "reach")
    }
    return _by_recommender(
        colours, columns, "Users per item, with 95% intervals.", meanings("Shown", "Seeds", "Reach")
    )


def neighbours_table(curves: pd.DataFrame, metric: str) -> Table:
    rows = curves[curves["metric"] == metric]
    groups = rows.groupby("recommender", sort=False)
    body: list[list[Cell]] = [[Swatch(str(name)), *_cells(own)] for name, own in groups]
    headers = ["Recommender", *(f"{count:,}" for count in rows["neighbours"].unique())]
    return Table(headers, body, title=f"{metric_title(metric)}, by the number of neighbours")


def times_table(result: Result, colours: dict[str, str]) -> Table:
    rows = result.evaluation_times.set_index("recommender").loc[list(colours)]
    columns: dict[str, list[Cell]] = {
        name: [plain(round(seconds, 3)) for seconds in rows[column]]
        for name, column in {"Fit (s)": "fit_seconds", "Test (s)": "test_seconds"}.items()
    }
    return _by_recommender(
        colours, columns, "The seconds taken to learn, and to make the lists and ratings."
    )
