"""Says whether the strategies narrow users' tastes."""

import numpy as np
import pandas as pd

from recspread.analysis.cocoon import at_the_end
from recspread.analysis.comparison import holm
from recspread.analysis.uncertainty import p_value
from recspread.common.wording import amount, listed


def cocoon_verdict(
    cocoon: pd.DataFrame, baseline: str, clusters: int, attribute: str | None
) -> str:
    """Judge each strategy's final category entropy against the baseline's, on shared draws."""
    last = at_the_end(cocoon).reset_index()
    rows = last[last["measure"] == "entropy"].set_index("strategy")
    if baseline not in rows.index:
        return "Whether tastes narrow cannot be told, as no user has enough items with a category."
    usual = rows["mean"][baseline]
    rows = rows.drop(index=baseline).sort_values("difference")
    if rows.empty:
        return f"With no recommender, the variety of tastes ends at {amount(usual)} nats."
    if rows["difference_se"].isna().all():
        return "One replicate cannot tell whether tastes narrow."
    changes, errors = rows["difference"], rows["difference_se"]
    p_values = [
        p_value(change, error, clusters) for change, error in zip(changes, errors, strict=True)
    ]
    is_clear = holm(np.array(p_values))

    def described(part: pd.Series) -> str:
        return listed(f"{name} ({_signed(change)})" for name, change in part.items())

    narrower, wider = changes[is_clear & (changes < 0)], changes[is_clear & (changes > 0)]
    if len(narrower):
        sentences = [f"Tastes narrow under {described(narrower)}."]
    else:
        sentences = ["No strategy clearly narrows tastes."]
    if len(wider):
        sentences.append(f"They widen under {described(wider)}.")
    if not is_clear.all():
        sentences.append(f"The change is within the noise under {described(changes[~is_clear])}.")
    sentences.append(
        f"These are changes in the entropy of {attribute} over users' latest items, from "
        f"{amount(usual)} nats with no recommender."
    )
    return " ".join(sentences)


def _signed(change: float) -> str:
    return f"{change:+.2g}".replace("-", "−")
