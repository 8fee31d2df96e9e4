"""Load-test `recspread serve` on loopback with wrk, and print the tables of speed.md.

Usage: python benchmarks/serving.py [--seconds 20] [--strategy collaborative]
"""

import argparse
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from machine import describe_machine, print_table

from recspread.serving.listening import allow_many_files

USERS, CONNECTIONS, BURST = 27_244, 3_300, 200
SCRIPT = """
request = function() return wrk.format("GET", PATH) end
done = function(summary, latency)
  local e = summary.errors
  print(string.format("[%f, %d, %d, %d, %d, %d]", summary.requests / summary.duration * 1e6,
    e.connect + e.read + e.write + e.status + e.timeout,
    latency:percentile(50), latency:percentile(90), latency:percentile(99), latency.max))
end
"""
EMPTY = '"/health"'
LISTS = f'"/users/" .. math.random(0, {USERS - 1}) .. "/recommendations?n=10"'

posters = (str(user) for user in np.random.default_rng(1).permutation(USERS))
newcomers = (f"new-{number}" for number in itertools.count())


@contextmanager
def server(folder, strategy):
    command = [sys.executable, "-m", "recspread", "serve", "demo", "--port", "0"]
    command += ["--set", f"seeding.strategies=[{strategy}]"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stdout if line.startswith("Serving"))
            yield re.search(r"http://\S+", line)[0], process.pid
        finally:
            process.terminate()
            process.communicate()


def connect(url):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.connect()
    return connection


def ask(connection, path, body=None):
    headers = {"Content-Type": "application/json"}
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    answer = connection.getresponse()
    assert answer.status < 300, answer.read()
    return json.load(answer)


def prepare(connection, user):
    """A post of the user's first item, and the wait for a list without it, to be timed later."""
    path = f"/users/{user}/recommendations"
    first = ask(connection, path)["items"][0]

    def post_and_read():
        started = time.perf_counter()
        ask(connection, "/interactions", {"user": user, "item": first})
        assert first not in ask(connection, path)["items"]
        return 1000 * (time.perf_counter() - started)

    return post_and_read


def paced(probes, seconds):
    started, delays = time.perf_counter(), []
    for at, probe in enumerate(probes):
        time.sleep(max(0, started + at * seconds / len(probes) - time.perf_counter()))
        if time.perf_counter() - started < seconds:  # Later, the load would be over.
            delays.append(probe())
    return delays


def burst(url):
    connections = [connect(url) for _ in range(BURST)]
    probes = [prepare(connection, next(posters)) for connection in connections]
    with ThreadPoolExecutor(BURST) as pool:
        delays = list(pool.map(lambda probe: probe(), probes))
    for connection in connections:
        connection.close()
    return delays


def load(url, pid, folder, path, connections, seconds, probes=()):
    """One row of the table of loads, and the delays of the probes that ran meanwhile."""
    script = Path(folder, "load.lua")
    script.write_text(SCRIPT.replace("PATH", path))
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=5s", "-s", script, url]
    while open_files(pid) > 100:  # The last run's connections are closing.
        time.sleep(0.2)
    time.sleep(0.5)
    files, cpu = open_files(pid), cpu_seconds(pid)
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk,
        ThreadPoolExecutor(1) as pool,
    ):
        time.sleep(1)
        delays = pool.submit(paced, probes, seconds - 1)
        time.sleep(1)
        # wrk does not notice a connection that the server never took.
        taken = open_files(pid) - files
        rate, errors, *latencies = json.loads(wrk.communicate()[0].splitlines()[-1])
    cost = 1e6 * (cpu_seconds(pid) - cpu) / (rate * seconds)
    print(f"The server's CPU time: {cost:.0f} µs a request.", file=sys.stderr)
    cells = [taken, rate, errors, *(latency / 1000 for latency in latencies)]
    return [f"{cell:,.0f}" for cell in cells], delays.result()


def open_files(pid):
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


def cpu_seconds(pid):
    return (
        sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13])) / 100
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=20, help="of each load")
    parser.add_argument("--strategy", default="collaborative")
    options = parser.parse_args()
    if not shutil.which("wrk"):
        sys.exit("This needs wrk. On Debian: apt-get install wrk")
    allow_many_files()
    print(describe_machine("fastapi", "uvicorn"), end="\n\n")
    seconds, loads, delays = options.seconds, {}, {}
    with (
        tempfile.TemporaryDirectory() as folder,
        server(folder, options.strategy) as (url, pid),
    ):
        for name, users in ("idle server", posters), ("idle server, new users", newcomers):
            with closing(connect(url)) as connection:
                delays[name] = [prepare(connection, next(users))() for _ in range(50)]
        delays[f"burst of {BURST} posts"] = burst(url)
        loads["empty (`/health`)"], _ = load(url, pid, folder, EMPTY, CONNECTIONS, seconds)
        loads["top 10"], _ = load(url, pid, folder, LISTS, CONNECTIONS, seconds)
        with closing(connect(url)) as connection:
            probes = [prepare(connection, next(posters)) for _ in range(2 * (seconds - 1))]
            loads["top 10, and 2 posts a second"], delays[f"{CONNECTIONS:,} busy connections"] = (
                load(url, pid, folder, LISTS, CONNECTIONS, seconds, probes)
            )
        loads["top 10, lightly loaded"], _ = load(url, pid, folder, LISTS, 8, min(seconds, 5))
    header = ["requests", "connections", "a second", "errors", "median ms", "90%", "99%", "worst"]
    print_table(header, [[name, *cells] for name, cells in loads.items()])
    print()
    print_table(
        ["from a post to the changed list", "posts", "median ms", "90%", "worst"],
        [
            [name, str(len(times)), *(f"{ms:,.0f}" for ms in np.percentile(times, [50, 90, 100]))]
            for name, times in delays.items()
        ],
    )


if __name__ == "__main__":
    main()
