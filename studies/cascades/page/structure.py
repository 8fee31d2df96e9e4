"""Writes the sections on how large cascades are, and how they are built."""

import math
from collections.abc import Iterator

from recspread.analysis.figures.cascade_shapes import COLUMNS, MOST_SHAPES, plot_shapes
from recspread.analysis.figures.cascades import plot_giant, plot_sizes, plot_virality
from recspread.output.page.blocks import Block, Bullets, Cell, Folded, Table
from recspread.output.page.numbers import plain, share, signed, with_error
from recspread.studies.cascades.findings import CascadeFindings
from recspread.studies.cascades.page.parts import p_value_text, rows_to_draw, strategy_table
from recspread.studies.cascades.statistics.shapes import LARGEST_SHAPE
from recspread.studies.cascades.verdict import better_fit
from recspread.studies.shared.page.context import ReportContext
from recspread.studies.shared.page.gallery import blank_axes
from recspread.studies.shared.page.terms import meanings

_EVIDENCE = {
    "exposures": "Each recommendation that an adopter had received by then is a link.",
    "sources": "Each adopter is linked to the source that the log names.",
    "friends": "Each adopter is linked to the friend who adopted last before them.",
}
_SIMULATED_SOURCES = "Each adopter is linked to the user who passed the item to them."
_SIZES = {
    "Of one user": "the share of cascades in which nobody passed the item on.",
    "Deepest": "the most links between an adopter and a user with no sender.",
    "Virality": "the mean number of links between two members of a cascade, single users aside. "
    "It is below 2 for a broadcast, and higher for a long chain.",
    "Exponent": "how steeply large cascades grow rare. It is given only if a power law fits.",
}


def sizes_section(context: ReportContext[CascadeFindings]) -> Iterator[Block]:
    findings = context.findings
    evidence = findings.evidence
    # Older results have no key for it, and only a simulation's has splits.
    if not findings.simulated and findings.splits is None:
        yield _EVIDENCE[evidence]
    else:
        links = _SIMULATED_SOURCES if evidence == "sources" else _EVIDENCE[evidence]
        yield f"These cascades are simulated, and were not observed. {links}"
    header, *rows = findings.overview
    caption = "Sizes are in users."
    if len(rows) > 1:
        caption += " The rows can differ by chance alone, the largest and deepest most of all."
    first, terms = ("Strategy", meanings("Strategy")) if findings.splits else ("Source", {})
    yield Table([first, *header[1:]], rows, caption, terms=terms | _SIZES)
    sizes, left_out = rows_to_draw(context, "sizes")
    caption = f"On these log axes, a power law is close to a straight line.{left_out}"
    yield context.gallery.add("cascades", plot_sizes(sizes, blank_axes()), caption)
    if len(context.result.power_law):
        yield Folded("Does a power law fit the large cascades?", list(_tail_tables(context)))


def _tail_tables(context: ReportContext[CascadeFindings]) -> Iterator[Block]:
    tests = context.result.power_law
    laws = tests.drop_duplicates("strategy")
    rows: list[list[Cell]] = [
        [
            with_error(law["exponent"], law["se"], plain),
            *(plain(law[name]) for name in ("smallest", "cascades", "distance")),
        ]
        for law in laws.to_dict("records")
    ]
    caption = (
        "The tail starts where the Kolmogorov–Smirnov distance to a discrete power law is least. "
        "± gives a standard error for that start. This is the best power law even where none "
        "fits, and its exponent then describes nothing."
    )
    headers = ["Exponent", "From size", "Cascades", "Distance"]
    terms = {
        "From size, Cascades": "where the tail of large cascades starts, and how many it has.",
        "Distance": "the largest gap between the law's shares and the observed ones, from 0 to 1.",
    }
    yield strategy_table(context, laws, headers, rows, caption, text_columns=0, terms=terms)
    rows = [
        [
            name.replace("_", " "),
            better_fit(ratio, p_value, name) or "unclear",
            signed(round(ratio, 2)),
            p_value_text(p_value),
        ]
        for name, ratio, p_value in tests[["alternative", "log_ratio", "p_value"]].to_numpy()
    ]
    caption = (
        "Likelihood ratio tests on that tail, at the 5% level for the three together. A positive "
        "ratio favours the power law. The lognormal and the truncated law contain it, so it can "
        "at best tie with them. To beat the alternatives does not prove that it fits."
    )
    headers = ["Alternative", "Better fit", "Log ratio", "p"]
    yield strategy_table(context, tests, headers, rows, caption, 2, meanings("p"))


def shapes_section(context: ReportContext[CascadeFindings]) -> Iterator[Block]:
    shapes, _ = rows_to_draw(context, "shapes")
    for at, (name, rows) in enumerate(shapes.groupby("strategy", sort=False)):
        lines = math.ceil(min(len(rows), MOST_SHAPES) / COLUMNS)
        picture = context.gallery.add(
            f"shapes-{at + 1}" if at else "shapes",
            plot_shapes(rows, blank_axes(height=0.2 + 1.35 * lines)),
            f"The commonest shapes of up to {LARGEST_SHAPE} users ({name}), as shares of all "
            f"cascades with a link. Different shapes found: {len(rows):,}, which cover "
            f"{share(rows['share'].sum())}. Users with no sender are orange.",
        )
        yield Folded(f"Shapes under {name}", [picture]) if at else picture
    cascades, left_out = rows_to_draw(context, "cascades")
    if cascades["size"].max() > 2:
        yield context.gallery.add(
            "virality",
            plot_virality(cascades, blank_axes()),
            "Structural virality is the mean distance between two members of a cascade. It stays "
            "below 2 in a broadcast from one user, and grows when an item goes from hand to hand. "
            f"The line is the median, and the band holds the middle 80%.{left_out}",
        )


def growth_section(context: ReportContext[CascadeFindings]) -> Iterator[Block]:
    giant, left_out = rows_to_draw(context, "giant")
    joins = "recommendations" if "success" in context.result.tables else "links"
    mean = ", averaged over replicates" if context.findings.splits else ""
    yield context.gallery.add(
        "giant",
        plot_giant(giant, blank_axes(), unit=context.unit),
        f"The largest group of users joined by the {joins} of all items together{mean}.{left_out}",
    )
    ends = context.result.giant.drop_duplicates("strategy", keep="last")
    rows: list[list[Cell]] = [
        [plain(end["users"]), plain(end["giant"]), share(end["share"])]
        for end in ends.to_dict("records")
    ]
    headers = ["Took part", "Largest component", "Share"]
    caption = "The users who had taken part by the end, and those of them in that largest group."
    yield strategy_table(context, ends, headers, rows, caption, text_columns=0)


def notes_section(context: ReportContext[CascadeFindings]) -> Iterator[Block]:
    if context.result.notes:
        yield Bullets(context.result.notes)
