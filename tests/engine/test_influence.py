"""Reverse samples agree with forward runs, and the users chosen on them with brute force."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import recspread
from recspread import InputError, Network
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.coverage import cover, met
from recspread.engine.driver import Driver, Seeds
from recspread.engine.model import Item, Model
from recspread.engine.sampler import Sampler

from support import EFFORT, edges, generated, platform, public_data, run

pytestmark = pytest.mark.statistical

USERS, SEEDS, SAMPLES = 12, np.array([0, 5], np.int32), 60_000 * EFFORT
FIXED = {"distribution": "fixed", "mean": 0.7}
RISING = {0: 0.2, 1.5: 2}


def small_network(seed=0, **columns):
    rng = np.random.default_rng(seed)
    pairs = np.argwhere((rng.random((USERS, USERS)) < 0.25) & ~np.eye(USERS, dtype=bool))
    table = pd.DataFrame(pairs, columns=["source", "target"])
    table = table.assign(**{name: make(rng, len(table)) for name, make in columns.items()})
    return Network.of(
        table.assign(end=table["start"] + 1) if "start" in table else table, directed=True
    )


WEIGHTED = {"weight": lambda rng, size: rng.uniform(0.2, 2, size)}
CASES = {
    "plain": ({"beta0": 0.4}, {"horizon": 2}),
    "decay": ({"beta0": 0.8, "decay": 0.9}, {"horizon": 2}),
    "decay to the end": ({"beta0": 0.5, "decay": 0.9}, {}),
    "rising table": ({"beta0": 0.5, "table": RISING}, {"horizon": 2.5}),
    "power law": ({"beta0": 0.8, "power_law": {"exponent": 1.5}}, {"horizon": 3}),
    "sender's clock": ({"beta0": 0.8, "decay": 2, "clock": "adoption"}, {"horizon": 2}),
    "sir": ({"kind": "sir", "beta0": 0.8, "recovery": 1}, {}),
    "sir with decay": ({"kind": "sir", "beta0": 1.5, "decay": 1, "recovery": FIXED}, {}),
    "seir": ({"kind": "seir", "beta0": 2, "incubation": 1, "recovery": 1}, {"horizon": 2}),
    "outside": ({"beta0": 0.5, "decay": 0.5, "outside": 0.1}, {"horizon": 2}),
    "never": ({"beta0": 0.6}, {"horizon": 2, "never": np.full(USERS, 0.3)}),
    "steps": ({"beta0": 0.8}, {"horizon": 1.25, "step": 0.1}),
    "steps with decay": ({"beta0": 0.9, "decay": 0.6}, {"horizon": 3.5, "step": 1}),
    "sir in steps": ({"kind": "sir", "beta0": 0.6, "decay": 0.3, "recovery": 0.5}, {"step": 0.5}),
    "ic": ({"kind": "ic", "probability": 0.4}, {"horizon": 3}),
    "ic with decay": ({"kind": "ic", "probability": 0.6, "decay": 0.5}, {}),
    "wc": ({"kind": "wc"}, {}),
    "lt": ({"kind": "lt"}, {"horizon": 3}, {}),
    "contacts": ({"probability": 0.9}, {}, {"time": lambda rng, size: rng.integers(0, 5, size)}),
    "intervals": ({"beta0": 2}, {}, {"start": lambda rng, size: rng.uniform(0, 2, size)}),
}


def forward_reach(contagion, affinity, seeds):
    first = np.arange(SAMPLES + 1) * len(seeds)
    times = np.full(first[-1], contagion.items[0].launch)
    logs = Driver(contagion, contagion.items, [affinity]).run(
        chance.keys(1, np.arange(SAMPLES)), Seeds(first, np.tile(seeds, SAMPLES), times)
    )
    return sum(int(log.is_first.sum()) for log in logs) / SAMPLES


@pytest.mark.slow
@pytest.mark.parametrize("launch", [0.0, 0.45])
@pytest.mark.parametrize("name", CASES)
def test_samples_are_met_in_proportion_to_the_reach_that_seeds_add(name, launch):
    model, setting, columns = (*CASES[name], WEIGHTED)[:3]
    item, affinity = Item(launch=launch), np.linspace(0.4, 1, USERS)
    contagion = Contagion(small_network(**columns), Model(**model), [item], **setting)
    prior_adopters = np.array([9] if launch else [], np.int32)
    sampler = Sampler(
        contagion, item, affinity, np.ones(USERS), prior_adopters, False, np.uint64(7)
    )
    added = USERS * met(sampler.draw(SAMPLES), SEEDS, USERS) / SAMPLES
    with_seeds, without = (
        forward_reach(contagion, affinity, seeds)
        for seeds in (np.append(SEEDS, prior_adopters), prior_adopters)
    )
    assert with_seeds - without > 2.1
    assert added == pytest.approx(with_seeds - without, abs=0.11)  # four standard errors


def test_the_greedy_choice_and_its_bound():
    members = np.array([0, 1, ~2, 1, ~2, ~1, ~3, 0, ~3], np.int32)
    chosen, covered, ceiling = cover(members, np.ones(4, bool), 2)
    assert (chosen.tolist(), covered, ceiling) == ([1, 3], 5, 5)
    assert met(members, np.array([2], np.int32), 4) == 2


def expected_reaches(network, affinity, beta0, total_hazard):
    """Of every three shown users, from all shortest paths on NumPy's draws."""
    rng, arcs = np.random.default_rng(1), network.arcs
    lengths = np.full((8000, USERS, USERS), np.inf)
    rates = beta0 * arcs["weight"].to_numpy() * affinity[arcs["target"]]
    lengths[:, arcs["source"], arcs["target"]] = rng.exponential(1 / rates, (8000, len(arcs)))
    lengths[:, range(USERS), range(USERS)] = 0
    for via in range(USERS):
        lengths = np.minimum(lengths, lengths[:, :, [via]] + lengths[:, [via], :])
    wins = (lengths <= total_hazard) & (rng.random((8000, USERS, 1)) < affinity[:, None])
    return {s: wins[:, s].any(axis=1).sum(axis=1).mean() for s in combinations(range(USERS), 3)}


@pytest.mark.parametrize("seed", range(5))
def test_optimal_is_within_2_percent_of_brute_force(seed):
    network, affinity = small_network(seed, **WEIGHTED), np.linspace(0.2, 1, USERS)
    result = run(
        network=network,
        data={"users": pd.DataFrame({"user": network.users, "keen": affinity})},
        model={"beta0": 0.6, "decay": 0.5, "receptiveness": {"by": "user.keen"}},
        seeding={"strategies": ["optimal"], "budget": 3},
    )
    reaches = expected_reaches(network, affinity, 0.6, (1 - np.exp(-0.5 * 2)) / 0.5)
    chosen = tuple(sorted(result.seeds["user"].astype(int)))
    assert reaches[chosen] >= 0.98 * max(reaches.values())


@pytest.mark.parametrize("file", ["nethept/hep.txt", "ego-facebook/facebook_combined.txt"])
def test_optimal_beats_degree_on_real_networks(file):
    result = run(
        replicates=500,
        time={"horizon": "end"},
        network=public_data(file),
        model={"kind": "wc"},
        seeding={"strategies": ["optimal", "degree"], "budget": 50},
    )
    assert result.comparison.query("measure == 'reach'")["low"].item() > 0


def test_optimal_is_a_ceiling_and_no_contestant(tmp_path):
    seeding = {"strategies": ["content", "optimal", "random", "pagerank"], "budget": "3%"}
    result = recspread.run(platform(seeding=seeding, replicates=40, report=True), tmp_path / "out")
    reach = result.runs.groupby("strategy")["reach"].mean()
    assert reach.idxmax() == "optimal" != result.manifest["winner"]
    best = reach.drop("optimal")
    assert f"{best.idxmax()} gets {best.max() / reach['optimal']:.0%} of the" in result.verdict
    assert "Of optimal" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": {"kind": "sis", "beta0": 1, "recovery": 1}}, "reinfection"),
        ({"model": {"beta0": 1, "friends": {"critical_mass": 2}}}, "complex contagion"),
        ({"model": {"beta0": 1, "cross_effect": 0}, "items": ["a", "b"]}, "competing"),
        ({"model": {"kind": "sir", "beta0": 1, "recovery": 1, "table": RISING}}, "still rise"),
        (
            {
                "model": {"kind": "sir", "probability": 1, "recovery": 1},
                "network": edges("a-b", time=1),
            },
            "timed edges",
        ),
        ({"interventions": [{"at": 1, "scale": {"beta0": 2}}]}, "interventions"),
    ],
)
def test_models_without_the_guarantee_are_refused(changes, message):
    with pytest.raises(InputError, match=f"no guarantee with .*{message}"):
        recspread.run(generated(seeding={"strategies": ["optimal"], "budget": 1}, **changes))


def test_pagerank_and_kcore_follow_the_flow_of_content():
    def first(kind, network, **keys):
        seeding = {"strategies": [kind], "budget": 1}
        return run(network={"file": edges(network), **keys}, seeding=seeding).seeds["user"].item()

    assert first("pagerank", "a-b b-c b-d b-e", directed=True) == "a"
    assert first("degree", "a-b b-c c-a c-d d-e d-f d-g") == "d"
    assert first("kcore", "a-b b-c c-a c-d d-e d-f d-g") == "c"
