"""Checks the solver's events against those that SimPy scheduled for the same replicate."""

import math

import numpy as np

from recspread.common.arrays import Numbers
from recspread.engine.clocks import Clock
from recspread.engine.ids import blocks
from recspread.engine.log import FROM_SEED, EventLog

ROUNDING = 1e-9
SPOT_CHECK_EVENTS = 500
_NODES_AT_ONCE = 500_000  # Sorting all events together would take more memory than the solver.


class DisagreementError(RuntimeError):
    """The two ways to evaluate a model differ, so neither may be reported."""


def check(solved: EventLog, reference: EventLog, clock: Clock, until: float = math.inf) -> None:
    """Require that the same users entered the same states at the same times, up to rounding.

    Both logs have one replicate. The reference stopped at the solver's time ``until``.
    """
    for nodes in blocks(solved.stride, _NODES_AT_ONCE):
        moves, times = _moves(solved, nodes, min(until, clock.end))
        expected, expected_times = _moves(reference, nodes, math.inf)
        if not np.array_equal(moves, expected):
            differing = len(np.setxor1d(moves, expected))
            raise _disagreement(f"{differing:,} events are missing from one or the other")
        # Far into a decay, a time is known less well than its hazard, so hazards are compared.
        low, high = (clock.to_log(expected_times * (1 + s)) for s in (-ROUNDING, ROUNDING))
        is_close = (low * (1 - ROUNDING) <= times) & (times <= high * (1 + ROUNDING) + 1e-300)
        if not is_close.all():
            raise _disagreement(f"{np.count_nonzero(~is_close):,} events have different times")


def spot_check_end(solved: EventLog, clock: Clock) -> float:
    """Give a time of the solver's, just after the first few events that are not seeds'."""
    count = np.count_nonzero(solved.source == FROM_SEED) + SPOT_CHECK_EVENTS
    if count >= len(solved.time):
        return clock.end
    return min(float(np.partition(solved.time, count)[count]) * (1 + 1000 * ROUNDING), clock.end)


def _moves(log: EventLog, nodes: slice, until: float) -> tuple[np.ndarray, Numbers]:
    """Give a number for the user and state of these nodes' events, in order, and their times."""
    rows = np.flatnonzero((nodes.start <= log.node) & (log.node < nodes.stop) & (log.time <= until))
    moves = log.node[rows].astype(np.int64) << 8 | log.state[rows]
    order = moves.argsort()
    return moves[order], log.time[rows[order]]


def _disagreement(detail: str) -> DisagreementError:
    return DisagreementError(
        f"The solver disagrees with SimPy on a replicate: {detail}. No result was written. This is "
        "a fault in recspread; please report it with the scenario."
    )
