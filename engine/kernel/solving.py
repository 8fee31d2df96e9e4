"""Everything that the solver reads and writes, beside the kernel's own state.

The solver keeps each user's best time so far in the kernel's ``due``.
"""

from recspread.common.jit import hot, part
from recspread.engine.kernel.state import KernelState
from recspread.engine.kernel.struct import Bytes, Floats, Hashes, Ints, Longs, Struct

MOST_EDGES = 512  # in a batch, and then one more row


class Batch(Struct):
    """The edges of some senders, side by side."""

    salt: Hashes
    friend: Ints
    pull: Floats  # the weight times the friend's affinity
    sender: Ints  # their place among the adopters
    start: Floats  # when they start sending...
    limit: Floats  # ...and the last moment at which they may
    draw: Floats
    time: Floats
    is_marked: Bytes
    chosen: Ints
    winner: Ints
    key: Longs


class Solving(Struct):
    """Some replicates of one item. Each has one or more stages, which differ in their seeds."""

    in_rounds: bool
    ages: bool  # the hazard changes over time
    pulls_differ: bool
    continues: bool  # more seeds can only bring times forward, so a stage may build on the last
    peak_rate: float
    buckets_per_time: float
    usual_row: int  # how many of a sender's edges are worth fetching ahead
    batch: Batch

    replicates: int
    stages: int
    key: Hashes
    first_seed: Longs  # for each stage and replicate, and one more for each stage
    seed: Ints
    is_seed: Bytes

    replicate: int
    stage: int
    is_seeded: bool
    logged: int  # the events of all stages since Python last took them
    first_event: Longs  # laid out like `first_seed`; each stage has its own part of the log

    # The adopters so far. One whose time improves is listed again, which makes the old entry stale.
    size: int
    sent: int  # how many of them have tried their edges
    round_end: int
    user: Ints
    adopted: Floats
    is_fresh: Bytes
    starts: Floats  # when they start and stop sending, if the model has transitions
    stops: Floats

    touched: Ints  # those who feel some pressure towards their threshold
    touches: int


@hot
def start_of(kernel: KernelState, solving: Solving, sender: int) -> float:
    return float(solving.starts[sender] if kernel.states.timed else solving.adopted[sender])


@hot
def limit_of(kernel: KernelState, solving: Solving, sender: int) -> float:
    """The last moment for a sender's attempts."""
    return min(solving.stops[sender], kernel.horizon) if kernel.states.timed else kernel.horizon


@hot
def add_adopter(solving: Solving, user: int, time: float) -> None:
    solving.user[solving.size], solving.adopted[solving.size] = user, time
    solving.size += 1


@part
def drop_stale(kernel: KernelState, solving: Solving) -> None:
    """Leave one entry for each adopter. All must have sent."""
    size = 0
    for at in range(solving.size):
        solving.is_fresh[at] = kernel.due[solving.user[at]] == solving.adopted[at]
    for at in range(solving.size):
        solving.user[size], solving.adopted[size] = solving.user[at], solving.adopted[at]
        if kernel.states.timed:
            solving.starts[size], solving.stops[size] = solving.starts[at], solving.stops[at]
        size += solving.is_fresh[at]
    solving.size = solving.sent = size
