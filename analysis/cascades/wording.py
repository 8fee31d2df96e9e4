"""What the tables of cascades come to, in words."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.cascades.sizes import FEWEST_CASCADES, FEWEST_SIZES
from recspread.analysis.cascades.success import SPARE_ITEMS
from recspread.analysis.comparison import LEVEL
from recspread.analysis.tables import Tables
from recspread.engine.errors import some
from recspread.engine.wording import amount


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


def overview(tables: Tables) -> list[list[str]]:
    """A header, and a row of text for each strategy."""
    exponents = tables["power_law"].groupby("strategy")["exponent"].first()
    rows = summary(tables["cascades"]).assign(exponent=exponents)
    header = ["", "Cascades", "Of one user", "Mean size", "Largest", "Deepest", "Virality"]
    return [[*header, "Exponent"]] + [
        [str(name), amount(row["cascades"]), f"{row['alone']:.1%}", *map(amount, row["size":])]
        for name, row in rows.iterrows()
    ]


def verdict(tables: Tables) -> str:
    rows = summary(tables["cascades"]).sort_values("size", ascending=False, kind="stable")
    name, top = str(rows.index[0]), rows.iloc[0]
    if top["largest"] == 1:
        return "Nobody passed an item on: every adopter stands alone."
    if len(rows) == 1:
        sizes = (
            f"The largest of {top['cascades']:,.0f} cascades has {top['largest']:,.0f} users, and "
            f"{top['alone']:.1%} of them have only one."
            if top["cascades"] > 1
            else f"There is one cascade, of {top['largest']:,.0f} users."
        )
    else:
        sizes = (
            f"Mean cascade size runs from {amount(rows['size'].iloc[-1])} users under "
            f"{rows.index[-1]} to {amount(top['size'])} under {name}."
        )
    sentences, which = [sizes], f" under {name}" * (len(rows) > 1)
    for table, describe in {"power_law": _tail, "sensors": _watch}.items():
        if table in tables and len(own := tables[table][tables[table]["strategy"] == name]):
            sentences.append(describe(own, which))
    return " ".join(sentences)


def better_fit(log_ratio: float, p_value: float, alternative: str) -> str | None:
    """None where the test cannot tell."""
    if not p_value < LEVEL:
        return None
    return "power law" if log_ratio > 0 else alternative.replace("_", " ")


def gaps(tables: Tables) -> Iterator[str]:
    """What could not be measured, and why."""
    strategies = list(tables["cascades"]["strategy"].unique())

    def where_missing(table: str) -> str | None:
        missing = [name for name in strategies if name not in set(tables[table]["strategy"])]
        return f" for {some(missing)}" * (missing != strategies) if missing else None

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
        yield f"No sensors were placed{where}. That needs two cascades of more than one user."


def _watch(sensors: pd.DataFrame, which: str) -> str:
    chosen, connected = sensors.drop_duplicates("choice", keep="last").to_dict("records")
    users = "one chosen user" if chosen["rank"] == 1 else f"{chosen['rank']:,} chosen users"
    return (
        f"Watching {users} notices {chosen['noticed']:.1%} of the held-out cascades with a link"
        f"{which} ({chosen['cascades']:,} in all), against {connected['noticed']:.1%} for the best "
        "connected."
    )


def _tail(tail: pd.DataFrame, which: str) -> str:
    law = tail.iloc[0]
    tests = tail.sort_values("log_ratio")[["log_ratio", "p_value", "alternative"]]
    better = [better_fit(*test) for test in tests.to_numpy()]
    if rivals := [name for name in better if name not in (None, "power law")]:
        ending = f"but the {rivals[0]} fits better"
    elif "power law" in better:
        ending = "and no alternative fits clearly better"
    else:
        ending = "but the data cannot tell it from any alternative"
    return (
        f"From size {law['smallest']:,} up, the best power law{which} has the exponent "
        f"{law['exponent']:.2f} ± {law['se']:.1g}, {ending}."
    )
