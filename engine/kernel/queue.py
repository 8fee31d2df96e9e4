"""The pending events, by time and then by code: a radix queue behind a sorted run and a heap.

Non-negative floats sort like their bits. An entry after the pivot is filed under the highest 6-bit
digit in which it differs from it. The earliest buckets are sorted into the run, which moves the
pivot, and an entry that arrives too late for that waits in the heap. Unlike a calendar queue this
needs no tuning to the time scale, and costs nothing for users who are never reached.
"""

import numpy as np

from recspread.common.jit import hot, part
from recspread.engine.kernel.machine import (
    bits_of,
    float_of,
    leading_zeros,
    prefetch,
    trailing_zeros,
)
from recspread.engine.kernel.struct import Longs, Struct

LEVELS = 11
BUCKETS = 64 * LEVELS
BLOCK = 32  # words, two for each entry
RUN = 2048  # words; a bucket this small is sorted whole...
NARROW = 0x1FF  # ...at these levels, above which it spans so long that the heap would take over
FEW = 40  # words
LAST = (1 << 63) - 1


class Queue(Struct):
    capacity: int
    size: int
    pivot: int
    narrow: int
    heap: Longs  # key, code, key, code, ...
    heap_words: int
    run: Longs
    run_at: int
    run_words: int
    taken: Longs  # the next run, before it is sorted
    taken_words: int
    earliest: int  # of those taken
    latest: int
    bins: Longs
    words: Longs  # blocks of entries; bucket b starts in block b
    tail: Longs  # for each bucket, its next free word
    link: Longs  # for each block, the next of its bucket or of the free list
    free: int  # the first block of the free list, or 0
    blocks: int  # how many have ever been in use
    occupied: Longs  # for each level, a bit for each bucket
    levels: int  # a bit for each level


def new_queue(in_steps: bool) -> Queue:
    """Events that come in steps are taken one instant at a time."""
    nothing = np.empty(0, np.int64)
    return Queue(
        pivot=-1,
        narrow=0 if in_steps else NARROW,
        heap=nothing,
        words=nothing,
        run=nothing,
        bins=np.empty(RUN + 1, np.int64),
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
        queue.run = grown(queue.run[: queue.run_words], 2 * queue.capacity)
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
def bucket_of(key: int, difference: int) -> int:
    """The key's bucket, at the level of the highest digit in its ``difference`` from the pivot."""
    level = ((63 - leading_zeros(difference)) * 43) >> 8  # // 6
    return 64 * level + ((key >> (6 * level)) & 63)


@hot
def file_entry(queue: Queue, bucket: int, key: int, code: int) -> None:
    at = queue.tail[bucket]
    if at == bucket * BLOCK:
        queue.occupied[bucket >> 6] |= 1 << (bucket & 63)
        queue.levels |= 1 << (bucket >> 6)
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
        for line in range(0, BLOCK, 8):
            prefetch(queue.words, at + line)
    queue.tail[bucket] = at


@hot
def _place(queue: Queue, key: int, code: int) -> None:
    if key <= queue.pivot:
        queue.heap_words += 2
        _sift_up(queue, queue.heap_words - 2, key, code)
    else:
        file_entry(queue, bucket_of(key, key ^ queue.pivot), key, code)


@hot
def push(queue: Queue, time: float, code: int) -> None:
    queue.size += 1
    _place(queue, bits_of(time), code)


@hot
def empty_earliest_bucket(queue: Queue) -> int:
    """Move its entries to ``taken``, and return its level."""
    level = trailing_zeros(queue.levels)
    bucket = 64 * level + trailing_zeros(queue.occupied[level])
    queue.occupied[level] &= queue.occupied[level] - 1
    queue.levels ^= (queue.occupied[level] == 0) << level
    end, queue.tail[bucket] = queue.tail[bucket], bucket * BLOCK
    words, taken, size = queue.words, queue.taken, 0
    earliest, latest, block = LAST, 0, bucket
    while block >= 0:
        is_last = block == end // BLOCK
        following = -1 if is_last else queue.link[block]
        for line in range(0, BLOCK, 8):
            prefetch(words, following * BLOCK + line)
        for at in range(block * BLOCK, end if is_last else (block + 1) * BLOCK, 2):
            earliest, latest = min(earliest, words[at]), max(latest, words[at])
            taken[size], taken[size + 1] = words[at], words[at + 1]
            size += 2
        if block >= BUCKETS:
            queue.link[block], queue.free = queue.free, block
        block = following
    queue.earliest, queue.latest, queue.taken_words = earliest, latest, size
    return level


@part
def take_bucket(queue: Queue) -> None:
    """Take the earliest bucket whole, or else take its first instant and refile the rest."""
    level = empty_earliest_bucket(queue)
    queue.pivot = queue.latest
    taken, size = queue.taken, queue.taken_words
    if queue.pivot == queue.earliest or (size <= RUN and (queue.narrow >> level) & 1):
        return
    queue.pivot, queue.taken_words = queue.earliest, 0
    for at in range(0, size, 2):
        if taken[at] == queue.pivot:
            taken[queue.taken_words], taken[queue.taken_words + 1] = taken[at], taken[at + 1]
            queue.taken_words += 2
        else:
            _place(queue, taken[at], taken[at + 1])


@part
def _deal(queue: Queue, word: int, least: int, shift: int, mask: int) -> None:
    """Copy the taken entries behind the run, in the order of one digit of their key or code."""
    taken, run, bins = queue.taken, queue.run, queue.bins
    for bin_ in range(mask + 2):
        bins[bin_] = 0
    for at in range(0, queue.taken_words, 2):
        bins[(((taken[at + word] - least) >> shift) & mask) + 1] += 2
    total = queue.run_words
    for bin_ in range(mask + 1):
        total = bins[bin_] = total + bins[bin_]
    for at in range(0, queue.taken_words, 2):
        bin_ = ((taken[at + word] - least) >> shift) & mask
        to, bins[bin_] = bins[bin_], bins[bin_] + 2
        run[to], run[to + 1] = taken[at], taken[at + 1]


@part
def extend_run(queue: Queue) -> None:
    """Sort the taken entries onto the run: by time if they differ in it, else by code."""
    taken, run, size = queue.taken, queue.run, queue.taken_words
    start = queue.run_words - queue.run_at
    for at in range(start):
        run[at] = run[queue.run_at + at]
    queue.run_at, queue.run_words = 0, start
    if size == 0:
        return
    bits = 63 - leading_zeros(min(size, RUN))  # One or two bins for each entry.
    if queue.pivot > queue.earliest or size <= FEW:
        shift = max(64 - leading_zeros((queue.pivot - queue.earliest) | 1) - bits, 0)
        _deal(queue, 0, queue.earliest, shift, (1 << bits) - 1)
    else:
        varying = 0
        for at in range(0, size, 2):
            varying |= taken[at + 1] ^ taken[1]
        while True:
            shift = trailing_zeros(varying | 1 << 62)
            _deal(queue, 1, 0, shift, (1 << bits) - 1)
            varying &= ~(((1 << bits) - 1) << shift)
            if not varying:
                break
            for at in range(size):
                taken[at] = run[start + at]
    for at in range(start + 2, start + size, 2):
        key, code = run[at], run[at + 1]
        while at and _precedes(key, code, run[at - 2], run[at - 1]):
            run[at], run[at + 1], run[at - 2], run[at - 1] = run[at - 2], run[at - 1], key, code
            at -= 2
    queue.run_words += size


@hot
def runs_low(queue: Queue) -> bool:
    """Whether to take a bucket: so that there is a next entry, or enough to look ahead to."""
    if queue.run_words - queue.run_at > FEW or not queue.levels:
        return False
    is_drained = queue.run_at == queue.run_words and queue.heap_words == 0
    return is_drained or queue.levels & queue.narrow != 0


@hot
def peek(queue: Queue) -> tuple[float, int]:
    """The time and code of the earliest entry. The queue must not be empty or run low."""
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
