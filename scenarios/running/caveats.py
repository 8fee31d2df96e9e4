"""What a reader must know before trusting an outcome."""

import math

import numpy as np

from recspread.analysis.cocoon import MEASURES
from recspread.engine.influence import RISK
from recspread.scenarios.running.outcome import Outcome

SYNTHETIC = "The data is synthetic, so these figures describe no real platform."


def caveats(outcome: Outcome) -> list[str]:
    """What a reader must know before trusting the verdict."""
    campaign, sentences = outcome.campaign, []
    if (past := campaign.inputs.past) and past.tastes:
        sentences.append(SYNTHETIC)
    if campaign.holds_out:
        sentences.append(
            "Affinities come from held-out interactions, so reach compares strategies and is no "
            "forecast."
        )
        if campaign.splits == 1:
            sentences.append("With one hold-out, the intervals leave out the noise of the split.")
    if campaign.ceilings:
        sentences.append(
            f"{campaign.ceilings[0]} knows the model and the true affinities, so it is a ceiling "
            f"and no contestant. With {1 - RISK:.1%} confidence, its choice for an item adds at "
            f"least {math.floor(100 * outcome.guarantee)}% of what the best possible one would."
        )
    if campaign.cocoon and np.isnan(outcome.cocoon[:, :, MEASURES.index("entropy")]).any():
        sentences.append(
            "Category entropy and miscalibration were left out where no user had a history of "
            f"{campaign.cocoon.window} items with a category. Set cocoon.categories or "
            "cocoon.window."
        )
    if outcome.clipped_share:
        sentences.append(
            f"On {outcome.clipped_share:.1%} of edges, hazard × step exceeds 1 and was clipped."
        )
    return sentences + campaign.inputs.reading.warnings
