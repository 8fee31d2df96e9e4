"""Reads the public logs that have dates, each as a scenario whose times are in days."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd


def _scenario(network, item, user, dates):
    days = (dates - dates.min().normalize()) / pd.Timedelta(days=1)
    log = pd.DataFrame({"item": item, "user": user, "time": days})
    log = log.sort_values("time", kind="stable").drop_duplicates(["item", "user"])
    return {"network": network, "log": {"file": log}}


def ciao(folder):
    """Every review counts as an adoption, whatever its rating."""
    folder /= "ciaodvd"
    rows = pd.read_csv(folder / "movie-ratings.txt", header=None)
    trusts = {"file": folder / "trusts.txt", "reverse": True}
    return _scenario(trusts, rows[1], rows[0], pd.to_datetime(rows[5]))


def android(folder):
    """A line is a seed, then pairs of a user and the seconds since the seed."""
    folder /= "stackexchange-android"
    files = (folder / f"{part}.txt" for part in ("train", "val", "test"))
    cascades = []
    for line in (line for file in files for line in file.read_text().splitlines()):
        seed, *rest = line.split()
        cascades.append({(seed, 0.0), *zip(rest[::2], map(float, rest[1::2]), strict=True)})
    starts = _starts(cascades)
    rows = [(at, user, starts[at] + time) for at in starts for user, time in sorted(cascades[at])]
    item, user, seconds = map(pd.Series, zip(*rows, strict=True))
    network = {"file": folder / "graph.txt", "directed": False}
    return _scenario(network, item, user, pd.to_datetime(seconds - seconds.min(), unit="s"))


def _starts(cascades):
    """Date the cascades. One post has several tags, so an offset that recurs is their distance."""
    seen, votes = defaultdict(list), defaultdict(int)
    for at, cascade in enumerate(cascades):
        for user, time in sorted(cascade):
            seen[user].append((at, time))
    for posts in seen.values():
        for (one, time), (other, other_time) in combinations(posts, 2):
            votes[one, other, round(time - other_time)] += one != other
    offsets = defaultdict(list)
    for (one, other, offset), count in votes.items():
        if count > 1:
            offsets[one].append((other, offset))
            offsets[other].append((one, -offset))
    first = max(offsets, key=lambda at: len(offsets[at]))
    starts, waiting = {first: 0}, [first]
    for at in waiting:
        for other, offset in offsets[at]:
            if other not in starts:
                starts[other] = starts[at] + offset
                waiting.append(other)
    return starts


def lastfm(folder):
    """A user adopts an artist by first tagging them. Dates before 2005 are errors."""
    folder /= "lastfm-2k"
    rows = pd.read_csv(folder / "user_taggedartists.dat", sep="\t").query("year >= 2005")
    dates = pd.to_datetime(rows[["year", "month", "day"]])
    return _scenario({"file": folder / "user_friends.dat"}, rows["artistID"], rows["userID"], dates)


def movielens(folder):
    """There are no friends, so the network is random, and should neither help nor be believed."""
    rows = pd.read_csv(folder / "ml-latest-small" / "ratings.csv")
    ends = np.random.default_rng(0).choice(rows["userId"].unique(), (3000, 2))
    network = pd.DataFrame(ends, columns=["source", "target"])
    dates = pd.to_datetime(rows["timestamp"], unit="s")
    return _scenario(network, rows["movieId"], rows["userId"], dates)
