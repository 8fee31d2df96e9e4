"""Draws the users whom the cocoon measures follow, and finds what they had before the run.

The cocoon
----------

With rounds and data, a run measures how consumption narrows. A ``cocoon`` section, or
``cocoon: true``, asks for the same without rounds. The strategy ``none`` is added as the baseline.
It shows nothing, so give the model ``outside`` exposure, or set ``history: spreading``, if users
should find items without a recommender.

- ``entropy`` is the entropy, in nats, of the categories of a user's latest ``window`` items. In a
  cocoon it falls.
- ``miscalibration`` is Steck's KL(p ‖ 0.99 q + 0.01 p), for the mix p of their history before the
  run and the mix q of that window. In a cocoon it rises as the mix drifts.
- ``homogenisation`` is the Jaccard similarity between a user's whole history and that of the user
  who began most like them. In a cocoon it rises.
- ``gini_exposure`` is the Gini coefficient of how often the campaign's items have been shown so
  far. In a cocoon it rises.
- ``gini_adoption`` is that of their numbers of adopters, earlier ones included. In a cocoon it
  rises.
- ``coverage`` is the share of the campaign's items that have been shown to anyone. In a cocoon it
  stays low.

The verdict says that tastes narrow or widen where the final ``entropy`` differs from that of
``none`` at 5%, allowing for the number of strategies.

Read each measure against ``none``, since all of them drift with the mere number of adoptions. A
window is only a sample of a history, so miscalibration starts above 0.

The first three are means over up to 2,000 users, drawn once by the seed. The first two count only
users who began with a full window, because a shorter one has less entropy by chance. Items with no
category are skipped, and one with several, as in ``jazz|bop``, counts evenly for each. A history
without times is taken in a seeded random order. Users are paired by the cosine of their training
histories, never by the tested recommender's own view of them.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from recspread.analysis.cocoon import CocoonSample, Diets, Pairs
from recspread.engine import chance
from recspread.engine.kernel.draws import Purpose
from recspread.inputs.readers.features import split_values
from recspread.recommenders import Interactions
from recspread.recommenders.neighbours import nearest_users
from recspread.runs.campaigns.worlds import World

MOST_USERS = 2000


def cocoon_sample_of(world: World) -> CocoonSample | None:
    campaign, data = world.campaign, world.training
    if campaign.cocoon is None or data is None:
        return None
    key = chance.keys(campaign.scenario.seed, Purpose.PANEL)[0]
    lots = chance.draws(key, campaign.inputs.network.user_hashes)
    columns = np.array([data.column(item) for item in campaign.contagion.item_ids])
    pairs, diets = _pairs(data, columns, lots), None
    if campaign.cocoon.categories is not None:
        values = campaign.inputs.attribute(campaign.cocoon.categories, "item")
        diets = _diets(data, values, columns, lots, campaign.cocoon.window)
    return CocoonSample(campaign.cocoon_times, data.by_item[columns], diets, pairs)


def _drawn(is_eligible: NDArray[np.bool_], lots: NDArray[np.float64]) -> NDArray[np.intp]:
    users = np.flatnonzero(is_eligible)
    return np.sort(users[np.argsort(lots[users])[:MOST_USERS]])


def _pairs(data: Interactions, columns: NDArray[np.intp], lots: NDArray[np.float64]) -> Pairs:
    users = nearest_users(data, 1, _drawn(data.activity > 0, lots))
    others = data.matrix[:, np.setdiff1d(np.arange(len(data.items)), columns)]
    first, second = others[users[:, 0]], others[users[:, 1]]
    both = (first * second).sum(axis=1)
    return Pairs(users, both, first.sum(axis=1) + second.sum(axis=1) - both)


def _diets(
    data: Interactions,
    categories: pd.Series,
    columns: NDArray[np.intp],
    lots: NDArray[np.float64],
    window: int,
) -> Diets | None:
    """Sample users with a full window, since a shorter one has less entropy by chance."""
    label, shares = _labels(categories)
    counts = data.matrix @ (label >= 0)
    users = _drawn(counts >= window, lots)
    if not len(users):
        return None
    pairs = data.matrix[users].tocoo()
    rows = pd.DataFrame({"row": pairs.row, "user": users[pairs.row], "item": pairs.col})
    rows = rows.assign(label=label[pairs.col], time=0.0).query("label >= 0")
    if data.pairs is not None and "time" in data.pairs:
        rows = rows.drop(columns="time").merge(data.pairs[["user", "item", "time"]], how="left")
    rows["lot"] = chance.keys(lots[rows["user"]].view(np.uint64), rows["item"].to_numpy())
    ordered = rows.sort_values(["row", "time", "lot"], na_position="first")
    recent = ordered.groupby("row").tail(window)["label"].to_numpy().reshape(-1, window)
    cells, shape = (rows["row"], rows["label"]), (len(users), shares.shape[0])
    mix = sparse.csr_array((1 / counts[rows["user"]], cells), shape)
    return Diets(users, mix @ shares, recent, label[columns], shares)


def _labels(categories: pd.Series) -> tuple[NDArray[np.intp], sparse.csr_array]:
    """Return each item's label, and each label's share of each category.

    The label ``jazz|bop`` is half of both. An item without a category has the label -1.
    """
    label, names = pd.factorize(categories, sort=True)
    parts = split_values(pd.Series(names.astype("str")))
    rows, sizes = parts.index.to_numpy(), np.bincount(parts.index, minlength=len(names) + 1)
    columns, distinct = pd.factorize(parts)
    shares = sparse.csr_array((1 / sizes[rows], (rows, columns)), (len(names), len(distinct)))
    return np.where(sizes[label] > 0, label, -1), shares
