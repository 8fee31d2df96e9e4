"""Shares rows that do not depend on each other among threads. The result stays the same."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from itertools import pairwise
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

Part = TypeVar("Part")

FEWEST_ROWS = 500  # for a thread to be worth starting
_threads = ContextVar("threads", default=1)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Let fits in the calling thread use this many threads. Fits in other threads still use one."""
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)


def one_blas_thread() -> AbstractContextManager[object]:
    """A factorisation's products are too small to share, and BLAS's idle threads hog the cores."""
    limit: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limit


def in_parts(work: Callable[[slice], Part], rows: int) -> list[Part]:
    """Call ``work``, which must release the GIL, on slices of the rows, and list its results."""
    count = min(_threads.get(), rows // FEWEST_ROWS)
    if count < 2:
        return [work(slice(0, rows))]
    ends = np.linspace(0, rows, count + 1).astype(int).tolist()
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, (slice(*pair) for pair in pairwise(ends))))
