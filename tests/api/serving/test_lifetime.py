"""Starting, stopping, and the state between."""

import shutil
import signal
import socket
import sqlite3
import sys
from contextlib import ExitStack, closing

import pytest

from recspread.common.errors import InputError
from recspread.scenarios.loading import load_scenario
from recspread.serving import listening, serve
from recspread.serving.messages import Interaction
from recspread.serving.state import open_state

FEW_FILES = """
import resource, recspread.cli
resource.setrlimit(resource.RLIMIT_NOFILE, (64, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
recspread.cli.main()
"""


@pytest.fixture
def prepare(folder, monkeypatch):
    """Do all that `serve` does but answer requests."""
    monkeypatch.setattr(listening, "run", lambda app, listener, host, announce: announce())
    monkeypatch.setattr("gc.freeze", lambda: None)

    def prepare(changes=None, **options):
        serve(load_scenario(folder / "shop.yaml", changes), **{"port": 0} | options)

    return prepare


@pytest.fixture
def state(folder, prepare):
    """With one posted row."""
    prepare()
    with open_state(folder / "shop.state.sqlite") as state:
        with state.adding([Interaction(user="ann", item="007")]):
            pass
        return state.path


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_posts_outlive_a_kill_and_both_signals_stop_it_cleanly(start, folder):
    first = start()
    first.post("ann", "c", rating=5, time="2024-01-31T13:00+01:00").raise_for_status()
    first.post("new", "y").raise_for_status()
    lists = [first.top(user) for user in ("ann", "new", "nobody")]
    with closing(sqlite3.connect(folder / "shop.state.sqlite")) as reader:
        rows = reader.execute("SELECT user, item, rating, time FROM interactions").fetchall()
    assert rows == [("ann", "c", 5, 1706702400), ("new", "y", None, None)]
    first.process.kill()
    first.process.wait()

    for stop in signal.SIGINT, signal.SIGTERM:
        again = start("--port", str(first.url.port))
        for before in lists:
            after = again.top(before["user"])
            assert after == before | {"scores": pytest.approx(before["scores"], rel=1e-4)}
        again.process.send_signal(stop)
        assert (again.process.stdout.read(), again.process.wait()) == ("Stopped.\n", 0)
        assert not (folder / "shop.state.sqlite-wal").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="has no limit on open files")
def test_a_low_limit_on_open_files_is_raised(start):
    server = start("--strategy", "popularity", program=("-c", FEW_FILES))
    address = server.url.host, server.url.port
    with ExitStack() as stack:
        lines = [stack.enter_context(socket.create_connection(address, 60)) for _ in range(100)]
        for line in lines:
            line.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert all(b"200 OK" in line.recv(1000) for line in lines)
    answer = server.top("cat")
    assert (answer["personal"], answer["items"][:2]) == (False, ["b", "c"])


def test_connections_send_without_delay():
    with (
        listening.listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_second_server_is_refused_the_port_and_the_state(server, prepare, folder):
    with pytest.raises(InputError, match=f"Port {server.url.port} is in use.*--port"):
        prepare(port=server.url.port)
    assert not (folder / "shop.state.sqlite").exists()
    with pytest.raises(InputError, match="Another server is using"):
        prepare(state=server.folder / "shop.state.sqlite")
    server.post("undisturbed", "b").raise_for_status()


def test_the_state_of_other_data_is_refused(prepare, state):
    with pytest.raises(InputError, match=r"about other data \(.*ratings.csv\)"):
        prepare({"data.synthetic": {"users": 20, "items": 20}})


def test_the_state_follows_its_data_to_another_place(prepare, state, folder, capsys):
    prepare({"data": shutil.copy(folder / "ratings.csv", folder / "moved.csv")})
    said = capsys.readouterr()
    assert "posted so far: 1" in said.out
    assert "Warning" not in said.err


def test_changed_data_is_reported_and_no_row_is_lost(prepare, state, folder, capsys):
    log = folder / "ratings.csv"
    whole = log.read_text()
    log.write_text(whole.replace("dan,007,5\n", ""))
    prepare()
    said = capsys.readouterr()
    assert "has changed" in said.err
    assert "no longer fits the data: 1" in said.err
    log.write_text(whole)
    prepare()
    assert "posted so far: 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [("PRAGMA user_version = 2", "has format 2"), ("PRAGMA application_id = 0", "another program")],
)
def test_a_foreign_database_is_left_alone(prepare, state, edit, complaint):
    with closing(sqlite3.connect(state)) as database:
        database.execute(edit)
    before = state.read_bytes()
    with pytest.raises(InputError, match=complaint):
        prepare()
    assert state.read_bytes() == before


@pytest.mark.parametrize("name", ["ratings.csv", ".", "ratings.csv/state"])
def test_a_wrong_state_path_is_named(prepare, folder, name):
    before = (folder / "ratings.csv").read_bytes()
    with pytest.raises(InputError, match="Choose another file with --state"):
        prepare(state=folder / name)
    assert (folder / "ratings.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("changes", "options", "complaint"),
    [
        ({}, {"strategy": "random"}, "'random' is not a recommender"),
        ({}, {"strategy": "populartiy"}, "Did you mean 'popularity'"),
        ({"seeding.strategies": ["degree"]}, {}, "None is a recommender"),
        ({"seeding.strategies": ["colaborative"]}, {}, "Did you mean 'collaborative'"),
        ({"seeding.strategies": ["content"]}, {}, "Strategy content: .* no item features"),
        ({"data": None}, {}, "data: This key is needed"),
    ],
)
def test_mistakes_are_named(prepare, changes, options, complaint):
    with pytest.raises(InputError, match=complaint):
        prepare(changes, **options)
