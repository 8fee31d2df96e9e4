"""A real Dask scheduler and worker processes, on loopback."""

import os
import shutil
import signal
import subprocess
import sys

import distributed
import pytest
from distributed import Client, LocalCluster

import recspread
from recspread.common.progress import Progress
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.loading import load_scenario
from recspread.studies.run.study import carry_out

from support import ROOT, assert_same_tables, generated, platform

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


@pytest.mark.slow
def test_points_share_a_solution_on_a_cluster_too(client):
    scenario = generated(sweep={"model.decay": [0, 0.2, 1], "seeding.budget": [2, 9]})
    with distributed.get_task_stream(client) as stream:
        result = recspread.run(scenario, scheduler=client)
    assert_same_tables(result, recspread.run(scenario))
    assert sum("run_remotely" in str(task["key"]) for task in stream.data) == 2


@pytest.mark.slow
def test_a_worker_killed_in_the_middle_loses_nothing(client):
    class Killer(Progress):
        done, victims = 0, list(client.run(os.getpid).values())[:1]

        def advance(self, count):
            self.done += count
            if self.done > 200 and self.victims:
                os.kill(self.victims.pop(), signal.SIGKILL)

    progress = Killer()
    result = carry_out(load_scenario(SCENARIO), Execution(progress, scheduler=client))
    assert not progress.victims
    assert_same_tables(result, recspread.run(SCENARIO))


def test_a_workers_refusal_reaches_the_user(client):
    scenario = generated(model={"beta0": 1e-9}, time={"horizon": "end"})
    with pytest.raises(recspread.InputError, match="limit of 100,000 bins"):
        recspread.run(scenario, scheduler=client)


@pytest.mark.slow
def test_a_worker_whose_seeding_code_differs_is_refused(tmp_path):
    copy = shutil.copytree(ROOT / "api", tmp_path / "recspread")
    shutil.copytree(ROOT / "runs", copy / "runs")
    with (copy / "runs" / "seeding" / "audiences.py").open("a") as source:
        source.write("EDITED = True\n")
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, **options) as cluster, Client(cluster) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1", "--nthreads", "1"]
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as worker:
            try:
                client.wait_for_workers(1, timeout=120)
                with pytest.raises(recspread.InputError, match="copy of recspread differs"):
                    recspread.run(generated(), scheduler=client)
            finally:
                worker.kill()
