"""The queue gives its entries back in order, whatever their scale and however many tie."""

import heapq

import numpy as np
import pytest
from numba import njit

from recspread.engine.kernel.queue import (
    extend_run,
    new_queue,
    peek,
    pop,
    push,
    reserve,
    runs_low,
    take_bucket,
)


@njit
def put(queue, time, code):
    push(queue, time, code)


@njit
def get(queue):
    while runs_low(queue):
        take_bucket(queue)
        extend_run(queue)
    entry = peek(queue)
    pop(queue)
    return entry


DELAYS = {
    "exponential": lambda rng, size: rng.exponential(size=size),
    "tiny": lambda rng, size: rng.exponential(1e-300, size),
    "wild": lambda rng, size: rng.lognormal(0, 30, size),
    "ties": lambda rng, size: rng.integers(0, 3, size).astype(float),
    "clumps": lambda rng, size: 1000 + rng.integers(0, 4, size) * 1e-12 + (rng.random(size) < 0.01),
}


@pytest.mark.parametrize("in_steps", [False, True])
@pytest.mark.parametrize("name", DELAYS)
def test_agrees_with_heapq(name, in_steps):
    rng, queue, expected, now = np.random.default_rng(0), new_queue(in_steps), [], 0.0
    for count in [5000, *rng.poisson(1.0, 8000), *[0] * 6000]:
        reserve(queue, count)
        for time, code in zip(
            now + DELAYS[name](rng, count), rng.integers(0, 2**62, count), strict=True
        ):
            put(queue, time, code)
            heapq.heappush(expected, (time, code))
        if expected:
            now, code = get(queue)
            assert (now, code) == heapq.heappop(expected)
    assert queue.size == len(expected) == 0
