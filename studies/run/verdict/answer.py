"""Gives the verdict on one campaign, which leads with the question that its scenario asks.

run: the verdict
----------------

The verdict on strategies rests on mean reach per item. The first case that applies decides it.

- If nobody adopted, the run cannot separate strategies.
- With one strategy, the verdict gives its reach, with a 95% interval.
- With ``affinity: own``, it gives the range of reach and no winner, because higher scores give
  higher hazards, right or wrong.
- If every strategy's reach is at least 98% of the users that friends or outside exposure could win,
  or at least 80% and within 1% of the best, the run is saturated and cannot separate them.
- If the leader's difference from every other strategy is significant, it wins. With real
  interactions it must also survive other assumptions. If the rates come from a fit that did not
  establish word of mouth, it must also clearly win the most seeds.
- If all strategies reach the same in every replicate, the verdict says so.
- Otherwise there is no clear winner, and the verdict says with whom the leader ties and whom it
  beats.

Each difference is taken within a replicate, averaged over items, and given a two-sided t test. The
units of the test are the splits if there are several, and otherwise the replicates. Holm's method
keeps the error rate at 5% over all pairs. Intervals are for one pair, so one can exclude 0 without
being significant. The items and the network are taken as given: the verdict is about those alone.

Some scenarios ask more than reach can answer:

- Where runs either die out or take off, the verdict also gives the chance of taking off, and the
  size if it does.
- Where a few runs pull one item's mean away from the rest, the verdict also gives the median and
  the range.
- Where users recover and can return, the verdict also leads with what persists.
- Where the cocoon is measured, the verdict also says whether tastes narrow, first if there is a
  ``cocoon`` section.

``winner`` in the manifest is always the winner on reach. A caveat says when under half of the users
have adopted anything in real data, and when its network was generated.
"""

from dataclasses import replace
from weakref import WeakKeyDictionary

from recspread.analysis.columns import Columns, frame
from recspread.analysis.sensitivity import Sensitivity
from recspread.common.wording import amount, count, listed, span
from recspread.engine.network import Network
from recspread.engine.structure import largest_eigenvalue
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.leaks import unconfirmed_tables
from recspread.studies.run.evidence import Evidence
from recspread.studies.run.verdict.assumptions import (
    evidence_verdict,
    needs_unproven_word_of_mouth,
    reversal_verdict,
    survival_verdict,
)
from recspread.studies.run.verdict.cocoon import cocoon_verdict
from recspread.studies.run.verdict.outbreaks import atypical_mean, outbreak_verdict
from recspread.studies.run.verdict.parts import actual_verdict, asks_what_is_added, parts_verdict
from recspread.studies.run.verdict.persistence import persistence_verdict
from recspread.studies.run.verdict.reach import Contest, reach_verdict

MOST_EDGES_FOR_THRESHOLD = 1_000_000
_AS_IT_STANDS = "leads as the scenario stands"
_SIMILAR_SHOWINGS = 1.1
_PLAIN_SIS_KEYS = {"kind", "beta0", "recovery"}


def answer(
    evidence: Evidence, tables: dict[str, Columns], tried: Sensitivity | None
) -> tuple[str, str | None]:
    """Give the verdict, and any strategy that clearly reaches the most under all that was tried."""
    outcome = evidence.outcome
    campaign, scenario = outcome.campaign, outcome.campaign.scenario
    about_reach, winner = _about_reach(evidence, tables, tried)
    sentences = []
    if "persistence" in tables:
        horizon = span(scenario.time.end, scenario.time.unit)
        state = " or ".join(campaign.contagion.scheme.senders)
        ratio = threshold_ratio(campaign)
        sentences.append(
            persistence_verdict(frame(tables["persistence"]), campaign.users, horizon, state, ratio)
        )
        if all((runs["seeds"] == campaign.users).all() for runs in outcome.runs.values()):
            about_reach = []  # Everyone was seeded, so reach is no finding.
    sentences += about_reach
    if "cocoon" in tables and campaign.baseline:
        attribute = campaign.cocoon.categories if campaign.cocoon else None
        tastes = cocoon_verdict(
            frame(tables["cocoon"]), campaign.baseline, campaign.clusters, attribute
        )
        if scenario.cocoon:  # The scenario asks about tastes, so they come first.
            sentences.insert(0, tastes)
        else:
            sentences.append(tastes)
    return " ".join(sentences), winner


def _about_reach(
    evidence: Evidence, tables: dict[str, Columns], tried: Sensitivity | None
) -> tuple[list[str], str | None]:
    outcome, campaign = evidence.outcome, evidence.outcome.campaign
    strategies, items = len(campaign.strategies), len(campaign.contagion.items)
    contest, winner = _contest(evidence, tables, tried)
    sentences, first = [contest], next(iter(outcome.runs.values()))
    if "outbreaks" in tables:
        names = campaign.inputs.item_names(campaign.facts["items"])
        outbreaks = frame(tables["outbreaks"]).replace({"item": names})
        kinds = outbreak_verdict(outbreaks, campaign.users, strategies, items)
        sentences = [kinds] if strategies == items == 1 else [contest, kinds]
    elif strategies == items == 1 and (spread := atypical_mean(first["reach"].ravel())):
        sentences.append(spread)
    if rivals := campaign.contagion.scheme.rivals:
        sentences.append(f"Reach does not count {listed(rivals)}, which friends also pass on.")
    elif outcome.nothing_spread and first["reach"].any():
        sentences.append("Nothing spread: the seeds won nobody else.")
    if prior := first["prior_adopters"].mean():
        sentences.append(f"Reach includes {amount(prior)} users per item who had it before.")
    if campaign.has_real_interactions and campaign.seeding.affinity != "own":
        sentences += evidence_verdict(campaign, tables["comparison"], tables["summary"])
    if asks_what_is_added(campaign) and _is_about_reach(campaign, tables):
        sentences += parts_verdict(campaign, tables["summary"])
    if "actual" in tables:
        sentences += actual_verdict(campaign, tables["actual"])
    return sentences, winner


def _is_about_reach(campaign: Campaign, tables: dict[str, Columns]) -> bool:
    return campaign.scenario.cocoon is None and "persistence" not in tables


def _contest(
    evidence: Evidence, tables: dict[str, Columns], tried: Sensitivity | None
) -> tuple[str, str | None]:
    campaign, reversals = evidence.outcome.campaign, tried.reversals() if tried else []
    suspects = unconfirmed_tables(campaign)
    is_overturned = bool(reversals) and campaign.has_real_interactions
    leads = "wins" if _is_about_reach(campaign, tables) else "leads on reach"
    contest = Contest(
        summary=tables["summary"],
        comparison=tables["comparison"],
        users=campaign.users,
        within_reach=evidence.outcome.within_reach,
        noise=_noise(campaign),
        clusters=evidence.clusters,
        same_world=campaign.seeding.affinity != "own",
        ceilings=campaign.ceilings,
        baseline=campaign.baseline,
        leads=_AS_IT_STANDS if is_overturned or suspects else leads,
        in_ratios=campaign.has_arbitrary_scale,
    )
    text, winner = reach_verdict(contest)
    sentences, unit = [text], campaign.scenario.time.unit
    if winner in suspects:
        return f"No winner: {winner} may have seen the held-out adoptions. {text}", None
    if tried and is_overturned:
        where = reversal_verdict(tried, reversals, unit)
        return " ".join(["No winner: the lead depends on what is assumed.", *where, text]), None
    if winner and needs_unproven_word_of_mouth(campaign, tables["comparison"], winner):
        text, _ = reach_verdict(replace(contest, leads=_AS_IT_STANDS))
        doubt = f"the lead of {winner} rests on word of mouth, which the fit did not establish"
        return f"No winner: {doubt}. {text}", None
    if tried and reversals:
        sentences += ["The lead depends on the rate.", *reversal_verdict(tried, reversals, unit)]
    elif tried and winner and campaign.has_real_interactions:
        sentences += survival_verdict(tried, unit)
    if winner:
        sentences += _unequal_showings(contest, winner)
    return " ".join(sentences), winner


def _noise(campaign: Campaign) -> str:
    noise = f"{campaign.replicates:,} replicates"
    if date := campaign.seeding.split:
        return f"{noise} and of who happened to adopt from {date.label} on"
    return f"{noise} on {count(campaign.splits, 'hold-out split')}" if campaign.holds_out else noise


def _unequal_showings(contest: Contest, winner: str) -> list[str]:
    shown = {name: row["mean"] for name, row in contest.rows("shown").items() if row["mean"]}
    fewest = min(shown, key=shown.__getitem__, default=winner)
    if shown.get(winner, 0.0) <= _SIMILAR_SHOWINGS * shown.get(fewest, 0.0):
        return []
    return [
        f"It was shown to more users: {amount(shown[winner])} per item, against "
        f"{amount(shown[fewest])} for {fewest}."
    ]


def threshold_ratio(campaign: Campaign) -> float | None:
    """Give beta0 × λ₁ / recovery, for the plain SIS model in which 1 is the epidemic threshold."""
    contagion, network = campaign.contagion, campaign.inputs.network
    model, scenario = contagion.model, campaign.scenario
    if model.kind != "sis" or not set(model.given()) <= _PLAIN_SIS_KEYS:
        return None
    rates = {(contagion.rate(item), contagion.decay(item)) for item in contagion.items}
    wait = contagion.scheme.transitions["recovery"].wait
    is_plain = (
        rates == {(model.beta0, 0.0)}
        and wait.distribution == "exponential"
        and (contagion.step or 0.0) <= wait.scale < float("inf")
        and not (campaign.inputs.past or scenario.interventions or campaign.seeding.rounds)
        and campaign.seeding.affinity != "own"
        and "start" not in network.edges
    )
    if not is_plain or len(network.edges) > MOST_EDGES_FOR_THRESHOLD:
        return None
    eigenvalue = _eigenvalue_of(network)
    return None if eigenvalue is None else (model.beta0 or 0.0) * eigenvalue * wait.scale


_EIGENVALUES: WeakKeyDictionary[Network, float | None] = WeakKeyDictionary()


def _eigenvalue_of(network: Network) -> float | None:
    """Find the largest eigenvalue once for each network, which a sweep's points mostly share."""
    if network not in _EIGENVALUES:
        _EIGENVALUES[network] = largest_eigenvalue(network)
    return _EIGENVALUES[network]
