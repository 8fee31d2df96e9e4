"""How a run tells whoever is watching what it is doing."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from numba.core import event

from recspread.engine.kernel.jit import PARTS


class Progress:
    """Shows nothing but warnings. Subclasses show more."""

    @contextmanager
    def stage(self, name: str, total: int | None = None, unit: str = "") -> Iterator[None]:
        yield

    def advance(self, count: int) -> None:
        """Count work in the innermost stage. Any thread may call this."""

    def say(self, sentence: str) -> None:
        pass

    def warn(self, sentence: str) -> None:
        warnings.warn(sentence, stacklevel=2)


SILENT = Progress()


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
