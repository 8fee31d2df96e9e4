"""The pending events: a radix queue with a small heap in front.

Non-negative floats sort like their bits. Entries up to the pivot wait in the heap, ordered by time
and then by code. A later one is filed under the highest 6-bit digit in which it differs from the
pivot, and is refiled two or three times before its turn. Unlike a calendar queue this needs no
tuning to the time scale, and costs nothing for users who are never reached.
"""

import numpy as np

from recspread.engine.kernel.jit import hot, part
from recspread.engine.kernel.machine import bits_of, float_of, leading_zeros, trailing_zeros
from recspread.engine.kernel.struct import Longs, Struct

LEVELS = 11
BUCKETS = 64 * LEVELS
BLOCK = 32  # words, two for each entry
RUN = 2048  # words; a bucket this small is sorted whole...
NARROW = 8  # ...up to this level, above which it spans so long that the heap would take over
LAST = (1 << 63) - 1


class Queue(Struct):
    capacity: int
    size: int
    pivot: int
    heap: Longs  # key, code, key, code, ...
    heap_words: int
    run: Longs
    run_at: int
    run_words: int
    taken: Longs  # the next run, before it is sorted
    taken_words: int
    earliest: int  # of those taken
    bins: Longs
    words: Longs  # blocks of entries; bucket b starts in block b
    tail: Longs  # for each bucket, its next free word
    link: Longs  # for each block, the next of its bucket or of the free list
    free: int  # the first block of the free list, or 0
    blocks: int  # how many have ever been in use
    occupied: Longs  # for each level, a bit for each bucket
    levels: int  # a bit for each level


def new_queue() -> Queue:
    nothing = np.empty(0, np.int64)
    return Queue(
        heap=nothing,
        words=nothing,
        run=np.empty(RUN, np.int64),
        bins=np.empty(2 * RUN + 2, np.int64),
        link=nothing,
        tail=np.arange(BUCKETS) * BLOCK,
        blocks=BUCKETS,
        occupied=np.zeros(LEVELS, np.int64),
    )


def reserve(queue: Queue, entries: int) -> None:
    """Make room for ``entries`` more. Compiled code never allocates."""
    if queue.size + entries > queue.capacity:
        queue.capacity = 2 * (queue.size + entries)
        blocks = BUCKETS + 2 * queue.capacity // BLOCK + 2
        queue.heap = grown(queue.heap[: queue.heap_words], 2 * queue.capacity + 2)
        queue.taken = np.empty(2 * queue.capacity, np.int64)
        queue.words = grown(queue.words[: queue.blocks * BLOCK], blocks * BLOCK)
        queue.link = grown(queue.link, blocks)


def grown(array: np.ndarray, size: int) -> np.ndarray:
    """A longer copy. Its new part is untouched, so it takes no memory until it is used."""
    longer = np.empty(size, array.dtype)
    longer[: len(array)] = array
    return longer


@hot
def _precedes(key: int, code: int, other_key: int, other_code: int) -> bool:
    return (key < other_key) | ((key == other_key) & (code < other_code))


@hot
def _sift_up(queue: Queue, at: int, key: int, code: int) -> None:
    heap = queue.heap
    while at > 0:
        parent = ((at - 2) >> 2) << 1
        if not _precedes(key, code, heap[parent], heap[parent + 1]):
            break
        heap[at], heap[at + 1] = heap[parent], heap[parent + 1]
        at = parent
    heap[at], heap[at + 1] = key, code


@hot
def _place(queue: Queue, key: int, code: int) -> None:
    if key <= queue.pivot:
        queue.heap_words += 2
        _sift_up(queue, queue.heap_words - 2, key, code)
        return
    level = ((63 - leading_zeros(key ^ queue.pivot)) * 43) >> 8  # // 6
    digit = (key >> (6 * level)) & 63
    at = queue.tail[64 * level + digit]
    queue.words[at], queue.words[at + 1] = key, code
    at += 2
    if at % BLOCK == 0:
        block = queue.free
        if block:
            queue.free = queue.link[block]
        else:
            block = queue.blocks
            queue.blocks += 1
        queue.link[at // BLOCK - 1] = block
        at = block * BLOCK
    queue.tail[64 * level + digit] = at
    queue.occupied[level] |= 1 << digit
    queue.levels |= 1 << level


@hot
def push(queue: Queue, time: float, code: int) -> None:
    queue.size += 1
    _place(queue, bits_of(time), code)


@part
def take_bucket(queue: Queue) -> None:
    """Empty the earliest bucket into the run, unsorted, or else split it."""
    level = trailing_zeros(queue.levels)
    bucket = 64 * level + trailing_zeros(queue.occupied[level])
    queue.occupied[level] &= queue.occupied[level] - 1
    queue.levels ^= (queue.occupied[level] == 0) << level
    end, queue.tail[bucket] = queue.tail[bucket], bucket * BLOCK
    words, taken, size = queue.words, queue.taken, 0
    earliest, latest, block = LAST, 0, bucket
    while block >= 0:
        is_last = block == end // BLOCK
        for at in range(block * BLOCK, end if is_last else (block + 1) * BLOCK, 2):
            earliest, latest = min(earliest, words[at]), max(latest, words[at])
            taken[size], taken[size + 1] = words[at], words[at + 1]
            size += 2
        following = -1 if is_last else queue.link[block]
        if block >= BUCKETS:
            queue.link[block], queue.free = queue.free, block
        block = following
    if size <= RUN and level <= NARROW and earliest < latest:
        queue.pivot, queue.earliest, queue.taken_words = latest, earliest, size
        return
    queue.pivot, queue.taken_words = earliest, 0
    for at in range(0, size, 2):
        _place(queue, taken[at], taken[at + 1])


@part
def sort_run(queue: Queue) -> None:
    """Deal the taken entries into about twice as many bins, then finish by insertion."""
    taken, run, size, bins = queue.taken, queue.run, queue.taken_words, queue.bins
    earliest, width = queue.earliest, queue.pivot - queue.earliest
    if size == 0:
        return
    shift = max(leading_zeros(size) - leading_zeros(width), 0)
    for bin_ in range((width >> shift) + 2):
        bins[bin_] = 0
    for at in range(0, size, 2):
        bins[((taken[at] - earliest) >> shift) + 1] += 2
    total = 0
    for bin_ in range((width >> shift) + 1):
        total = bins[bin_] = total + bins[bin_]
    for at in range(0, size, 2):
        bin_ = (taken[at] - earliest) >> shift
        to, bins[bin_] = bins[bin_], bins[bin_] + 2
        run[to], run[to + 1] = taken[at], taken[at + 1]
    for at in range(2, size, 2):
        key, code = run[at], run[at + 1]
        while at and _precedes(key, code, run[at - 2], run[at - 1]):
            run[at], run[at + 1], run[at - 2], run[at - 1] = run[at - 2], run[at - 1], key, code
            at -= 2
    queue.run_at, queue.run_words = 0, size


@hot
def is_drained(queue: Queue) -> bool:
    """Whether the run and the heap are empty, so that the next entry is in a bucket."""
    return queue.run_at == queue.run_words and queue.heap_words == 0


@hot
def peek(queue: Queue) -> tuple[float, int]:
    """The time and code of the earliest entry. The queue must not be drained."""
    if _heap_leads(queue):
        return float_of(queue.heap[0]), queue.heap[1]
    return float_of(queue.run[queue.run_at]), queue.run[queue.run_at + 1]


@hot
def _heap_leads(queue: Queue) -> bool:
    heap, run, at = queue.heap, queue.run, queue.run_at
    if queue.heap_words == 0:
        return False
    return at == queue.run_words or _precedes(heap[0], heap[1], run[at], run[at + 1])


@hot
def pop(queue: Queue) -> None:
    """Remove the entry that `peek` shows."""
    queue.size -= 1
    if not _heap_leads(queue):
        queue.run_at += 2
        return
    heap = queue.heap
    last = queue.heap_words = queue.heap_words - 2
    at, child = 0, 2
    while child < last:
        child += 2 * _precedes(heap[child + 2], heap[child + 3], heap[child], heap[child + 1])
        heap[at], heap[at + 1] = heap[child], heap[child + 1]
        at, child = child, 2 * child + 2
    _sift_up(queue, at, heap[last], heap[last + 1])
