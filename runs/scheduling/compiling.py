"""Shows the kernel's first compilation as a stage of its own."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from numba.core import event

from recspread.common.jit import PARTS
from recspread.common.progress import Progress


@contextmanager
def showing_compilation(progress: Progress) -> Iterator[None]:
    """Add a stage if the block turns out to compile the kernel, rather than load it."""
    started: set[Any] = set()

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, compilation: Any) -> None:
            if not started:
                name = "Compiling (first use only)"
                stack.enter_context(progress.stage(name, len(PARTS) + 1, "parts"))
            started.add(compilation.data["dispatcher"])

        def on_end(self, compilation: Any) -> None:
            if compilation.data["dispatcher"] in waiting:
                waiting.remove(compilation.data["dispatcher"])
                progress.advance(1)

    waiting = set(PARTS)
    with ExitStack() as stack, event.install_listener("numba:compile", Listener()):
        yield
