"""Says where and how a study runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from recspread.common.errors import InputError
from recspread.common.progress import SILENT, Progress
from recspread.runs.scheduling import workers
from recspread.runs.scheduling.journal import Journal
from recspread.runs.scheduling.runner import Runner


@dataclass(frozen=True)
class Execution:
    """Says how to run, which never changes a result. Work is saved in ``journal`` as it goes."""

    progress: Progress = SILENT
    threads: int | None = None
    scheduler: Any = None
    journal: Journal | None = None

    @contextmanager
    def runner(self) -> Iterator[Runner]:
        if self.scheduler is not None and self.threads is not None:
            raise InputError("Give threads or a scheduler: a cluster's workers have their own.")
        if self.scheduler is None:
            place = workers.threads(workers.thread_count(self.threads), self.progress)
        else:
            place = workers.cluster(self.scheduler, self.progress)
        with place as pool:
            yield Runner(pool, self.progress, self.journal)
