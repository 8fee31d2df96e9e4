"""The versions that a result depends on."""

import platform
from functools import cache
from importlib.metadata import version

from recspread.engine.kernel.jit import KERNEL_VERSION

_PACKAGES = ("recspread", "numpy", "numba", "scipy", "pandas", "igraph", "simpy")


@cache
def versions() -> dict[str, str]:
    packages = {package: version(package) for package in _PACKAGES}
    return {"python": platform.python_version(), **packages, "kernel": KERNEL_VERSION}
