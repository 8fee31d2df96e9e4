"""Writes the user's own scenario at the fitted rates, so that they mean there what they did here.

A campaign promotes items that are already old, and the log's own may be far more appealing than the
average one. So it gets the rates that the fit gives those items over the campaign's horizon.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from recspread.common.arrays import Numbers
from recspread.common.units import DAYS
from recspread.common.wording import listed
from recspread.engine.ids import as_ids
from recspread.inputs.observed import Observed
from recspread.runs.campaigns.planning import campaign_items
from recspread.scenarios.schema.seeding import start_label
from recspread.scenarios.schema.values import FROM_PYTHON
from recspread.studies.fit.estimates import Estimator
from recspread.studies.fit.fitted_scenario import with_the_fit
from recspread.studies.fit.statistics.fading import Levels, shapes_at
from recspread.studies.fit.statistics.joint_fit import JointFit

_MOMENTS = 200


@dataclass(frozen=True)
class Comparison:
    keys: dict[str, Any]
    doubts: list[str]
    fading: float = 1.0
    """Its ``beta0`` is this multiple of the one at a launch."""
    as_of: str | None = None


def comparison_of(estimator: Estimator, observed: Observed, horizon: float) -> Comparison | None:
    """Give None without strategies that a file can hold. ``horizon`` is the log's."""
    keys = with_the_fit(estimator)
    has_strategies = {"budget", "lists"} & set(keys.get("seeding", {}))
    if estimator.affinities.world is not None or not has_strategies or FROM_PYTHON in repr(keys):
        return None  # In the first case, the fitted scenario is just this one.
    keys["time"].setdefault("horizon", horizon)
    past, effects = observed.inputs.past, estimator.fit.effects
    spreads = {"items": effects.appeal.shape, "users": effects.activity.shape}
    if past is None or past.tastes is not None or keys["time"]["horizon"] == "end":
        differing = [name for name, shape in spreads.items() if shape < math.inf]
        doubt = "The log's {} differ. Unlike fitted.yaml, this scenario treats them all as average."
        return Comparison(keys, [doubt.format(listed(differing))] if differing else [])
    return _for_old_items(estimator, observed, keys)


def _for_old_items(estimator: Estimator, observed: Observed, keys: dict[str, Any]) -> Comparison:
    scenario, window, fit = estimator.scenario, estimator.window, estimator.fit
    assert scenario.seeding is not None
    start, doubts = _start(estimator, observed), []
    items = campaign_items(scenario, observed.inputs, {})
    known = window.items.get_indexer(as_ids([item.id for item in items]))
    ages = np.where(known < 0, 0.0, start - window.launch[known]).clip(min=0.0)
    moments = ages[:, None] + keys["time"]["horizon"] * (np.arange(_MOMENTS) + 0.5) / _MOMENTS
    listed_ids = keys.get("items", {}).get("ids") or [{"id": item.id} for item in items]
    model, fading = keys["model"], 1.0
    if estimator.clock == "launch" and model.keys() & {"decay", "power_law"}:
        fading = float(_mean_shapes(fit, moments).friends.mean())
        model = {key: part for key, part in model.items() if key not in ("decay", "power_law")}
        model["beta0"] *= fading
        doubts.append(
            f"Word of mouth fades as items age. Here beta0 is its mean over this campaign, which "
            f"is {fading:.2g} times that at a launch."
        )
    if model.pop("outside", None):
        # Earlier adopters who stay out of the spread still win others, which then looks like news.
        rest = estimator.without_friends() if scenario.seeding.history == "inert" else fit
        appeal = np.where(known < 0, 1.0, rest.effects.factors.appeal[known])
        levels = rest.rates["outside"] * appeal * _mean_shapes(rest, moments).outside
        model.pop("outside_shape", None)
        listed_ids = [
            own | {"outside": level} for own, level in zip(listed_ids, levels.tolist(), strict=True)
        ]
    if start < window.end:
        doubts.append(
            "The rates were fitted on a log that goes on beyond the split, so the model has "
            "seen how many adopted then. To avoid that, fit the rows that `recspread split` writes."
        )
    keys |= {"model": model, "items": {"ids": listed_ids}}
    return Comparison(keys, doubts, fading, start_label(scenario.seeding.split))


def _start(estimator: Estimator, observed: Observed) -> float:
    """Give the campaign's start on the log's clock: a split in time, or else the log's end."""
    scenario = estimator.scenario
    if scenario.seeding is None or scenario.seeding.split is None:
        return estimator.window.end
    origin = observed.origin.timestamp() / 86_400 if observed.origin is not None else 0.0
    return (scenario.seeding.split.day - origin) / float(DAYS[scenario.time.unit])


def _mean_shapes(fit: JointFit, moments: Numbers) -> Levels:
    """Average both causes' shapes over each item's row of ages."""
    shapes = shapes_at(fit.rates, moments.ravel())
    return Levels(*(shape.reshape(moments.shape).mean(axis=1) for shape in shapes))
