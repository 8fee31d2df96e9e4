"""Builds a run's tables for the terminal."""

import pandas as pd

from recspread.analysis.cocoon import TITLES, at_the_end
from recspread.analysis.comparison import PARTS
from recspread.common.wording import amount
from recspread.output.result import Result
from recspread.studies.shared.findings import TextTable

MOST_ROWS = 24


def strategy_table(result: Result, ceilings: list[str], sending: str | None) -> TextTable:
    unit, users = result.scenario["time"]["unit"], result.manifest["users"]
    means = result.summary.pivot(index="strategy", columns="measure", values="mean")
    reach = _by_reach(result)
    means = means.reindex(reach.index)
    columns = {
        "Per item": list(reach.index),
        "Shown": [*map(amount, means["shown"])],
        "Seeds": [*map(amount, means["seeds"])],
        "Reach ± 95%": [_with_margin(row) for _, row in reach.iterrows()],
        "Share": [f"{mean / users:.1%}" for mean in means["reach"]],
        f"Half ({unit}s)": [*map(amount, means["half_time"])],
        f"Peak/{unit}": [*map(amount, means["peak_speed"])],
    }
    if ceilings:
        most = means["reach"][ceilings[0]] or 1.0
        columns[f"Of {ceilings[0]}"] = [f"{mean / most:.0%}" for mean in means["reach"]]
    if sending:
        columns[f"{sending} at end"] = [*map(amount, means[sending])]
    return TextTable(list(columns), [list(row) for row in zip(*columns.values(), strict=True)])


def parts_table(result: Result) -> TextTable:
    summary = result.summary.set_index(["strategy", "measure"])
    rows = [
        [
            str(name),
            *(amount(summary["mean"][name, part]) for part in PARTS[:-1]),
            _with_margin(summary.xs((name, "extra"))),  # type: ignore[arg-type]
        ]
        for name in _by_reach(result).index
    ]
    return TextTable(
        ["Parts of reach", "Anyway", "Direct takers", "Word of mouth", "Extra ± 95%"], rows
    )


def budget_table(result: Result, keys: list[str]) -> TextTable:
    titles = {"extra": "Extra", "marginal": "Per further showing", "profit": "Profit"}
    titles = {name: title for name, title in titles.items() if name in result.budgets}
    rows = [
        [
            row["strategy"],
            *(_written(row[key]) for key in keys),
            amount(row["shown"]),
            *(_with_margin(_estimate(row, name)) for name in titles),
        ]
        for _, row in result.budgets.sort_values("strategy", kind="stable").iterrows()
    ]
    return TextTable(["Per item", *keys, "Shown", *titles.values()], rows, "Margins are at 95%.")


def _estimate(row: pd.Series, name: str) -> pd.Series:
    return row[[name, f"{name}_low", f"{name}_high"]].set_axis(["mean", "low", "high"])


def cocoon_table(result: Result) -> TextTable:
    last = at_the_end(result.cocoon)["mean"].unstack().reindex(_by_reach(result).index)
    measures = [measure for measure in TITLES if measure in last]
    rows = [[str(name), *map(amount, row)] for name, row in last[measures].iterrows()]
    return TextTable(["At the end", *(TITLES[measure] for measure in measures)], rows)


def sweep_table(result: Result, keys: list[str], sending: str | None) -> TextTable:
    """List every point's reach, or in a long sweep the highest."""
    summary = result.summary
    reach = summary[summary["measure"] == "reach"].reset_index(drop=True)
    finals = summary[summary["measure"] == sending].reset_index(drop=True)
    shown = reach if len(reach) <= MOST_ROWS else reach.nlargest(MOST_ROWS // 2, "mean")
    headers = ["Per item", *keys, "Reach ± 95%"]
    rows = [
        [row["strategy"], *(_written(row[key]) for key in keys), _with_margin(row)]
        for _, row in shown.iterrows()
    ]
    if len(finals) == len(reach):
        headers.append(f"{sending} at end")
        for row, (_, final) in zip(rows, finals.loc[shown.index].iterrows(), strict=True):
            row.append(_with_margin(final))
    if len(shown) == len(reach):
        return TextTable(headers, rows)
    return TextTable(headers, rows, f"These are the highest of {len(reach):,} rows in summary.csv.")


def _by_reach(result: Result) -> pd.DataFrame:
    reach = result.summary[result.summary["measure"] == "reach"].set_index("strategy")
    return reach.sort_values("mean", ascending=False, kind="stable")


def _written(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _with_margin(row: pd.Series) -> str:
    mean, margin = amount(row["mean"]), row["high"] - row["mean"]
    if pd.isna(margin):
        return mean
    is_cut_at_one_end = abs(row["mean"] - row["low"] - margin) > 1e-9 * (abs(row["high"]) + margin)
    if is_cut_at_one_end:
        return f"{mean} ({amount(row['low'])} to {amount(row['high'])})"
    decimals = len(mean.partition(".")[2])
    text = f"{margin:,.{decimals}f}" if margin >= 10**-decimals else f"{margin:.1g}"
    return f"{mean} ± {text}"
