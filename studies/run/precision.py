"""Decides how many replicates `replicates: auto` takes.

A run is repeated with more replicates until its intervals are tight. The rule reads only their
width, never which strategy leads or whether that is significant, which would inflate false wins.

run: how many replicates
------------------------

```yaml
replicates: auto    # or {precision: 0.5%, most: 50000}
time: {horizon: 2 weeks}
network: {generator: barabasi_albert, users: 500}
model: {beta0: 0.2/day, decay: 0.1/day}
seeding: {strategies: [degree, random], budget: 20}
```

With ``auto``, ``run`` starts with 100 replicates and repeats with more until the verdict's 95%
intervals are tight. It prints the margin after each try.

- The intervals are the leader's lead over each other strategy, or with one strategy its reach.
  Their margin must be at most ``precision`` (1%) of the leader's reach. Where users return, the
  count that persists is held to the same share of itself. The cocoon's measures are not considered.
- The rule reads only the width, and never who leads, so stopping makes no false winners. Rare large
  runs make an early interval too narrow, so it also takes 25 × skewness² replicates, or 1,000 if
  all agree.
- At ``most`` (10,000) it stops, and a caveat gives the margin that it reached.
- On real data most noise comes from the hold-outs. Unless you set ``seeding.splits``, there is one
  for every ten replicates, and each fits the recommenders again. If you do, the run stops once only
  more splits could help.
- All points of a sweep get the number that the noisiest needs.

The saved scenario has the number that was chosen, and gives the same tables again. Other commands
run 100.
"""

import math
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace

import numpy as np

from recspread.analysis.columns import Columns, rows_where
from recspread.analysis.uncertainty import standard_error
from recspread.common.arrays import Numbers
from recspread.common.errors import KeyedError
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.hold_outs import DEFAULT_SPLITS
from recspread.runs.seeding.strategies import score_tables
from recspread.scenarios.loading import Loaded
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.replicates import USUAL_REPLICATES, AutoReplicates
from recspread.studies.run.evidence import Evidence

WITHOUT_VARIATION = 1_000
"""If all replicates agree, it takes this many to make a rare outbreak unlikely to be missed."""
_PER_SQUARED_SKEW = 25  # Cochran's rule for when a mean is near enough to normal.
_SPARE, _LEAST_GROWTH, _MOST_GROWTH = 1.25, 1.5, 20


@dataclass(frozen=True)
class Precision:
    """Says how tight a run's intervals are, and from how many replicates on they can be trusted."""

    margin: float
    """The widest margin of a 95% interval, as a share of what it is measured against."""
    floor: float
    """What would be left of it with endless replicates on the same hold-outs."""
    trusted_from: float

    @classmethod
    def worst(cls, found: Iterable["Precision"]) -> "Precision":
        return cls(*np.max([astuple(own) for own in found], axis=0).tolist())

    def is_met(self, auto: AutoReplicates, replicates: int) -> bool:
        return self.margin <= auto.precision and replicates >= self.trusted_from

    def next_count(self, auto: AutoReplicates, replicates: int) -> int:
        """Aim a little beyond what seems needed, since just missing would cost a whole run more."""
        needed = max(_SPARE * replicates * (self.margin / auto.precision) ** 2, self.trusted_from)
        count = np.clip(needed, _LEAST_GROWTH * replicates, _MOST_GROWTH * replicates)
        return min(math.ceil(count / 50) * 50, auto.most)

    def remark(self, auto: AutoReplicates, replicates: int) -> str:
        margin, aim = f"{100 * self.margin:.2g}%", f"{100 * auto.precision:g}%"
        so_far = f"After {replicates:,} replicates, the verdict's margin is {margin} of the reach"
        if self.margin > auto.precision:
            return f"{so_far}, where {aim} is wanted."
        if replicates >= self.trusted_from:
            return f"{so_far}, which is within the {aim} wanted."
        if self.margin == 0:
            return f"All {replicates:,} replicates agree, but so few could miss a rare outbreak."
        return f"{so_far}, but rare large runs matter, which takes more replicates to judge."


def precision_of(evidence: Evidence, tables: dict[str, Columns]) -> Precision:
    """Measure the intervals that a verdict rests on.

    They are the leader's lead over each other strategy, or with one strategy its reach, and where
    users return the count that persists.
    """
    campaign = evidence.outcome.campaign
    reach = {row["strategy"]: row for row in rows_where(tables["summary"], "measure", "reach")}
    contest = [name for name in reach if name not in campaign.ceilings] or [*reach]
    leader = max(contest, key=lambda name: reach[name]["mean"])
    per_replicate = {name: evidence.per_item(name, "reach") for name in contest}
    rows, series = [reach[leader]], [per_replicate.pop(leader)]
    if per_replicate:
        pairs = rows_where(tables["comparison"], "measure", "reach")
        wanted = [{leader, other} for other in per_replicate]
        rows = [row for row in pairs if {row["strategy"], row["versus"]} in wanted]
        series = [series[0] - other for other in per_replicate.values()]
    margins = [_share(row["high"] - row["low"], reach[leader]["mean"]) for row in rows]
    floor = max(margins) * min(_share_from_splits(own, evidence.clusters) for own in series)
    if left := tables.get("persistence"):
        margins.append(_share((left["high"] - left["low"]).max(), left["mean"].max()))
    return Precision(max(margins), floor, max(map(_trusted_from, series)))


def _share(width: float, whole: float) -> float:
    return float(width / 2 / whole) if whole else 0.0


def _share_from_splits(values: Numbers, splits: int) -> float:
    """Give the share of the mean's standard error that comes from the hold-outs."""
    if not 1 < splits <= len(values) / 2 or not (error := float(standard_error(values, splits))):
        return 0.0
    within = np.mean([values[split::splits].var(ddof=1) for split in range(splits)])
    return math.sqrt(max(1.0 - within / len(values) / error**2, 0.0))


def _trusted_from(values: Numbers) -> float:
    """A few large runs make an early interval too narrow, and stopping on it would keep that."""
    if values.min() == values.max():
        return WITHOUT_VARIATION
    deviations = values - values.mean()
    skew = np.mean(deviations**3) / np.mean(deviations**2) ** 1.5
    return float(_PER_SQUARED_SKEW * skew**2)


def auto_of(loaded: Loaded) -> AutoReplicates | None:
    """Return the scenario's `replicates: auto`, if it has that."""
    asked = [point.replicates for point in loaded.points]
    if not any(isinstance(own, AutoReplicates) for own in asked):
        return None
    if any(own != asked[0] for own in asked):
        raise KeyedError(
            "sweep", "With `auto`, one number of replicates serves all points. Sweep other keys."
        )
    assert isinstance(asked[0], AutoReplicates)
    return asked[0]


def splits_can_grow(loaded: Loaded, first: Campaign) -> bool:
    """Say whether all points have hold-outs, whose number the scenario leaves open."""
    sweeps_hold_outs = any(
        key.startswith(("data", "seeding.affinity", "seeding.splits")) or key == "seeding"
        for key in loaded.swept
    )
    is_fixed = first.seeding.splits or first.seeding.split or score_tables(first.strategies)
    return first.holds_out and not is_fixed and not sweeps_hold_outs


def with_replicates(loaded: Loaded, replicates: int, grows: bool) -> Loaded:
    """Fix the number of replicates. Hold-outs are most of the noise, so they may grow along."""
    splits = replicates * DEFAULT_SPLITS // USUAL_REPLICATES

    def fixed(scenario: Scenario) -> Scenario:
        seeding = scenario.seeding
        if grows and seeding:
            seeding = seeding.model_copy(update={"splits": splits})
        return scenario.model_copy(update={"replicates": replicates, "seeding": seeding})

    return replace(loaded, scenario=fixed(loaded.scenario), points=[*map(fixed, loaded.points)])
