"""Opens the socket, and runs the HTTP server on it."""

import errno
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from recspread.common.errors import InputError
from recspread.serving.guards import RESPONSE_HEADERS, BoundedProtocol, BrowserGuard

BACKLOG = 4096
OPEN_FILES = 65_535


def listen(host: str, port: int) -> socket.socket:
    """Return a listening socket, or raise an `InputError` that names the option to change."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, address = min(found)  # For `localhost`, IPv4.
        listener = socket.create_server(address, family=family, backlog=BACKLOG)
    except (socket.gaierror, UnicodeError):
        raise InputError(f"--host {host!r} is not an address. Try 127.0.0.1.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use. Stop what is using it, or choose another with --port."
            ) from None
        raise InputError(
            f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another --host or --port."
        ) from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_private(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{_bracketed(host)}:{port}"


def _bracketed(host: str) -> str:
    return f"[{host.strip('[]')}]" if ":" in host else host


def allow_many_files() -> None:
    """Raise the limit on open files, usually 1,024 or 256, since each connection is one."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in (OPEN_FILES, hard, 10_240):  # macOS grants less than its hard limit.
            with suppress(ValueError, OSError):
                if 0 <= soft < wanted:
                    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                    return


def run(app: ASGIApp, listener: socket.socket, host: str, announce: Callable[[], None]) -> None:
    """Serve until Ctrl-C or SIGTERM, and then until the requests in hand are answered."""
    names = {_bracketed(name.lower()) for name in ("localhost", host, listener.getsockname()[0])}
    server = uvicorn.Server(
        uvicorn.Config(
            BrowserGuard(app, sorted(names) if is_private(listener) else None),
            loop="asyncio",  # uvloop takes one connection a turn, so under load the rest starve.
            http=BoundedProtocol,
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            headers=list(RESPONSE_HEADERS.items()),
            backlog=BACKLOG,
            timeout_keep_alive=60,
            timeout_graceful_shutdown=5,
        )
    )

    def stop(*_: object) -> None:
        server.should_exit = True

    # Uvicorn raises the signal again once it has stopped, which would end us before the clean-up.
    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    allow_many_files()
    # Out of files, asyncio tries again each second, with a traceback for each place in the backlog.
    logging.getLogger("asyncio").addFilter(lambda log: "out of system resource" not in str(log.msg))
    announce()
    server.run([listener])
