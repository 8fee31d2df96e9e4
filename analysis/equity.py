"""Measures whom a strategy serves, and whom it misses."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.analysis.columns import Columns, Text, from_rows
from recspread.analysis.comparison import LEVEL
from recspread.analysis.groups import Groups
from recspread.analysis.uncertainty import p_value, standard_error
from recspread.common.arrays import Numbers


def gini(values: NDArray[np.float64], weights: NDArray[Any]) -> float:
    """0 when all values are equal, and near 1 when a small weight holds everything."""
    order = np.argsort(values)
    weights = weights[order] / weights.sum()
    if not (total := values[order] @ weights):
        return 0.0
    lorenz = np.cumsum(values[order] * weights) / total
    return max(0.0, float(1.0 - weights @ (lorenz + np.append(0.0, lorenz[:-1]))))


def equity_tables(
    strategies: Sequence[str],
    groups: Groups,
    shown: NDArray[np.int64],
    adopted: NDArray[np.int64],
    by_user: NDArray[np.int64],
    clusters: int,
) -> tuple[Columns, Columns]:
    """Give each group's shares and each grouping's gaps.

    ``shown`` and ``adopted`` are strategies × replicates × cells, and ``by_user`` is each
    strategy's adoptions by each user.
    """
    pairs, names = groups.pairs, groups.columns["group"]
    shares, exposure = (adopted / pairs).swapaxes(0, 1), shown.mean(axis=1) / pairs
    means, (row, cell) = shares.mean(axis=0), np.indices(exposure.shape).reshape(2, -1)
    by_group = {
        "strategy": Text(strategies, row),
        **{name: Text(groups.columns[name], cell) for name in ("by", "group")},
        **{name: groups.columns[name][cell] for name in ("users", "items")},
        "exposure": exposure.ravel(),
        "adopted": means.ravel(),
        "se": standard_error(shares, clusters).ravel(),
    }
    user_shares = by_user / (len(shares) * groups.columns["items"][0])
    rows, significant = [], []
    for (at, strategy), (by, cells) in product(enumerate(strategies), groups.known_cells.items()):
        best, worst = cells[means[at, cells].argmax()], cells[means[at, cells].argmin()]
        gap = shares[:, at, best] - shares[:, at, worst]
        ginis = [gini(share[at, cells], pairs[cells]) for share in (exposure, means)]
        error = float(standard_error(gap, clusters))
        rows.append([strategy, by, names[best], names[worst], gap.mean(), error, *ginis])
        is_clear = _is_clear(gap.mean(), error, clusters, len(cells))
        if is_clear and str(by).lower().startswith("user."):
            members = [(groups.user_cells == cell).any(axis=0) for cell in (best, worst)]
            is_clear = _differ_as_groups(user_shares[at], members, len(cells))
        significant.append(is_clear)
    texts = ["strategy", "by", "best", "worst"]
    equity = from_rows(rows, texts, ["gap", "se", "gini_exposure", "gini_adoption"])
    return by_group, equity | {"significant": np.array(significant, bool)}


def _is_clear(gap: float, error: float, evidence: int, groups: int) -> bool:
    """Test a gap, allowing for its being the widest of all pairs of the groups."""
    return bool(gap > 0 and p_value(gap, error, evidence) * math.comb(groups, 2) < LEVEL)


def _differ_as_groups(shares: Numbers, members: list[NDArray[np.bool_]], groups: int) -> bool:
    """Say whether two groups differ by more than users put into groups at random would.

    Some users adopt more than others in every replicate, so any two groups differ a little.
    """
    best, worst = (shares[is_member] for is_member in members)
    if (smallest := min(len(best), len(worst))) < 2:
        return False
    # A small group's own spread may be tiny by luck, or wide because of one hub.
    variance = sum(max(own.var(ddof=1), shares.var()) / len(own) for own in (best, worst))
    return _is_clear(best.mean() - worst.mean(), math.sqrt(variance), smallest, groups)
