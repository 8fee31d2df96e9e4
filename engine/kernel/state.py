"""Everything that the loop reads and writes.

A node is one user's standing towards one item: ``item * stride + user``. With outside exposure
the last "user" is a virtual sender with an edge to everyone.
"""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from recspread.common.jit import hot
from recspread.engine.kernel.clock import Clocks
from recspread.engine.kernel.draws import STREAMS, Purpose, fold
from recspread.engine.kernel.queue import Queue
from recspread.engine.kernel.struct import Bytes, Floats, Hashes, Ints, Longs, Struct

# Kinds of event, in the order they take within an instant.
ATTEMPT, ADOPTION, TIMER, SEED, RESUME = range(5)
NODE_BITS, DETAIL_BITS = 29, 31
MOST_SENDERS, MOST_PROPOSALS = 64, 1024  # held back at once, and then one more row

# What the log gives as the source when no user passed the item on.
FROM_SEED, FROM_OUTSIDE, FROM_TIMER = -1, -2, -3
FROM_FRIEND = -4  # The solver does not say which.

# Each item's clocks; the transitions' follow.
WORD_OF_MOUTH, OUTSIDE, FIRST_TRANSITION = range(3)


class Waiting(IntEnum):
    EXPONENTIAL = 0
    FIXED = 1
    GAMMA = 2
    WEIBULL = 3
    LOGNORMAL = 4


class Law(IntEnum):
    """Where thresholds come from."""

    GIVEN = 0
    UNIFORM = 1
    NORMAL = 2


class Edges(Struct):
    """The network in compressed rows, sorted by target. Shared by all threads."""

    users: int
    stride: int
    count: int
    widest: int  # the longest row
    first: Ints
    target: Ints
    salt: Hashes
    user_hash: Hashes
    weighted: bool
    weight: Floats
    heaviest: float
    total_weight: float
    timed: bool  # an edge that closes as it opens is a contact
    opens: Floats
    closes: Floats


class Incoming(Struct):
    """The network in compressed rows by receiver."""

    first: Ints
    source: Ints
    edge: Ints
    salt: Hashes
    weight: Floats


class States(Struct):
    """The compartments. State 0 is everyone's first; one more, last, is the virtual sender's."""

    count: int
    infectious: Floats
    susceptible: Floats
    idle_due: Floats  # infinity if a user here may yet adopt, else minus infinity
    is_final: Bytes  # a user here can neither send nor leave
    on_adoption: int
    on_seed: int
    timed: bool  # there are transitions
    first_transition: Longs
    to: Longs
    waiting: Longs  # for each transition, and then any delay
    scale: Floats
    shape: Floats
    has_delay: bool  # edges fire after a wait of their own law, and have no hazard
    delay: int
    differ: bool  # some waits are each user's own
    own_row: Longs  # for each wait, its row of the means, or -1
    own_mean: Floats  # rows by users


class Start(Struct):
    """The states in which users start, if not all in the first."""

    active: bool
    is_drawn: bool
    count: Longs  # if drawn: how many users start in each state...
    left: Longs  # ...and how many of them are yet to be found
    state: Bytes  # if not: for each user
    holds_the_item: Bytes  # for each state


class Pressure(Struct):
    """The moves that the sum over a user's friends drives, in place of attempts along edges.

    A channel is one way out of a state. A node has a slot for each channel of its present state.
    """

    active: bool
    incoming: Incoming
    first: Longs  # for each state, its first channel
    clock: Longs  # among those of an item
    to: Longs
    is_adoption: Bytes
    factor: Floats
    push: Floats  # for each channel and state, what a friend in that state adds
    has_threshold: bool
    threshold_law: int
    threshold: Floats  # for each user, or the offset and the factor of a draw

    slots: int
    felt: Floats  # for each node and slot, the sum over friends
    strength: Floats  # the same, as a factor on the clock's rate
    steady_since: Floats  # for each node, when a strength last changed
    winner: Ints  # the channel that is due first
    previous: Bytes  # the state before the last move...
    moved_at: Floats  # ...and when that was


class Thinning(Struct):
    """What may refuse an attempt. When nothing can, only a node's earliest attempt is queued."""

    active: bool
    lasting: bool  # a refusal for certain holds for good
    bound: Floats  # for each clock, the largest factor
    attempts: Ints  # for each item and edge, how many the sender's episode has made
    counts_friends: bool
    friends: Ints
    friend_factor: Floats
    tires: bool
    fatigue: float
    wear: Floats
    via: Ints
    crosses: bool
    cross_factor: Floats  # held item by offered item
    cycle_rows: int
    cycle_start: Floats  # closed by the period
    cycle_level: Floats
    has_thresholds: bool
    pressure: Floats


class Sender(NamedTuple):
    """One infectious episode of a node, seen from ``start``."""

    item: int
    user: int
    base: int  # the item's first node
    clock: int
    origin: float
    strength: float  # multiplies the clock's rate or a contact's probability
    limit: float  # the last moment for an attempt
    key: np.uint64
    start: float
    now: float  # attempts up to here are over
    level: float  # the clock's piece at `start`
    end: float
    stretch: float


class Proposals(Struct):
    """Edges that may fire, held back to be timed together until one of them could be next."""

    size: int
    soonest: float
    are_mixed: bool  # not all of them suit the vector lanes
    senders: int
    sender: Annotated[Any, Sender]
    candidate: Longs  # the sender's place above the edge
    time: Floats
    rate: Floats
    level: Floats


class Log(Struct):
    capacity: int
    size: int
    time: Floats
    node: Ints
    source: Ints
    state: Bytes
    previous: Bytes
    is_first: Bytes  # the node's first adoption


class KernelState(Struct):
    """One replicate in progress, of one item or of several that interact."""

    edges: Edges
    states: States
    clocks: Clocks
    thinning: Thinning
    pressure: Pressure
    start: Start
    proposals: Proposals
    queue: Queue
    log: Log
    horizon: float  # finite, so that what never happens is never queued
    span: float  # how long a sender keeps trying
    sender_clock: bool
    work_left: int  # until the loop returns, so that Python can notice an interrupt
    has_given_up: bool  # an edge fired too often to follow, so the events are not to be trusted

    items: int
    clocks_per_item: int
    item_hash: Hashes
    launch: Floats
    rate: Floats  # for each clock
    probability: Floats  # of a contact, for each item
    key: Hashes  # for each item and purpose, in this replicate
    replicate_key: np.uint64
    reach: Longs

    has_affinity: bool
    affinity: Floats
    has_never: bool
    never: Floats  # for each user, the chance of never adopting
    keeps_since: bool  # since the replicate has been changed, and may be again
    has_blocks: bool
    blocked: Bytes
    cut: Bytes  # for each item and edge

    state: Bytes
    has_adopted: Bytes
    due: Floats  # the time of the earliest queued adoption, else the state's `idle_due`
    source: Ints  # of that adoption
    since: Floats
    ends: Floats
    next_state: Bytes
    episode: Ints
    adopted_at: Floats


@hot
def own_mean(kernel: KernelState, wait: int, user: int) -> float:
    """The user's factor on a wait, which is 1 unless users differ in it."""
    if not kernel.states.differ or kernel.states.own_row[wait] < 0:
        return 1.0
    return float(kernel.states.own_mean[kernel.states.own_row[wait] * kernel.edges.users + user])


@hot
def code_of(kind: int, detail: int, node: int) -> int:
    return (kind << (NODE_BITS + DETAIL_BITS)) | (detail << NODE_BITS) | node


@hot
def decode(code: int) -> tuple[int, int, int]:
    detail = (code >> NODE_BITS) & ((1 << DETAIL_BITS) - 1)
    return code >> (NODE_BITS + DETAIL_BITS), detail, code & ((1 << NODE_BITS) - 1)


@hot
def locate(kernel: KernelState, node: int) -> tuple[int, int]:
    """A node's item and user."""
    item = 0 if kernel.items == 1 else node // kernel.edges.stride
    return item, node - item * kernel.edges.stride


@hot
def set_keys(kernel: KernelState, replicate_key: np.uint64) -> None:
    kernel.replicate_key = replicate_key
    for item in range(kernel.items):
        key = fold(replicate_key, kernel.item_hash[item])
        for purpose in range(STREAMS):
            kernel.key[item * STREAMS + purpose] = fold(key, purpose)


@hot
def key_for(kernel: KernelState, item: int, purpose: Purpose) -> np.uint64:
    return np.uint64(kernel.key[item * STREAMS + purpose.value])
