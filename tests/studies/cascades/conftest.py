import pandas as pd
import pytest

import recspread


def _rows(text, columns):
    """A table from "x a 0, x b 1", where a dash is an empty cell."""
    cells = [[None if cell == "-" else cell for cell in row.split()] for row in text.split(",")]
    return pd.DataFrame(cells, columns=columns.split()[: len(cells[0])]).astype({"time": float})


@pytest.fixture(scope="session")
def study():
    """Study adoptions (item, user, time[, source]) and exposures (item, source, user, time)."""

    def cascades(adoptions, exposures=None, **keys):
        if isinstance(adoptions, str):
            adoptions = _rows(adoptions, "item user time source")
        if isinstance(exposures, str):
            exposures = _rows(exposures, "item source user time")
        return recspread.cascades({"log": {"file": adoptions, "exposures": exposures}, **keys})

    return cascades
