"""Shows what a campaign adds, what that rests on, and what it is worth."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from recspread.analysis.comparison import PARTS
from recspread.analysis.figures.decision import plot_budgets, plot_sensitivity, strength_column
from recspread.analysis.figures.labels import SIZE, add_legend, set_title
from recspread.analysis.figures.palette import MUTED
from recspread.output.page.blocks import Block, Cell, Folded, Swatch, Table, Terms
from recspread.output.page.numbers import estimate, plain
from recspread.studies.run.assumptions import DEFAULT_BACKGROUND, NO_BACKGROUND
from recspread.studies.run.budgets import BUDGET_KEYS
from recspread.studies.run.page.context import RunContext
from recspread.studies.shared.page.gallery import blank
from recspread.studies.shared.page.terms import meanings

_MOST_OPEN_ROWS, _MOST_ROWS = 12, 60
_BACKGROUNDS = {
    DEFAULT_BACKGROUND: "Anyone may adopt",
    "0": "Only held-out adopters",
    NO_BACKGROUND: "",
}
_BUDGET_TITLES = {"extra": "Extra adoptions", "marginal": "Per further showing", "profit": "Profit"}
_PARTS = {
    "Extra": "the adoptions that the campaign adds: those by word of mouth and the direct takers.",
    "Word of mouth": "the extra adopters who got the item from a neighbour.",
    "Direct takers": "the users who accepted when shown, and would not have adopted otherwise.",
    "Anyway": "the adoptions in the same world, on the same luck, with no campaign. With the "
    "extra, they make up the reach.",
}
_BUDGET_TERMS = {
    "extra": "the adoptions beyond those that would come with no campaign.",
    "marginal": "the extra adoptions for each showing beyond the next smaller budget, or for each "
    "showing if there is no smaller one.",
    "profit": "the value of the extra adoptions, less the cost of the showings.",
}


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
            f"Adoptions per item{context.with_intervals}.",
            title="Where the adoptions come from",
            terms=_PARTS,
        )
    if "budgets" in context.result.tables:
        yield replace(_budget_table(context, []), title="What they are worth")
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
    watched = f"{plain(actual['watched'].iloc[0])} {context.unit}s"
    terms = {
        "The split": "the date that divides the data. Strategies learn from the adoptions before "
        "it, and are judged by all those after it.",
        "Really": f"the adoptions in the data, in the first {watched} after the split.",
        "Model, no campaign": "the adoptions that the model gives by the end of the run if nobody "
        "is shown the item, above the range that holds nine replicates in ten.",
    }
    return Table(
        ["Item", "Really", "Model, no campaign", "Before the split", "Ever after it"],
        rows,
        "Adoptions of each item.",
        title="What really followed",
        terms=terms,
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
        strength = column[-1].get_xlabel()
        for ax in column:
            ax.label_outer()
            ax.set_xlabel("")
            if own is not None:
                ax.axvline(own, color=MUTED, linestyle=":", linewidth=1.2)
    figure.supxlabel(strength, fontsize=SIZE)  # It is wider than one panel.
    add_legend(figure, lines)
    caption = f"Reach if word of mouth were weaker or stronger{context.with_intervals}. "
    caption += "Below, each strategy is set against the best at that strength."
    caption += "" if own is None else " The dotted line is the scenario's own rate."
    terms = meanings(key) if key in ("beta0", "probability") else {}
    if len(backgrounds) > 1:
        caption += " The data cannot say who could be won, so each column tries one answer."
        terms |= meanings("Held-out adopters")
    if set(backgrounds) - set(_BACKGROUNDS):
        terms |= meanings("Background")
    yield context.gallery.add("sensitivity", figure, caption)
    yield Terms(terms)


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
        if len(table) > _MOST_OPEN_ROWS:
            yield Terms(_budget_terms(measures))
            yield Folded("Each budget's numbers", [replace(_budget_table(context, keys), terms={})])
            return
    yield _budget_table(context, keys)


def _budget_terms(measures: Iterable[str]) -> dict[str, str]:
    return {_BUDGET_TITLES[name]: _BUDGET_TERMS[name] for name in measures}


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
    caption = f"Means per item{context.with_intervals}."
    if len(table) > _MOST_ROWS:
        caption += f" budgets.csv has all {len(table):,} rows."
    settings = [
        key.removeprefix("seeding.").capitalize() if key in BUDGET_KEYS else key for key in keys
    ]
    headers = ["Strategy", *settings, "Users shown", *titles.values()]
    return Table(headers, rows, caption, 1 + len(keys), terms=_budget_terms(titles))
