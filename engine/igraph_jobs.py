"""Holds the work that igraph does in its own process, and is the script that this process runs.

`igraph_process` starts the script and says why. So that it starts quickly, this file imports only
the standard library and igraph. Jobs therefore take and return plain Python values, with long
columns as raw bytes: int32 for users, float64 for weights and scores.
"""

import gc
import math
import os
import pickle
import random
import signal
import sys
import tempfile
import warnings
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any

READY = b"igraph is ready\n"
"""The script writes this line before its first reply."""

_SMALLEST_PART = 1_000_000


def generate(
    seed: int, generator: str, arguments: tuple[Any, ...], options: dict[str, Any]
) -> bytearray:
    """Call one of `igraph.Graph`'s generators, and return the `ends_of` its edges."""
    import igraph

    igraph.set_random_number_generator(random.Random(seed))
    return ends_of(getattr(igraph.Graph, generator)(*arguments, **options))


def read(kind: str, content: bytearray) -> dict[str, Any]:
    """Parse a GraphML, GML or Pajek file, and return the graph with igraph's remarks on it."""
    import igraph

    # igraph reads only from a real file.
    with tempfile.TemporaryFile() as file, warnings.catch_warnings(record=True) as remarks:
        file.write(content)
        content.clear()  # The graph needs the memory.
        file.seek(0)
        graph = getattr(igraph.Graph, f"Read_{kind}")(file)
    return {
        "nodes": graph.vcount(),
        "directed": graph.is_directed(),
        "ends": ends_of(graph),
        "node_attributes": {name: graph.vs[name] for name in graph.vs.attributes()},
        "edge_attributes": {name: graph.es[name] for name in graph.es.attributes()},
        "remarks": [str(remark.message) for remark in remarks],
    }


def pagerank(users: int, sources: Any, targets: Any, directed: bool, weights: Any) -> bytes:
    """Return each user's PageRank against the edges' direction. ``weights`` may be None."""
    graph = _graph(users, sources, targets, directed)
    if directed:
        graph.reverse_edges()
    if weights is not None:
        weights = memoryview(weights).cast("d").tolist()
    return array("d", graph.pagerank(weights=weights)).tobytes()


def coreness(users: int, sources: Any, targets: Any, directed: bool) -> bytes:
    """Return the deepest core that each user is in, by their outgoing edges."""
    graph = _graph(users, sources, targets, directed).simplify()
    return array("d", graph.coreness("out")).tobytes()


def components_and_clustering(users: int, sources: Any, targets: Any) -> tuple[list[int], float]:
    """Return the components' sizes and the mean local clustering, both ignoring direction."""
    graph = _graph(users, sources, targets, directed=False).simplify()
    return graph.connected_components().sizes(), graph.transitivity_avglocal_undirected(mode="zero")


def communities(
    users: int, sources: Any, targets: Any, weights: Any, resolution: float, seed: int
) -> bytes:
    """Return each user's Leiden community, ignoring direction. ``weights`` may be None."""
    import igraph

    igraph.set_random_number_generator(random.Random(seed))
    graph = _graph(users, sources, targets, directed=False)
    if weights is not None:
        weights = memoryview(weights).cast("d").tolist()
    found = graph.community_leiden("modularity", weights, resolution=resolution)
    return array("i", found.membership).tobytes()


def ends_of(graph: Any) -> bytearray:
    """Return the source and then the target of each of an igraph graph's edges, as int32."""
    ends, edges = bytearray(), range(graph.ecount())
    # igraph gives tuples, at 130 bytes each, so we take them in parts. Taking a part copies the
    # whole graph, so there are at most ten.
    size = max(_SMALLEST_PART, math.ceil(len(edges) / 10))
    for start in edges[::size]:
        part = graph.subgraph_edges(edges[start : start + size], delete_vertices=False)
        ends += array("i", chain.from_iterable(part.get_edgelist()))
        del part
    return ends


def _graph(users: int, sources: Any, targets: Any, directed: bool) -> Any:
    import igraph

    graph = igraph.Graph(users, directed=directed)
    graph.add_edges(zip(memoryview(sources).cast("i"), memoryview(targets).cast("i"), strict=True))
    return graph


def _answer(job: str, arguments: tuple[Any, ...]) -> tuple[str | None, Any, list[str]]:
    """Return the name of any error, the job's value or the error's text, and any warnings."""
    with warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("always")
        try:
            value = globals()[job](*arguments)
        except Exception as error:
            return type(error).__name__, str(error), []
    return None, value, [str(remark.message) for remark in remarks]


@contextmanager
def _ending_with(parent: int) -> Iterator[None]:
    """End this process if its parent goes, since a long job would not notice the closed pipe.

    igraph keeps the GIL, so a thread could not keep watch. But it does run signal handlers.
    """

    def end_if_orphaned(*_: object) -> None:
        if os.getppid() != parent:
            os._exit(0)

    if sys.platform == "win32":  # It has no such timer, so there the job runs to its end.
        yield
        return
    signal.signal(signal.SIGALRM, end_if_orphaned)
    signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)


def _serve() -> None:
    """Answer pickled requests from stdin until it closes. The arguments are the import path."""
    parent = os.getppid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.path[:] = sys.argv[1:]
    # igraph would load any of these that is installed, which takes longer than most jobs.
    for library in "cairo", "cairocffi", "matplotlib", "numpy", "plotly":
        sys.modules[library] = None  # type: ignore[assignment]
    gc.disable()  # It would scan the edges' tuples again and again, and jobs make no cycles.
    # These errors mean that the parent has gone, perhaps in the middle of a message.
    with (
        suppress(EOFError, pickle.UnpicklingError, BrokenPipeError),
        os.fdopen(os.dup(1), "wb") as replies,
    ):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # What C code prints must not join a reply.
        replies.write(READY)
        replies.flush()
        while True:
            request = pickle.load(sys.stdin.buffer)
            with _ending_with(parent):
                reply = _answer(*request)
            del request
            pickle.dump(reply, replies, protocol=5)
            replies.flush()
            del reply


if __name__ == "__main__":
    _serve()
