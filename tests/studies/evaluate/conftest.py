import numpy as np
import pandas as pd
import pytest

import recspread


@pytest.fixture(scope="session")
def log():
    """Two camps of users, who each meet mostly their own items and rate them higher."""
    random = np.random.default_rng(3)
    users, items = np.indices((120, 60)).reshape(2, -1)
    is_own = users % 2 == items % 2
    rows = pd.DataFrame({"user": users, "item": items})
    rows["rating"] = 1 + 2 * is_own + random.integers(0, 3, len(rows))
    rows["time"] = random.integers(0, 40, len(rows))
    return rows[random.random(len(rows)) < np.where(is_own, 0.6, 0.1)].reset_index(drop=True)


@pytest.fixture(scope="session")
def evaluate(log):
    def evaluate(*strategies, data=None, seed=0, **settings):
        return recspread.evaluate(
            {
                "seed": seed,
                "data": {"path": log} | (data or {}),
                "seeding": {"strategies": list(strategies)},
                "evaluation": {"neighbours": [], "lengths": []} | settings,
            }
        )

    return evaluate
