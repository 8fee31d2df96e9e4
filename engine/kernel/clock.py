"""When a rate that changes over time has added up to a given amount.

A clock multiplies one rate by a level: a scale, times a fade with age, times a table over age.
Scaling a rate or reviving an item appends a segment. Between the ends of segments and of table
rows lies a piece, whose integral and its inverse have closed forms. Waits are measured from their
own start rather than from the launch, so they stay accurate however far the level has fallen.
"""

import math
from typing import NamedTuple

import numpy as np

from recspread.common.jit import hot, part
from recspread.engine.kernel.maths import later, log
from recspread.engine.kernel.struct import Floats, Longs, Struct


class Clocks(Struct):
    decay: Floats  # for each clock: a rate of decay or a power law's exponent; below 0 it rises
    timescale: Floats  # for each clock: where a power law sets in, or 0 for exponential decay
    rows: Longs  # for each clock: how many rows of the table apply
    table_start: Floats  # ages, closed by infinity
    table_level: Floats
    first_segment: Longs  # for each clock; its last segment only marks infinity
    segment_start: Floats
    segment_scale: Floats
    segment_origin: Floats  # when age was last zero: the launch or a revival
    step: float  # 0 in continuous time
    step_numerator: float  # so that three steps of 0.1 end at exactly 0.3
    step_denominator: float
    slack: float  # how far rounding may put a step's start before the start of a table row


class Piece(NamedTuple):
    level: float
    end: float
    stretch: float  # a power law's timescale plus the age, or 0 for exponential decay


@hot
def _last_begun(starts: Floats, first: int, end: int, origin: float, time: float) -> int:
    """Bisect for the last of some rising starts that ``time`` has reached, or else the first."""
    while end - first > 1:
        middle = (first + end) // 2
        first, end = (middle, end) if origin + starts[middle] <= time else (first, middle)
    return first


@hot
def piece_at(clocks: Clocks, clock: int, origin: float, time: float) -> Piece:
    """The piece that holds ``time``. Age counts from ``origin`` if that is later than usual."""
    first, last = clocks.first_segment[clock], clocks.first_segment[clock + 1] - 1
    segment = _last_begun(clocks.segment_start, first, last, 0.0, time)
    origin = max(origin, clocks.segment_origin[segment])
    level, end = clocks.segment_scale[segment], clocks.segment_start[segment + 1]
    age, decay, stretch = time - origin, clocks.decay[clock], 0.0
    if clocks.timescale[clock] > 0.0:
        stretch = clocks.timescale[clock] + age
        level *= (stretch / clocks.timescale[clock]) ** -decay
    elif decay != 0.0:
        level *= math.exp(-decay * age)
    if clocks.rows[clock]:
        row = _last_begun(clocks.table_start, 0, clocks.rows[clock], origin, time + clocks.slack)
        level *= clocks.table_level[row]
        end = min(end, origin + clocks.table_start[row + 1])
    return Piece(level, end, stretch)


@hot
def was_changed(clocks: Clocks, clock: int) -> bool:
    return bool(clocks.first_segment[clock + 1] - clocks.first_segment[clock] > 2)


@hot
def decaying_span(decay: float, area: float) -> float:
    """Solve ``integral of exp(-decay * s) from 0 to span = area``."""
    if decay == 0.0:
        return area
    remaining = 1.0 - decay * area
    # As accurate as log1p: the rounding of `remaining` cancels between the two factors.
    slowdown = 1.0 if remaining == 1.0 else log(remaining) / (remaining - 1.0)
    return area * slowdown if (remaining > 0.0) & (area < 1e300) else math.inf


@hot
def _span(piece: Piece, decay: float, amount: float) -> float:
    if piece.stretch == 0.0:
        return decaying_span(decay, amount / piece.level)
    # A power law is an exponential decay in the logarithm of age.
    area = amount / (piece.level * piece.stretch)
    return piece.stretch * math.expm1(decaying_span(decay - 1.0, area))


@part
def _amount(piece: Piece, decay: float, span: float) -> float:
    """The inverse of `_span`."""
    level = piece.level
    if piece.stretch > 0.0:
        level, decay, span = level * piece.stretch, decay - 1.0, math.log1p(span / piece.stretch)
    return level * (span if decay == 0.0 else -math.expm1(-decay * span) / decay)


@part
def amount_until(clocks: Clocks, clock: int, start: float, end: float) -> float:
    """The level, integrated from ``start`` to ``end``, with age counted from the launch."""
    amount = 0.0
    while start < end:
        piece = piece_at(clocks, clock, 0.0, start)
        if piece.level > 0.0:
            amount += _amount(piece, clocks.decay[clock], min(piece.end, end) - start)
        start = piece.end
    return amount


@part
def _wait_on(
    clocks: Clocks, clock: int, origin: float, start: float, piece: Piece, amount: float
) -> float:
    """Go on with a wait that outlasts its first piece."""
    time = math.inf
    while time > piece.end:
        amount = max(amount - _amount(piece, clocks.decay[clock], piece.end - start), 1e-300)
        start = piece.end
        piece = piece_at(clocks, clock, origin, start)
        time = later(start + _span(piece, clocks.decay[clock], amount), start)
    return time


@hot
def wait(
    clocks: Clocks, clock: int, origin: float, start: float, piece: Piece, amount: float
) -> float:
    """When the level, integrated from ``start`` in ``piece``, reaches ``amount``; maybe never."""
    time = start + _span(piece, clocks.decay[clock], amount)
    return time if time <= piece.end else _wait_on(clocks, clock, origin, start, piece, amount)


@hot
def step_time(clocks: Clocks, index: float) -> float:
    return index * clocks.step_numerator / clocks.step_denominator


@hot
def first_step(clocks: Clocks, time: float) -> float:
    """The index of the first step that starts at or after ``time``, as a float."""
    # A time that is a hair after a step's start, also after 0, counts as that start.
    return float(np.ceil(max(time / clocks.step * (1.0 - 1e-14) - 1e-300, 0.0)))


@hot
def whole_steps(clocks: Clocks, start: float, end: float) -> float:
    """Round the end of a wait up to that of a step, so that it lasts at least one."""
    return step_time(clocks, max(first_step(clocks, end), first_step(clocks, start) + 1.0))


@part
def step_wait(
    clocks: Clocks, clock: int, origin: float, start: float, limit: float, rate: float, draw: float
) -> float:
    """The end of the first step that fires, each with probability ``min(1, hazard * step)``.

    Past ``limit`` the answer may be infinity instead.
    """
    index, last = first_step(clocks, start), first_step(clocks, limit)
    survival, threshold = 1.0, 1.0 - draw
    while index < last:
        piece = piece_at(clocks, clock, origin, step_time(clocks, index))
        chance = rate * piece.level * clocks.step
        survival *= 1.0 - min(chance, 1.0)
        index += 1.0
        if survival <= threshold:
            return step_time(clocks, index)
        stop = min(last, first_step(clocks, piece.end - clocks.slack))
        if piece.stretch > 0.0 or index >= stop:
            continue
        ratio = math.exp(-clocks.decay[clock] * clocks.step)
        if ratio == 1.0 or chance == 0.0:
            steps = np.ceil(math.log(survival / threshold) / -math.log1p(-chance))
            if index + steps <= stop:
                return step_time(clocks, index + steps)
            survival *= (1.0 - chance) ** (stop - index)
            index = stop
        tail = 1.0 / (1.0 - ratio)
        while index < stop:
            chance *= ratio
            if stop == last and ratio < 1.0 and survival * (1.0 - chance * tail) > threshold:
                return math.inf  # All the chances to come would not be enough.
            survival *= 1.0 - min(chance, 1.0)
            index += 1.0
            if survival <= threshold:
                return step_time(clocks, index)
    return math.inf
