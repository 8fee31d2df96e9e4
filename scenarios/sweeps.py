"""Works out the points of a sweep, which form a grid or a Latin hypercube.

Sweeps
------

``sweep`` runs a scenario at every combination of the values listed. Its keys are dotted, as for
``--set``.

```yaml
time: {horizon: 2 weeks}
network: {generator: barabasi_albert, users: 500}
model: {beta0: 0.1/day, decay: 0.1/day}
seeding: {strategies: [degree, random], budget: 5}
sweep:
  seeding.budget: [5, 20]
  model.beta0: {low: 0.05/day, high: 0.2/day, points: 3, log: true}
```

A range has ``points`` values from ``low`` to ``high``, evenly spaced, or in equal ratios with
``log``. Keys that take whole numbers are rounded. Any key can be swept except ``time.unit``,
``report``, ``description``, ``name_users``, ``fidelity``, the keys of ``replicates: auto`` and
``sweep`` itself.

- To sweep one more key, add ``--set 'sweep.model.decay=[0, 0.1]'``.
- To fix a swept key, add ``--set seeding.budget=5``.
- To run without the sweep, add ``--set sweep=``.

For a Latin hypercube, give ``samples``. Each axis is then cut into that many slices and each slice
is used once. Ranges then have no ``points``, and a list's entries share its axis equally. The
scenario's ``seed`` fixes the points.

```yaml
sweep:
  samples: 6
  model.beta0: {low: 0.02, high: 0.5, log: true}
  network.m: [2, 4]
```

Every table ends with a column for each swept key, and ``points.csv`` has each point's verdict.
Rates and durations in those columns are bare numbers in ``time.unit``.

Each point gives what a run of its own would. Points share their draws unless ``seed`` is swept.
Those with the same network and data build them once, and share recommenders' scores up to 500 MB.

Where the solver is used, some points also share the simulation, on threads and on Dask:

- Under ``si`` with ``clock: launch``, points that differ only in ``beta0``, ``decay``,
  ``power_law``, ``table``, ``time.horizon`` or ``time.bin`` share one solution, which is read on
  each point's clock.
- Where points differ only in ``seeding.budget``, each larger budget continues from the last. This
  holds for every model of the solver's except ``lt``, and ``ic`` or ``wc`` with a rising table.

Kept replicates still run on SimPy at every point, so ``keep_events: 0`` makes a small sweep faster.

In a sweep of over 50 points, ``keep_events`` defaults to 0, so ``events`` and ``seeds`` are empty.
Set it to keep them.
"""

import itertools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from recspread.common.errors import InputError, KeyedError, about
from recspread.engine.settings import Settings
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.scenario import plain
from recspread.scenarios.schema.values import Count, shortest, without_folders

MOST_POINTS = 10_000
_FIXED = ("sweep", "report", "name_users", "description", "fidelity", "time.unit")

Point = dict[str, Any]
Build = Callable[[Point], Scenario]


class Range(Settings):
    low: Any
    high: Any
    log: bool = False
    points: Count | None = None


class _Size(Settings):
    samples: Count | None = None


def expand(sweep: Any, build: Build) -> list[Point]:
    """Return the sweep's points, each as a value for every swept key.

    ``build`` gives a point's checked scenario, which is how the ends of a range get their units.
    """
    if not isinstance(sweep, Mapping) or not set(sweep) - {"samples"}:
        raise KeyedError("sweep", "Give each key its values, such as {model.beta0: [0.1, 0.2]}.")
    with about("sweep"):
        samples = _Size.checked({"samples": sweep.get("samples")}).samples
        axes = {
            str(key): _axis(str(key), values, samples)
            for key, values in sweep.items()
            if key != "samples"
        }
        sizes = [
            len(axis) if isinstance(axis, list) else axis.points or 1 for axis in axes.values()
        ]
        if (samples or math.prod(sizes)) > MOST_POINTS:
            raise InputError(f"This is more than the limit of {MOST_POINTS:,} points.")
    first = {key: axis[0] if isinstance(axis, list) else axis.low for key, axis in axes.items()}
    pickers = [_picker(key, axis, first, build) for key, axis in axes.items()]
    if samples:
        from scipy.stats import qmc  # It takes a third of a second to load.

        places = qmc.LatinHypercube(len(pickers), rng=build(first).seed).random(samples).T
        values = [map(pick, row) for pick, row in zip(pickers, places, strict=True)]
        rows = list(zip(*values, strict=True))
    else:
        values = [
            map(pick, np.linspace(0, 1, size)) for pick, size in zip(pickers, sizes, strict=True)
        ]
        rows = list(itertools.product(*values))
    return [dict(zip(axes, row, strict=True)) for row in rows]


def _axis(key: str, values: Any, samples: int | None) -> list[Any] | Range:
    if key.startswith(_FIXED):
        raise KeyedError((key,), "This key is the same for a whole result, so it cannot be swept.")
    if isinstance(values, Mapping):
        try:
            axis = Range.checked(values)
        except KeyedError as error:
            raise KeyedError((key, *error.key), error.reason) from None
        if (axis.points is None) == (samples is None):
            raise KeyedError((key,), "A range needs either `points`, or `samples` for the sweep.")
        return axis
    values = values.tolist() if isinstance(values, np.ndarray) else values
    if not isinstance(values, list | tuple | range) or not values:
        raise KeyedError((key,), "Give a list of values, or a range with low and high.")
    if len({*map(repr, values)}) < len(values):
        raise KeyedError((key,), "A value is listed twice. Write decimals with a point, as in 0.1.")
    return list(values)


def _picker(
    key: str, axis: list[Any] | Range, first: Point, build: Build
) -> Callable[[float], Any]:
    """Return a function that turns a place between 0 and 1 into a value on the axis."""
    if isinstance(axis, list):
        return lambda place: axis[min(int(place * len(axis)), len(axis) - 1)]
    ends = [value_of(build(first | {key: end}), key) for end in (axis.low, axis.high)]
    unit = "%" if all(str(end).endswith("%") for end in ends) else ""
    try:
        low, high = (float(str(end).removesuffix(unit)) for end in ends)
    except ValueError:
        raise KeyedError(("sweep", key), "A range needs two numbers of the same kind.") from None
    if axis.log and min(low, high) <= 0:
        raise KeyedError(("sweep", key), "A range on a log scale must lie above 0.")

    def pick(place: float) -> Any:
        value = low * (high / low) ** place if axis.log else low + (high - low) * place
        if all(isinstance(end, int) for end in ends):
            return round(value)
        return f"{value:.12g}%" if unit else float(f"{value:.12g}")

    return pick


def labels(points: list[Scenario], key: str) -> list[Any]:
    """Return each point's value as results show it: objects by name, and paths cut short."""
    names: dict[int, str] = {}

    def name(thing: Any) -> str:
        own = getattr(thing, "__name__", type(thing).__name__)
        return names.setdefault(
            id(thing), f"{own} {len(names) + 1}" if own in names.values() else own
        )

    values = [value_of(point, key, name) for point in points]
    distinct = len({*map(repr, values)})
    parts = 1
    while True:  # Keep as few parts of each path as tell the values apart.
        shortened = [without_folders(value, key, parts) for value in values]
        if len({*map(repr, shortened)}) == distinct:
            return shortened
        parts += 1


def value_of(scenario: Scenario, key: str, *other: Callable[[Any], Any]) -> Any:
    """Return a key's checked value in its short form. ``other`` is as for `plain`."""
    section, *rest = key.split(".")
    value = plain(getattr(scenario, section, None), *other)
    for part in rest:
        value = value[int(part)] if isinstance(value, list) else (value or {}).get(part)
    return shortest(value)


def sharing_key(scenario: Scenario) -> str:
    """Describe a point without the keys in which points that share a solution may differ."""
    keys: dict[str, Any] = plain(scenario.model_copy(update={"sweep": None}), id)
    keys.get("seeding", {}).pop("budget", None)
    if scenario.model and scenario.model.has_one_clock:
        for section in keys["model"], *keys.get("items", {}).get("ids", []):
            for name in "beta0", "decay", "power_law", "table":
                section.pop(name, None)
        for name in "horizon", "bin":
            keys["time"].pop(name, None)
    return repr(keys)
