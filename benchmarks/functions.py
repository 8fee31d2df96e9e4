"""Each public function at one size and at ten times that, in a process that has run it before.

python benchmarks/functions.py [WORD]    # only the rows with this word
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable

import igraph
import networkx
import simpy
from growth import SIZES, scenario
from machine import describe_machine, print_table
from matplotlib.figure import Figure

import recspread
from recspread.analysis import figures

SIR = {"kind": "sir", "beta0": 0.06, "recovery": 0.1}


def simulation_of(network: recspread.Network, model=SIR) -> recspread.Simulation:
    simulation = recspread.Simulation(network, model, horizon=28)
    simulation.seed(network.users[::100])
    return simulation


def reacting(network: recspread.Network, react, model=SIR) -> None:
    """A process acts four days after each adoption."""
    simulation = simulation_of(network, model)
    env: simpy.Environment = simulation.env
    feed = simulation.adoptions()

    def later(user):
        yield env.timeout(4)
        react(simulation, user)

    def watch():
        while True:
            env.process(later((yield feed.get()).user))

    env.process(watch())
    simulation.run()


def changing_rate(network: recspread.Network) -> None:
    simulation = simulation_of(network)

    def change():
        while True:
            yield simulation.env.timeout(1)
            simulation.scale("beta0", 0.99)

    simulation.env.process(change())
    simulation.run()


def drawn(plot, *tables) -> None:
    figure = Figure()
    plot(*tables, figure.add_subplot())
    figure.draw_without_rendering()


def jobs(users: int, folder: str) -> dict[str, Callable[[], object]]:
    keys = scenario(users)
    graph = igraph.Graph.Watts_Strogatz(1, users, 6, 0.2)
    network, table = recspread.Network.of(graph), graph.get_edge_dataframe()
    matrix, other = graph.get_adjacency_sparse(), networkx.Graph(graph.get_edgelist())
    result = recspread.run(keys)
    finished = simulation_of(network).run()
    log = recspread.run(keys, overrides={"replicates": 1}).events
    sis = {**SIR, "kind": "sis"}
    return {
        "`run`": lambda: recspread.run(keys),
        "`fidelity`": lambda: recspread.fidelity(keys),
        "`fit`": lambda: recspread.fit(keys, log=log),
        "`cascades`": lambda: recspread.cascades(keys, overrides={"replicates": 2}),
        "`evaluate`": lambda: recspread.evaluate(keys),
        "`Result.save`": lambda: result.save(folder, force=True),
        "`load`": lambda: recspread.load(folder),
        "`plot_curves`": lambda: drawn(figures.plot_curves, result.curves),
        "`plot_spread`": lambda: drawn(figures.plot_spread, result.events, result.network),
        "`Network.of`, igraph": lambda: recspread.Network.of(graph),
        "`Network.of`, NetworkX": lambda: recspread.Network.of(other),
        "`Network.of`, a matrix": lambda: recspread.Network.of(matrix),
        "`Network.of`, a DataFrame": lambda: recspread.Network.of(table),
        "`Network.to_igraph`": network.to_igraph,
        "`Simulation`, `seed` and `run`": lambda: simulation_of(network).run(),
        "`events`": finished.events,
        "`scale`, every day": lambda: changing_rate(network),
        "`adoptions`, and a process for each": lambda: reacting(network, lambda *_: None),
        "and `state` in each": lambda: reacting(network, lambda run, user: run.state(user)),
        "and `counts`": lambda: reacting(network, lambda run, _: run.counts()),
        "and `adoption`": lambda: reacting(network, lambda run, user: run.adoption(user)),
        "and `seed`": lambda: reacting(network, lambda run, user: run.seed(user)),
        "and `block`": lambda: reacting(network, lambda run, user: run.block(user)),
        "and `block`, in SIS": lambda: reacting(network, lambda run, user: run.block(user), sis),
    }


def measured(job: Callable[[], object]) -> list[str]:
    """Tracing slows Python down, so memory is taken on the call that warms up."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    started = time.perf_counter()
    job()
    return [f"{time.perf_counter() - started:.3g}", f"{peak / 1e6:.0f}"]


def main() -> None:
    print(describe_machine(), end="\n\n")
    rows: dict[str, list[str]] = {}
    for users in 1000, *SIZES:  # The first only loads and compiles.
        with tempfile.TemporaryDirectory() as folder:
            for name, job in jobs(users, folder).items():
                if "".join(sys.argv[1:]) in name:
                    found = measured(job)
                    rows.setdefault(name, [name]).extend(found * (users in SIZES))
                    print(users, name, *found, file=sys.stderr)
    header = [f"{users:,} users, {unit}" for users in SIZES for unit in ("s", "MB")]
    print_table(["function", *header], list(rows.values()))


if __name__ == "__main__":
    main()
