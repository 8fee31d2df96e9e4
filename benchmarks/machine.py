"""What a benchmark ran on, and how it prints."""

import os
import platform
import re
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from statistics import median
from time import perf_counter


def describe_machine(*peers: str) -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    packages = ", ".join(f"{name} {version(name)}" for name in ("recspread", "numba", *peers))
    return (
        f"{named[1] if named else platform.processor()}, {os.cpu_count()} cores, "
        f"{platform.system()}, Python {platform.python_version()}, {packages}."
    )


def two_core_ceiling() -> str:
    """Virtual cores often share a physical one, and then nothing can run twice as fast."""
    with ProcessPoolExecutor(2) as pool:
        gains = [2 * _seconds(pool, 1) / _seconds(pool, 2) for _ in range(7)]
    return f"Two independent Python processes do {median(gains):.2f}× the work of one here."


def _seconds(pool: ProcessPoolExecutor, tasks: int) -> float:
    started = perf_counter()
    list(pool.map(sum, [range(20_000_000)] * tasks))
    return perf_counter() - started


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)
