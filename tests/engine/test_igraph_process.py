"""The life of igraph's helper process: it is reused, replaced when it must be, and never left."""

import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from recspread import InputError
from recspread.engine import igraph_process
from recspread.engine.generators import complete

# It is found through the caller's import path alone, and misbehaves according to the size asked.
FAKE_IGRAPH = """
import os, signal, sys, warnings

def set_random_number_generator(generator):
    pass

class Graph:
    def Full(users):
        if users == 3:
            os.write(1, b"stray output")
            warnings.warn("a remark")
        if users == 4:
            os.kill(os.getpid(), signal.SIGKILL)
        if users == 5:
            raise MemoryError("Cannot reserve space")
        if users == 6:
            print("busy", file=sys.stderr, flush=True)
            while True:
                signal.pause()
        return Graph()

    def ecount(self):
        return 0
"""
PRELUDE = """
import os, signal, sys
from recspread.engine import igraph_process
from recspread.engine.generators import complete
_helper = igraph_process._helper
igraph_process._LONG_JOB_SECONDS = float('inf')
signal.signal(signal.SIGINT, signal.default_int_handler)
"""


def start(code, *import_path):
    code = f"{PRELUDE}sys.path[:0] = sys.argv[1:]\n{textwrap.dedent(code)}"
    return subprocess.Popen(
        [sys.executable, "-W", "error::ResourceWarning", "-c", code, *import_path],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def helper():
    assert len(complete(4, 1).edges) == 6
    return igraph_process._helper.process


@pytest.fixture(autouse=True)
def no_job_is_long(monkeypatch):
    monkeypatch.setattr(igraph_process, "_LONG_JOB_SECONDS", float("inf"))


@pytest.fixture
def fake_igraph(tmp_path, monkeypatch):
    (tmp_path / "igraph.py").write_text(FAKE_IGRAPH)
    monkeypatch.syspath_prepend(tmp_path)
    igraph_process._helper.stop()
    yield tmp_path
    igraph_process._helper.stop()


def test_one_process_is_reused_and_replaced_if_it_has_gone():
    first = helper()
    assert helper() is first
    first.kill()
    first.wait()
    assert helper() is not first


def test_it_gives_back_its_memory_after_a_long_job(monkeypatch):
    process = helper()
    monkeypatch.setattr(igraph_process, "_LONG_JOB_SECONDS", -1)
    assert helper() is None
    assert process.returncode is not None


def test_it_ends_when_its_input_closes():
    process = helper()
    process.stdin.close()
    assert process.wait(timeout=60) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_it_loads_no_large_library_but_igraph():
    loaded = Path(f"/proc/{helper().pid}/maps").read_text()
    found = [name for name in ("igraph", "numpy", "pandas", "matplotlib") if f"/{name}/" in loaded]
    assert found == ["igraph"]


def test_stray_output_is_harmless_and_warnings_come_back(fake_igraph, monkeypatch):
    (fake_igraph / "sitecustomize.py").write_text("print('Welcome', end='', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(fake_igraph))
    with pytest.warns(RuntimeWarning, match="a remark"):
        assert len(complete(3, 1).users) == 3


@pytest.mark.parametrize(
    ("users", "error", "cause"),
    [(4, InputError, "signal 9 .* Memory may have run out"), (5, MemoryError, "Cannot reserve")],
)
def test_a_failure_names_its_cause_and_the_next_call_works(fake_igraph, users, error, cause):
    with pytest.raises(error, match=cause):
        complete(users, 1)
    assert igraph_process._helper.process is None
    assert len(complete(2, 1).users) == 2


def test_a_forked_child_starts_its_own_and_nothing_is_left_at_exit():
    code = """
        complete(3, 1)
        first = _helper.process.pid
        _helper.lock.acquire()  # as if another thread were in the middle of a call
        if os.fork() == 0:
            print(len(complete(4, 1).edges), _helper.process.pid != first)
            sys.exit()
        os.wait()
        _helper.lock.release()
        print(len(complete(5, 1).edges), _helper.process.pid == first, first)
    """
    output, errors = start(code).communicate(timeout=60)
    *answers, pid = output.split()
    assert (answers, errors) == (["6", "True", "10", "True"], "")
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


def test_ctrl_c_ends_a_job_silently_and_the_next_call_works(fake_igraph):
    code = """
        try:
            complete(6, 1)
        except KeyboardInterrupt:
            print(_helper.process, len(complete(2, 1).users))
    """
    with start(code, fake_igraph) as parent:
        assert parent.stderr.readline() == "busy\n"
        os.killpg(parent.pid, signal.SIGINT)
        assert parent.communicate(timeout=60) == ("None 2\n", "")


def test_a_job_ends_when_its_parent_is_killed(fake_igraph):
    with start("complete(6, 1)", fake_igraph) as parent:
        assert parent.stderr.readline() == "busy\n"
        parent.kill()
        # The helper shares the parent's stderr, so this returns only once both have ended.
        assert parent.communicate(timeout=60) == ("", "")
