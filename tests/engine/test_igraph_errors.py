"""igraph's errors reach the user as messages, whichever thread or process meets them."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

from recspread import InputError
from recspread.engine.generators import barabasi_albert, erdos_renyi
from recspread.inputs.readers import read_edges

BROKEN = {
    "GML": ("broken.gml", "graph [ node [ id 1"),
    "GraphML": ("broken.graphml", "<graphml><graph><node"),
    "Pajek": ("broken.net", "*Vertices 2\n*Edges\n1 5\n"),
}


def broken_file(folder, kind):
    name, text = BROKEN[kind]
    (folder / name).write_text(text)
    return folder / name


def test_the_command_line_exits_with_a_message(tmp_path):
    broken_file(tmp_path, "GML")
    (tmp_path / "s.yaml").write_text(
        "time: {horizon: 1}\nnetwork: {file: broken.gml}\nmodel: {beta0: 1}\n"
        "seeding: {users: ['1']}\n"
    )
    command = [sys.executable, "-m", "recspread", "run", "s.yaml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "broken.gml is not valid GML" in " ".join(done.stderr.split())
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("kind", BROKEN)
def test_a_thread_gets_an_input_error_for_a_broken_file(tmp_path, kind):
    with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match=f"not valid {kind}"):
        pool.submit(read_edges, broken_file(tmp_path, kind)).result()


def test_a_thread_gets_an_input_error_from_a_generator():
    with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match=r"[Pp]robability"):
        pool.submit(erdos_renyi, 20, 1, mean_degree=-4).result()


@pytest.mark.slow
def test_a_dask_task_gets_an_input_error_and_its_worker_goes_on(tmp_path):
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, **options) as cluster, Client(cluster) as client:
        with pytest.raises(InputError, match="not valid GML"):
            client.submit(read_edges, broken_file(tmp_path, "GML")).result()
        network = client.submit(barabasi_albert, 50, 1).result()
    assert network.edges.equals(barabasi_albert(50, 1).edges)


def test_igraphs_warnings_about_a_file_become_notes(tmp_path):
    path = tmp_path / "drawn.gml"
    path.write_text(
        "graph [ node [ id 1 graphics [ x 1 ] ] node [ id 2 ] edge [ source 1 target 2 ] ]"
    )
    notes = [note for note in read_edges(path).sentences if note.startswith("In drawn.gml: ")]
    assert len(notes) == 1
    assert "'graphics' ignored" in notes[0]
