"""Holds what the compiled part of a tally reads and writes."""

from recspread.engine.kernel.state import Log
from recspread.engine.kernel.struct import Bytes, Floats, Ints, Longs, Struct

ADOPTED, FIRST_STATE = 0, 1
"""The measures: first adoptions, then the change in each state."""


class Counter(Struct):
    """Counts each event at the first mark that is not before it. Events may come in any order."""

    log: Log
    first_event: Longs
    replicates: int  # in the log...
    added: int  # ...and before it
    stride: int
    items: int
    groupings: int
    groups: int
    measures: int
    users: int
    cells: Ints  # for each grouping and user
    is_prior: Bytes  # for each item and user

    marks: int
    mark: Floats  # closed by infinity
    guide: Longs  # for each of some even steps of time, a mark from which to look onwards
    steps_per_time: float
    last_step: float
    ends: int
    end: Longs  # the marks at which some point stops reading, in order
    first_end: Longs  # for each mark, the first end that includes it

    first_row: int  # the replicate that `counts` and `placed` start with
    counts: Longs  # running totals, as replicates × items × groups × measures × marks
    placed: Longs  # the same of first adoptions that were put there, as replicates × items × marks
    seeds: Longs  # replicates × items
    halfway: Floats  # replicates × items × ends
    by_user: Longs  # ends and one more × users: adoptions since the end before

    pending: Longs  # for each mark, the events of one kind that are yet to be added
    # Room for finding one replicate's half times.
    priors: Longs  # for each item, how many prior adopters it has
    by_item: Ints
    adopted_at: Floats
    filled: Longs  # for each item
    rank: Longs  # for each end
