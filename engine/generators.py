"""Makes random networks mostly with igraph's generators. Users are numbered from 0."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from recspread.common.errors import InputError
from recspread.engine import igraph_jobs, igraph_process
from recspread.engine.foreign_graphs import as_pairs
from recspread.engine.ids import as_ids
from recspread.engine.network import Network, from_positions

MOST_EDGES = 200_000_000
_MOST_REDRAWS = 30


def barabasi_albert(users: int, seed: int, *, m: int = 3) -> Network:
    """Link each newcomer to ``m`` users, chosen in proportion to their degree."""
    _check_degree(users, 2 * m, most=2 * (users - 1))
    # igraph's default adds 1 to every degree, which is not the textbook model.
    return _generate(users, seed, "Barabasi", users, m, zero_appeal=0)


def erdos_renyi(users: int, seed: int, *, mean_degree: float) -> Network:
    """Link every pair with the same probability."""
    _check_degree(users, mean_degree)
    return _generate(users, seed, "Erdos_Renyi", users, mean_degree / (users - 1))


def watts_strogatz(users: int, seed: int, *, mean_degree: float, rewire: float = 0.1) -> Network:
    """Link near neighbours in a ring, and move each edge's far end with the chance ``rewire``.

    igraph's generator gives that chance to both ends, and so moves nearly twice as many edges.
    """
    _check_degree(users, mean_degree)
    if mean_degree % 2:
        raise InputError("A Watts–Strogatz network needs an even mean_degree.")
    reach, random = int(mean_degree) // 2, np.random.default_rng(seed)
    source = np.arange(users, dtype=np.int32).repeat(reach)
    target = (source + np.tile(np.arange(1, reach + 1, dtype=np.int32), users)) % users
    strangers, taken = users - 1 - 2 * reach, np.empty(0, np.int64)
    moving = np.flatnonzero(random.random(len(source)) < rewire * (strangers > 0))
    for _ in range(_MOST_REDRAWS):  # In a nearly complete ring, a few edges find no room and stay.
        if not len(moving):
            break
        ends = (
            source[moving],
            (source[moving] + reach + 1 + random.integers(strangers, size=len(moving))) % users,
        )
        pairs = np.minimum(*ends) * users + np.maximum(*ends)
        is_new = ~pd.Index(np.append(taken, pairs)).duplicated()[len(taken) :]
        target[moving[is_new]] = ends[1][is_new]
        taken, moving = np.append(taken, pairs[is_new]), moving[~is_new]
    edges = pd.DataFrame({"source": source, "target": target}, copy=False)
    return from_positions(as_ids(np.arange(users)), edges, directed=False)


def communities(
    users: int, seed: int, *, mean_degree: float, groups: int, mixing: float = 0.1
) -> Network:
    """Make a block model of equal groups, with a share ``mixing`` of the edges between groups."""
    _check_degree(users, mean_degree)
    if not 2 <= groups <= min(users // 2, 1000):
        raise InputError("There must be 2 to 1,000 groups, each of at least two users.")
    community = np.arange(users) * groups // users
    sizes = np.bincount(community)
    inside = float(np.sum(sizes * (sizes - 1)))
    pairs = np.where(np.eye(groups), inside, users * (users - 1.0) - inside)
    chances = users * mean_degree * np.where(np.eye(groups), 1.0 - mixing, mixing) / pairs
    if chances.max() > 1:
        raise InputError(f"The groups are too small for a mean degree of {mean_degree:g}.")
    network = _generate(users, seed, "SBM", chances, sizes)
    attributes = pd.DataFrame({"community": as_ids(community + 1)}, index=network.users)
    return replace(network, attributes=attributes)


def configuration(
    users: int,
    seed: int,
    *,
    degrees: Sequence[int] | None = None,
    exponent: float | None = None,
    min_degree: int = 2,
) -> Network:
    """Join stubs at random, for given degrees or power-law ones up to the root of the size."""
    if (degrees is None) == (exponent is None):
        raise InputError("A configuration network needs either degrees or an exponent.")
    if degrees is None:
        possible = np.arange(min_degree, max(min_degree, int(users**0.5)) + 1)
        shares = (possible / min_degree) ** -float(exponent or 0)
        stubs = np.random.default_rng(seed).choice(possible, users, p=shares / shares.sum())
        stubs[0] += stubs.sum() % 2  # Stubs are joined in pairs, so their sum must be even.
    else:
        stubs = np.array(degrees)
    if len(stubs) != users or stubs.sum() % 2 or stubs.max() >= users:
        raise InputError(f"There must be {users} degrees, each below that, with an even sum.")
    _check_degree(users, stubs.mean())
    return _generate(users, seed, "Degree_Sequence", stubs, method="configuration")


def complete(users: int, seed: int) -> Network:
    _check_degree(users, users - 1)
    return _generate(users, seed, "Full", users)


GENERATORS: dict[str, Callable[..., Network]] = {
    generator.__name__: generator
    for generator in (
        barabasi_albert,
        erdos_renyi,
        watts_strogatz,
        communities,
        configuration,
        complete,
    )
}


def _check_degree(users: int, mean_degree: float, most: int | None = None) -> None:
    if mean_degree > (users - 1 if most is None else most):
        raise InputError(f"{users:,} users are too few for a mean degree of {mean_degree:g}.")
    if users * mean_degree / 2 > MOST_EDGES:
        raise InputError(f"The network would have more than the limit of {MOST_EDGES:,} edges.")


def _generate(users: int, seed: int, generator: str, *arguments: Any, **options: Any) -> Network:
    """Build a network with the method of `igraph.Graph` that ``generator`` names."""
    plain = tuple(np.asarray(value).tolist() for value in arguments)  # The job has no NumPy.
    ends = igraph_process.run(igraph_jobs.generate, seed, generator, plain, options)
    return from_positions(as_ids(np.arange(users)), as_pairs(ends), directed=False)
