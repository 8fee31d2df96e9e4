"""Says which part of a comparison was measured, and whether the rest could change its answer."""

from collections.abc import Iterator

from recspread.analysis.columns import Columns, rows_where
from recspread.analysis.sensitivity import Reversal, Sensitivity
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.leaks import unconfirmed_tables
from recspread.studies.run.assumptions import DEFAULT_BACKGROUND, NO_RATE
from recspread.studies.run.verdict.reach import against

_MOST_REVERSALS = 4


def reversal_verdict(tried: Sensitivity, reversals: list[Reversal], unit: str) -> Iterator[str]:
    """Say where others take the lead, first under the scenario's own background."""
    for reversal in reversals[:_MOST_REVERSALS]:
        text = _where(reversal, tried, unit)
        if reversal.background != next(iter(tried.reach)):
            is_default = reversal.background == DEFAULT_BACKGROUND
            which = "the default background" if is_default else f"background {reversal.background}"
            text = f"With {which}, {text}"
        yield f"{text}."
    if len(reversals) > _MOST_REVERSALS:
        yield "The sensitivity table has further changes of the lead."


def _where(reversal: Reversal, tried: Sensitivity, unit: str) -> str:
    _, rival, start, stop = reversal
    leader, per = tried.leader, f"/{unit}" if tried.key == "beta0" else ""
    ahead = "leads" if len(tried.strategies) == 2 else f"is ahead of {leader}"
    other = f", and {leader}" if len(tried.strategies) == 2 else None
    if start is None and stop is None:
        return f"{rival} {ahead}" + (" at every rate tried" if len(tried.rates) > 1 else "")
    if tried.key == NO_RATE:
        return f"{rival} {ahead} {'without' if start is None else 'with'} word of mouth"
    if start is None:
        return f"{rival} {ahead} below {tried.key} ≈ {stop:.2g}{per}" + (
            f"{other} above" if other else ""
        )
    if stop is None:
        return f"{rival} {ahead} above {tried.key} ≈ {start:.2g}{per}" + (
            f"{other} below" if other else ""
        )
    return f"{rival} {ahead} from {tried.key} ≈ {start:.2g} to {stop:.2g}{per}"


def survival_verdict(tried: Sensitivity, unit: str) -> Iterator[str]:
    """Say what a winner was tried under."""
    conditions = []
    if tried.key == NO_RATE:
        conditions.append("with or without word of mouth")
    elif len(tried.rates) > 1:
        per = f"/{unit}" if tried.key == "beta0" else ""
        conditions.append(
            f"at any {tried.key} tried from {tried.rates[0]:.2g} to {tried.rates[-1]:.2g}{per}"
        )
    if len(tried.reach) > 1:
        conditions.append("whether or not users beyond the held-out adopters can be won")
    if conditions:
        yield f"No strategy clearly beats it {', '.join(conditions)}."


def needs_unproven_word_of_mouth(campaign: Campaign, comparison: Columns, winner: str) -> bool:
    """Say whether the fit allows no word of mouth at all, without which only the seeds differ."""
    estimated = campaign.scenario.estimated
    may_be_none = estimated is not None and campaign.has_fitted_rates and estimated.low == 0
    return may_be_none and not _wins_the_most_seeds(campaign, comparison, winner)


def _wins_the_most_seeds(campaign: Campaign, comparison: Columns, strategy: str) -> bool:
    pairs = against(strategy, comparison, "seeds")
    rivals = (pairs[name] for name in campaign.contestants if name != strategy)
    return all(pair["significant"] and pair["difference"] > 0 for pair in rivals)


def evidence_verdict(campaign: Campaign, comparison: Columns, summary: Columns) -> Iterator[str]:
    """Part what held-out data shows from what rests on the rates."""
    rates = "fitted rates" if campaign.has_fitted_rates else "rates that were typed, not fitted"
    names = campaign.contestants
    if len(names) < 2 or not campaign.holds_out or campaign.always_accepts:
        yield f"How far an item spreads rests on {rates}."
        return
    seeds = {row["strategy"]: row["mean"] for row in rows_where(summary, "measure", "seeds")}
    most = max(names, key=seeds.__getitem__)
    is_clear = _wins_the_most_seeds(campaign, comparison, most)
    is_clear &= most not in unconfirmed_tables(campaign)
    who = f"{most} finds" if is_clear else "no strategy clearly finds"
    yield f"Measured on held-out data, {who} the most takers."
    yield f"How far they spread it rests on {rates}."
