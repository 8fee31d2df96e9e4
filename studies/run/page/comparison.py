"""Shows what each strategy achieved, and the paired differences between them."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.comparison import both_ways
from recspread.analysis.figures import plot_comparison, plot_summary
from recspread.output.page.blocks import Block, Cell, Folded, NumberCell, Picture, Swatch, Table
from recspread.output.page.numbers import estimate, plain, share, signed
from recspread.studies.run.page.context import RunContext
from recspread.studies.shared.page.gallery import blank
from recspread.studies.shared.page.terms import meanings

MOST_OUTBREAKS = 50


def comparison_section(context: RunContext) -> Iterator[Block]:
    is_contest = len(context.strategies) > 1 and context.result.runs["reach"].any()
    if is_contest and not context.same_world:
        yield (
            "Each strategy spread on its own scores. A difference here mixes whom it chose with "
            "how generous its scores are, so it does not rank the strategies."
        )
    yield _summary_table(context)
    if "outbreaks" in context.result.tables:
        yield _outbreak_table(context)
    if is_contest:
        pairs = _pairs(context)
        blocks: list[Block] = [_picture(context, pairs), _pairs_table(context, pairs)]
        yield Folded("Every pair of strategies, compared", blocks)


def _headers(context: RunContext) -> dict[str, str]:
    """Return each measure's header. Reach comes first, as a phone shows only the first columns."""
    unit = context.unit
    speed = {"half_time": f"Half time ({unit}s)", "peak_speed": f"Peak per {unit}"}
    return {"reach": "Reach", "seeds": "Seeds"} | speed


def _summary_table(context: RunContext) -> Table:
    summary = context.result.summary.set_index(["strategy", "measure"])[["mean", "low", "high"]]
    rows, headers, ceilings = [], _headers(context), context.findings.ceilings
    titles = list(headers.values())
    if ceilings:
        titles.insert(1, f"Of {ceilings[0]}")
    for strategy in context.strategies:
        values = summary.xs(strategy)
        means = values["mean"]
        reached = share(means["reach"] / context.record.users)
        estimates = [estimate(*values.loc[measure]) for measure in headers]
        if ceilings:
            most = summary["mean"][ceilings[0], "reach"]
            estimates.insert(1, NumberCell(share(means["reach"] / most) if most else "–"))
        counts = [plain(means["shown"]), plain(means["eligible"])]
        rows.append([context.named(strategy), reached, *estimates, *counts])
    caption = f"Means per item{context.with_intervals}."
    return Table(
        ["Strategy", "Share", *titles, "Shown", "Eligible"], rows, caption, terms=_terms(context)
    )


def _terms(context: RunContext) -> dict[str, str]:
    earlier = ", those who had the item before included" if context.history == "spreading" else ""
    terms = {"Share": f"the reach, as a share of all {context.record.users:,} users{earlier}."}
    for ceiling in context.findings.ceilings[:1]:
        terms[f"Of {ceiling}"] = f"the reach, as a share of that of “{ceiling}”."
    terms |= meanings("Seeds", "Half time")
    terms[f"Peak per {context.unit}"] = "new adopters when the spread was fastest, seeds aside."
    eligible = "did not have the item before" if context.history else "could be shown the item"
    return terms | meanings("Shown") | {"Eligible": f"the users who {eligible}."}


def _outbreak_table(context: RunContext) -> Table:
    outbreaks = context.result.outbreaks
    rows: list[list[Cell]] = [
        [
            context.named(row["strategy"]),
            Swatch(context.item(row["item"])),
            estimate(row["chance"], row["chance_low"], row["chance_high"], share),
            estimate(row["reach"], row["low"], row["high"]),
            plain(row["half_time"]),
            plain(row["reach_otherwise"]),
        ]
        for row in outbreaks.head(MOST_OUTBREAKS).to_dict("records")
    ]
    caption = (
        "In these cases, runs either die out early or take off, and the means above mix the two "
        "kinds. The intervals are at 95%."
    )
    if len(outbreaks) > MOST_OUTBREAKS:
        caption += f" These are the first {MOST_OUTBREAKS} rows of outbreaks.csv."
    headers = [
        "Strategy",
        "Item",
        "Takes off",
        "Reach if it does",
        "Its half time",
        "Reach otherwise",
    ]
    terms = {
        "Takes off": "the share of runs that do not die out early.",
        "Reach if it does, its half time": "the means of those runs.",
        "Reach otherwise": "the mean of the runs that die out.",
    }
    return Table(headers, rows, caption, text_columns=2, terms=terms)


def _pairs(context: RunContext) -> pd.DataFrame:
    """Return each pair of the drawn strategies, in the order in which they are listed."""
    place = {name: at for at, name in enumerate(context.colours)}
    both = both_ways(context.result.comparison)
    both = both[both["strategy"].map(place) < both["versus"].map(place)]
    return both.sort_values(["strategy", "versus"], key=lambda names: names.map(place))


def _picture(context: RunContext, pairs: pd.DataFrame) -> Picture:
    pair_count = pairs["measure"].eq("reach").sum()
    heights = [0.25 * len(context.colours), 0.25 * pair_count]
    figure = blank(height=sum(heights) + 1.7)
    above, below = figure.subplots(2, height_ratios=heights)
    plot_summary(context.drawn(context.result.summary), above)
    plot_comparison(pairs, below)
    return context.gallery.add(
        "comparison",
        figure,
        f"Reach, and its paired differences{context.with_intervals}. A filled dot marks a "
        f"difference beyond the noise.{context.left_out}",
    )


def _pairs_table(context: RunContext, pairs: pd.DataFrame) -> Table:
    rows: list[list[Cell]] = []
    for names, measures in pairs.groupby(["strategy", "versus"], sort=False):
        found = measures.set_index("measure").loc[list(_headers(context))]
        cells = [
            estimate(row["difference"], row["low"], row["high"], signed, row["significant"])
            for row in found.to_dict("records")
        ]
        rows.append([Swatch(" − ".join(map(str, names))), *cells])
    return Table(
        ["Pair", *_headers(context).values()],
        rows,
        f"The first strategy minus the second, per item and with the same luck for both"
        f"{context.with_intervals}. Bold ones are significant at 5%, after Holm's correction for "
        "the number of pairs. The columns mean what they do in the first table.",
    )
