"""Colours stay apart for colour-blind readers."""

import numpy as np
import pytest
from matplotlib.colors import to_rgba_array
from scipy.spatial.distance import pdist

from recspread.analysis.figures.palette import GROUPS, STRATEGIES, state_colours

# On linear RGB, after Machado, Oliveira and Fernandes (2009), to two places.
VISIONS = {
    "protanopia": [[0.15, 1.05, -0.20], [0.11, 0.79, 0.10], [0.00, -0.05, 1.05]],
    "deuteranopia": [[0.37, 0.86, -0.23], [0.28, 0.67, 0.05], [-0.01, 0.04, 0.97]],
    "tritanopia": [[1.26, -0.08, -0.18], [-0.08, 0.93, 0.15], [0.00, 0.69, 0.30]],
}
TO_XYZ = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("colours", [STRATEGIES, GROUPS, [*state_colours("SEIRZ").values()]])
def test_no_two_colours_are_close_in_cielab(colours, vision):
    linear = ((to_rgba_array(colours)[:, :3] + 0.055) / 1.055) ** 2.4
    x, y, z = np.cbrt(TO_XYZ @ (VISIONS[vision] @ linear.T).clip(0, 1))
    assert pdist(np.c_[116 * y, 500 * (x - y), 200 * (y - z)]).min() > 12
