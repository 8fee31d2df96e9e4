"""A full disk or a damaged file in the compile cache costs a compilation, and nothing else."""

import resource
import signal
import sys
from contextlib import contextmanager
from importlib.util import module_from_spec, spec_from_file_location

import pytest

from recspread.common import jit


@pytest.fixture(params=["entry", "vectorised"])
def load(request, tmp_path, monkeypatch):
    """Import a compiled function that multiplies, afresh each time, as a new process would."""
    monkeypatch.setattr(jit, "_CACHE", tmp_path / "cache")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    path = tmp_path / "example.py"

    def load(factor=2):
        source = f"from recspread.common.jit import {request.param} as jit\n"
        source += f"@jit\ndef f(x): return {factor} * x\n"
        if not path.exists() or path.read_text() != source:
            path.write_text(source)
        jit._source_of.cache_clear()
        spec = spec_from_file_location("example", path)
        module = module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "example", module)
        spec.loader.exec_module(module)
        return module.f

    return load


@contextmanager
def disk_with_room_for(size):
    """Make the operating system refuse to write any file beyond this many bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def answer_and_hits(function):
    return function(21), function.stats.cache_hits.total()


def with_damaged_machine_code(content):
    """Change a few bytes of the object file inside, which leaves the pickle valid."""
    at = content.index(b"\x7fELF") if b"\x7fELF" in content else len(content) // 2
    return content[:at] + bytes(4) + content[at + 4 :]


def test_a_second_process_finds_the_code(load):
    assert [answer_and_hits(load()) for _ in range(2)] == [(42, 0), (42, 1)]


def test_a_full_disk_means_running_uncached(load, tmp_path):
    function = load()
    with disk_with_room_for(0):
        answer = function(21)
    assert answer == 42
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_disk_that_fills_after_the_index_does_not_bring_back_older_code(load):
    assert load(factor=2)(21) == 42
    edited = load(factor=10)
    with disk_with_room_for(3000):
        answer = edited(21)
    assert (answer, load(factor=10)(21)) == (210, 210)


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"], ids=["index", "code"])
@pytest.mark.parametrize(
    "damage",
    [lambda content: b"", lambda content: content[:-40], with_damaged_machine_code],
    ids=["empty", "truncated", "overwritten"],
)
def test_a_damaged_file_is_ignored_and_replaced(load, tmp_path, files, damage):
    load()(21)
    (path,) = tmp_path.rglob(files)
    path.write_bytes(damage(path.read_bytes()))
    assert [answer_and_hits(load()) for _ in range(2)] == [(42, 0), (42, 1)]
