"""Results and previews, as the terminal shows them. Piped, the same comes as plain text."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from recspread.analysis.cocoon import TITLES, at_the_end
from recspread.engine.wording import amount, listed
from recspread.progress import RichProgress
from recspread.scenarios.result import Result
from recspread.scenarios.studies.preview import Preview
from recspread.text import printable, wrapped

MOST_ROWS = 24
GAP = 3  # between columns


def _console(stderr: bool = False) -> Console:
    is_piped = not (sys.stderr if stderr else sys.stdout).isatty()
    width = 200 if is_piped else None
    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=width, soft_wrap=is_piped
    )


def progress() -> RichProgress:
    return RichProgress(_console(stderr=True))


def _table(console: Console, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """One that is too wide goes on below, under its first column again, so that no number folds."""
    cells = [[Text(printable(cell)) for cell in row] for row in (headers, *rows)]
    widths = [GAP + max(cell.cell_len for cell in column) for column in zip(*cells, strict=True)]
    room, parts = console.width + GAP - min(widths[0], console.width // 2), [list[int]()]
    for at in range(1, len(headers)):
        if parts[-1] and sum(widths[other] for other in (*parts[-1], at)) > room:
            parts.append([])
        parts[-1].append(at)
    for part in parts:
        table = Table(
            box=box.SIMPLE_HEAD if console.is_terminal else None, show_edge=False, pad_edge=False
        )
        for at in 0, *part:
            table.add_column(cells[0][at], justify="right" if at else "left", overflow="fold")
        for row in cells[1:]:
            table.add_row(*(row[at] for at in (0, *part)))
        console.print()
        console.print(table)


def show_result(result: Result, folder: Path) -> None:
    console = _console()
    show, figure = _show_strategies, "curves.png"
    if (command := result.manifest["command"]) != "run":
        show = {"fidelity": _show_fidelity}.get(command, _show_overview)
        figure = f"{command}.png"
    elif "points" in result.tables:
        show, figure = _show_sweep, "sweep.png"
    show(console, result)
    console.print()
    console.print(printable(result.verdict), style="bold")
    for caveat in result.manifest["caveats"]:
        console.print(printable(caveat), style="dim")
    console.print()
    if result.scenario["report"]:
        console.print(f"Report: {printable(folder / 'report.html')}", soft_wrap=True)
        console.print(f"Figure: {printable(folder / 'figures' / figure)}", soft_wrap=True)
    if "compare" in result.manifest:
        path = printable(folder / "compare.yaml")
        console.print(f"Your scenario at these rates: {path}", soft_wrap=True)
    console.print(f"Tables: {printable(folder)}", soft_wrap=True)


def _show_strategies(console: Console, result: Result) -> None:
    unit, users = result.scenario["time"]["unit"], result.manifest["users"]
    summary = result.summary
    mean = summary.pivot(index="strategy", columns="measure", values="mean")
    reach = summary[summary["measure"] == "reach"].set_index("strategy")
    reach = reach.sort_values("mean", ascending=False, kind="stable")
    rows = [
        [
            str(name),
            amount(mean["shown"][str(name)]),
            amount(mean["seeds"][str(name)]),
            _with_margin(row),
            f"{row['mean'] / users:.1%}",
            amount(mean["half_time"][str(name)]),
            amount(mean["peak_speed"][str(name)]),
        ]
        for name, row in reach.iterrows()
    ]
    headers = [
        "Per item",
        "Shown",
        "Seeds",
        "Reach ± 95%",
        "Share",
        f"Half ({unit}s)",
        f"Peak/{unit}",
    ]
    for name in result.manifest["ceilings"][:1]:
        headers.append(f"Of {name}")
        shares = mean["reach"] / (mean["reach"][name] or 1.0)
        rows = [[*row, f"{shares[row[0]]:.0%}"] for row in rows]
    if state := result.manifest["sending"]:
        headers.append(f"{state} at end")
        rows = [[*row, amount(mean[state][row[0]])] for row in rows]
    _table(console, headers, rows)
    if "cocoon" in result.tables:
        last = at_the_end(result.cocoon)["mean"].unstack().reindex(reach.index)
        measures = [measure for measure in TITLES if measure in last]
        rows = [[str(name), *map(amount, row)] for name, row in last[measures].iterrows()]
        _table(console, ["At the end", *map(TITLES.__getitem__, measures)], rows)


def _show_sweep(console: Console, result: Result) -> None:
    keys, sending = result.manifest["swept"], result.manifest["sending"]
    reach, finals = (
        result.summary[result.summary["measure"] == measure].reset_index(drop=True)
        for measure in ("reach", sending)
    )
    shown = reach if len(reach) <= MOST_ROWS else reach.nlargest(MOST_ROWS // 2, "mean")
    ends = finals.loc[shown.index].iterrows() if len(finals) == len(reach) else ()
    endings = {at: _with_margin(row) for at, row in ends}
    rows = [
        [
            row["strategy"],
            *(f"{row[key]:.4g}" if isinstance(row[key], float) else str(row[key]) for key in keys),
            _with_margin(row),
            *([endings[at]] if endings else []),
        ]
        for at, row in shown.iterrows()
    ]
    headers = ["Per item", *keys, "Reach ± 95%", *([f"{sending} at end"] if endings else [])]
    _table(console, headers, rows)
    if len(shown) < len(reach):
        console.print(f"These are the highest of {len(reach):,} rows in summary.csv.", style="dim")


def _with_margin(row: pd.Series) -> str:
    mean, margin = amount(row["mean"]), row["high"] - row["mean"]
    if abs(row["mean"] - row["low"] - margin) > 1e-9 * row["high"]:  # It was cut at one end.
        return f"{mean} ({amount(row['low'])} to {amount(row['high'])})"
    decimals = len(mean.partition(".")[2])
    text = f"{margin:,.{decimals}f}" if margin >= 10**-decimals else f"{margin:.1g}"
    return mean if pd.isna(margin) else f"{mean} ± {text}"


def _show_fidelity(console: Console, result: Result) -> None:
    table = result.fidelity
    columns = {"Reach": "reach_share", "Bias": "bias_share"}
    if not np.allclose(table["final_prevalence"], table["reach_share"]):
        columns |= {"Bias in peak": "peak_bias", "Bias at end": "final_bias"}
    columns["Worst curve error"] = "curve_error"
    rows = [
        [
            row["method"],
            amount(row["step"]),
            *(f"{row[name]:{'+' if 'bias' in name else ''}.2%}" for name in columns.values()),
            f"{row['seconds']:.2f}",
        ]
        for _, row in table.iterrows()
    ]
    _table(console, ["Method", "Step", *columns, "Seconds"], rows)


def _show_overview(console: Console, result: Result) -> None:
    if overview := result.manifest.get("overview"):
        _table(console, overview[0], overview[1:])


def show_preview(preview: Preview) -> None:
    console = _console()
    if network := preview.structure:
        eigenvalue, threshold = network.largest_eigenvalue, network.threshold
        rows = [
            ["users", f"{network.users:,}"],
            ["edges", f"{network.edges:,}"],
            ["mean degree", f"{network.mean_degree:.2f}"],
            ["density", f"{network.density:.2g}"],
            ["clustering", f"{network.clustering:.2g}"],
            ["components", f"{network.components:,}"],
            ["largest component", f"{network.largest_component:,}"],
            ["isolated users", f"{network.isolated:,}"],
            ["largest eigenvalue", "–" if eigenvalue is None else f"{eigenvalue:.5g}"],
            ["epidemic threshold", "–" if threshold is None else f"{threshold:.4g}"],
        ]
        _table(console, ["Network", ""], rows)
    if preview.data:
        data = preview.data.interactions
        counts = {"users": len(data.users), "items": len(data.items), "adoptions": data.matrix.nnz}
        counts["item features"] = data.features.shape[1]
        _table(console, ["Data", ""], [[name, f"{count:,}"] for name, count in counts.items()])
    if preview.seeds is not None:
        rows = [[str(name), *map(amount, row)] for name, row in preview.seeds.iterrows()]
        _table(console, ["Per item", "Eligible", "Shown", "Expected seeds"], rows)
    console.print()
    for note in preview.reading.notes:
        is_warning = note in preview.reading.warnings
        text = f"Warning: {note}" if is_warning else f"- {note}"
        lines = wrapped(printable(text), sys.stdout, indent=2)
        console.print(lines, style="yellow" if is_warning else None)
    if preview.missing:
        console.print(
            f"The files are fine. To run, the scenario also needs {listed(preview.missing)}.",
            style="bold",
        )
    elif campaign := preview.campaign:
        counts = {"strategies": len(campaign.strategies), "items": len(campaign.contagion.items)}
        counts["replicates"] = campaign.scenario.replicates
        counts |= {"points": preview.points} if preview.points > 1 else {}
        size = ", ".join(f"{name}: {count:,}" for name, count in counts.items())
        console.print(f"Ready to run ({size}).", style="bold")
