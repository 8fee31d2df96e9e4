"""Makes the simple forecasts that a fitted model has to beat."""

from itertools import product

import numpy as np

from recspread.common.arrays import Numbers

_BASS_LIMITS = np.array([[-8.0, -12.0], [7.0, 15.0]])
"""The logarithms of innovation + imitation, per the item's age, and of their ratio lie in these."""
_BASS_STEPS = 40
_NEIGHBOURS = np.array([*product((0, -1, 1), repeat=2)])


def bass_forecast(ages: Numbers, gains: Numbers, later: Numbers, users: int) -> Numbers:
    """Forecast the further adoptions by each later age, from each item's nearest Bass curve.

    ``gains`` has each item's adoptions since its seeds, at ``ages`` that rise to 1. ``later`` has
    each item's later ages on the same scale.
    """
    forecast, is_known = np.zeros(later.shape), gains[:, -1] > 0
    gains, rows = gains[is_known], np.arange(np.count_nonzero(is_known))

    def misfits(shapes: Numbers) -> tuple[Numbers, Numbers]:
        """Give the squared error at the best market, less a constant, and that market."""
        overlap = (shapes @ gains[..., None])[..., 0] if shapes.ndim > 2 else gains @ shapes.T
        size = np.square(shapes).sum(axis=-1)
        markets = np.clip(overlap / size, gains[:, -1:], np.maximum(users, gains[:, -1:]))
        return markets * (markets * size - 2 * overlap), markets

    grid = np.array([*product(*np.linspace(_BASS_LIMITS[0], _BASS_LIMITS[1], 25).T)])
    best = grid[misfits(_bass(grid, ages))[0].argmin(axis=1)]
    step = np.full((len(best), 1, 1), 0.5)
    for _ in range(_BASS_STEPS):
        tried = (best[:, None] + step * _NEIGHBOURS).clip(*_BASS_LIMITS)
        errors, markets = misfits(_bass(tried, ages))
        choice = errors.argmin(axis=1)
        best, step[choice == 0] = tried[rows, choice], step[choice == 0] / 2
    rise = _bass(best, later[is_known]) - _bass(best, np.ones(1))
    forecast[is_known] = markets[rows, choice, None] * rise
    return forecast


def _bass(logarithms: Numbers, ages: Numbers) -> Numbers:
    speed, ratio = np.exp(logarithms[..., :1]), np.exp(logarithms[..., 1:])
    rest = np.exp(-speed * ages)
    return np.asarray((1 - rest) / (1 + ratio * rest))


def log_linear_forecast(rehearsal: Numbers, counts: Numbers) -> Numbers:
    """Forecast that every item grows by the same factor (Szabo and Huberman, 2010).

    The factors are the geometric means in ``rehearsal``, which is items × times: the same task on a
    smaller scale within what is known, with the cut first. ``counts`` are those at the real cut.
    """
    known = rehearsal[rehearsal[:, 0] > 0]
    growth = np.log(known[:, 1:] / known[:, :1]).sum(axis=0) / max(len(known), 1)
    return np.asarray(counts[:, None] * np.expm1(growth))
