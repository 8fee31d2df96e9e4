"""Words the caveats of an outcome."""

import math
from collections.abc import Iterator

import numpy as np

from recspread.analysis.cocoon import MEASURES
from recspread.common.wording import listed, percentage
from recspread.engine.influence import RISK
from recspread.recommenders import Interactions
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.leaks import unconfirmed_tables
from recspread.runs.campaigns.worlds import world_of
from recspread.runs.scheduling.outcome import Outcome
from recspread.runs.seeding.strategies import score_tables
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.seeding import TimeSplit, start_label


def campaign_caveats(campaign: Campaign) -> list[str]:
    """List those caveats that are known before anything is simulated."""
    sentences = []
    if take_up := campaign.seeding.take_up:
        sentences.append(
            f"What a campaign adds rests on the given take-up of {percentage(take_up)}, which "
            "nothing here measures. The intervals leave out its error."
        )
    sentences += _of_the_fit(campaign.scenario)
    if campaign.holds_out:
        sentences += _of_the_hold_out(campaign)
    if (past := campaign.inputs.past) and not past.tastes:
        sentences += _what_the_data_decides(campaign, past.interactions)
    return sentences


def caveats(outcome: Outcome) -> list[str]:
    """List what a reader must know before trusting the verdict."""
    campaign = outcome.campaign
    sentences = campaign_caveats(campaign)
    if campaign.ceilings:
        sentences.append(
            f"{campaign.ceilings[0]} knows the model and the true affinities, so it is a ceiling "
            f"and no contestant. With {1 - RISK:.1%} confidence, its choice for an item adds at "
            f"least {math.floor(100 * outcome.guarantee)}% of what the best possible one would."
        )
    if campaign.cocoon and np.isnan(outcome.measured[:, :, MEASURES.index("entropy")]).any():
        sentences.append(
            "Category entropy and miscalibration were left out where no user had a history of "
            f"{campaign.cocoon.window} items with a category. Set cocoon.categories or "
            "cocoon.window."
        )
    if outcome.clipped_share:
        sentences.append(
            f"On {outcome.clipped_share:.1%} of edges, hazard × step exceeds 1 and was clipped."
        )
    return sentences + campaign.inputs.notes.warnings


def _of_the_hold_out(campaign: Campaign) -> Iterator[str]:
    if campaign.has_arbitrary_scale:
        lacking = [] if campaign.has_fitted_rates else ["rates from `recspread fit`"]
        lacking += [] if campaign.seeding.take_up else ["seeding.take_up"]
        yield (
            "Affinities come from held-out interactions, so reach compares strategies and is no "
            f"forecast. For counts that are estimates, give {listed(lacking)}."
        )
    else:
        yield (
            "A hold-out shows who is likely to adopt, not who needs to be shown an item. The "
            "counts assume that a showing wins users who would otherwise come at the model's "
            "rate. Only an experiment can measure that."
        )
    if suspects := unconfirmed_tables(campaign):
        yield (
            f"The scores of {listed(suspects)} do not move with the folds that they are labelled "
            "with, so they may have seen the held-out adoptions. Fit once on each of three or more "
            "folds of `recspread split`, and keep the scores of pairs in the training rows too."
        )
    if campaign.scenario.keep_picks:
        tables = score_tables(campaign.strategies)
        if old := [own.name for own in tables if not (own.folds and own.has_all_data)]:
            yield (
                f"Any picks of {listed(old)} rest on the scores given, and not on a new fit to all "
                "the data."
            )
    if campaign.seeding.split:
        yield from _of_the_split_in_time(campaign, campaign.seeding.split)
    elif campaign.splits == 1:
        yield "With one hold-out, the intervals leave out the noise of the split."


def _of_the_split_in_time(campaign: Campaign, date: TimeSplit) -> Iterator[str]:
    world = world_of(campaign, 0)
    assert world.training is not None
    assert world.held_out is not None
    columns = [world.training.column(item) for item in campaign.contagion.item_ids]
    later = np.concatenate([*map(world.held_out.adopters, columns)])
    if len(later) and (share := np.mean(world.training.activity[later] > 0)) < 0.5:
        yield (
            f"Only {share:.0%} of these items' later adoptions are by users who had adopted "
            "anything before, so recommenders have little to find."
        )
    given = [
        name
        for name, own in campaign.seeding.named.items()
        if any(part is not None for part in (own.scores, own.file, own.users))
    ]
    if given:
        yield (
            f"The choices of {listed(given)} are taken on trust to rest only on what came before "
            f"{date.label}. Anything later would give the answers away."
        )
    if campaign.inputs.rebuild is None and "start" not in campaign.inputs.network.edges:
        yield f"The network has no dates, so it may hold links that were made after {date.label}."


def _of_the_fit(scenario: Scenario) -> list[str]:
    if (estimated := scenario.estimated) is None:
        return []
    upper = "upwards" if estimated.high is None else f"to {estimated.high:.3g}"
    sentences = [
        f"The fit allows a beta0 from {estimated.low:.3g} {upper} per {scenario.time.unit}. The "
        "intervals here are for one rate, and do not include that uncertainty."
    ]
    split = scenario.seeding.split if scenario.seeding else None
    if estimated.as_of not in (None, start_label(split)):
        sentences.append(
            f"The items and their rates are those of {estimated.as_of}, but this campaign starts "
            f"at {start_label(split)}. For counts that fit that date, set it before the fit."
        )
    return [*sentences, *estimated.doubts]


def _what_the_data_decides(campaign: Campaign, data: Interactions) -> Iterator[str]:
    """Warn where assumptions settle nearly all of a figure, though real data lends it authority."""
    active = np.count_nonzero(data.activity)
    if active < campaign.users / 2:
        yield (
            f"The data decides little here: only {active:,} of the {campaign.users:,} users "
            f"({active / campaign.users:.1%}) have adopted anything in it. Recommenders know "
            "nothing of the others, whose part in the spread follows from the model alone."
        )
    source = campaign.scenario.network
    assert source is not None
    graphs = [source, *(source.layers or {}).values()]
    if any(graph.generator not in (None, "taste") for graph in graphs):
        sentence = "Edges of the network were generated, not observed, so reach rests on them."
        if campaign.seeding.affinity == "uniform":
            sentence += " With uniform affinity, the data decides only where the spread starts."
        yield sentence
