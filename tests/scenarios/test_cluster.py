"""A real Dask scheduler and worker processes, on loopback."""

import os
import signal

import pytest
from distributed import Client, LocalCluster

import recspread
from recspread.scenarios.loading import load_scenario
from recspread.scenarios.progress import Progress
from recspread.scenarios.running.execution import Execution
from recspread.scenarios.studies.run import study_run

from support import assert_same_tables, generated, platform

SCENARIO = platform(
    replicates=20,
    sweep={"model.beta0": [0.1, 0.2, 0.3, 0.4]},
    interventions=[{"when": {"reach": 20}, "block": {"random": 5}}],
)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_an_address_gives_the_same_tables_as_threads(client):
    assert_same_tables(
        recspread.run(generated(), scheduler=client.scheduler.address), recspread.run(generated())
    )


def test_a_worker_killed_in_the_middle_loses_nothing(client):
    class Killer(Progress):
        done, victims = 0, list(client.run(os.getpid).values())[:1]

        def advance(self, count):
            self.done += count
            if self.done > 200 and self.victims:
                os.kill(self.victims.pop(), signal.SIGKILL)

    progress = Killer()
    result = study_run(load_scenario(SCENARIO), Execution(progress, scheduler=client))
    assert not progress.victims
    assert_same_tables(result, recspread.run(SCENARIO))


def test_a_workers_refusal_reaches_the_user(client):
    scenario = generated(model={"beta0": 1e-9}, time={"horizon": "end"})
    with pytest.raises(recspread.InputError, match="limit of 100,000 bins"):
        recspread.run(scenario, scheduler=client)
