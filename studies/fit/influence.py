"""Judges whether a log bears word of mouth out, and how much of it common causes may explain.

fit: the test for word of mouth
-------------------------------

Friends adopt the same items because they are alike, and a plain fit credits that to influence. So
word of mouth is claimed only if both of these hold:

1. **A shuffle test** gives p ≤ 0.025. Times are shuffled among each item's adopters, 199 times or
   for a large log 39, which keeps who adopted and every item's curve. Users swap only with those of
   similar activity and about as many adopting friends. The test looks for adopters who follow a
   friend, and for friends who adopt at almost the same time.
2. The likelihood is clearly lower without it.

Otherwise ``beta0`` has ``low`` 0, and the verdict says that the log cannot tell it from common
causes. If it is claimed, the verdict gives a range between two estimates:

- The plain estimate credits friends with all that their earlier adoptions can explain. It errs
  high, where friends share tastes.
- The controlled estimate credits friends with only what the timing of each adoption shows, given
  that the user adopted; on up to 10,000 adoptions. It errs low, where influence fades from the
  launch.

No log can tell influence from news that reaches a circle of friends at one time (Shalizi and
Thomas, 2011). Only an experiment rules that out.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from recspread.common.progress import Progress
from recspread.studies.fit.estimates import Estimator
from recspread.studies.fit.statistics.fading import Clock
from recspread.studies.fit.statistics.intervals import (
    NORMAL_QUANTILE,
    Interval,
    highest_beta0,
    is_beta0_needed,
)
from recspread.studies.fit.statistics.self_controlled import self_controlled
from recspread.studies.fit.statistics.shuffle_test import Shuffled, shuffle_count, shuffle_test
from recspread.studies.fit.statistics.tables import POOLED, estimate_rows, estimate_table
from recspread.studies.fit.statistics.variances import layer_errors


@dataclass(frozen=True)
class Influence:
    """The plain figures credit friends with all that the model can. The controlled ones credit
    them only with what the timing shows, and are 0 unless word of mouth is claimed.
    """

    is_claimed: bool
    shuffled: Shuffled
    plain_share: float
    controlled_share: float
    controlled_clock: Clock | None
    claimed_layers: list[str]

    @property
    def kept(self) -> float:
        """Give the part of the plain estimate that survives the control."""
        return min(self.controlled_share / self.plain_share, 1.0) if self.is_claimed else 0.0

    def widened(self, estimate: float, ends: Interval) -> Interval:
        return min(ends[0], self.kept * estimate), ends[1]


def judge_influence(estimator: Estimator, progress: Progress) -> Influence:
    fit, history, contacts = estimator.fit, estimator.window.history, estimator.contacts
    layers, seed = len(fit.effects.factors.layers), estimator.scenario.seed
    shuffles = (shuffle_count(contacts) + 1) * (1 + len(estimator.layers))
    with progress.stage("Testing for word of mouth", shuffles, "shuffles"):
        shuffled = shuffle_test(history, contacts, np.ones(layers), seed, progress.advance)
        is_event = fit.hazards.timeline.is_event
        plain = float(fit.hazards.shares(fit.rates).friends.sum() / max(is_event.sum(), 1))
        if not (shuffled.bears_out and is_beta0_needed(fit.risks, fit.form.held, fit.rates)):
            return Influence(False, shuffled, plain, 0.0, None, [])
        others = [other for clock, other in estimator.clocks.items() if clock != estimator.clock]
        controlled = self_controlled([fit, *others], seed)
        claimed_layers = [
            name
            for name, alone in zip(estimator.layers, np.eye(layers), strict=False)
            if shuffle_test(history, contacts, alone, seed, progress.advance).bears_out
        ]
    return Influence(True, shuffled, plain, controlled.share, controlled.clock, claimed_layers)


def beta0_range(estimator: Estimator, influence: Influence) -> Interval:
    """Give the rates that the evidence allows. If their fading is not known, it is as fitted."""
    pooled = estimator.pooled
    ends = pooled.intervals["beta0"]
    if ends is None:
        ends = (
            0.0,
            highest_beta0(pooled.risks, pooled.held, pooled.rates, pooled.inflation["beta0"]),
        )
    return influence.widened(pooled.rates["beta0"], ends)


def influence_table(estimator: Estimator, influence: Influence) -> pd.DataFrame:
    pooled = estimator.pooled
    plain = pooled.rates["beta0"] if pooled.intervals["beta0"] else np.nan
    row = {
        "claimed": influence.is_claimed,
        "p_value": influence.shuffled.p_value,
        "shuffles": influence.shuffled.shuffles,
        "controlled": plain * influence.controlled_share / (influence.plain_share or 1.0),
        "plain": plain,
        "controlled_share": influence.controlled_share,
        "plain_share": influence.plain_share,
    }
    return pd.DataFrame([row])


def rate_table(estimator: Estimator, influence: Influence) -> pd.DataFrame:
    """Tabulate the estimates, with each interval of word of mouth as low as the controls allow."""
    estimates = [(POOLED, estimator.pooled)]
    if estimator.settings.per_item:
        estimates += [(item, estimator.own(at)) for at, item in enumerate(estimator.window.items)]
    rows: list[tuple[Any, ...]] = []
    for item, estimate in estimates:
        rates, found = estimate.rates, estimate.intervals
        found = found | {
            "beta0": (ends := found["beta0"]) and influence.widened(rates["beta0"], ends)
        }
        rows += estimate_rows(item, rates, found)
        if estimate is estimator.pooled and estimator.layers:
            rows += estimate_rows(item, *_layer_rates(estimator, influence))
    table = estimate_table(rows)
    is_rate = table["parameter"].str.startswith("beta0")
    return table.assign(low=table["low"].mask(is_rate & ~table["identified"], 0.0))


def _layer_rates(
    estimator: Estimator, influence: Influence
) -> tuple[dict[str, float], dict[str, Interval | None]]:
    fit, is_identified = estimator.fit, estimator.pooled.intervals["beta0"] is not None
    estimates = (fit.rates["beta0"] * fit.effects.factors.layers).tolist()
    margins = (NORMAL_QUANTILE * layer_errors(fit)).tolist()
    rates, found = {}, dict[str, Interval | None]()
    for layer, rate, margin in zip(estimator.layers, estimates, margins, strict=True):
        low = max(rate - margin, 0.0) if layer in influence.claimed_layers else 0.0
        is_known = is_identified and margin > 1e-50
        rates[f"beta0[{layer}]"] = rate
        found[f"beta0[{layer}]"] = (
            influence.widened(rate, (low, rate + margin)) if is_known else None
        )
    return rates, found
