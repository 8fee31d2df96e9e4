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
FEW = 16  # words; a bucket this small goes straight to the heap...
NARROW = 8  # ...up to this level, above which it spans so long that the heap would take over


class Queue(Struct):
    capacity: int
    size: int
    pivot: int
    heap: Longs  # key, code, key, code, ...
    heap_words: int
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


@hot
def _following(queue: Queue, at: int) -> int:
    at += 2
    return at if at % BLOCK else queue.link[at // BLOCK - 1] * BLOCK


@part
def _refill(queue: Queue) -> None:
    """Move the pivot into the earliest bucket and place that bucket's entries again."""
    level = trailing_zeros(queue.levels)
    bucket = 64 * level + trailing_zeros(queue.occupied[level])
    queue.occupied[level] &= queue.occupied[level] - 1
    queue.levels ^= (queue.occupied[level] == 0) << level
    start, end = bucket * BLOCK, queue.tail[bucket]
    queue.tail[bucket] = start

    earliest = latest = queue.words[start]
    at = start
    while at != end:
        earliest, latest = min(earliest, queue.words[at]), max(latest, queue.words[at])
        at = _following(queue, at)
    queue.pivot = latest if 0 < end - start <= FEW and level <= NARROW else earliest

    block = bucket
    while True:
        is_last = block == end // BLOCK
        for at in range(block * BLOCK, end if is_last else (block + 1) * BLOCK, 2):
            _place(queue, queue.words[at], queue.words[at + 1])
        following = queue.link[block]
        if block >= BUCKETS:
            queue.link[block] = queue.free
            queue.free = block
        if is_last:
            return
        block = following


@hot
def next_time(queue: Queue) -> float:
    """The time of the earliest entry. There must be one."""
    if queue.heap_words == 0:
        _refill(queue)
    return float_of(queue.heap[0])


@hot
def pop(queue: Queue) -> int:
    """Remove the entry that `next_time` found, and return its code."""
    heap = queue.heap
    code = heap[1]
    queue.size -= 1
    last = queue.heap_words = queue.heap_words - 2
    at, child = 0, 2
    while child < last:
        child += 2 * _precedes(heap[child + 2], heap[child + 3], heap[child], heap[child + 1])
        heap[at], heap[at + 1] = heap[child], heap[child + 1]
        at, child = child, 2 * child + 2
    _sift_up(queue, at, heap[last], heap[last + 1])
    return int(code)
