"""Says what a campaign adds to what would have happened anyway."""

from collections.abc import Iterator

from recspread.analysis.columns import Columns, rows_where
from recspread.common.wording import amount, span
from recspread.runs.campaigns.campaign import Campaign
from recspread.studies.run.verdict.phrases import with_interval


def asks_what_is_added(campaign: Campaign) -> bool:
    """One list of seeds in a world without data is an outbreak, and no campaign."""
    is_campaign = (
        campaign.inputs.past is not None
        or len(campaign.strategies) > 1
        or campaign.seeding.value is not None
        or campaign.spreads_anyway
    )
    has_one_world = campaign.seeding.affinity != "own"
    return is_campaign and has_one_world and campaign.has_parts and bool(campaign.contestants)


def parts_verdict(campaign: Campaign, summary: Columns) -> Iterator[str]:
    """Describe the strategy that adds the most."""
    extras = {row["strategy"]: row["mean"] for row in rows_where(summary, "measure", "extra")}
    name = max(campaign.contestants, key=extras.__getitem__)
    rows = {row["measure"]: row for row in rows_where(summary, "strategy", name)}
    if not rows["shown"]["mean"]:
        return
    name = "the list of users" if name == "users" else name
    extra, direct, passed_on = (rows[key]["mean"] for key in ("extra", "direct", "word_of_mouth"))
    estimated = campaign.scenario.estimated
    may_be_none = passed_on > 0 and estimated is not None and estimated.low == 0
    doubt = ", which the fit allows to be none" if may_be_none else ""
    adds = f"Over no campaign, {name} adds {amount(extra)} adoptions per item"
    adds += with_interval(rows["extra"])
    if extra <= 0 or passed_on < 0:
        yield f"{adds}."
    elif campaign.has_arbitrary_scale:
        yield (
            f"Of what {name} adds over no campaign, {direct / extra:.0%} is direct takers and "
            f"{passed_on / extra:.0%} word of mouth{doubt}."
        )
    else:
        yield (
            f"{adds}: {amount(direct)} direct takers and "
            f"{amount(passed_on)} by word of mouth{doubt}."
        )
    if not campaign.spreads_anyway:
        yield "That nobody adopts without a campaign was assumed."
    elif campaign.has_arbitrary_scale and (reach := rows["reach"]["mean"]):
        yield f"Of its reach, {rows['anyway']['mean'] / reach:.1%} would have happened anyway."
    else:
        yield f"Another {amount(rows['anyway']['mean'])} would have adopted anyway."


def actual_verdict(campaign: Campaign, actual: Columns) -> Iterator[str]:
    """Set what really followed a split in time beside the model's world without a campaign."""
    assert campaign.seeding.split is not None
    length, date = actual["watched"][0], campaign.seeding.split.label
    text = (
        f"In the {span(length, campaign.scenario.time.unit, 4)} from {date}, these items really "
        f"got {amount(actual['actual'].mean())} adoptions each"
    )
    if length < campaign.scenario.time.end:
        yield f"{text}. The data ends there, before the horizon."
    elif campaign.spreads_anyway and campaign.has_parts:
        predicted = amount(actual["predicted"].mean())
        yield f"{text}, where the model without a campaign gives {predicted}."
    else:
        yield f"{text}."
