"""A run lets go of its large buffers without waiting for the garbage collector."""

import gc

import recspread
from recspread.engine.kernel.state import KernelState


def kernels():
    return sum(type(thing) is KernelState for thing in gc.get_objects())


def test_no_kernel_outlives_its_job():
    scenario = {
        "network": {"generator": "complete", "users": 50},
        "model": {"beta0": 0.01},
        "seeding": {"strategies": "random", "budget": 2},
        "time": {"horizon": 5},
    }
    recspread.run(scenario)
    gc.collect()
    before = kernels()
    gc.disable()
    try:
        recspread.run(scenario)
        assert kernels() == before
    finally:
        gc.enable()
