"""Names the usual kinds of array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Positions = NDArray[np.integer[Any]]
Users = NDArray[np.int32]
"""Positions in a network's users."""
