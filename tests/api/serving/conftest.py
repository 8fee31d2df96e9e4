import os
import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from urllib.parse import quote

import httpx
import pytest

KKBOX_USER, KKBOX_SONG = "+FGt/lV+qz18=", "+Bz/w+Rk=="
RATINGS = f"""user,item,rating
ann,a,5\nann,b,4\nann,x,1
bob,a,5\nbob,b,5\nbob,c,4
cat,x,5\ncat,y,5\ncat,a,4
dan,x,4\ndan,y,4\ndan,007,5
eve,a,2
{KKBOX_USER},{KKBOX_SONG},5\n{KKBOX_USER},c,5
"""
SCENARIO = """data: {path: ratings.csv}
seeding: {strategies: [random, collaborative, popularity]}
"""


class Server:
    """`recspread serve` on a free loopback port, and a client for it."""

    def __init__(self, process, folder):
        self.process, self.folder, self.said = process, folder, ""
        while not (found := re.search(r"^Serving .* at (http://\S+)", self.said, re.MULTILINE)):
            line = process.stdout.readline()
            assert line, self.said
            self.said += line
        self.url = httpx.URL(found[1])
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def top(self, user, n=10):
        path = f"/users/{quote(user, safe='')}/recommendations"
        return self.client.get(path, params={"n": n}).raise_for_status().json()

    def post(self, user, item, **more):
        return self.client.post("/interactions", json={"user": user, "item": item, **more})

    def posted(self):
        return self.client.get("/health").json()["posted"]


def write_scenario(folder):
    (folder / "ratings.csv").write_text(RATINGS)
    (folder / "shop.yaml").write_text(SCENARIO)
    return folder


@contextmanager
def serving(folder, *options, program=("-m", "recspread")):
    with subprocess.Popen(
        [sys.executable, *program, "serve", "shop.yaml", "--port", "0", *options],
        cwd=folder,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            server = Server(process, folder)
            with server.client:
                yield server
        finally:
            process.kill()


@pytest.fixture
def folder(tmp_path):
    return write_scenario(tmp_path)


@pytest.fixture
def start(folder):
    with ExitStack() as stack:
        yield lambda *options, **how: stack.enter_context(serving(folder, *options, **how))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared, so tests post only for users of their own."""
    with serving(write_scenario(tmp_path_factory.mktemp("shop"))) as server:
        yield server
