"""Tells from a cascade's pace that it could not finish, long before it meets a limit."""

import math

from recspread.common.errors import InputError
from recspread.engine import contagion as limits
from recspread.engine.contagion import Contagion
from recspread.engine.kernel.state import KernelState

EVENTS_BEFORE_JUDGING = 2_000_000
EVENTS_PER_ADOPTER = 10
LEAST_IN_VAIN, IN_VAIN_PER_EDGE = 20_000_000, 10_000
STEADY = 1.1  # The most by which a stretch of events may take longer than the one before it.


def too_many_attempts() -> InputError:
    return InputError(
        "Edges fire so often to no effect that a replicate cannot be followed. Check the units of "
        "the rates, and the factors on them such as model.friends, or set a shorter horizon."
    )


def check_attempts(contagion: Contagion, kernel: KernelState, in_vain: int) -> None:
    """Refuse a cascade whose latest ``in_vain`` attempts have changed nothing, if they are many."""
    most = max(LEAST_IN_VAIN, IN_VAIN_PER_EDGE * kernel.items * contagion.edges.count)
    if in_vain >= (most if contagion.horizon < math.inf else min(most, limits.MOST_EVENTS)):
        raise too_many_attempts()


def check_pace(contagion: Contagion, kernel: KernelState, undisturbed_until: float) -> None:
    """Refuse a cascade that has settled into a steady pace which would pass the limit on events.

    Only a spread whose users return again and again can do that. Nothing is assumed about the
    time after ``undisturbed_until``, when someone may step in.
    """
    log = kernel.log
    if log.size < EVENTS_BEFORE_JUDGING or log.size < EVENTS_PER_ADOPTER * kernel.reach.sum():
        return
    stretch = log.size // 4
    earlier, recent, now = (log.time[log.size - 1 - back * stretch] for back in (2, 1, 0))
    if now - recent > STEADY * (recent - earlier):
        return
    end = min(contagion.horizon, undisturbed_until, now + _steady_span(contagion))
    if (end - now) * stretch > (limits.MOST_EVENTS - log.size) * (now - recent):
        fits = limits.MOST_EVENTS * (now - recent) / stretch
        raise InputError(
            f"The spread keeps up a steady pace after {log.size:,} events, so one replicate would "
            f"pass the limit of {limits.MOST_EVENTS:,} events at about time {fits:.2g}. Set a "
            "shorter horizon."
        )


def _steady_span(contagion: Contagion) -> float:
    """Give the time for which the model itself will do nothing to slow a steady spread down."""
    model = contagion.model
    if model.fatigue or model.follows_pressure or contagion.states.is_final.any():
        return 0.0
    if model.clock == "adoption":
        return math.inf
    if model.power_law or (model.table and not model.repeat):
        return 0.0
    decay = max(map(contagion.decay, contagion.items))
    return (STEADY - 1.0) / decay if decay else math.inf
