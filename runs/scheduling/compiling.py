"""Compiles the kernel ahead of the jobs on first use, as a stage of its own."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from numba.core import event

from recspread.analysis.uncertainty import standard_error
from recspread.common.jit import PARTS
from recspread.common.progress import Progress
from recspread.engine.driver import Driver, new_kernel
from recspread.engine.kernel.loop import Orders, advance
from recspread.engine.precompiling import compiling_elsewhere
from recspread.engine.rates import RateClocks
from recspread.engine.variants import is_compiled, variant_of
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.launches import Launch
from recspread.runs.campaigns.sharing import can_share
from recspread.runs.scheduling.jobs import Job
from recspread.runs.scheduling.work import run_job
from recspread.runs.seeding.audiences import Audience


def compile_for(campaign: Campaign, progress: Progress, has_spare_core: bool) -> None:
    """Compile what a campaign's jobs need, unless the loop, which takes longest, is ready."""
    contagion = campaign.contagion
    items = contagion.queues()[0]
    affinities = [None] * len(items)
    variant = variant_of(new_kernel(contagion, RateClocks(contagion, items), affinities))
    if is_compiled(advance, variant, Orders):
        return
    with _showing_compilation(progress), ExitStack() as beside:
        if can_share(campaign):
            if has_spare_core:
                beside.enter_context(compiling_elsewhere(variant))
            _solve_for_nobody(campaign)
            beside.close()
        Driver(contagion, items, affinities)


def _solve_for_nobody(campaign: Campaign) -> None:
    """Take one replicate without seeds through all that a job does but the loop."""
    nobody, has_affinities = np.empty(0, np.int32), campaign.inputs.past is not None
    affinity = np.ones(campaign.users) if has_affinities else campaign.receptiveness
    launch = Launch(campaign.contagion.items[0], Audience(nobody), affinity, nobody, nobody, 0)
    job = Job(
        launches=[[launch]],
        grids=[campaign.grid],
        replicates=np.arange(1),
        seed=0,
        unit=campaign.scenario.time.unit,
        dispatch="batch",
        keep_events=0,
        keep_exposures=False,
        always_accept=campaign.always_accepts,
        user_cells=campaign.groups.user_cells,
    )
    run_job(job, [campaign.contagion])
    standard_error(np.zeros(2), 2)


@contextmanager
def _showing_compilation(progress: Progress) -> Iterator[None]:
    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, compilation: Any) -> None:
            pass

        def on_end(self, compilation: Any) -> None:
            if compilation.data["dispatcher"] in waiting:
                waiting.remove(compilation.data["dispatcher"])
                progress.advance(1)

    waiting = set(PARTS)
    with (
        progress.stage("Compiling (first use only)", len(PARTS) + 1, "parts"),
        event.install_listener("numba:compile", Listener()),
    ):
        yield
