"""Each claim of the paper as a number, and the range in which that number must lie."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

import numpy as np
import pandas as pd
from scipy import stats

from recspread import Result
from recspread.engine.structure import describe

ABOVE_0, BELOW_0 = (0.0, inf), (-inf, 0.0)
GROUPINGS = "item.language", "user.city", "item.genre"
EARLY = 2.0  # the paper's "first two time steps"


@dataclass(frozen=True)
class Claim:
    section: str
    text: str
    measure: str
    holds_in: tuple[float, float]


Findings = Iterator[tuple[Claim, float]]


def interval(samples: list[float]) -> tuple[float, float, float]:
    """The mean of independent samples, and the ends of its 95% interval."""
    mean, margin = np.mean(samples), stats.t.ppf(0.975, len(samples) - 1) * stats.sem(samples)
    return float(mean), float(mean - margin), float(mean + margin)


def verdict(claim: Claim, samples: list[float]) -> str:
    (least, most), (_, low, high) = claim.holds_in, interval(samples)
    if least < low and high < most:
        return "yes"
    return "no" if high <= least or low >= most else "unclear"


def curves(result: Result, by: str = "all", columns: str = "group") -> pd.DataFrame:
    """Percent adopted: a row for each time, and a column for each group or strategy."""
    rows = result.curves[(result.curves["measure"] == "adopted") & (result.curves["by"] == by)]
    return 100 * rows.pivot(index="time", columns=columns, values="mean")


def early_growth(shares: pd.DataFrame) -> pd.Series:
    """The percentage of all growth after the seeding that comes in the first two steps."""
    return 100 * (shares.loc[EARLY] - shares.iloc[0]) / (shares.iloc[-1] - shares.iloc[0])


def lead(values: pd.Series, name: str) -> float:
    """Above 0 only if ``name`` has the highest value."""
    return float(values[name] - values.drop(name).max())


def lag(values: pd.Series, name: str) -> float:
    """Below 0 only if ``name`` has the lowest value."""
    return float(values[name] - values.drop(name).min())


def plateaus(daily: Result, weekly: Result, yearly: Result) -> Findings:
    """A finding for each replicate."""
    for result, section, text, holds_in in (
        (daily, "6.3", "Daily plateau near 58% (calibrated)", (57.5, 58.5)),
        (weekly, "6.4", "Weekly plateau near 58.5% (calibrated)", (58.0, 59.0)),
        (yearly, "6.5", "Yearly plateau at 56–58% (predicted)", (56.0, 58.0)),
    ):
        for reach in result.runs.groupby("replicate")["reach"].mean():
            claim = Claim(section, text, "final share", holds_in)
            yield claim, 100 * reach / result.manifest["users"]


def network(daily: Result, hubless: Result, sparse: Result) -> Findings:
    assert daily.network is not None
    found = describe(daily.network)
    for text, measure, value, published in (
        ("Mean degree 6.00", "mean degree", found.mean_degree, 6.0),
        ("Density 0.00022", "density × 10,000", 1e4 * found.density, 2.2),
        ("Clustering 0.0024", "mean local clustering × 1,000", 1e3 * found.clustering, 2.4),
    ):
        yield Claim("5.1", text, measure, (0.9 * published, 1.1 * published)), value
    for text, rival, other in (
        ("Hubs speed the spread", "Erdős–Rényi of equal degree", hubless),
        ("Sparseness slows it", "`m: 1`", sparse),
    ):
        ahead = (curves(daily) - curves(other))["all"][1.0]
        yield Claim("6.6", text, f"share on day 1, minus that on {rival}", ABOVE_0), ahead


def horizons(daily: Result, weekly: Result, yearly: Result) -> Findings:
    days, weeks, years = (curves(result, "item.language") for result in (daily, weekly, yearly))
    text, final = "The same, over platforms", curves(yearly)["all"].iloc[-1]
    yield Claim("6.5", text, "final share", (56.0, 58.0)), final

    gains = curves(daily)["all"].diff().dropna()
    flattens = Claim("6.3", "The daily curve flattens", "last day's gain, % of first's", (0, 10))
    yield flattens, 100 * gains.iloc[-1] / gains.iloc[0]

    for language in ("3", "59"):
        gain, done = days.loc[1.0] - days.loc[0.0], 100 * days.loc[1.0] / days.iloc[-1]
        for text, measure, values in (
            ("spreads faster early", "gain on day 1", gain),
            ("saturates earlier", "% of final share reached on day 1", done),
        ):
            claim = Claim("6.3", f"Language {language} {text}", f"{measure}, minus mean", ABOVE_0)
            yield claim, values[language] - values.mean()

    gain = weeks.loc[1.0] - weeks.loc[0.0]
    # Noise alone would put an absolute difference above 0.
    text, measure = "Languages 45 and 17 diverge", "absolute difference in week 1's gain"
    yield Claim("6.4", text, measure, (1, inf)), abs(gain["45"] - gain["17"])

    day_gap, week_gap, year_gap = (np.ptp(shares.iloc[-1]) for shares in (days, weeks, years))
    text = "Languages differ more weekly"
    yield Claim("6.4", text, "final gap, minus daily", ABOVE_0), week_gap - day_gap
    text, measure = "Languages differ less yearly", "final gap, minus the smaller other"
    yield Claim("6.5", text, measure, BELOW_0), year_gap - min(day_gap, week_gap)

    day, week, year = (result.runs["half_time"].mean() for result in (daily, weekly, yearly))
    for section, text, other, ratio in (
        ("6.4", "Weekly spread is slower", "daily", 7 * week / day),
        ("6.5", "Yearly spread is slower still", "weekly", 365.25 / 7 * year / week),
    ):
        yield Claim(section, f"{text} (assumed)", f"half time ÷ {other}", (1, inf)), ratio


def ranking(comparison: Result) -> Findings:
    shares = curves(comparison, columns="strategy")
    final, early, front = shares.iloc[-1], shares.loc[EARLY], early_growth(shares)
    text, measure = "All three grow mostly in two steps", "least early growth"
    yield Claim("6.6", text, measure, (50, inf)), front.min()
    middle = min(final["collaborative"] - final["content"], final["content"] - final["popularity"])
    text, measure = "Collaborative > content > popularity", "smaller step in final share"
    yield Claim("6.6", text, measure, ABOVE_0), middle

    measures = {"final share": final, "share on day 2": early, "early growth": front}
    for section, name, text, measure, is_highest in (
        ("6.6", "collaborative", "reaches most", "final share", True),
        ("6.6", "collaborative", "is fastest", "share on day 2", True),
        ("abstract", "collaborative", "fades soonest", "early growth", True),
        ("abstract", "collaborative", "ends weakest", "final share", False),
        ("8", "popularity", "starts strongest", "share on day 2", True),
        ("6.6", "popularity", "levels off first", "early growth", True),
        ("1", "popularity", "starts weakest", "share on day 2", False),
        ("1", "popularity", "lasts longest", "early growth", False),
    ):
        yield _extreme(section, name, text, measure, measures[measure], is_highest)


def equity(comparison: Result) -> Findings:
    gaps, ginis = (
        comparison.equity.pivot(index="strategy", columns="by", values=column)
        for column in ("gap", "gini_exposure")
    )
    for section, name, text, is_highest in (
        ("6.6", "popularity", "is least even", True),
        ("7", "collaborative", "is most even", False),
    ):
        for by in GROUPINGS:
            words = f"{text} by {by.partition('.')[2]}"
            yield _extreme(section, name, words, "gap", 100 * gaps[by], is_highest)
    measure, values = "Gini by language × 100", 100 * ginis["item.language"]
    yield _extreme("7", "popularity", "skews exposure most", measure, values, True)
    text, measure = "Content is steadiest by genre", "its gap, minus its smaller other"
    yield Claim("6.6", text, measure, BELOW_0), 100 * lag(gaps.T["content"], "item.genre")


def _extreme(
    section: str, name: str, text: str, measure: str, values: pd.Series, is_highest: bool
) -> tuple[Claim, float]:
    text = f"{name.capitalize()} {text}"
    if is_highest:
        return Claim(section, text, f"{measure}: lead", ABOVE_0), lead(values, name)
    return Claim(section, text, f"{measure}: lag", BELOW_0), lag(values, name)
