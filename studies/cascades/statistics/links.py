"""Finds who passed an item to whom.

A link joins two rows of the adoptions, its ``sender`` and its ``receiver``.

cascades: who passed it to whom
-------------------------------

A cascade is a group of one item's adopters whom links join. An adopter with no link is a cascade of
size 1. Links come from the first of these that there is, which the manifest gives as ``evidence``:

- With ``exposures``, an adopter is linked to everyone who recommended the item to them before or at
  their adoption. The credit goes to the log's ``source`` if it is one of them, and otherwise the
  latest.
- With ``sources``, an adopter is linked to the user in the log's ``source`` column; a simulation
  always has one. The credit goes to that user.
- With ``friends``, an adopter is linked to the friend who adopted last, strictly before them. The
  credit goes to that friend.

These rules settle the details.

- A recommendation after the receiver's adoption is late, and makes no link. If adoptions are dates
  with no time of day, those of the same day are in time. Exactly repeated rows count once.
- A ``source`` column that names no adopter is left out, with a caveat.
- An adopter with several senders is a collision. Collisions can join the trees of different seeds,
  so cascades are larger with an exposure log than without.
- A sender must be an adopter, no later than the receiver. Other links are left out and counted in a
  caveat. A circle of links within one instant is broken in order of id.
- Friends who adopt at the same time, as on one day in a log of dates, are not linked, since their
  order is unknown. Of equally recent senders, the first by id gets the credit. Both rules make
  cascades shallower when times are coarse.
- Friends are the users with an edge of positive weight to the adopter, in any layer. The times of
  timed edges are ignored.
- Only a user's first adoption of an item counts, also in models such as ``sis`` that allow more.

Collisions, repeats and success rates need exposures. Give ``log.exposures``, or set
``keep_exposures: true`` for a simulation. Without them, a caveat says that they cannot be computed.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from recspread.studies.cascades.statistics.friends import FriendCounts
from recspread.studies.cascades.statistics.history import History


def judged_exposures(history: History, window: float) -> pd.DataFrame:
    """Give the exposures with their ``receiver`` and what came of them, the likeliest cause first.

    One ``is_late`` if it came after the receiver's adoption, and ``is_followed`` if it came at
    most ``window`` before. Of those that an adoption followed, the latest ``is_success``, unless
    the adoption names another as its source.
    """
    assert history.exposures is not None
    rows = history.exposures[history.exposures["source"] != history.exposures["user"]]
    receiver = history.rows_of(rows["run"], rows["user"])
    wait = history.times_of(receiver) - rows["time"].to_numpy()
    is_followed = (receiver >= 0) & (wait >= 0) & (wait <= window)
    is_named = np.zeros(len(rows), bool)
    if "source" in history.adoptions:
        is_named = history.adoptions["source"].to_numpy()[receiver] == rows["source"].to_numpy()
    rows = rows.assign(receiver=receiver, is_late=wait < 0, is_followed=is_followed)
    rows = rows.iloc[np.lexsort((rows["source"], wait, ~is_named, ~is_followed))]
    return rows.assign(is_success=rows["is_followed"] & ~rows["receiver"].duplicated())


def recommended_links(history: History, judged: pd.DataFrame) -> pd.DataFrame:
    """Link each adopter to everyone whose recommendation they followed."""
    rows = judged[judged["is_followed"]].drop_duplicates(["source", "receiver"])
    return _links(history.rows_of(rows["run"], rows["source"]), rows["receiver"])


def named_links(history: History) -> pd.DataFrame:
    """Link each adopter to the source that the log names."""
    rows = history.adoptions[history.adoptions["source"] >= 0]
    return _links(history.rows_of(rows["run"], rows["source"]), rows.index)


def inferred_links(history: History, friends: FriendCounts, window: float) -> pd.DataFrame:
    """Link each adopter to the friend who adopted last, at most ``window`` before them."""
    wait = history.adoptions["time"] - history.times_of(friends.latest)
    receiver = np.flatnonzero((friends.latest >= 0) & (wait <= window))
    return _links(friends.latest[receiver], receiver)


def possible_links(history: History, links: pd.DataFrame) -> pd.DataFrame:
    """Keep the links whose sender had the item in time. Each receiver's first is ``credited``."""
    links = links[history.times_of(links["sender"]) <= history.times_of(links["receiver"])]
    # Users who adopt at one time may name each other. Within such a circle, only links to a
    # later row are kept.
    matrix = as_matrix(links["sender"], links["receiver"], len(history.adoptions))
    circle = csgraph.connected_components(matrix, connection="strong")[1]
    is_within = circle[links["sender"]] == circle[links["receiver"]]
    links = links[~is_within | (links["sender"] < links["receiver"])]
    marked: pd.DataFrame = links.assign(credited=~links["receiver"].duplicated())
    return marked.sort_values(["receiver", "sender"], ignore_index=True)


def as_matrix(tails: Any, heads: Any, nodes: int, weights: Any = 1.0) -> sparse.csr_array:
    ends = np.asarray(tails, np.int32), np.asarray(heads, np.int32)
    return sparse.csr_array((np.broadcast_to(weights, len(tails)), ends), (nodes, nodes))


def _links(sender: Any, receiver: Any) -> pd.DataFrame:
    return pd.DataFrame({"sender": np.asarray(sender), "receiver": np.asarray(receiver)})
