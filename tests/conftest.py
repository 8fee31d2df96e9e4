from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def seeded_simulations(monkeypatch):
    """A `Simulation` without a seed has new luck, which no test should."""
    monkeypatch.setattr(
        "recspread.engine.simulation.secrets", SimpleNamespace(randbits=lambda bits: 0)
    )
