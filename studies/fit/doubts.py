"""Words what to know before trusting a fit."""

from collections.abc import Iterator

from recspread.common.tables import Tables
from recspread.common.wording import amount
from recspread.studies.fit.fitted_model import FittedModel
from recspread.studies.fit.statistics.fading import is_about_outside
from recspread.studies.fit.statistics.forecasts import MODEL, NO_MORE, OBSERVED
from recspread.studies.fit.verdict import CLEAR_AIC_GAP, is_unproven, percent, pooled_rows

SHAPE_NAMES = {
    "exponential": "exponential decay",
    "power_law": "a power law",
    "constant": "a constant rate",
}
_POOR_COVERAGE = 0.75


def rate_doubts(model: FittedModel) -> Iterator[str]:
    """These also go into the scenarios that carry the rates."""
    tables = model.tables
    yield from _of_the_cause(tables)
    pooled = pooled_rows(tables["fit"])
    unknown = [
        name
        for name in pooled.index[~pooled["identified"]]
        if is_about_outside(name) or not is_unproven(tables)
    ]
    if unknown:
        yield (
            f"Not identified: {', '.join(unknown)}. Very different values explain the log about as "
            "well, and the fitted model holds just one set of them."
        )
    own = tables["fit"][len(pooled) :]
    if few := own["item"][~own["identified"]].nunique():
        yield f"Items that get the pooled rates, having too few adoptions of their own: {few:,}."
    if "fit_shapes" in tables and not is_unproven(tables):
        gaps = tables["fit_shapes"].set_index("shape")["aic_gap"]
        if gaps[model.shape] > CLEAR_AIC_GAP:
            yield (
                f"The log is more likely under {SHAPE_NAMES[gaps.index[0]]}, by "
                f"{amount(gaps[model.shape])} in AIC. To use it, set fit.shape to {gaps.index[0]}."
            )
    last = tables["fit_curves"].groupby("method").last()
    seen, run = last["mean"][OBSERVED], last.loc[MODEL].to_dict()
    if abs(seen - run["mean"]) > max(run["high"] - run["low"], 0.05 * seen):
        yield (
            f"Run from the seeds, the fitted model reaches {amount(run['mean'])} users per item, "
            f"where the log has {amount(seen)}: it misses something about this spread."
        )


def _of_the_cause(tables: Tables) -> Iterator[str]:
    if "fit_influence" not in tables:
        yield "The rates come from a curve, which cannot show that friends caused any adoption."
    elif not is_unproven(tables):
        yield (
            "News that reaches a circle of friends at one time would pass for word of mouth. Only "
            "an experiment rules that out."
        )
    elif (share := tables["fit_influence"]["plain_share"].item()) >= 0.005:
        yield (
            f"Word of mouth is not established. The fitted beta0 credits friends with "
            f"{percent(share)} of the adoptions, but common causes could explain all of those."
        )
    else:
        yield "Word of mouth is not established. A fitted beta0 near 0 does not show that it is 0."


def forecast_doubts(tables: Tables) -> Iterator[str]:
    if "forecast" not in tables:
        return
    if "backtest" not in tables:
        yield "The forecast has not been backtested."
        return
    scores = tables["backtest"].set_index("method")
    if scores["error"][MODEL] > scores["error"][NO_MORE]:
        yield "Distrust the forecast: in the backtest, “no more adoptions” did better."
    if (coverage := scores["coverage"][MODEL]) < _POOR_COVERAGE:
        yield (
            f"In the backtest, the 90% band held only {coverage:.0%} of the outcomes, so the "
            "forecast's bands may be too narrow."
        )
