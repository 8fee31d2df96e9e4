"""Draws whom outside exposure reaches, and when, at a cost that follows their number.

Lay the users end to end, each as long as their hazard over the whole forecast. The first point of a
Poisson process within a user's length is then that user's exponential draw, so the process can jump
from one user who is reached to the next.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Numbers, Users
from recspread.common.jit import entry, hot
from recspread.engine.kernel.draws import Purpose, exponential, fold, stream, uniform


@hot
def _bisect(values: Numbers, limit: float, start: int, stop: int) -> int:
    """Find the first value above the limit, or else the last. No branch depends on the values."""
    count = stop - start
    while count > 1:
        half = count >> 1
        start += half * (values[start + half - 1] <= limit)
        count -= half
    return start


@hot
def _first_above(values: Numbers, limit: float, start: int) -> int:
    """Search in stretches that grow, since the answer is often near."""
    count = 16
    while start + count < len(values) and values[start + count - 1] <= limit:
        start, count = start + count, 8 * count
    return _bisect(values, limit, start, min(start + count, len(values)))


@entry
def draw_seeds(
    keys: NDArray[np.uint64], cascades: Any, adoptions: Any, ready: Numbers, interest: Any
) -> tuple[NDArray[np.int64], Users, Numbers]:
    """Give each cascade's first seed, and each seed's user and age: adopters so far, then arrivals.

    ``ready`` is the running total of the users' readiness, from 0. ``interest`` has the integral of
    outside exposure up to some ages, and those ages.
    """
    first_row, given, appeal, before, by_the_end = cascades
    (adopter, adopted_at), (totals, ages) = adoptions, interest
    first_seed, users, times = np.zeros(len(keys) + 1, np.int64), [], []
    has_adopted = np.full(len(ready), -1, np.int32)
    for at in range(len(keys)):
        for row in range(first_row[at], first_row[at] + given[at]):
            has_adopted[adopter[row]] = at
            users.append(adopter[row])
            times.append(adopted_at[row])
        key, total = stream(keys[at], Purpose.PICK), by_the_end[at] - before[at]
        end = 0
        while True:
            place = ready[end] + exponential(uniform(fold(key, end), key)) / (appeal[at] * total)
            if not place < ready[-1]:
                break
            end = _first_above(ready, place, end)
            if has_adopted[end - 1] != at:
                met = before[at] + total * (place - ready[end - 1]) / (ready[end] - ready[end - 1])
                edge = _bisect(totals, met, 1, len(totals))
                back = (totals[edge] - met) / (totals[edge] - totals[edge - 1] + 1e-300)
                users.append(np.int32(end - 1))
                times.append(ages[edge] - back * (ages[edge] - ages[edge - 1]))
        first_seed[at + 1] = len(users)
    return first_seed, np.array(users, np.int32), np.array(times)
