"""Provides the workers that run jobs: this machine's threads, or a Dask cluster.

Threads and Dask
----------------

Replicates run on all available cores, in threads that share one copy of the network. So do the
larger steps of fitting a recommender. ``--threads N``, or ``threads=N`` in Python, sets the number.
Each thread holds its own state for every user, so fewer threads need less memory. The results are
the same for any number.

A Dask cluster runs the same chunks and gives the same results. Install the same version of
recspread on every machine, with ``pip install '.[cluster]'`` in a clone. A worker whose code
differs is refused. In Python, ``scheduler=`` takes the address or a ``distributed.Client``. It
cannot be combined with ``threads``.

**Keep the scheduler and the workers on a trusted network.** Dask has no authentication by default,
and whoever can reach it can run code on every worker.

- Replicates are divided among workers, but a cascade never is, so each must hold the whole graph.
- Your own machine reads the files, fits the recommenders, adds up the chunks and writes the result.
  So it must hold the graph too, and workers need no shared disk.
- Each worker gets the graph once. One worker with many threads on each machine keeps one copy
  there.
- The chunks of a worker that dies are run again. With no workers, the run waits for one.
"""

import os
import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from recspread.common.errors import InputError, needs_extra
from recspread.common.progress import Progress
from recspread.engine.contagion import Contagion
from recspread.engine.network import Network
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.scheduling import work
from recspread.runs.scheduling.chunks import Chunk
from recspread.runs.scheduling.compiling import compile_for
from recspread.runs.scheduling.jobs import Job
from recspread.runs.versions import SOURCE_VERSION


@dataclass(frozen=True)
class Workers:
    count: int
    submit: Callable[[Job, list[Contagion]], Future[list[Chunk]]]
    prepare: Callable[[Campaign], None] = lambda campaign: None


def thread_count(count: int | None) -> int:
    """Check a number of threads. The default is one for each core."""
    if count is None:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not 1 <= count <= 1024:
        raise InputError(f"The number of threads must be from 1 to 1,024, not {count}.")
    return count


@contextmanager
def threads(count: int, progress: Progress) -> Iterator[Workers]:
    stopped = threading.Event()

    def heartbeat(cascades: int) -> None:
        if stopped.is_set():
            raise CancelledError
        progress.advance(cascades)

    with ThreadPoolExecutor(count) as pool:
        try:
            yield Workers(
                count,
                lambda job, contagions: pool.submit(work.run_job, job, contagions, heartbeat),
                lambda campaign: compile_for(campaign, progress, has_spare_core=count > 1),
            )
        finally:
            stopped.set()


@contextmanager
def cluster(scheduler: Any, progress: Progress) -> Iterator[Workers]:
    """Give a Dask cluster's workers. ``scheduler`` is an address or a `distributed.Client`."""
    with needs_extra("cluster", "distributed", "A cluster"):
        import distributed
        from distributed.protocol.pickle import dumps  # It also takes a notebook's functions.

    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, distributed.Client):
            try:
                client = stack.enter_context(
                    distributed.Client(scheduler, timeout=10, set_as_default=False)
                )
            except (OSError, ValueError) as error:
                raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
        if not client.nthreads():
            progress.warn("The cluster has no workers yet. The run will wait for one.")
        executor = client.get_executor(pure=False)
        sent: dict[Network, Any] = {}
        stack.callback(executor.shutdown, wait=False)

        def submit(job: Job, contagions: list[Contagion]) -> Future[list[Chunk]]:
            network, recipes = contagions[0].network, [each.recipe for each in contagions]
            if network not in sent:
                # Scattered data would die with its worker. What a task builds is built again.
                sent.clear()
                sent[network] = client.submit(
                    _unpacked, SOURCE_VERSION, pickle.dumps(network), pure=False
                )
            future: Future[list[Chunk]] = executor.submit(
                _run_remotely, SOURCE_VERSION, dumps((job, recipes)), sent[network]
            )
            future.add_done_callback(advance_progress)
            return future

        def advance_progress(future: Future[list[Chunk]]) -> None:
            if not future.cancelled() and future.exception() is None:
                progress.advance(sum(chunk.runs.size for chunk in future.result()))

        yield Workers(max(sum(client.nthreads().values()), 1), submit)


def _unpacked(version: str, data: bytes) -> Any:
    """Unpickle data on a worker, unless its code differs and so might give other results."""
    if version != SOURCE_VERSION:
        raise InputError(
            "A worker's copy of recspread differs from this one. Install the same on all, and "
            "restart the workers."
        )
    return pickle.loads(data)


def _run_remotely(version: str, packed: bytes, network: Network) -> list[Chunk]:
    job, recipes = _unpacked(version, packed)
    return work.run_job(job, [Contagion(network, **recipe) for recipe in recipes])
