"""Says which strategy reaches the most, in words no stronger than the evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from recspread.analysis.columns import Columns, Row, rows_where
from recspread.analysis.uncertainty import ratio_interval
from recspread.common.wording import amount, listed
from recspread.studies.run.verdict.phrases import users_per_item, with_interval

SATURATED = 0.98
# Small components and those who cannot adopt cut some users off, so the spread can stall sooner.
NEARLY_SATURATED, ALIKE = 0.8, 0.99


@dataclass(frozen=True, kw_only=True)
class Contest:
    summary: Columns
    comparison: Columns
    users: int
    within_reach: float
    """This many users could adopt an item."""
    noise: str
    """This names what varied."""
    clusters: int
    same_world: bool
    ceilings: Sequence[str] = ()
    """These strategies are a measure for the others, and cannot win."""
    baseline: str | None = None
    """This shows nothing, and takes part only if there is no other contest."""
    leads: str = "wins"
    """This is said of a strategy that is clearly ahead."""
    in_ratios: bool = False
    """The counts have no meaningful scale."""

    def rows(self, measure: str) -> dict[str, Row]:
        return {row["strategy"]: row for row in rows_where(self.summary, "measure", measure)}


def reach_verdict(contest: Contest) -> tuple[str, str | None]:
    """Return the sentences about reach, and the strategy that is clearly ahead if there is one."""
    reach, ceilings = contest.rows("reach"), contest.ceilings
    others = [row for name, row in reach.items() if name not in ceilings]
    if contest.baseline and len(others) > 2:
        others.remove(reach[contest.baseline])
    ranked = sorted(others or [*reach.values()][:1], key=lambda row: -row["mean"])
    undecidable = _why_no_contest(contest, ranked)
    text, winner = (undecidable, None) if undecidable else _decided(contest, ranked)
    if ceilings and others and (most := reach[ceilings[0]]["mean"]):
        best = ranked[0]
        text += f" {best['strategy']} gets {best['mean'] / most:.0%} of the reach of {ceilings[0]}."
    return text, winner


def _why_no_contest(contest: Contest, ranked: list[Row]) -> str | None:
    most, least = ranked[0]["mean"], ranked[-1]["mean"]
    headline = users_per_item(most, contest.users)
    if most == 0:
        shown = max(row["mean"] for row in contest.rows("shown").values())
        cause = "nobody who was shown an item took it" if shown else "there were no seeds"
        moral = ", so this run cannot separate strategies" if len(ranked) > 1 else ""
        return f"Nobody adopted: {cause}{moral}."
    if len(ranked) == 1:
        interval = with_interval(ranked[0], ", with a 95% interval of {} to {}")
        return f"The spread reached {headline}{interval}."
    if not contest.same_world:
        return (
            "Each strategy spread on its own scores, so their worlds differ and none is named the "
            f"winner. Reach ran from {amount(least)} to {amount(most)} users per item."
        )
    enough = NEARLY_SATURATED if least >= ALIKE * most else SATURATED
    if least >= enough * contest.within_reach:
        return (
            f"Every strategy reached most of the users it could, about {headline}, so this run "
            "cannot separate them. Weaken the spread or shorten the horizon."
        )
    return None


def _decided(contest: Contest, ranked: list[Row]) -> tuple[str, str | None]:
    best, second, noise = ranked[0]["strategy"], ranked[1]["strategy"], contest.noise
    others = against(best, contest.comparison)
    pairs = {row["strategy"]: others[row["strategy"]] for row in ranked[1:]}
    score = _as_a_ratio(contest, best, second, pairs[second]) if contest.in_ratios else None
    score = score or (
        f"reached {users_per_item(ranked[0]['mean'], contest.users)}, "
        f"{amount(pairs[second]['difference'])} more than {second}{with_interval(pairs[second])}"
    )
    tied = [name for name, pair in pairs.items() if not pair["significant"]]
    beaten = [name for name in pairs if name not in tied]
    if not tied:
        return f"{best} {contest.leads}: it {score}. That is beyond the noise of {noise}.", best
    if all(math.isnan(pair["se"]) for pair in pairs.values()):
        return f"{best} {score}. One replicate cannot tell that from noise.", None
    if all(pair["difference"] == pair["se"] == 0 for pair in pairs.values()):
        reached = users_per_item(ranked[0]["mean"], contest.users)
        return f"No clear winner: the strategies tie in every replicate, at {reached}.", None
    text = f"No clear winner: {best} {score}. Within the noise of {noise}, it ties with "
    text += listed(tied) + (f", and beats {listed(beaten)}." if beaten else ".")
    return text, None


def _as_a_ratio(contest: Contest, best: str, second: str, pair: Row) -> str | None:
    """Compare what both add, so that what happens anyway does not dilute the ratio."""
    extra = contest.rows("extra")
    rows, verb, noun = (
        (extra, "added", "adoptions") if extra else (contest.rows("reach"), "reached", "users")
    )
    if rows[second]["mean"] <= 0:
        return None
    ratio = _times(rows[best]["mean"] / rows[second]["mean"])
    text = f"{verb} {ratio} times as many {noun} as {second}"
    if ends := ratio_interval(rows[best], rows[second], pair["se"], contest.clusters):
        text += f" (95% interval {_times(max(ends[0], 0.0))} to {_times(ends[1])})"
    return text


def _times(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio < 10 else amount(ratio)


def against(strategy: str, comparison: Columns, measure: str = "reach") -> dict[str, Row]:
    """Return the difference from each other strategy, as ``strategy`` minus that."""
    found = {}
    for row in rows_where(comparison, "measure", measure):
        if row["strategy"] == strategy:
            found[row["versus"]] = row
        elif row["versus"] == strategy:
            turned = {"difference": "difference", "low": "high", "high": "low"}
            found[row["strategy"]] = row | {new: 0.0 - row[old] for new, old in turned.items()}
    return found
