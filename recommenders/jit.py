"""How the recommenders' inner loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """It releases the GIL, may reorder sums to use vector lanes, and is cached on disk.

    The cache misses edits to other files, so keep functions that call each other in one file.
    """
    loop = numba.njit(function, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        loop.enable_caching()
    return cast(Function, loop)
