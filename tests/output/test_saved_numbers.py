"""A loaded result has the very numbers that were computed."""

import numpy as np
import pandas as pd
import pytest

from recspread.output.folder.tables import read_csv, write_table


@pytest.mark.filterwarnings("error")
def test_every_float_comes_back_to_the_last_bit(tmp_path):
    rng = np.random.default_rng(1)
    values = rng.random(5000) * 10.0 ** rng.integers(-30, 30, 5000)
    table = pd.DataFrame({"mean": [*values, np.nan, np.inf, -np.inf, 5e-324], "se": np.nan})
    write_table(table, tmp_path / "table.csv")
    with (tmp_path / "table.csv").open("rb") as stream:
        loaded = read_csv(stream, dict.fromkeys(table, "float64"))
    pd.testing.assert_frame_equal(loaded, table, check_exact=True)
