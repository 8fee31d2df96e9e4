"""Shows what a campaign adds, what that rests on, and what it is worth."""

from collections.abc import Iterator

from recspread.analysis.comparison import PARTS
from recspread.analysis.figures.decision import plot_budgets, plot_sensitivity, strength_column
from recspread.analysis.figures.labels import add_legend, set_title
from recspread.analysis.figures.palette import MUTED
from recspread.output.page.blocks import Block, Cell, Swatch, Table
from recspread.output.page.numbers import estimate, plain
from recspread.studies.run.assumptions import DEFAULT_BACKGROUND, NO_BACKGROUND
from recspread.studies.run.budgets import BUDGET_KEYS
from recspread.studies.run.page.context import RunContext
from recspread.studies.shared.page.gallery import blank

_MOST_ROWS = 60
_BACKGROUNDS = {
    DEFAULT_BACKGROUND: "Anyone may adopt",
    "0": "Only held-out adopters",
    NO_BACKGROUND: "",
}
_BUDGET_TITLES = {"extra": "Extra adoptions", "marginal": "Per further showing", "profit": "Profit"}


def parts_section(context: RunContext) -> Iterator[Block]:
    if context.findings.shows_parts:
        summary = context.result.summary.set_index(["strategy", "measure"])[["mean", "low", "high"]]
        rows: list[list[Cell]] = [
            [context.named(name), *(estimate(*summary.xs(name).loc[part]) for part in PARTS[::-1])]
            for name in context.strategies
        ]
        yield Table(
            ["Strategy", "Extra", "Word of mouth", "Direct takers", "Anyway"],
            rows,
            f"Adoptions per item{context.with_intervals}. “Anyway” is what the same world gives, "
            "on the same luck, with no campaign. The extra is the rest of the reach: direct "
            "takers, who accepted when shown and would not have adopted otherwise, and "
            "word of mouth.",
        )
    if "budgets" in context.result.tables:
        yield _budget_table(context, [])
    if "actual" in context.result.tables:
        yield _actual_table(context)


def _actual_table(context: RunContext) -> Table:
    actual = context.result.actual
    rows: list[list[Cell]] = [
        [
            Swatch(context.item(row["item"])),
            f"{row['actual']:,}",
            estimate(row["predicted"], row["low"], row["high"]),
            f"{row['before']:,}",
            f"{row['held_out']:,}",
        ]
        for row in actual.head(_MOST_ROWS).to_dict("records")
    ]
    return Table(
        ["Item", "Really", "Model, no campaign", "Before the split", "Ever after it"],
        rows,
        f"Adoptions in the first {plain(actual['watched'].iloc[0])} {context.unit}s after the "
        "split, in the data and in the model, whose band holds nine runs in ten. Strategies learn "
        "from the adoptions before the split, and are judged by all those after it.",
    )


def sensitivity_section(context: RunContext) -> Iterator[Block]:
    if not context.findings.shows_sensitivity:
        return
    table = context.drawn(context.result.sensitivity)
    backgrounds, key = table["background"].unique(), strength_column(table)
    figure = blank(height=5.4)
    axes = figure.subplots(2, len(backgrounds), sharex=True, sharey="row", squeeze=False)
    own = context.result.scenario["model"].get(key)
    for column, background in zip(axes.T, backgrounds, strict=True):
        for ax, relative in zip(column, (False, True), strict=True):
            options = {"background": background, "relative": relative, "legend": False}
            plot_sensitivity(table, ax, unit=context.unit, **options)
        lines = [(line, str(line.get_label())) for line in column[0].lines]
        set_title(column[0], _BACKGROUNDS.get(background, f"Background {background}"))
        for ax in column:
            ax.label_outer()
            if own is not None:
                ax.axvline(own, color=MUTED, linestyle=":", linewidth=1.2)
    add_legend(figure, lines)
    caption = f"Reach if word of mouth were weaker or stronger{context.with_intervals}. "
    caption += "Below, each strategy is set against the best at that strength."
    caption += "" if own is None else " The dotted line is the scenario's own rate."
    if len(backgrounds) > 1:
        caption += (
            " The data cannot say whether users other than an item's held-out adopters could be "
            "won, so both are tried."
        )
    yield context.gallery.add("sensitivity", figure, caption)


def budgets_section(context: RunContext) -> Iterator[Block]:
    keys = context.findings.swept
    if "budgets" not in context.result.tables:
        return
    if set(keys) <= set(BUDGET_KEYS):
        table = context.drawn(context.result.budgets)
        measures = [name for name in _BUDGET_TITLES if name in table]
        figure = blank(height=0.8 + 2.1 * len(measures))
        axes = figure.subplots(len(measures), sharex=True)
        for ax, measure in zip(axes, measures, strict=True):
            plot_budgets(table, ax, measure=measure, legend=False).label_outer()
        add_legend(figure, [(line, str(line.get_label())) for line in axes[0].lines[:-1]])
        caption = f"What each budget adds over no campaign{context.with_intervals}."
        yield context.gallery.add("budgets", figure, caption)
    yield _budget_table(context, keys)


def _budget_table(context: RunContext, keys: list[str]) -> Table:
    table = context.drawn(context.result.budgets)
    titles = {name: title for name, title in _BUDGET_TITLES.items() if name in table}
    rows: list[list[Cell]] = [
        [
            context.named(row["strategy"]),
            *(str(row[key]) for key in keys),
            plain(row["shown"]),
            *(estimate(row[name], row[f"{name}_low"], row[f"{name}_high"]) for name in titles),
        ]
        for row in table.head(_MOST_ROWS).to_dict("records")
    ]
    caption = (
        f"Means per item{context.with_intervals}. A further showing is one of those beyond the "
        "next smaller budget, or beyond no campaign."
    )
    if "profit" in table:
        caption += " Profit is the value of the extra adoptions, less the cost of the showings."
    if len(table) > _MOST_ROWS:
        caption += f" budgets.csv has all {len(table):,} rows."
    return Table(["Strategy", *keys, "Users shown", *titles.values()], rows, caption, 1 + len(keys))
