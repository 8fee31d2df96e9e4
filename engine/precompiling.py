"""Compiles the loop into the disk cache from a second process, and is the script that this runs."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from recspread.engine.kernel.loop import Orders, advance
from recspread.engine.variants import compiled


@contextmanager
def compiling_elsewhere(variant: str) -> Iterator[None]:
    """Compile a variant of the loop while the block runs, since Numba uses only one core.

    If this fails, the loop is simply compiled where it is first needed.
    """
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__, variant]
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            yield
            process.wait()
        finally:
            process.kill()


if __name__ == "__main__":
    import gc

    gc.disable()
    compiled(advance, sys.argv[1], Orders.compiled_as({}))
