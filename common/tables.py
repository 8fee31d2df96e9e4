"""Names the type of a result's tables."""

import pandas as pd

Tables = dict[str, pd.DataFrame]
"""By name."""
