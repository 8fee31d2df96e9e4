"""The compiled part of a tally: it counts events between marks."""

import math

from recspread.analysis.counter import ADOPTED, FIRST_STATE, Counter
from recspread.analysis.half_times import find_half_times
from recspread.common.jit import entry, hot, part
from recspread.engine.kernel.state import FROM_SEED, Log
from recspread.engine.kernel.struct import Longs, Struct

BLOCK = 32  # Logs are nearly in order, so this many events in a row mostly count as one.
SHORT_RUN = 8


@hot
def _mark_of(counter: Counter, time: float) -> int:
    step = time * counter.steps_per_time
    mark = counter.guide[int(step if step < counter.last_step else counter.last_step)]
    while counter.mark[mark] < time:
        mark += 1
    return int(mark)


@hot
def _add(counter: Counter, place: int, at: int, events: int) -> None:
    log, counts, marks = counter.log, counter.counts, counter.marks
    counts[place + ADOPTED * marks] += events * log.is_first[at]
    if counter.measures > FIRST_STATE:
        counts[place + (FIRST_STATE + log.state[at]) * marks] += events
        counts[place + (FIRST_STATE + log.previous[at]) * marks] -= events


@hot
def _count_one(counter: Counter, replicate: int, at: int) -> None:
    log, cell_size = counter.log, counter.measures * counter.marks
    mark = _mark_of(counter, log.time[at])
    item = 0 if counter.items == 1 else log.node[at] // counter.stride
    user = log.node[at] - item * counter.stride
    row = (replicate - counter.first_row) * counter.items + item
    everyone = row * counter.groups * cell_size + mark
    _add(counter, everyone, at, 1)
    if counter.groupings:
        counter.by_user[counter.first_end[mark] * counter.users + user] += log.is_first[at]
        for grouping in range(counter.groupings):
            cell = counter.cells[grouping * counter.users + user]
            _add(counter, everyone + cell * cell_size, at, 1)


@hot
def _count_seed(counter: Counter, replicate: int, at: int) -> None:
    item = 0 if counter.items == 1 else counter.log.node[at] // counter.stride
    is_prior = counter.is_prior[item * (counter.users - counter.stride) + counter.log.node[at]]
    row = (replicate - counter.first_row) * counter.items + item
    counter.placed[row * counter.marks + _mark_of(counter, counter.log.time[at])] += 1
    counter.seeds[replicate * counter.items + item] += 1 - is_prior
    counter.priors[item] += is_prior


@hot
def _count_run(counter: Counter, row: int, start: int, end: int) -> None:
    """Count events that are all the same move, of one item that has no groups."""
    times, pending = counter.log.time, counter.pending
    lowest, highest = counter.marks, 0
    for first in range(start, end, BLOCK):
        last, mark, inside = min(first + BLOCK, end), _mark_of(counter, times[first]), 0
        after, until = counter.mark[mark - 1] if mark else -math.inf, counter.mark[mark]
        for at in range(first, last):
            inside += (after < times[at]) & (times[at] <= until)
        if inside == last - first:
            pending[mark] += inside
            lowest, highest = min(lowest, mark), max(highest, mark)
            continue
        for at in range(first, last):
            mark = _mark_of(counter, times[at])
            pending[mark] += 1
            lowest, highest = min(lowest, mark), max(highest, mark)
    for mark in range(lowest, highest + 1):
        _add(counter, row * counter.measures * counter.marks + mark, start, pending[mark])
        pending[mark] = 0


@hot
def _differ(log: Log, at: int, other: int) -> bool:
    states = (log.state[at] != log.state[other]) | (log.previous[at] != log.previous[other])
    sources = (log.source[at] == FROM_SEED) != (log.source[other] == FROM_SEED)
    return bool(states | sources | (log.is_first[at] != log.is_first[other]))


@hot
def _end_of_run(log: Log, start: int, end: int) -> int:
    """Find where the events stop being the same move."""
    last = start + 1
    while last < end and not _differ(log, start, last):
        last += 1
        while last - start >= SHORT_RUN and (last - start - SHORT_RUN) % BLOCK == 0:
            differing, block_end = False, min(last + BLOCK, end)
            for at in range(last, block_end):
                differing |= _differ(log, start, at)
            if differing or last == end:
                break
            last = block_end
    return last


@part
def _accumulate(counts: Longs, first_row: int, rows: int, marks: int) -> None:
    for row in range(first_row, first_row + rows):
        total = 0
        for at in range(row * marks, (row + 1) * marks):
            total = counts[at] = total + counts[at]


@hot
def _count(counter: Counter, replicate: int, start: int, end: int) -> None:
    row, is_plain = replicate - counter.first_row, counter.items == 1 and not counter.groupings
    log, first = counter.log, start
    while first < end:
        last = _end_of_run(log, first, end)
        if is_plain and last - first >= SHORT_RUN:
            _count_run(counter, row, first, last)
        else:
            for at in range(first, last):
                _count_one(counter, replicate, at)
        if log.source[first] == FROM_SEED and log.is_first[first]:
            for at in range(first, last):
                _count_seed(counter, replicate, at)
        first = last
    series = counter.items * counter.groups * counter.measures
    _accumulate(counter.counts, row * series, series, counter.marks)
    _accumulate(counter.placed, row * counter.items, counter.items, counter.marks)


@entry
def count(counter: Counter) -> None:
    for at in range(counter.replicates):
        start, end = counter.first_event[at], counter.first_event[at + 1]
        _count(counter, counter.added + at, start, end)
        find_half_times(counter, counter.added + at, start, end)


class Regrouping(Struct):
    """Reads rows of running totals at some of their places, as changes from one to the next."""

    rows: int
    totals: Longs
    width: int
    places: int
    place: Longs
    changes: Longs


@entry
def regroup(task: Regrouping) -> None:
    for row in range(task.rows):
        before = 0
        for at in range(task.places):
            total = task.totals[row * task.width + task.place[at]]
            task.changes[row * task.places + at], before = total - before, total
