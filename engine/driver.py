"""The Python side of the kernel: it owns the memory, and gives the loop its orders."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recspread.common.errors import InputError
from recspread.engine import contagion as limits
from recspread.engine.channels import pressure_of, start_of
from recspread.engine.contagion import Contagion
from recspread.engine.endless import check_attempts, check_pace, too_many_attempts
from recspread.engine.kernel.draws import STREAMS
from recspread.engine.kernel.loop import PAUSED, Orders, advance
from recspread.engine.kernel.queue import grown, new_queue, reserve
from recspread.engine.kernel.state import MOST_PROPOSALS, MOST_SENDERS, KernelState, Log, Proposals
from recspread.engine.log import COLUMNS, EventLog
from recspread.engine.model import Item
from recspread.engine.rates import RateClocks
from recspread.engine.variants import specialised

WORK_PER_CALL = 1_000_000  # about a tenth of a second
LOG_CAPACITY = 1 << 16  # at first; a log that is binned while still in the cache costs least
Affinity = NDArray[np.float64] | None


@dataclass(frozen=True, eq=False)
class Seeds:
    """The seeds of some replicates: those of ``r`` are ``first[r]:first[r + 1]``."""

    first: NDArray[np.int64]
    node: NDArray[np.int32]
    time: NDArray[np.float64]

    def between(self, start: int, stop: int) -> "Seeds":
        """Give the seeds of the replicates from ``start`` up to ``stop``."""
        first = self.first[start : stop + 1]
        own = slice(first[0], first[-1])
        return Seeds(first - first[0], self.node[own], self.time[own])


class Driver:
    """Runs replicates in turn, of items that share a queue.

    ``heartbeat`` is called between stretches of work, and may raise to stop the run.
    """

    def __init__(
        self,
        contagion: Contagion,
        items: Sequence[Item],
        affinities: Sequence[Affinity],
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        self.contagion, self.items, self.heartbeat = contagion, items, heartbeat
        self.stride = contagion.edges.stride
        self.rates = RateClocks(contagion, items)
        self.kernel = new_kernel(contagion, self.rates, affinities)
        self.log = self.kernel.log
        self._loop: Callable[..., float] = specialised(advance, self.kernel, Orders)
        self._orders = Orders()
        self._calls_without_event = 0
        self._logged = 0

    def run(self, keys: NDArray[np.uint64], seeds: Seeds) -> Iterator[EventLog]:
        """Run one replicate for each key. A log is valid only until the next is asked for."""
        orders = self._order(keys, seeds, self._start_up_time(), forgets=True)
        log, told = self.log, 0
        while told < len(keys):
            is_paused = self._loop(self.kernel, orders, math.inf) == PAUSED
            if orders.finished > told:
                first_event = orders.first_event[told : orders.finished + 1]
                yield self._events(first_event.copy())
                for name in COLUMNS:
                    unfinished = getattr(log, name)[first_event[-1] : log.size]
                    getattr(log, name)[: len(unfinished)] = unfinished
                log.size -= first_event[-1]
                told, first_event[-1], self._logged = orders.finished, 0, -1
            if is_paused:
                self._make_room(math.inf)

    def _events(self, first_event: NDArray[np.int64]) -> EventLog:
        columns = (getattr(self.log, name)[: first_event[-1]] for name in COLUMNS)
        return EventLog(self.stride, first_event, *columns)

    def _start_up_time(self) -> float | None:
        """Outside exposure, starting states and moves out of the first state need no seed."""
        contagion, first = self.contagion, self.contagion.scheme.states[0]
        moves = contagion.scheme.transitions
        leaves_first = any(moves[name].source == first for name in contagion.transitions)
        return 0.0 if contagion.needs_no_seed or contagion.model.initial or leaves_first else None

    def _order(
        self, keys: NDArray[np.uint64], seeds: Seeds, resume: float | None, forgets: bool = False
    ) -> Orders:
        resumed = 0 if resume is None else (2 + self.kernel.start.active) * len(self.kernel.state)
        reserve(self.kernel.queue, int(np.diff(seeds.first).max()) + resumed)
        self._orders = Orders(
            replicates=len(keys),
            key=keys,
            first_seed=seeds.first,
            seed_node=seeds.node,
            seed_time=seeds.time + 0.0,  # -0.0 would not sort like its bits
            resumes_at=-1.0 if resume is None else resume,
            forgets=forgets,
            first_event=np.zeros(len(keys) + 1, np.int64),
        )
        return self._orders

    def _make_room(self, undisturbed_until: float) -> None:
        self.heartbeat()
        kernel, log = self.kernel, self.log
        if kernel.has_given_up:
            raise too_many_attempts()
        if kernel.work_left <= 0:
            self._calls_without_event = (
                self._calls_without_event + 1 if log.size == self._logged else 0
            )
            self._logged, kernel.work_left = log.size, WORK_PER_CALL
            check_pace(self.contagion, kernel, undisturbed_until)
            check_attempts(self.contagion, kernel, self._calls_without_event * WORK_PER_CALL)
        if log.size >= limits.MOST_EVENTS:
            raise InputError(
                f"One replicate passed the limit of {limits.MOST_EVENTS:,} events, so it may never "
                "end. Set a shorter horizon."
            )
        if log.size + 2 > log.capacity:
            log.capacity = min(max(4 * log.capacity, LOG_CAPACITY), limits.MOST_EVENTS + 1)
            for name in COLUMNS:
                setattr(log, name, grown(getattr(log, name), log.capacity))
        reserve(kernel.queue, kernel.edges.widest + MOST_PROPOSALS)


def new_kernel(
    contagion: Contagion, rates: RateClocks, affinities: Sequence[Affinity]
) -> KernelState:
    model, edges, states, items = contagion.model, contagion.edges, contagion.states, rates.items
    nodes = len(items) * edges.stride
    state = np.zeros((len(items), edges.stride), np.int8)
    state[:, edges.users :] = states.count
    kernel = KernelState(
        edges=edges,
        states=states,
        clocks=rates.clocks(),
        thinning=rates.thinning(),
        pressure=pressure_of(contagion, nodes),
        start=start_of(contagion),
        queue=new_queue(bool(contagion.step)),
        log=Log(**{name: [] for name in COLUMNS}),
        horizon=min(contagion.horizon, 1e300),
        span=contagion.step if model.in_rounds else math.inf,
        sender_clock=model.clock == "adoption",
        work_left=WORK_PER_CALL,
        items=len(items),
        clocks_per_item=len(rates.names),
        item_hash=[contagion.item_hashes[item.id] for item in items],
        launch=[item.launch for item in items],
        rate=rates.plain_rates(),
        probability=[*map(contagion.probability, items)],
        key=np.zeros(len(items) * STREAMS),
        reach=np.zeros(len(items)),
        state=state.ravel(),
        due=np.full(nodes, math.inf),
    )
    # Zeroed memory costs nothing until it is touched, so these are free where a model skips them.
    for name in ("has_adopted", "source", "since", "ends", "next_state", "episode", "adopted_at"):
        kernel.allocate(name, nodes)
    kernel.proposals = proposals = Proposals(soonest=math.inf)
    proposals.allocate("sender", MOST_SENDERS)
    for name in ("candidate", "time", "rate", "level"):
        proposals.allocate(name, MOST_PROPOSALS + edges.widest + 1)
    if any(affinity is not None for affinity in affinities):
        kernel.has_affinity, kernel.affinity = True, np.ones((len(items), edges.stride))
        for row, affinity in zip(kernel.affinity, affinities, strict=True):
            row[: edges.users] = 1.0 if affinity is None else affinity
    if contagion.never is not None:
        kernel.has_never, kernel.never = True, contagion.never
    return kernel
