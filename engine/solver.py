"""The Python side of the solver: it owns the memory, and takes the logs as they fill.

The parts of the solver
-----------------------

Where adoption times are shortest paths, ``engine/kernel/solve.py`` finds them without putting
events in order. It reads the loop's state, and calls the loop's draws, waits and timers.

- ``engine/solvable.py``: Says which models it takes, and which of them share a solution.
- ``kernel/buckets.py``: Files users by their best time so far, in buckets that are never sorted. A
  user whose time improves sends again. The buckets' width changes the speed and no result.
- ``kernel/batch.py``: Lays the edges of many senders side by side, so that each step is one long
  loop in vector lanes.
- ``kernel/paths.py``, ``frontier.py``: Take one batch a step further: in continuous time, or by one
  round.
- ``engine/solution.py``, ``clocks.py``: Solve SI at a steady rate of 1, so that its times are
  cumulative hazards, and give each point of a sweep the clock that turns them into its own. Each
  larger budget continues from the last.
- ``engine/reference.py``: Compares a solved replicate with SimPy's.
- ``analysis/tally.py``: Counts each event once, between the bins' edges of all points together.
- ``runs/reach_by_hazard.py``: Gives reach against cumulative hazard, from which a fit reads the
  curve at any rates.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from recspread.engine import driver
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Affinity, Seeds, new_kernel
from recspread.engine.kernel.batch import AHEAD
from recspread.engine.kernel.lanes import FLAGS
from recspread.engine.kernel.queue import reserve
from recspread.engine.kernel.solve import solve
from recspread.engine.kernel.solving import MOST_EDGES, Batch, Solving
from recspread.engine.log import COLUMNS, EventLog
from recspread.engine.model import Item
from recspread.engine.rates import RateClocks
from recspread.engine.solvable import more_seeds_only_hasten
from recspread.engine.variants import specialised

EVENTS_PER_BATCH = 1 << 18  # A log that is binned while still in the cache costs least.
# A user's edges fire this often within one bucket. More makes users send twice, and less makes
# batches small. Larger networks fill their batches anyway.
_FIRINGS_PER_BUCKET, _AT_USERS = 0.25, 30_000
_MOST_OWN_WEIGHTS = 10_000_000


class Solver:
    """Solves replicates of one item, whose seeds all start at its launch.

    ``heartbeat`` is called between stretches of work, and may raise to stop it.
    """

    def __init__(
        self,
        contagion: Contagion,
        item: Item,
        affinity: Affinity,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        model, edges = contagion.model, contagion.edges
        self._heartbeat, self._solved = heartbeat, 0
        self._kernel = new_kernel(contagion, RateClocks(contagion, [item]), [affinity])
        self._solving = solving = Solving(
            in_rounds=model.in_rounds,
            ages=contagion.ages(item),
            pulls_differ=edges.weighted or affinity is not None or contagion.never is not None,
            peak_rate=contagion.rate(item) * model.peak_level,
            batch=Batch(),
            continues=more_seeds_only_hasten(contagion),
            buckets_per_time=_buckets_per_time(contagion, item, affinity),
            usual_row=min(edges.count // edges.users + 8, 64),
        )
        # Memory costs nothing until it is touched, so each buffer is made for the worst case: an
        # entry for each user, as many stale ones, and a bucket of everyone.
        for name in ("user", "adopted", "is_fresh", "starts", "stops"):
            solving.allocate(name, 3 * edges.users + AHEAD + 1)
        for name in Batch.__annotations__:
            solving.batch.allocate(name, MOST_EDGES + edges.widest + FLAGS)
        for name in ("is_seed", "touched"):
            solving.allocate(name, edges.users + 1)
        self._most_events = (1 + len(contagion.transitions)) * edges.users + 1
        fixed = {
            "in_rounds": solving.in_rounds,
            "ages": solving.ages,
            "pulls_differ": solving.pulls_differ,
        }
        self._solve = specialised(solve, self._kernel, Solving, fixed)

    def run(
        self, keys: NDArray[np.uint64], stages: Sequence[Seeds], batch: int = EVENTS_PER_BATCH
    ) -> Iterator[list[EventLog]]:
        """Solve a replicate for each key, and give a log for each stage of about ``batch`` events.

        Each stage has its own seeds, and is solved fastest if they include those of the last.
        Logs have no order and name no sources, and are valid only until the next are asked for.
        """
        kernel, solving = self._kernel, self._solving
        room = min(batch + self._most_events, len(keys) * self._most_events)
        if len(kernel.log.time) < room * len(stages):
            for name in COLUMNS:
                kernel.log.allocate(name, room * len(stages))
        offsets = np.cumsum([0, *(len(seeds.node) for seeds in stages[:-1])])
        solving.key, solving.replicates, solving.stages = keys, len(keys), len(stages)
        solving.first_seed = np.array([seeds.first for seeds in stages]) + offsets[:, None]
        solving.seed = np.concatenate([seeds.node for seeds in stages])
        solving.first_event = np.zeros((len(stages), len(keys) + 1), np.int64)
        solving.replicate = 0
        while (told := solving.replicate) < len(keys):
            solving.first_event[:, told], solving.logged = room * np.arange(len(stages)), 0
            self._fill(batch)
            self._solved += solving.logged
            if kernel.has_affinity and self._solved >= 2 * kernel.edges.users:
                self._fold_in_affinity()
            first_events = solving.first_event[:, told : solving.replicate + 1]
            yield [self._events(first_event) for first_event in first_events]

    def _fill(self, batch: int) -> None:
        """Solve whole replicates, until the batch is full or there are no more."""
        kernel, solving = self._kernel, self._solving
        while True:
            kernel.work_left = driver.WORK_PER_CALL
            if not solving.in_rounds:
                reserve(kernel.queue, MOST_EDGES + kernel.edges.widest)
            self._solve(kernel, solving, float(batch))
            if not solving.is_seeded:
                return
            self._heartbeat()

    def _fold_in_affinity(self) -> None:
        """Multiply each weight by its receiver's affinity for good, now that this pays."""
        kernel, edges = self._kernel, self._kernel.edges
        if edges.count <= _MOST_OWN_WEIGHTS:
            pulls = kernel.affinity.ravel().take(edges.target)
            if edges.weighted:
                pulls *= edges.weight
            kernel.edges, kernel.has_affinity = edges.replaced(weighted=True, weight=pulls), False

    def _events(self, first_event: NDArray[np.int64]) -> EventLog:
        start, end = first_event[0], first_event[-1]
        columns = (getattr(self._kernel.log, name)[start:end] for name in COLUMNS)
        return EventLog(self._kernel.edges.stride, first_event - start, *columns)


def _buckets_per_time(contagion: Contagion, item: Item, affinity: Affinity) -> float:
    """Choose the buckets' width from how fast the average user sends. It never changes a result."""
    edges = contagion.edges
    pull = edges.total_weight / edges.users * (1.0 if affinity is None else affinity.mean())
    hazard = contagion.rate(item) * contagion.model.peak_level * pull
    firings = _FIRINGS_PER_BUCKET * np.clip((_AT_USERS / edges.users) ** (1 / 3), 1 / 2, 1)
    return float(min(hazard / firings, 1e300)) if math.isfinite(hazard) else 1e300
