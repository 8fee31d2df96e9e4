"""Says which strategy reaches the most, in words no stronger than the evidence."""

from collections.abc import Sequence

import pandas as pd

from recspread.analysis.comparison import both_ways
from recspread.common.wording import amount, listed
from recspread.studies.run.verdict.phrases import users_per_item, with_interval

SATURATED = 0.98
# Small components and those who cannot adopt cut some users off, so the spread can stall sooner.
NEARLY_SATURATED, ALIKE = 0.8, 0.99


def reach_verdict(
    summary: pd.DataFrame,
    comparison: pd.DataFrame,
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
    reach = summary[summary["measure"] == "reach"].set_index("strategy")
    others = reach.drop(index=list(ceilings))
    if baseline and len(others) > 2:
        others = others.drop(index=baseline)
    contest = others if len(others) else reach.head(1)
    leads = "wins" if is_the_question else "leads on reach"
    text, winner = _contest(contest, comparison, users, within_reach, noise, same_world, leads)
    if ceilings and len(others) and (most := reach["mean"][ceilings[0]]):
        best = str(others["mean"].idxmax())
        text += f" {best} gets {others['mean'][best] / most:.0%} of the reach of {ceilings[0]}."
    return text, winner


def _contest(
    reach: pd.DataFrame,
    comparison: pd.DataFrame,
    users: int,
    within_reach: float,
    noise: str,
    same_world: bool,
    leads: str,
) -> tuple[str, str | None]:
    reach = reach.sort_values("mean", ascending=False, kind="stable")
    best, means = str(reach.index[0]), reach["mean"]
    headline = users_per_item(means[best], users)
    if means.max() == 0:
        return "Nobody adopted: there were no seeds, so this run cannot separate strategies.", None
    if len(reach) == 1:
        interval = with_interval(reach.iloc[0], ", with a 95% interval of {} to {}")
        return f"The spread reached {headline}{interval}.", None
    if not same_world:
        return (
            "Each strategy spread on its own scores, so their worlds differ and none is named the "
            f"winner. Reach ran from {amount(means.min())} to {amount(means.max())} users per item."
        ), None
    enough = NEARLY_SATURATED if means.min() >= ALIKE * means.max() else SATURATED
    if means.min() >= enough * within_reach:
        return (
            f"Every strategy reached most of the users it could, about {headline}, so this run "
            "cannot separate them. Lower the rate or shorten the horizon."
        ), None
    pairs = _against(best, comparison).loc[reach.index[1:]]
    lead = f"{amount(pairs['difference'].iloc[0])} more than {pairs.index[0]}"
    score = f"reached {headline}, {lead}{with_interval(pairs.iloc[0])}"
    if pairs["significant"].all():
        return f"{best} {leads}: it {score}. That is beyond the noise of {noise}.", best
    if pairs["se"].isna().all():
        return f"{best} {score}. One replicate cannot tell that from noise.", None
    is_beaten = pairs["significant"].astype(bool)
    tied, beaten = pairs.index[~is_beaten], pairs.index[is_beaten]
    text = f"No clear winner: {best} {score}. Within the noise of {noise}, it ties with "
    text += listed(tied) + (f", and beats {listed(beaten)}." if len(beaten) else ".")
    return text, None


def _against(strategy: str, comparison: pd.DataFrame) -> pd.DataFrame:
    """Return the differences in reach, turned to read ``strategy`` minus the other."""
    both = both_ways(comparison[comparison["measure"] == "reach"])
    return both[both["strategy"] == strategy].set_index("versus")
