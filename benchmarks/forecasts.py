"""Backtests `recspread fit` on public logs, beside a gradient-boosted baseline.

python benchmarks/forecasts.py FOLDER [--logs NAME ...]

FOLDER holds ciaodvd, stackexchange-android, lastfm-2k and ml-latest-small.
"""

import argparse
import warnings
from pathlib import Path

import dated_logs
import numpy as np
import pandas as pd
from machine import describe_machine, print_table
from sklearn.ensemble import HistGradientBoostingRegressor

import recspread

CHOSEN_ON = {"CiaoDVD": dated_logs.ciao, "Stack Exchange": dated_logs.android}
HELD_OUT = {"Last.fm": dated_logs.lastfm, "MovieLens": dated_logs.movielens}
CUTS = {"1/3": 1 / 3, "1/2": 1 / 2, "2/3": 2 / 3}
METHODS = ["model", "no_friends", "boosted", "log_linear", "bass"]


def features(log, cut, ahead):
    """Describe each item as it stood at the cut, and count what it then gained."""
    early = log[log["time"] < cut]
    early = early.assign(activity=early.groupby("user")["time"].transform("size"))
    items = early.groupby("item")
    age = cut - items["time"].min()
    table = {"count": items.size(), "age": age / cut, "quiet": (cut - items["time"].max()) / cut}
    table |= {"ahead": ahead / age, "activity": items["activity"].mean() / len(early)}
    for share in 0.05, 0.15, 0.4:
        table[f"last {share}"] = early[early["time"] > cut * (1 - share)].groupby("item").size()
    later = log[log["time"].between(cut, cut + ahead)].groupby("item").size()
    return pd.DataFrame(table).fillna(0), later.reindex(age.index, fill_value=0)


def boosted_error(log, cut):
    """Learn the median of log(1 + gain) from the same task at smaller scales, before the cut."""
    end = log["time"].max()
    known = log[log["time"] < cut]
    scales = cut / end * np.array([1.0, 0.85, 0.7])
    tasks = [features(known, cut * scale, (end - cut) * scale) for scale in scales]
    model = HistGradientBoostingRegressor(loss="absolute_error", random_state=0)
    model.fit(
        pd.concat([task[0] for task in tasks]), np.log1p(pd.concat([task[1] for task in tasks]))
    )
    now, gains = features(log, cut, end - cut)
    return np.abs(np.expm1(model.predict(now)) - gains).mean()


def backtest(keys, share):
    log = keys["log"]["file"]
    settings = {"cut": share * log["time"].max(), "compare": [], "ahead": 0}
    scores = recspread.fit(keys | {"fit": settings}).tables["backtest"].set_index("method")
    errors = scores["error"].to_dict() | {"boosted": boosted_error(log, scores["cut"]["model"])}
    ratios = {method: errors[method] / errors["no_more"] for method in METHODS}
    return {"items": scores["items"]["model"], **ratios, "band": scores["coverage"]["model"]}


def cells(scores):
    return [*(f"{scores[method]:.2f}" for method in METHODS), f"{scores['band']:.0%}"]


def together(name, scores):
    table = pd.DataFrame(scores)
    means = np.exp(np.log(table[METHODS]).mean()).to_dict() | {"band": table["band"].mean()}
    return [f"**{name}**", "", "", *cells(means)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--logs", nargs="+", default=[*CHOSEN_ON, *HELD_OUT])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(describe_machine("scikit-learn"), "\n\nErrors over that of “no more adoptions”\n")
    rows, everything = [], []
    for group, logs in {"chosen on": CHOSEN_ON, "held out": HELD_OUT}.items():
        found = []
        for name in (name for name in logs if name in arguments.logs):
            keys = logs[name](arguments.folder)
            for label, share in CUTS.items():
                found.append(backtest(keys, share))
                rows.append([name, label, f"{found[-1]['items']:,}", *cells(found[-1])])
        rows += [together(group, found)] if found else []
        everything += found
    print_table(["log", "cut", "items", *METHODS, "band"], [*rows, together("all", everything)])


if __name__ == "__main__":
    main()
