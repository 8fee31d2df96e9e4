"""Users who wait to send, in buckets of nearly equal times that are never sorted.

These are the radix buckets of the loop's queue. An entry's key holds its bucket above its user,
and its code holds the bits of its time.
"""

from recspread.common.jit import hot, part
from recspread.engine.kernel.batch import choose_marked
from recspread.engine.kernel.machine import bits_of, float_of
from recspread.engine.kernel.queue import Queue, bucket_of, empty_earliest_bucket, file_entry
from recspread.engine.kernel.solving import MOST_EDGES, Solving, add_adopter
from recspread.engine.kernel.state import KernelState

USER_LEVELS = 5  # of the queue's digits, which have 6 bits each
USER_MASK = (1 << 6 * USER_LEVELS) - 1
# Added to a number, this leaves its whole part in the bits above the user's. Larger numbers keep
# their leading bits, so that buckets widen with time instead of running out.
WHOLE_PART = 2.0 ** (52 - 6 * USER_LEVELS)
FEW = 4


@hot
def _bucket(queue: Queue, key: int) -> int:
    return bucket_of(key, (key ^ queue.pivot) | (USER_MASK + 1))


@hot
def wait_to_send(kernel: KernelState, solving: Solving, count: int) -> None:
    """File the batch's first winners, whose times are no earlier than the bucket last taken."""
    batch, queue = solving.batch, kernel.queue
    for at in range(count):
        scaled = (batch.time[at] - kernel.launch[0]) * solving.buckets_per_time
        batch.key[at] = (bits_of(scaled + WHOLE_PART) & ~USER_MASK) | batch.winner[at]
    for at in range(count):
        batch.chosen[at] = _bucket(queue, batch.key[at])
    for at in range(count):
        file_entry(queue, batch.chosen[at], batch.key[at], bits_of(batch.time[at]))
    queue.size += count


@hot
def rewind(queue: Queue) -> None:
    """Go back to the first bucket. The queue must be empty."""
    queue.pivot = bits_of(WHOLE_PART)


@hot
def _take_bucket(kernel: KernelState, solving: Solving) -> None:
    queue, taken = kernel.queue, kernel.queue.taken
    while True:
        level = empty_earliest_bucket(queue)
        queue.pivot = queue.earliest
        if level == USER_LEVELS or queue.taken_words == 2:
            break
        for at in range(0, queue.taken_words, 2):
            file_entry(queue, _bucket(queue, taken[at]), taken[at], taken[at + 1])
    queue.size -= queue.taken_words // 2
    # Stale entries may outnumber the users, so they are dropped before the rest are listed.
    for first in range(0, queue.taken_words, 2 * MOST_EDGES):
        batch, count = solving.batch, min((queue.taken_words - first) // 2, MOST_EDGES)
        for at in range(count):
            user, time = taken[first + 2 * at] & USER_MASK, float_of(taken[first + 2 * at + 1])
            batch.is_marked[at] = kernel.due[user] == time
        for rank in range(choose_marked(batch, count)):
            at = first + 2 * batch.chosen[rank]
            add_adopter(solving, taken[at] & USER_MASK, float_of(taken[at + 1]))


@part
def take_senders(kernel: KernelState, solving: Solving) -> None:
    """List the users of the earliest bucket, except those whose time has since improved.

    If only a few wait at all, as on a path, they all go together.
    """
    queue, takes_all, earliest = kernel.queue, kernel.queue.size <= FEW, 0
    while True:
        _take_bucket(kernel, solving)
        earliest = earliest or queue.pivot
        if not (takes_all and queue.size):
            break
    queue.pivot = earliest
