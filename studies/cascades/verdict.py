"""Puts the tables of cascades into words.

cascades: what counts as a difference
-------------------------------------

Each test is at the 5% level, and a difference that fails it is said to be within noise.

- To compare strategies' mean sizes, it uses a paired t test over replicates, or hold-out splits,
  with Holm's allowance for all pairs.
- To compare chosen sensors and the best connected, it uses McNemar's test of the cascades noticed,
  with each item and replicate as one piece of evidence.
- To compare success rates of groups or strategies, it uses Pearson's chi-square, which takes
  recommendations as independent.
- To compare a regression's terms and 0, it uses t tests, with Holm's allowance for all terms.

Strategies are not ranked with one replicate, or with ``seeding.affinity: own``. The verdict
describes the tail and the sensors of the first strategy that has a link.

Seeds who pass nothing on lower the mean size, so a strategy can have smaller cascades and yet more
adopters. If the two orders differ, the verdict says so, and gives each strategy's adopters, summed
over items and replicates. Those totals are not tested against noise; ``recspread run`` compares
reach.
"""

import math
from collections.abc import Mapping

import pandas as pd

from recspread.common.tables import Tables
from recspread.common.wording import amount, listed
from recspread.studies.cascades.material import Design
from recspread.studies.cascades.statistics.goodness_of_fit import LEVEL_OF_EACH
from recspread.studies.cascades.statistics.measure import Measurements
from recspread.studies.cascades.statistics.significance import pairs_of_distinct_size
from recspread.studies.cascades.statistics.sizes import TailFit


def size_summary(cascades: pd.DataFrame) -> pd.DataFrame:
    """Give a row for each strategy. Virality is the mean over cascades of more than one user."""
    groups = cascades.assign(alone=cascades["size"] == 1).groupby("strategy", sort=False)
    return groups.agg(
        cascades=("size", "size"),
        adopters=("size", "sum"),
        alone=("alone", "mean"),
        size=("size", "mean"),
        largest=("size", "max"),
        deepest=("depth", "max"),
        virality=("virality", "mean"),
    )


def overview(tables: Tables, measured: Mapping[str, Measurements]) -> list[list[str]]:
    """Give a header, and a row of text for each strategy. Only a supported exponent is shown."""
    rows = [
        ["", "Cascades", "Of one user", "Mean size", "Largest", "Deepest", "Virality", "Exponent"]
    ]
    for name, row in size_summary(tables["cascades"]).iterrows():
        fit = measured[str(name)].tail
        exponent = fit.law.exponent if fit and fit.is_supported else math.nan
        figures = [row["size"], row["largest"], row["deepest"], row["virality"], exponent]
        rows.append(
            [str(name), amount(row["cascades"]), f"{row['alone']:.1%}", *map(amount, figures)]
        )
    return rows


def verdict(tables: Tables, measured: Mapping[str, Measurements], design: Design) -> str:
    """Describe the sizes, and then the tail and the sensors of the first strategy with a link."""
    sentences = ["These cascades are simulated."] if design.is_simulated else []
    rows = size_summary(tables["cascades"])
    spreading = rows.index[rows["largest"] > 1]
    if spreading.empty:
        return " ".join([*sentences, "Nobody passed an item on: every adopter stands alone."])
    name = str(spreading[0])
    if len(rows) == 1:
        sentences.append(_describe_sizes(rows.iloc[0]))
    else:
        sentences.append(_compare_mean_sizes(rows["size"], tables["cascades"], design))
        if design.can_rank and _adopters_disagree_with_sizes(rows):
            sentences.append(_describe_adopters(rows["adopters"]))
    first = measured[name]
    under = f" under {name}" if len(rows) > 1 else ""
    if first.tail:
        sentences.append(describe_tail(first.tail, under))
    sensors = first.tables.get("sensors")
    if sensors is not None and len(sensors):
        sentences.append(_describe_sensors(sensors, under, first.sensors_differ))
    return " ".join(sentences)


def describe_tail(fit: TailFit, under: str = "") -> str:
    """Say what law the sizes follow. The exponent is given only if a power law is supported."""
    law = fit.law
    if fit.rivals:
        rivals = listed(f"the {name.replace('_', ' ')}" for name in fit.rivals)
        if len(fit.rivals) == 1:
            ending = f"{rivals} fits better"
        else:
            ending = f"{rivals} fit better, and cannot be told apart"
        return f"From size {fit.rivals_start:,} up, the sizes{under} follow no power law: {ending}."
    opening = f"From size {law.tail.start:,} up, the sizes{under}"
    if fit.is_misfit:
        return f"{opening} stray from a power law beyond noise, and no alternative fits better."
    if not fit.is_supported:
        return f"{opening} cannot tell a power law from an exponential."
    return (
        f"{opening} agree with a power law of exponent {law.exponent:.2f} ± "
        f"{law.standard_error:.1g}, and no alternative fits clearly better."
    )


def better_fit(log_ratio: float, p_value: float, alternative: str) -> str | None:
    """Name the better law, or give None where the test cannot tell."""
    if not p_value < LEVEL_OF_EACH:
        return None
    return "power law" if log_ratio > 0 else alternative.replace("_", " ")


def _describe_sizes(row: pd.Series) -> str:
    if row["cascades"] == 1:
        return f"There is one cascade, of {row['largest']:,.0f} users."
    return (
        f"The largest of {row['cascades']:,.0f} cascades has {row['largest']:,.0f} users, and "
        f"{row['alone']:.1%} of them have only one."
    )


def _compare_mean_sizes(means: pd.Series, cascades: pd.DataFrame, design: Design) -> str:
    """Name the strategies at the two ends only if they differ, and say which others tie."""
    means = means.sort_values(kind="stable")
    smallest, largest = str(means.index[0]), str(means.index[-1])
    low, high = amount(means[smallest]), amount(means[largest])
    span = low if low == high else f"{low} to {high}"
    unranked = f"Mean cascade size is {span} users under the {len(means)} strategies"
    if not design.same_world:
        return f"{unranked}, which are not ranked, since each has its own affinities."
    if design.clusters < 2:
        return f"{unranked}. One replicate cannot tell a difference from noise."
    distinct = pairs_of_distinct_size(cascades, design.replicates, design.clusters)
    if not distinct:
        return f"{unranked}, and any difference is within noise."
    if frozenset((smallest, largest)) not in distinct:
        return f"{unranked}, and the difference between those two ends is within noise."
    sentences = [
        f"Mean cascade size runs from {low} users under {smallest} to {high} under {largest}."
    ]
    for end in (smallest, largest):
        ties = [name for name in means.index.drop(end) if frozenset((end, name)) not in distinct]
        if ties:
            sentences.append(f"Within noise, {end} ties with {', '.join(ties)}.")
    return " ".join(sentences)


def _adopters_disagree_with_sizes(summary: pd.DataFrame) -> bool:
    """Say whether some strategy has a smaller mean size than another, and yet more adopters."""
    by_size = summary.sort_values(["size", "adopters"])
    return not by_size["adopters"].is_monotonic_increasing


def _describe_adopters(adopters: pd.Series) -> str:
    most_first = adopters.sort_values(ascending=False, kind="stable")
    totals = listed(f"{total:,} under {name}" for name, total in most_first.items())
    return (
        f"The order by adopters is different: in all there are {totals}. "
        "Seeds who pass nothing on add adopters, but lower the mean size."
    )


def _describe_sensors(sensors: pd.DataFrame, under: str, differ: bool) -> str:
    chosen, connected = sensors.drop_duplicates("choice", keep="last").to_dict("records")
    users = "one chosen user" if chosen["rank"] == 1 else f"{chosen['rank']:,} chosen users"
    return (
        f"Watching {users} notices {chosen['noticed']:.1%} of the held-out cascades with a link"
        f"{under} ({chosen['cascades']:,} in all), against {connected['noticed']:.1%} for the best "
        f"connected, which is {'beyond' if differ else 'within'} noise."
    )
