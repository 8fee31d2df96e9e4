"""The tables of an evaluation's report. ``colours`` has the recommenders in their order."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.metrics import metric_title
from recspread.output.page.blocks import Cell, NumberCell, Swatch, Table
from recspread.output.page.numbers import estimate, plain
from recspread.output.result import Result
from recspread.studies.evaluate.verdict import behind, figure, ranked


def _written(value: float) -> str:
    return figure(value).replace("-", "−")


def _cells(rows: pd.DataFrame) -> list[Cell]:
    return [
        NumberCell(figure(value), f"± {figure(se)}" * bool(se > 0))
        for value, se in zip(rows["value"], rows["se"], strict=True)
    ]


def _by_recommender(
    colours: dict[str, str], columns: dict[str, list[Cell]], caption: str, title: str = ""
) -> Table:
    names: list[Cell] = [Swatch(name, colour) for name, colour in colours.items()]
    rows = list(zip(names, *columns.values(), strict=True))
    return Table(["Recommender", *columns], rows, caption, title=title)


def metrics(result: Result, colours: dict[str, str]) -> Table:
    table = result.evaluation
    order = sorted(table["metric"].unique(), key=lambda metric: "@" not in metric)
    columns = {metric_title(m): _cells(ranked(table, m).reindex(list(colours))) for m in order}
    return _by_recommender(
        colours,
        columns,
        "± gives a standard error. Coverage is the share of items in any list. Diversity is the "
        "mean cosine distance between the features of two items in one list. Gini is 0 if all "
        "items are listed equally often.",
    )


def gaps(result: Result, colours: dict[str, str], k: int) -> Iterator[Table]:
    columns: dict[str, list[Cell]] = {}
    for metric in f"ndcg@{k}", "mae":
        if len(order := ranked(result.evaluation, metric).index) > 1:
            rows = behind(order[0], result.evaluation_comparison, metric)
            cells: dict[object, Cell] = {order[0]: "best"} | {
                name: estimate(
                    row["difference"], row["low"], row["high"], _written, row["significant"]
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


def reach(result: Result, colours: dict[str, str]) -> Table:
    summary = result.summary.set_index(["measure", "strategy"])
    colours = colours | {n: "" for n in result.summary["strategy"] if n not in colours}
    columns: dict[str, list[Cell]] = {
        measure.capitalize(): [
            estimate(*summary.loc[(measure, name), ["mean", "low", "high"]]) for name in colours
        ]
        for measure in ("shown", "seeds", "reach")
    }
    return _by_recommender(colours, columns, "Users per item, with 95% intervals.")


def by_neighbours(curves: pd.DataFrame, metric: str) -> Table:
    rows = curves[curves["metric"] == metric]
    groups = rows.groupby("recommender", sort=False)
    body: list[list[Cell]] = [[Swatch(str(name)), *_cells(own)] for name, own in groups]
    headers = ["Neighbours", *(f"{count:,}" for count in rows["neighbours"].unique())]
    return Table(headers, body, title=metric_title(metric))


def times(result: Result, colours: dict[str, str]) -> Table:
    rows = result.evaluation_times.set_index("recommender").loc[list(colours)]
    columns: dict[str, list[Cell]] = {
        name: [plain(round(seconds, 3)) for seconds in rows[column]]
        for name, column in {"Fit (s)": "fit_seconds", "Test (s)": "test_seconds"}.items()
    }
    return _by_recommender(colours, columns, "What one fit, and its lists and ratings, took here.")
