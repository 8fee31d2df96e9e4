"""On the same draws, adoption times are shortest paths in cumulative-hazard time."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from recspread import Network, Simulation
from recspread.engine import chance
from recspread.engine.generators import barabasi_albert
from recspread.engine.ids import as_ids, hashes
from recspread.engine.kernel.draws import Purpose
from recspread.engine.kernel.propose import MOST_CACHED_USERS

SEED, REPLICATE, BETA0, USERS = 11, 4, 0.8, 20_000
SEEDS = [3, 500, 19_999]


def exponentials(purpose, subjects, *more):
    key = chance.keys(SEED, REPLICATE, hashes("item"), purpose, *more)[0]
    return -np.log1p(-chance.draws(key, subjects))


def random_network(directed):
    rng = np.random.default_rng(0)
    table = barabasi_albert(USERS, 0).edges
    if directed:
        flip = rng.random(len(table)) < 0.5
        table = table.where(~np.c_[flip, flip], table.to_numpy()[:, ::-1])
    network = Network.of(table.assign(weight=rng.lognormal(0, 1.5, len(table))), directed=directed)
    # Beyond this size the kernel rules attempts out in another way.
    return network.including(as_ids(np.arange(MOST_CACHED_USERS + 1))) if directed else network


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("model", "horizon"),
    [
        ({}, np.inf),
        ({}, 2.0),
        ({"decay": 0.3}, np.inf),
        ({"decay": 1e-9}, 3.0),
        ({"kind": "sir", "recovery": 0.6}, np.inf),
    ],
)
def test_times_and_sources_equal_dijkstra(model, horizon, directed):
    network, decay = random_network(directed), model.get("decay")
    affinity = np.random.default_rng(1).uniform(0.2, 1, size := len(network.users))
    source, target, weight = (
        network.arcs[name].to_numpy() for name in ("source", "target", "weight")
    )
    salts = chance.keys(network.user_hashes[source], network.user_hashes[target])
    length = exponentials(Purpose.ATTEMPT, salts) / (BETA0 * weight * affinity[target])
    if "recovery" in model:
        period = exponentials(Purpose.TIMER, network.user_hashes, 0) / model["recovery"]
        length[length > period[source]] = np.inf
    matrix = sparse.csr_array((length, (source, target)), shape=(size, size))
    limit = -np.expm1(-decay * horizon) / decay if decay else min(horizon, 1e300)
    distance, parent, _ = dijkstra(
        matrix, indices=SEEDS, min_only=True, limit=limit, return_predecessors=True
    )
    reached = np.flatnonzero(np.isfinite(distance))
    times = -np.log1p(-decay * distance[reached]) / decay if decay else distance[reached]

    simulation = Simulation(
        network,
        model | {"beta0": BETA0},
        affinity=dict(enumerate(affinity)),
        horizon=horizon,
        seed=SEED,
        replicate=REPLICATE,
        dispatch="batch",
    )
    simulation.seed(SEEDS)
    events = simulation.run().events().query("state == 'I'")
    events = events.set_index(events["user"].astype(int)).sort_index()
    assert len(reached) > 2000
    np.testing.assert_array_equal(events.index, reached)
    np.testing.assert_allclose(events["time"], times, rtol=1e-9)
    np.testing.assert_array_equal(events["source"].fillna("-9999").astype(int), parent[reached])
