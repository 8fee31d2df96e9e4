"""Says which strategy reaches the most, in words no stronger than the evidence."""

import math
from collections.abc import Sequence

from recspread.analysis.columns import Columns, Row, rows_where
from recspread.common.wording import amount, listed
from recspread.studies.run.verdict.phrases import users_per_item, with_interval

SATURATED = 0.98
# Small components and those who cannot adopt cut some users off, so the spread can stall sooner.
NEARLY_SATURATED, ALIKE = 0.8, 0.99


def reach_verdict(
    summary: Columns,
    comparison: Columns,
    *,
    users: int,
    within_reach: float,
    noise: str,
    same_world: bool,
    ceilings: Sequence[str] = (),
    baseline: str | None = None,
    is_the_question: bool = True,
) -> tuple[str, str | None]:
    """Return the sentences about reach, and the winner if there is one.

    ``within_reach`` is how many users could adopt an item; ``noise`` names what varied.
    ``ceilings`` are strategies that the others are measured against, and cannot win. The
    ``baseline`` shows nothing, and takes part only if there is no other contest. Where reach is
    not the scenario's question, the leader is not said to win.
    """
    reach = {row["strategy"]: row for row in rows_where(summary, "measure", "reach")}
    others = [row for name, row in reach.items() if name not in ceilings]
    if baseline and len(others) > 2:
        others.remove(reach[baseline])
    ranked = sorted(others or [*reach.values()][:1], key=lambda row: -row["mean"])
    leads = "wins" if is_the_question else "leads on reach"
    text, winner = _contest(ranked, comparison, users, within_reach, noise, same_world, leads)
    if ceilings and others and (most := reach[ceilings[0]]["mean"]):
        best = ranked[0]
        text += f" {best['strategy']} gets {best['mean'] / most:.0%} of the reach of {ceilings[0]}."
    return text, winner


def _contest(
    ranked: list[Row],
    comparison: Columns,
    users: int,
    within_reach: float,
    noise: str,
    same_world: bool,
    leads: str,
) -> tuple[str, str | None]:
    best, most, least = ranked[0]["strategy"], ranked[0]["mean"], ranked[-1]["mean"]
    headline = users_per_item(most, users)
    if most == 0:
        return "Nobody adopted: there were no seeds, so this run cannot separate strategies.", None
    if len(ranked) == 1:
        interval = with_interval(ranked[0], ", with a 95% interval of {} to {}")
        return f"The spread reached {headline}{interval}.", None
    if not same_world:
        return (
            "Each strategy spread on its own scores, so their worlds differ and none is named the "
            f"winner. Reach ran from {amount(least)} to {amount(most)} users per item."
        ), None
    enough = NEARLY_SATURATED if least >= ALIKE * most else SATURATED
    if least >= enough * within_reach:
        return (
            f"Every strategy reached most of the users it could, about {headline}, so this run "
            "cannot separate them. Lower the rate or shorten the horizon."
        ), None
    against = _against(best, comparison)
    pairs = {row["strategy"]: against[row["strategy"]] for row in ranked[1:]}
    second = ranked[1]["strategy"]
    lead = f"{amount(pairs[second]['difference'])} more than {second}"
    score = f"reached {headline}, {lead}{with_interval(pairs[second])}"
    tied = [name for name, pair in pairs.items() if not pair["significant"]]
    beaten = [name for name in pairs if name not in tied]
    if not tied:
        return f"{best} {leads}: it {score}. That is beyond the noise of {noise}.", best
    if all(math.isnan(pair["se"]) for pair in pairs.values()):
        return f"{best} {score}. One replicate cannot tell that from noise.", None
    text = f"No clear winner: {best} {score}. Within the noise of {noise}, it ties with "
    text += listed(tied) + (f", and beats {listed(beaten)}." if beaten else ".")
    return text, None


def _against(strategy: str, comparison: Columns) -> dict[str, Row]:
    """Return the difference in reach from each other strategy, as ``strategy`` minus that."""
    found = {}
    for row in rows_where(comparison, "measure", "reach"):
        if row["strategy"] == strategy:
            found[row["versus"]] = row
        elif row["versus"] == strategy:
            turned = {"difference": "difference", "low": "high", "high": "low"}
            found[row["strategy"]] = row | {new: 0.0 - row[old] for new, old in turned.items()}
    return found
