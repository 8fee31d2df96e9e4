"""A scenario's network section, as one network.

Placement
---------

With data, a generated network has the data's users, so leave ``users`` out. They are placed on the
nodes at random. ``placement: activity`` puts those with the most adoptions on the best connected
nodes.

```yaml
network: {generator: barabasi_albert, m: 3, placement: activity}
data: {synthetic: {users: 400, items: 100}}
```

The taste graph
---------------

```yaml
network: {generator: taste, neighbours: 5}
data: {synthetic: {users: 400, items: 100}}
```

Each user is linked to the ``neighbours`` users whose histories have the highest cosine similarity
to theirs. Links are undirected and unweighted, so a user whom others choose has more. A user who
shares no item with anyone is isolated.

The taste graph and ``placement: activity`` are built again for each hold-out, from its training
part alone. The report and ``Result.network`` show the first hold-out's, and ``check`` describes the
one from all the interactions.

Layers
------

```yaml
network:
  layers:
    friends: {generator: barabasi_albert, m: 2}
    taste: {generator: taste, rate: 0.5}
data: {synthetic: {users: 400, items: 100}}
```

A layer takes the keys of a network, and a ``rate`` that multiplies its weights. A pair linked in
two layers has two independent edges, so their hazards add. Layers may differ in direction and
timing. A generated layer is put on the users of the data and of the layers read from files.

If one file has a ``layer`` column, give each of its layers a rate. Without ``layers``, all have
rate 1.

```yaml
network:
  file: ties.csv
  layers: {advice: 1, discussion: 0.5, friendship: 0}
```

A layer at rate 0 is left out, and its users stay.

Timed edges
-----------

An edge with a ``time`` is a contact. The model then needs ``probability``, and the edge transmits
at that moment with the chance ``probability`` × weight × affinity × hazard shape, up to 1. An edge
with a ``start`` and an ``end`` is an interval. The model then needs ``beta0``, and the edge
transmits at the usual hazard while it is open.

```yaml
time: {horizon: 90 days}
network: {file: messages.txt, directed: true, columns: [source, target, time]}
model: {kind: sir, probability: 0.1, recovery: 1/week}
seeding: {strategies: degree, budget: 10}
```

- With dates or Unix times, time 0 is the earliest in any of the network's files.
- Plain numbers are not shifted. They are in ``time.unit``, unless ``network.time_unit`` names
  another.
- Overlapping intervals of one pair are joined, and an interval that ends as it starts is dropped.
- A seed may use the contacts of its own instant, so a seed at time 0 can use the first contact.
  Those adoptions are dated at the next floating-point number. Anyone else needs a later contact.
- ``network.repeat: 1 week`` has the edges come again with that period, which must cover their span,
  up to a finite horizon and 50,000,000 edges. In Python it is ``Network.repeated(period, until)``.
- ``seeding.start: first_contact`` makes each seed wait until they can first pass the item on, so
  that they do not recover unused. Those who never can start at the launch.
  ``Network.first_contacts()`` gives these times.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from recspread.common.errors import InputError, KeyedError, about, some, suggest
from recspread.common.units import DAYS
from recspread.engine import chance
from recspread.engine.generators import GENERATORS
from recspread.engine.ids import hashes, in_order
from recspread.engine.kernel.draws import Purpose
from recspread.engine.network import Network, from_positions, from_table, layered
from recspread.inputs.data import Data, numbered
from recspread.inputs.readers import EdgeFile, InputNotes, read_edges
from recspread.inputs.readers.edges import reversed_edges
from recspread.inputs.readers.logs import elapsed
from recspread.recommenders.neighbours import nearest_users
from recspread.scenarios.schema.sources import GENERATOR_KEYS, Graph, NetworkSource

_TIMES = ("time", "start", "end")


def load_network(
    source: NetworkSource, data: Data | None, unit: str, seed: int, notes: InputNotes
) -> Network:
    layers = source.layers or {}
    graphs: dict[str, Graph] = {"network": source} if source.has_source else {}
    graphs |= {
        f"network.layers.{name}": layer for name, layer in layers.items() if layer.has_source
    }
    files = {
        key: read_edges(
            graph.file, columns=numbered(graph.columns), layout=graph.layout, form=graph
        )
        for key, graph in graphs.items()
        if graph.file is not None
    }
    origin = _first_date(list(files.values()), notes)

    networks: dict[str, Network] = {}
    # Generated layers come last, to be put on the users of the others.
    for key, graph in sorted(graphs.items(), key=lambda entry: entry[1].generator is not None):
        with about(key):
            if key in files:
                notes.include(files[key])
                networks[key] = _from_file(graph, files[key], origin, unit)
            elif graph.graph is not None:
                networks[key] = _from_object(graph, notes)
            else:
                known = [n.users for k, n in networks.items() if not graphs[k].generator]
                own_seed = (
                    int(chance.keys(seed, hashes(key))[0]) if graph.seed is None else graph.seed
                )
                networks[key] = _generated(graph, data, known, own_seed)
    network = _stacked(source, networks) if layers else networks["network"]
    notes.sentences += network.notes
    return network


def is_made_from_data(source: NetworkSource) -> bool:
    graphs = source, *(source.layers or {}).values()
    return any(graph.generator == "taste" or graph.placement == "activity" for graph in graphs)


def _first_date(files: list[EdgeFile], notes: InputNotes) -> pd.Timestamp | None:
    columns = [file.edges[name] for file in files for name in _TIMES[:2] if name in file.edges]
    dates = [column.min() for column in columns if column.dtype.kind == "M"]
    if dates:
        notes.add(f"Time 0 is the first edge's time, {min(dates)}.")
    return min(dates, default=None)


def _from_object(graph: Graph, notes: InputNotes) -> Network:
    network = Network.of(graph.graph, directed=graph.directed, weighted=graph.weighted is not False)
    if graph.weighted is None and "weight" in network.edges and network is not graph.graph:
        notes.warn(
            "The graph's edges have weights, which scale each friend's influence. Set "
            "network.weighted to true to confirm that, or to false to ignore them."
        )
    return network


def _from_file(graph: Graph, file: EdgeFile, origin: pd.Timestamp | None, unit: str) -> Network:
    edges = file.edges
    if graph.weighted is False:
        edges = edges.drop(columns="weight", errors="ignore")
    times = [name for name in _TIMES if name in edges]
    if not times or edges[times[0]].dtype.kind == "M":
        graph.refuse(["time_unit"], "The edges have no times that are plain numbers.")
    for name in times:
        if origin is not None and edges[name].dtype.kind == "M":
            edges = edges.assign(**{name: elapsed(edges[name], origin, unit).fillna(np.inf)})
        else:
            ratio = DAYS[graph.time_unit or file.time_unit or unit] / DAYS[unit]
            edges = edges.assign(**{name: edges[name] * ratio.numerator / ratio.denominator})
    if graph.reverse:
        edges = reversed_edges(edges)
    directed = graph.reverse or (file.directed if graph.directed is None else graph.directed)
    if directed is None and file.implies_direction:
        raise InputError(
            f"The columns {file.implies_direction} give the edges a direction. Add `reverse: true` "
            "if content flows from the second to the first, `directed: true` if from the first to "
            "the second, or `directed: false` if both ways."
        )
    if graph.directed and file.directed is False:  # What the file calls undirected runs both ways.
        edges = pd.concat([edges, reversed_edges(edges)])
    network = from_table(edges, directed=bool(directed), attributes=file.users)
    if directed is None:
        note = "The edges were taken as undirected; set network.directed if content flows one way."
        network = replace(network, notes=(*network.notes, note))
    return network


def _generated(graph: Graph, data: Data | None, known: list["pd.Index[str]"], seed: int) -> Network:
    has_interactions = data is not None and data.has_interactions
    if graph.generator == "taste":
        if data is None or not has_interactions:
            raise InputError("The taste graph is built from interactions, so it needs data.")
        pairs = np.sort(nearest_users(data.interactions, graph.neighbours or 5), axis=1)
        edges = pd.DataFrame(pairs, columns=["source", "target"]).drop_duplicates()
        return from_positions(data.interactions.users, edges, directed=False)

    if data is not None and len(data.interactions.users):
        known = [*known, data.interactions.users]
    users = in_order(*known) if known else None
    if users is None:
        graph.refuse(["placement"], "There is no data whose users could be placed.")
    elif graph.users not in (None, len(users)):
        raise KeyedError("users", f"The data has {len(users):,} users, so leave this key out.")
    size = graph.users or len(graph.degrees or ()) if users is None else len(users)
    if size < 2:
        raise InputError("Say how many `users` to generate.")
    name = str(graph.generator)
    options = {key: getattr(graph, key) for key in list(GENERATOR_KEYS[name])[2:]}
    network = GENERATORS[name](size, seed, **{k: v for k, v in options.items() if v is not None})
    if users is None:
        return network

    activity = np.zeros(size)
    if graph.placement == "activity":
        if data is None or not has_interactions:
            raise KeyedError("placement", "Activity comes from interactions, so it needs data.")
        activity = data.over(users).interactions.activity.astype(float)
    lots = chance.draws(chance.keys(seed, Purpose.PICK)[0], hashes(users))
    user_at = np.empty(size, np.int32)
    user_at[np.argsort(-network.out_degree(), kind="stable")] = np.lexsort((lots, -activity))
    edges = pd.DataFrame({end: user_at[network.edges[end]] for end in ("source", "target")})
    attributes = network.attributes
    attributes = attributes.set_axis(users[user_at]) if len(attributes) else attributes
    return replace(from_positions(users, edges, False), attributes=attributes, notes=network.notes)


def _stacked(source: NetworkSource, networks: dict[str, Network]) -> Network:
    layers, whole = source.layers or {}, networks.get("network")
    parts: dict[str, Network] = {}
    if whole is not None:
        if "layer" not in whole.edges:
            raise KeyedError("network.layers", "The network has no layer column to pick from.")
        for name, rows in whole.edges.groupby("layer"):
            edges = rows.drop(columns="layer")
            parts[str(name)] = replace(whole, edges=edges, notes=())
        if unnamed := sorted(set(parts) - set(layers)):
            raise KeyedError(
                "network.layers", f"Give a rate for {some(unnamed)} too; 0 leaves a layer out."
            )
    for name, layer in layers.items():
        key = f"network.layers.{name}"
        if layer.has_source == (name in parts):
            reason = f"The file has no such layer. {suggest(name, parts)}"
            raise KeyedError(key, "The file has this layer already." if name in parts else reason)
        parts[name] = networks[key] if layer.has_source else parts[name]
        if "layer" in parts[name].edges:
            raise KeyedError(key, "A layer cannot have layers of its own.")
    network = layered({name: (parts[name], layer.rate) for name, layer in layers.items()})
    return replace(network, notes=(*(whole.notes if whole else ()), *network.notes))
