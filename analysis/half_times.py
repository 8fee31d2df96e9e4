"""Finds when half of a replicate's new adopters had adopted, from events in any order."""

import math

from recspread.analysis.counter import ADOPTED, Counter
from recspread.common.jit import hot, part
from recspread.engine.kernel.state import Log
from recspread.engine.kernel.struct import Floats

FEW, MOST_GUESSES = 64, 5
Span = tuple[float, int, float, int]
"""Two times, each followed by the number of first adoptions up to it."""


@part
def _select(values: Floats, low: int, high: int, rank: int) -> None:
    """Put at ``rank`` what sorting from ``low`` to ``high`` would, by Hoare's method.

    Nothing before it is then larger, and nothing after it smaller.
    """
    while low < high:
        pivot, left, right = values[rank], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while pivot < values[right]:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = left if right < rank else low, right if rank < left else high


@hot
def _select_each(counter: Counter, low: int, high: int) -> None:
    """Select every end's rank, the middle ones first, so that each has less to search."""
    rank, reach = counter.rank, 1
    while 2 * reach <= counter.ends:
        reach *= 2
    while reach:
        for at in range(reach - 1, counter.ends, 2 * reach):
            first = rank[at - reach] + 1 if at >= reach else low
            last = rank[at + reach] - 1 if at + reach < counter.ends else high
            if first <= rank[at] <= last:
                _select(counter.adopted_at, first, last, rank[at])
        reach //= 2


@hot
def _adopters(counter: Counter, replicate: int, item: int, mark: int) -> int:
    cell = ((replicate - counter.first_row) * counter.items + item) * counter.groups
    return int(counter.counts[(cell * counter.measures + ADOPTED) * counter.marks + mark])


@hot
def _find_ranks(counter: Counter, replicate: int, item: int) -> tuple[int, int]:
    """Find the rank of each end's half time, and the first and last marks that hold any of them.

    Prior adopters come first, and are not waited for.
    """
    priors, first, last = counter.priors[item], 0, 0
    for at in range(counter.ends):
        new = _adopters(counter, replicate, item, counter.end[at]) - priors
        counter.rank[at] = priors + (new - 1) // 2
    while _adopters(counter, replicate, item, last) <= counter.rank[counter.ends - 1]:
        first += _adopters(counter, replicate, item, last) <= counter.rank[0]
        last += 1
    return first, last


@hot
def _narrowed(log: Log, start: int, end: int, span: Span, rank: int) -> Span:
    """Close in on the adoption of this rank, by counting in vector lanes up to guessed times.

    A count takes a tenth as long as a step of selecting, whose branches cannot be guessed.
    """
    after, earlier, until, by_then = span
    for _ in range(MOST_GUESSES):
        if by_then - earlier <= max(FEW, (end - start) // 32) or not 0.0 <= after < until < 1e300:
            break
        # Aiming a little towards the middle makes both ends move in.
        share = (rank - earlier) / (by_then - earlier)
        guess, count = after + (until - after) * (0.9 * share + 0.05), 0
        for at in range(start, end):
            count += (log.time[at] <= guess) & (log.is_first[at] != 0)
        if not earlier < count < by_then:
            break  # Many share one time, as in rounds.
        after, earlier = (guess, count) if count <= rank else (after, earlier)
        until, by_then = (guess, count) if count > rank else (until, by_then)
    return after, earlier, until, by_then


@hot
def _gather(counter: Counter, start: int, end: int, after: float, until: float) -> int:
    """Copy the times of first adoptions between two times, and return their number."""
    log, size = counter.log, 0
    for place in range(start, end):
        at = place if counter.items == 1 else counter.by_item[place]
        counter.adopted_at[size] = time = log.time[at]
        size += log.is_first[at] & (after < time) & (time <= until)
    return size


@hot
def _deal_by_item(counter: Counter, replicate: int, start: int, end: int) -> None:
    """List the first adoptions item by item, and note in ``filled`` where each item's end."""
    log, filled, total = counter.log, counter.filled, 0
    for item in range(counter.items):
        filled[item] = total
        total += _adopters(counter, replicate, item, counter.marks - 1)
    for at in range(start, end):
        if log.is_first[at]:
            item = log.node[at] // counter.stride
            counter.by_item[filled[item]] = at
            filled[item] += 1


@hot
def find_half_times(counter: Counter, replicate: int, start: int, end: int) -> None:
    """The replicate must have been counted, which tells among which marks to search."""
    if counter.items > 1:
        _deal_by_item(counter, replicate, start, end)
    for item in range(counter.items):
        if counter.items > 1:
            start, end = counter.filled[item - 1] if item else 0, counter.filled[item]
        first, last = _find_ranks(counter, replicate, item)
        earlier = _adopters(counter, replicate, item, first - 1) if first else 0
        after, until = counter.mark[first - 1] if first else -math.inf, counter.mark[last]
        if counter.items == counter.ends == 1:
            span = after, earlier, until, _adopters(counter, replicate, item, last)
            after, earlier, until, _ = _narrowed(counter.log, start, end, span, counter.rank[0])
        for at in range(counter.ends):
            counter.rank[at] -= earlier
        _select_each(counter, 0, _gather(counter, start, end, after, until) - 1)
        for at in range(counter.ends):
            is_new = counter.rank[at] + earlier >= counter.priors[item]
            time = counter.adopted_at[counter.rank[at]] if is_new else math.nan
            counter.halfway[(replicate * counter.items + item) * counter.ends + at] = time
        counter.priors[item] = 0
