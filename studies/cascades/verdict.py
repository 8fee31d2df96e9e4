"""What the tables of cascades come to, in words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from recspread.common.errors import some
from recspread.common.tables import Tables
from recspread.common.wording import amount
from recspread.studies.cascades.statistics.goodness import LEVEL_OF_EACH
from recspread.studies.cascades.statistics.measure import Measured
from recspread.studies.cascades.statistics.noise import distinct_sizes
from recspread.studies.cascades.statistics.sizes import FEWEST_CASCADES, FEWEST_SIZES, TailFit
from recspread.studies.cascades.statistics.success import SPARE_ITEMS


@dataclass(frozen=True)
class Design:
    """This says how the cascades came about, which limits what may be said of them."""

    is_simulated: bool
    replicates: int = 1
    clusters: int = 1
    """The replicates are this many independent pieces of evidence."""
    same_world: bool = True
    """Strategies may be ranked only if their users have the same affinities."""


def summary(cascades: pd.DataFrame) -> pd.DataFrame:
    """By strategy. Virality is the mean over the cascades that have more than one user."""
    groups = cascades.assign(alone=cascades["size"] == 1).groupby("strategy", sort=False)
    return groups.agg(
        cascades=("size", "size"),
        alone=("alone", "mean"),
        size=("size", "mean"),
        largest=("size", "max"),
        deepest=("depth", "max"),
        virality=("virality", "mean"),
    )


def overview(tables: Tables, found: Mapping[str, Measured]) -> list[list[str]]:
    """Give a header, and a row of text for each strategy. Only a supported exponent is shown."""
    tails = {name: part.tail for name, part in found.items()}
    supported = {name: fit.law.exponent for name, fit in tails.items() if fit and fit.is_supported}
    exponents = pd.Series(supported, dtype="float64")
    rows = summary(tables["cascades"]).assign(exponent=exponents)
    header = ["", "Cascades", "Of one user", "Mean size", "Largest", "Deepest", "Virality"]
    return [[*header, "Exponent"]] + [
        [str(name), amount(row["cascades"]), f"{row['alone']:.1%}", *map(amount, row["size":])]
        for name, row in rows.iterrows()
    ]


def verdict(tables: Tables, found: Mapping[str, Measured], design: Design) -> str:
    """Describe the sizes, and then the tail and the sensors of the first strategy with a link."""
    sentences = ["These cascades are simulated."] if design.is_simulated else []
    rows = summary(tables["cascades"])
    spreading = rows.index[rows["largest"] > 1]
    if spreading.empty:
        return " ".join([*sentences, "Nobody passed an item on: every adopter stands alone."])
    name = str(spreading[0])
    if len(rows) == 1:
        sentences.append(_sizes(rows.iloc[0]))
    else:
        sentences.append(_mean_sizes(rows["size"], tables["cascades"], design))
    part, which = found[name], f" under {name}" if len(rows) > 1 else ""
    if part.tail:
        sentences.append(describe_tail(part.tail, which))
    if len(sensors := part.tables.get("sensors", pd.DataFrame())):
        sentences.append(_watch(sensors, which, part.sensors_differ))
    return " ".join(sentences)


def describe_tail(fit: TailFit, which: str = "") -> str:
    """Say what law the sizes follow. The exponent is given only if a power law is supported."""
    law = fit.law
    if fit.rivals:
        *others, last = (f"the {name.replace('_', ' ')}" for name in fit.rivals)
        ending = f"{last} fits better"
        if others:
            ending = f"{', '.join(others)} and {last} fit better, and cannot be told apart"
        return f"From size {fit.rivals_start:,} up, the sizes{which} follow no power law: {ending}."
    opening = f"From size {law.tail.start:,} up, the sizes{which}"
    if fit.is_misfit:
        return f"{opening} stray from a power law beyond noise, and no alternative fits better."
    if not fit.is_supported:
        return f"{opening} cannot tell a power law from an exponential."
    return (
        f"{opening} agree with a power law of exponent {law.exponent:.2f} ± "
        f"{law.standard_error:.1g}, and no alternative fits clearly better."
    )


def other_tails(found: Mapping[str, Measured]) -> Iterator[str]:
    """Warn of each fit without support, but for the one that the verdict describes."""
    spreading = [name for name, part in found.items() if len(part.tables["links"])]
    for name in spreading[1:]:
        if (fit := found[name].tail) and not fit.is_supported:
            yield describe_tail(fit, f" under {name}")


def better_fit(log_ratio: float, p_value: float, alternative: str) -> str | None:
    """Name the better law, or give None where the test cannot tell."""
    if not p_value < LEVEL_OF_EACH:
        return None
    return "power law" if log_ratio > 0 else alternative.replace("_", " ")


def gaps(tables: Tables) -> Iterator[str]:
    """What could not be measured, and why."""
    strategies = list(tables["cascades"]["strategy"].unique())

    def where_missing(table: str) -> str | None:
        missing = [name for name in strategies if name not in set(tables[table]["strategy"])]
        if not missing:
            return None
        return "" if missing == strategies else f" for {some(missing)}"

    if (where := where_missing("power_law")) is not None:
        yield (
            f"No power law was fitted{where}. That needs a tail of {FEWEST_CASCADES} cascades in "
            f"{FEWEST_SIZES} different sizes, which does not fall off abruptly."
        )
    if "regression" in tables and (where := where_missing("regression")) is not None:
        yield (
            f"No regression was fitted{where}. That needs {SPARE_ITEMS} more items than terms, "
            "each with a success and every predictor, and success rates that differ."
        )
    if "sensors" in tables and (where := where_missing("sensors")) is not None:
        yield f"No sensors were placed{where}. That needs links in two items or two replicates."


def _sizes(row: pd.Series) -> str:
    if row["cascades"] == 1:
        return f"There is one cascade, of {row['largest']:,.0f} users."
    return (
        f"The largest of {row['cascades']:,.0f} cascades has {row['largest']:,.0f} users, and "
        f"{row['alone']:.1%} of them have only one."
    )


def _mean_sizes(means: pd.Series, cascades: pd.DataFrame, design: Design) -> str:
    """Name the strategies at the two ends only if they differ, and say which others tie."""
    means = means.sort_values(kind="stable")
    least, most = str(means.index[0]), str(means.index[-1])
    low, high = amount(means[least]), amount(means[most])
    span = low if low == high else f"{low} to {high}"
    unranked = f"Mean cascade size is {span} users under the {len(means)} strategies"
    if not design.same_world:
        return f"{unranked}, which are not ranked, since each has its own affinities."
    if design.clusters < 2:
        return f"{unranked}. One replicate cannot tell a difference from noise."
    distinct = distinct_sizes(cascades, design.replicates, design.clusters)
    if not distinct:
        return f"{unranked}, and any difference is within noise."
    if frozenset((least, most)) not in distinct:
        return f"{unranked}, and the difference between those two ends is within noise."
    sentences = [f"Mean cascade size runs from {low} users under {least} to {high} under {most}."]
    for end in (least, most):
        ties = [name for name in means.index.drop(end) if frozenset((end, name)) not in distinct]
        if ties:
            sentences.append(f"Within noise, {end} ties with {', '.join(ties)}.")
    return " ".join(sentences)


def _watch(sensors: pd.DataFrame, which: str, differ: bool) -> str:
    chosen, connected = sensors.drop_duplicates("choice", keep="last").to_dict("records")
    users = "one chosen user" if chosen["rank"] == 1 else f"{chosen['rank']:,} chosen users"
    return (
        f"Watching {users} notices {chosen['noticed']:.1%} of the held-out cascades with a link"
        f"{which} ({chosen['cascades']:,} in all), against {connected['noticed']:.1%} for the best "
        f"connected, which is {'beyond' if differ else 'within'} noise."
    )
