"""Writes the sections on when users adopt, and on which recommendations succeed."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.comparison import LEVEL, holm
from recspread.analysis.figures.cascade_success import MOST_GROUPS, plot_success
from recspread.analysis.figures.cascades import FEWEST_AT_RISK, FEWEST_EXPECTED, plot_adoption
from recspread.output.page.blocks import Block, Cell, Folded, Table
from recspread.output.page.numbers import estimate, plain, share, signed, with_error
from recspread.studies.cascades.findings import CascadeFindings
from recspread.studies.cascades.page.parts import p_value_text, rows_to_draw, strategy_table
from recspread.studies.cascades.statistics.proportions import rates_differ
from recspread.studies.shared.page.context import ReportContext
from recspread.studies.shared.page.gallery import blank_axes
from recspread.studies.shared.page.terms import meanings

MOST_CATEGORIES = 4
_CAPTIONS = {
    "friends": "Of the users who came to have this many adopting friends without having adopted, "
    "the share who adopted before they had more.",
    "recommendations": "Of the users who came to have this many recommendations of an item "
    "without having adopted, the share who adopted before they had more.",
    "repeats": "The share that succeeded of the first, second and later recommendations from one "
    "user to another, counted over all items.",
}


def adoption_section(context: ReportContext[CascadeFindings]) -> Iterator[Block]:
    adoption, left_out = rows_to_draw(context, "adoption")
    if len(adoption):
        yield (
            "The bars are 95% intervals that take each case as independent. Counts with fewer "
            f"than {FEWEST_AT_RISK} cases, or too few to expect {FEWEST_EXPECTED} adopters, are "
            "drawn only if there are no others."
        )
    for by in adoption["by"].unique():
        axes = plot_adoption(adoption, blank_axes(height=3.0), by=by)
        yield context.gallery.add(f"adoption-{by}", axes, _CAPTIONS[by] + left_out)


def success_section(context: ReportContext[CascadeFindings]) -> Iterator[Block]:
    tables = context.result.tables
    if "success" not in tables or tables["success"].empty:
        return
    yield _totals_table(context, tables["success"][tables["success"]["by"] == "all"])
    success, left_out = rows_to_draw(context, "success")
    success = success[success["recommendations"] > 0]
    groups = success.groupby("by", sort=False)["group"].nunique()
    for at, (by, count) in enumerate(groups[groups > 1].head(MOST_CATEGORIES).items()):
        row_height = 0.16 + 0.08 * success["strategy"].nunique()
        caption = f"Success by {by}, with 95% intervals that take recommendations as independent."
        if not _groups_differ(success[success["by"] == by]):
            caption += (
                " The differences between the groups are within noise, and so is their order."
            )
        if count > MOST_GROUPS:
            caption += f" Of {count:,}, these are the {MOST_GROUPS} most recommended."
        yield context.gallery.add(
            f"success-{at + 1}" if at else "success",
            plot_success(
                success, blank_axes(1.0 + row_height * min(count, MOST_GROUPS)), by=str(by)
            ),
            caption + left_out,
        )
    for name, terms in tables["regression"].groupby("strategy", sort=False):
        yield Folded(f"What goes with success ({name})", [_regression_table(terms, str(name))])


def _groups_differ(success: pd.DataFrame) -> bool:
    strategies = success.groupby("strategy")
    return any(rates_differ(rows, LEVEL / len(strategies)) for _, rows in strategies)


def _totals_table(context: ReportContext[CascadeFindings], totals: pd.DataFrame) -> Table:
    rows: list[list[Cell]] = [
        [
            *(plain(row[name]) for name in ("late", "recommendations", "successes")),
            estimate(row["rate"], row["low"], row["high"], share),
        ]
        for row in totals.to_dict("records")
    ]
    caption = (
        "Recommendations from one user to another. A late one reached a user who had already "
        "adopted, and is left out of the rate. One in time is a success if it led to an adoption; "
        "each adoption makes at most one a success."
    )
    if len(totals) > 1 and not rates_differ(totals):
        caption += " Any difference between the strategies' rates is within noise."
    headers = ["Late", "In time", "Successes", "Success rate"]
    return strategy_table(context, totals, headers, rows, caption, text_columns=0)


def _regression_table(terms: pd.DataFrame, strategy: str) -> Table:
    slopes = terms[terms["term"] != "constant"]
    clear = set(slopes["term"][holm(slopes["p_value"].to_numpy())])
    findings = {term: "yes" if term in clear else "within noise" for term in slopes["term"]}
    rows: list[list[Cell]] = [
        [
            row["term"],
            with_error(row["coefficient"], row["se"], signed),
            p_value_text(row["p_value"]),
            findings.get(row["term"], "–"),
        ]
        for row in terms.to_dict("records")
    ]
    return Table(
        ["Term", "Coefficient", "p", "Differs from 0"],
        rows,
        f"Least squares on the {terms['items'].iloc[0]:,} items with a success and every "
        f"predictor; R² is {terms['r_squared'].iloc[0]:.2f}, and ± gives a standard error. "
        "The last column allows for the number of terms. "
        "Recommendations are also the rate's denominator, so their coefficient is not an effect.",
        title=f"The logarithm of an item's success rate ({strategy})",
        terms={"Coefficient": "how much that logarithm rises for one more of the term."}
        | meanings("p"),
    )
