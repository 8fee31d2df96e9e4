"""How the recommenders' inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from recspread.common.compile_cache import cache_on_disk

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """It releases the GIL, may reorder sums to use vector lanes, and is cached on disk.

    The cache misses edits to other files, so keep functions that call each other in one file.
    """
    loop = numba.njit(function, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
    cache_on_disk(loop)
    return cast(Function, loop)
