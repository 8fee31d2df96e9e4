"""Defines a job: some replicates of one strategy's launches, at one or more points of a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recspread.analysis.grid import Grid
from recspread.engine.pacer import Dispatch
from recspread.runs.campaigns.launches import Launch
from recspread.runs.campaigns.replicate import Probe, Process


@dataclass(frozen=True)
class Job:
    """Holds all that the work needs but the contagions, so that it travels without the network.

    It has several points only if they share a solution, and then no processes and no probe.
    """

    launches: list[list[Launch]]
    """These are each point's."""
    grids: list[Grid]
    replicates: NDArray[np.int64]
    seed: int
    unit: str
    dispatch: Dispatch
    keep_events: int
    keep_exposures: bool
    always_accept: bool
    user_cells: NDArray[np.int32]
    processes: Sequence[Process] = ()
    probe: Probe | None = None
    counts_anyway: bool = False
    """Also run the replicates without the campaign."""
    spot_checks: bool = False
    """SimPy checks the solver on the first replicate, even if that is not kept."""

    @property
    def kept(self) -> int:
        """Count the replicates, all at the start, that keep their events."""
        return int(np.count_nonzero(self.replicates < self.keep_events))
