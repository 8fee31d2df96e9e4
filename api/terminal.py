"""Shows results and previews in the terminal. Piped, the same comes as plain text."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from recspread.common.wording import amount, listed
from recspread.output.result import Result
from recspread.progress import RichProgress
from recspread.runs.preview import Preview
from recspread.studies.conducting import findings_of
from recspread.text import printable, wrapped

GAP = 3  # between columns


def _console(stderr: bool = False) -> Console:
    is_piped = not (sys.stderr if stderr else sys.stdout).isatty()
    width = 200 if is_piped else None
    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=width, soft_wrap=is_piped
    )


def progress() -> RichProgress:
    return RichProgress(_console(stderr=True))


def _print_table(console: Console, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table. One that is too wide goes on below, under its first column again."""
    cells = [[Text(printable(cell)) for cell in row] for row in (headers, *rows)]
    widths = [GAP + max(cell.cell_len for cell in column) for column in zip(*cells, strict=True)]
    room = console.width + GAP - min(widths[0], console.width // 2)
    parts: list[list[int]] = [[]]  # Each part lists the columns that are printed together.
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


def show_answer(result: Result) -> None:
    console, findings = _console(), findings_of(result)
    for table in findings.terminal_tables(result):
        _print_table(console, table.headers, table.rows)
        if table.remark:
            console.print(table.remark, style="dim")
    console.print()
    console.print(printable(findings.verdict), style="bold")
    for caveat in findings.caveats:
        console.print(printable(caveat), style="dim")
    console.print()


def show_files(result: Result, folder: Path) -> None:
    console, findings, files = _console(), findings_of(result), {}
    if result.scenario["report"]:
        figure = f"figures/{findings.main_figure(result.manifest['command'])}.png"
        files["Report"] = "report.html"
        if (folder / figure).exists():
            files["Figure"] = figure
    for description, file in {**files, **findings.next_steps(), "Tables": ""}.items():
        console.print(f"{description}: {printable(folder / file)}", soft_wrap=True)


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
        _print_table(console, ["Network", ""], rows)
    if preview.data:
        data = preview.data.interactions
        counts = {"users": len(data.users), "items": len(data.items), "adoptions": data.matrix.nnz}
        counts["item features"] = data.features.shape[1]
        _print_table(
            console, ["Data", ""], [[name, f"{count:,}"] for name, count in counts.items()]
        )
    if preview.seeds is not None:
        rows = [[str(name), *map(amount, row)] for name, row in preview.seeds.iterrows()]
        _print_table(console, ["Per item", "Eligible", "Shown", "Expected seeds"], rows)
    console.print()
    for note in preview.notes.sentences:
        is_warning = note in preview.notes.warnings
        text = f"Warning: {note}" if is_warning else f"- {note}"
        lines = wrapped(printable(text), sys.stdout, indent=2)
        console.print(lines, style="yellow" if is_warning else None)
    if preview.missing:
        console.print(
            f"To run, the scenario also needs {listed(preview.missing)}.",
            style="bold",
        )
    elif campaign := preview.campaign:
        counts = {"strategies": len(campaign.strategies), "items": len(campaign.contagion.items)}
        counts["replicates"] = campaign.replicates
        if preview.points > 1:
            counts["points"] = preview.points
        sizes = {name: f"{count:,}" for name, count in counts.items()}
        if not isinstance(auto := campaign.scenario.replicates, int):
            sizes["replicates"] += f" to {auto.most:,} as needed"
        size = ", ".join(f"{name}: {size}" for name, size in sizes.items())
        console.print(f"Ready to run ({size}).", style="bold")
