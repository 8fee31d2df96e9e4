from dataclasses import replace

import networkx as nx
import pytest

import recspread

AWKWARD = [
    "_from $5 to $x^",
    "</script><script>window.injected = 1</script>",
    "臺北市中正區重慶南路一段一百二十二號總統府",
    "Averylongnamewithnospaceinit" * 4,
]


def _run(study=recspread.run, **changes):
    scenario = {
        "replicates": 12,
        "time": {"horizon": 6},
        "network": {"generator": "barabasi_albert", "users": 40},
        "model": {"beta0": 0.3},
        "seeding": {"strategies": ["random", "degree"], "budget": 2},
    }
    return study(scenario | changes)


@pytest.fixture(scope="session")
def run():
    """Run a small scenario, with some of its sections replaced."""
    return _run


@pytest.fixture(scope="session")
def awkward_names():
    return AWKWARD


@pytest.fixture(scope="session")
def grouped():
    """SIR on 60 users in 24 cities. The first three cities are large, and the names awkward."""
    graph = nx.barabasi_albert_graph(60, 2, seed=1)
    for user, attributes in graph.nodes.items():
        attributes["city"] = AWKWARD[user % 3] if user < 39 else f"town {user}"
        attributes["side"] = AWKWARD[3] if user % 2 else "west"
    strategies = [{"kind": "random", "name": AWKWARD[0]}, {"kind": "degree", "name": AWKWARD[1]}]
    result = _run(
        description=AWKWARD[1],
        name_users=True,
        network=nx.relabel_nodes(graph, dict(enumerate(AWKWARD))),
        model={"kind": "sir", "beta0": 0.6, "recovery": 0.3},
        time={"horizon": 6, "bin": ["day", "2 days"]},
        seeding={"strategies": strategies, "budget": 2},
        group_by=["user.city", "user.side"],
    )
    return replace(result, manifest=result.manifest | {"name": AWKWARD[3]})


@pytest.fixture(scope="session")
def grouped_folder(grouped, tmp_path_factory):
    grouped.save(folder := tmp_path_factory.mktemp("grouped"))
    return folder


@pytest.fixture(scope="session")
def fidelity():
    return _run(recspread.fidelity, fidelity={"steps": [1, 0.5, 0.25]})


@pytest.fixture(scope="session")
def fidelity_folder(fidelity, tmp_path_factory):
    fidelity.save(folder := tmp_path_factory.mktemp("fidelity"))
    return folder


@pytest.fixture(scope="session")
def swept():
    return _run(sweep={"model.beta0": [0.3, 0.002, 0.1]})


@pytest.fixture(scope="session")
def grid():
    return _run(sweep={"model.beta0": [0.3, 0.05, 0.1], "seeding.budget": [1, 2, 4]})
