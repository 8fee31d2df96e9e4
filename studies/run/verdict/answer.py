"""Gives the verdict on one campaign, which leads with the question that its scenario asks."""

from weakref import WeakKeyDictionary

from recspread.analysis.columns import Columns, frame
from recspread.common.wording import amount, count, span
from recspread.engine.network import Network
from recspread.engine.structure import largest_eigenvalue
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.scheduling.outcome import Outcome
from recspread.studies.run.verdict.cocoon import cocoon_verdict
from recspread.studies.run.verdict.outbreaks import atypical_mean, outbreak_verdict
from recspread.studies.run.verdict.persistence import persistence_verdict
from recspread.studies.run.verdict.reach import reach_verdict

MOST_EDGES_FOR_THRESHOLD = 1_000_000
_PLAIN_SIS_KEYS = {"kind", "beta0", "recovery"}


def answer(outcome: Outcome, tables: dict[str, Columns]) -> tuple[str, str | None]:
    """Give the verdict, and the strategy that clearly reaches the most, if there is one."""
    campaign, scenario = outcome.campaign, outcome.campaign.scenario
    about_reach, winner = _about_reach(outcome, tables)
    sentences = []
    if "persistence" in tables:
        horizon = span(scenario.time.end, scenario.time.unit)
        state = " or ".join(campaign.contagion.scheme.infectious)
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


def _about_reach(outcome: Outcome, tables: dict[str, Columns]) -> tuple[list[str], str | None]:
    campaign = outcome.campaign
    strategies, items = len(campaign.strategies), len(campaign.contagion.items)
    noise = f"{campaign.replicates:,} replicates"
    if campaign.holds_out:
        noise += f" on {count(campaign.splits, 'hold-out split')}"
    contest, winner = reach_verdict(
        tables["summary"],
        tables["comparison"],
        users=campaign.users,
        within_reach=outcome.within_reach,
        noise=noise,
        same_world=campaign.seeding.affinity != "own",
        ceilings=campaign.ceilings,
        baseline=campaign.baseline,
        is_the_question=campaign.scenario.cocoon is None and "persistence" not in tables,
    )
    sentences, first = [contest], next(iter(outcome.runs.values()))
    if "outbreaks" in tables:
        names = campaign.inputs.item_names(campaign.facts["items"])
        outbreaks = frame(tables["outbreaks"]).replace({"item": names})
        kinds = outbreak_verdict(outbreaks, campaign.users, strategies, items)
        sentences = [kinds] if strategies == items == 1 else [contest, kinds]
    elif strategies == items == 1 and (spread := atypical_mean(first["reach"].ravel())):
        sentences.append(spread)
    if outcome.nothing_spread and first["reach"].any():
        sentences.append("Nothing spread: nobody adopted without being shown the item.")
    if prior := first["prior_adopters"].mean():
        sentences.append(f"Reach includes {amount(prior)} users per item who had it before.")
    return sentences, winner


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
