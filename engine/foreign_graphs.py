"""Reads other libraries' graphs. None of them is imported unless the caller has it.

Graphs from Python
------------------

A scenario's ``network``, a ``Simulation`` and ``Network.of`` all take these objects.

- An igraph graph keeps its direction. Its ids are the ``name`` attribute, or else the index.
- A NetworkX graph keeps its direction. Its ids are the nodes, as text.
- A square SciPy or NumPy matrix holds weights from row to column, and is directed unless it is
  symmetric. Its ids count from 0.
- A DataFrame with ``source`` and ``target`` is undirected. Its ids are its values, as text.

Edges may have ``weight``, ``layer``, and ``time`` or ``start`` and ``end``. Node attributes become
user attributes. To set the direction in a scenario, write ``{"graph": graph, "directed": True}``,
or ``"file"`` for a DataFrame. ``"weighted"`` goes there too: until it is set, a graph's weights are
used with a warning.
"""

import sys
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from recspread.common.errors import InputError, some
from recspread.engine.ids import as_ids, in_order, positions
from recspread.engine.igraph_jobs import ends_of

_EDGE_COLUMNS = ("weight", "layer", "time", "start", "end")


class GraphParts(NamedTuple):
    """Holds a graph whose ``edges``, which may repeat, join positions in ``users``."""

    users: "pd.Index[str]"
    edges: pd.DataFrame
    attributes: pd.DataFrame
    directed: bool


def parts_of(graph: Any, directed: bool | None) -> GraphParts:
    """Take a graph or a matrix apart. It keeps its own direction unless ``directed`` is given."""
    if _is(graph, "igraph", "Graph"):
        vertices, edges, is_directed = _from_igraph(graph)
    elif _is(graph, "networkx", "Graph"):
        vertices, edges, is_directed = _from_networkx(graph)
    elif isinstance(graph, np.ndarray) or _is(graph, "scipy.sparse", "sparray", "spmatrix"):
        vertices, edges, is_directed = _from_matrix(graph)
    else:
        raise InputError(
            f"A {type(graph).__name__} is not a network. Pass an igraph or NetworkX graph, "
            "a SciPy matrix, or a DataFrame with source and target columns."
        )
    ids = vertices.index
    users = in_order(ids)
    if len(users) < len(ids):
        raise InputError(
            f"Different nodes have the same id as text: {some(ids[ids.duplicated()])}."
        )
    moved = positions(users, ids, "")
    edges = edges.assign(**{end: moved[edges[end].to_numpy(int)] for end in ("source", "target")})
    if directed and not is_directed:
        reverse = edges.rename(columns={"source": "target", "target": "source"})
        edges = pd.concat([edges, reverse])
    directed = is_directed if directed is None else directed
    return GraphParts(users, edges, vertices.astype("str"), directed)


def tidied(table: pd.DataFrame) -> pd.DataFrame:
    """Return the edge columns in lower case, with ids that pandas made floats whole again."""
    table = table.rename(columns=lambda name: str(name).lower())
    table = table.loc[:, table.columns.isin(["source", "target", *_EDGE_COLUMNS])]
    twice = table.columns[table.columns.duplicated()]
    if len(twice):
        raise InputError(f"The table of edges has more than one column named {some(twice)}.")
    for end, ids in table.filter(["source", "target"]).select_dtypes(np.floating).items():
        if (ids.abs() >= 2**53).any():
            raise InputError(f"As floats, ids as long as the {end}s merge. Store them as text.")
        table[end] = ids.map(lambda number: str(number).removesuffix(".0"), na_action="ignore")
    return table


def _is(graph: Any, module: str, *classes: str) -> bool:
    library = sys.modules.get(module)
    return bool(library) and isinstance(graph, tuple(getattr(library, name) for name in classes))


def as_pairs(ends: bytearray) -> pd.DataFrame:
    """Turn what `ends_of` returns into a table of sources and targets, without a copy."""
    pairs = np.frombuffer(ends, np.int32).reshape(-1, 2)
    return pd.DataFrame(pairs, columns=["source", "target"], copy=False)


def _from_igraph(graph: Any) -> tuple[pd.DataFrame, pd.DataFrame, bool]:
    """Take an igraph graph apart. On the caller's thread, ask nothing that igraph could refuse."""
    columns = {name: graph.vs[name] for name in graph.vs.attributes()}
    ids = as_ids(columns.pop("name", np.arange(graph.vcount())))
    details = {name: graph.es[name] for name in _EDGE_COLUMNS if name in graph.es.attributes()}
    edges = as_pairs(ends_of(graph)).assign(**details)
    return pd.DataFrame(columns, index=ids), edges, graph.is_directed()


def _from_networkx(graph: Any) -> tuple[pd.DataFrame, pd.DataFrame, bool]:
    index = {node: at for at, node in enumerate(graph)}
    # Keeping a tuple for each edge would set off the garbage collector over the whole graph.
    ends = np.fromiter((index[end] for pair in graph.edges() for end in pair), np.int32)
    edges = pd.DataFrame(ends.reshape(-1, 2), columns=["source", "target"])
    details = [data for _, _, data in graph.edges(data=True)]
    for name in set(_EDGE_COLUMNS).intersection(chain.from_iterable(details)):
        missing = 1.0 if name == "weight" else None  # as NetworkX reads it
        edges[name] = [data.get(name, missing) for data in details]
    vertices = pd.DataFrame([data for _, data in graph.nodes(data=True)], index=as_ids(index))
    return vertices, edges, graph.is_directed()


def _from_matrix(matrix: Any) -> tuple[pd.DataFrame, pd.DataFrame, bool]:
    from scipy import sparse

    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"An adjacency matrix must be square, not {matrix.shape}.")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"An adjacency matrix must hold real numbers, not {matrix.dtype}.")
    matrix = sparse.csr_array(matrix, dtype=np.float64)
    directed = (matrix != matrix.T).nnz > 0
    entries = (matrix if directed else sparse.triu(matrix)).tocoo()
    edges = pd.DataFrame({"source": entries.row, "target": entries.col, "weight": entries.data})
    if (entries.data == 1).all():
        del edges["weight"]
    return pd.DataFrame(index=as_ids(np.arange(matrix.shape[0]))), edges, directed
