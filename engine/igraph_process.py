"""Runs igraph's work on the main thread of a helper process, which starts on first use.

igraph aborts the process on any error outside the thread that imported it. It also has a single
random generator, which can be replaced but not read, so a caller's could not be put back.
`multiprocessing` is no help: Dask's workers may not use it, and it imports the user's script again.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, TypeVarTuple, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from recspread.common.errors import InputError
from recspread.engine import igraph_jobs
from recspread.engine.network import Network

Arguments = TypeVarTuple("Arguments")
Value = TypeVar("Value")

_LONG_JOB_SECONDS = 2.0
"""A job this long leaves the process holding memory, and is slow beside starting a new one."""


class IgraphError(InputError):
    """igraph itself refused what it was given."""


def run(job: Callable[[*Arguments], Value], *arguments: *Arguments) -> Value:
    """Call a function of `igraph_jobs` in the helper process, from any thread.

    Any failure is an `InputError` or a `MemoryError`, and the next call gets a new process.
    """
    with _helper.lock:
        started = time.monotonic()
        try:
            error, value, remarks = _helper.exchange((job.__name__, arguments))
            if error is not None:
                raise _exception_for(error, value)
        except BaseException:  # After Ctrl-C too, or the next call would get this call's reply.
            _helper.stop()
            raise
        if time.monotonic() - started > _LONG_JOB_SECONDS:
            _helper.stop()
    for remark in remarks:
        warnings.warn(remark, RuntimeWarning, stacklevel=2)
    return cast(Value, value)


def start_early() -> None:
    """Let the process start up beside other work, since a job will follow."""
    with _helper.lock:
        _helper.start()


def raw(column: ArrayLike, dtype: DTypeLike) -> pickle.PickleBuffer:
    """Wrap a column so that it reaches a job as bytes, without a copy in this process."""
    return pickle.PickleBuffer(np.ascontiguousarray(column, dtype).data)


def raw_graph(network: Network) -> tuple[int, pickle.PickleBuffer, pickle.PickleBuffer]:
    """Return the number of users, the sources and the targets, as jobs take them."""
    edges = network.edges
    return len(network.users), raw(edges["source"], np.int32), raw(edges["target"], np.int32)


def _exception_for(error: str, text: str) -> Exception:
    if error == "MemoryError":
        return MemoryError(f"igraph ran out of memory. {text}".strip())
    if error == "InternalError":
        return IgraphError(f"igraph says: {text}")
    return InputError(f"igraph failed with {error}: {text}")


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"igraph's process ended with status {status}."
    cause = f"igraph's process was ended by signal {-status} ({signal.strsignal(-status)})."
    if -status == signal.SIGKILL:
        return f"{cause} Memory may have run out: try a smaller network."
    return cause


class _Helper:
    """Holds the process, if there is one, and the lock that gives it one job at a time."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: Any = None
        self._is_ready = False

    def exchange(self, request: tuple[str, tuple[Any, ...]]) -> tuple[str | None, Any, list[str]]:
        """Send a request to the process, starting it if need be, and wait for its reply."""
        self.start()
        process = self.process
        while not self._is_ready:  # A site's start-up code may have printed something first.
            line = process.stdout.readline()
            self._is_ready = not line or line.endswith(igraph_jobs.READY)
        try:
            pickle.dump(request, process.stdin, protocol=5)
            process.stdin.flush()
            error, value, remarks = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):  # Its pipes close just before it ends.
                process.wait(timeout=5)
            self.stop()
            raise InputError(_cause_of_death(process.returncode)) from None
        return error, value, remarks

    def start(self) -> None:
        """Start the process unless it is running, and do not wait for it."""
        if self.process is not None and self.process.poll() is None:
            return
        self.stop()
        self._is_ready = False
        import_path = [folder for folder in sys.path if isinstance(folder, str)]
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", igraph_jobs.__file__, *import_path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # The terminal's Ctrl-C is for this process to act on.
            )
        except OSError as error:
            raise InputError(f"A process for igraph could not be started: {error}") from None

    def stop(self) -> None:
        """End the process, whatever it is doing, and release its pipes."""
        process, self.process = self.process, None
        if process is not None:
            process.kill()
            process.wait()
            process.stdout.close()
            with suppress(OSError):  # Closing tries to send the rest of a request.
                process.stdin.close()

    def disown(self) -> None:
        """Leave the process to its parent. A forked child calls this, and will start its own."""
        process, self.process = self.process, None
        self.lock = threading.Lock()
        if process is not None:
            # Closing beneath the buffers sends nothing that the parent had yet to send.
            process.stdin.raw.close()
            process.stdout.raw.close()
            process.returncode = 0  # Otherwise Popen would warn that it is still running.


_helper = _Helper()
atexit.register(_helper.stop)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_helper.disown)
