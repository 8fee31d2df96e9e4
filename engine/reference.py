"""Checks the solver's events against those that SimPy scheduled for the same replicate."""

import math

import numpy as np

from recspread.engine.clocks import Clock
from recspread.engine.log import FROM_SEED, EventLog

ROUNDING = 1e-9
SPOT_CHECK_EVENTS = 500


class DisagreementError(RuntimeError):
    """The two ways to evaluate a model differ, so neither may be reported."""


def check(solved: EventLog, reference: EventLog, clock: Clock, until: float = math.inf) -> None:
    """Require that the same users entered the same states at the same times, up to rounding.

    Both logs have one replicate. The reference stopped at the solver's time ``until``.
    """
    found = np.flatnonzero(solved.time <= min(until, clock.end))
    moves, expected = _moves(solved)[found], _moves(reference)
    order, expected_order = moves.argsort(), expected.argsort()
    if not np.array_equal(moves[order], expected[expected_order]):
        differing = len(np.setxor1d(moves, expected))
        raise _disagreement(f"{differing:,} events are missing from one or the other")
    # Far into a decay, a time is known less well than its hazard, so hazards are compared.
    times, expected_times = solved.time[found[order]], reference.time[expected_order]
    earliest, latest = (clock.to_log(expected_times * (1 + s)) for s in (-ROUNDING, ROUNDING))
    is_close = (earliest * (1 - ROUNDING) <= times) & (times <= latest * (1 + ROUNDING) + 1e-300)
    if not is_close.all():
        raise _disagreement(f"{np.count_nonzero(~is_close):,} events have different times")


def spot_check_end(solved: EventLog, clock: Clock) -> float:
    """Give a time of the solver's, just after the first few events that are not seeds'."""
    count = np.count_nonzero(solved.source == FROM_SEED) + SPOT_CHECK_EVENTS
    if count >= len(solved.time):
        return clock.end
    return min(float(np.partition(solved.time, count)[count]) * (1 + 1000 * ROUNDING), clock.end)


def _moves(log: EventLog) -> np.ndarray:
    return log.node.astype(np.int64) << 8 | log.state


def _disagreement(detail: str) -> DisagreementError:
    return DisagreementError(
        f"The solver disagrees with SimPy on a replicate: {detail}. No result was written. This is "
        "a fault in recspread; please report it with the scenario."
    )
