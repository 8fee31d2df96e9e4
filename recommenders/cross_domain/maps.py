"""Fits small maps from one space to another."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from recspread.common.arrays import Numbers
from recspread.recommenders.cross_domain.mapping import Map

Loss = Callable[[Numbers], tuple[float, Numbers]]
"""From a map's outputs to a loss, and its gradient by them."""

_MOST_STEPS = 60


def spread(vectors: Numbers) -> float:
    """Return the vectors' typical deviation. Dividing by it frees a penalty from their scale."""
    return float(np.sqrt(vectors.var(axis=0).mean())) or 1.0


def standardiser(sample: Numbers) -> Map:
    centre, scale = sample.mean(axis=0), spread(sample)
    return lambda vectors: (vectors - centre) / scale


def linear_map(inputs: Numbers, goals: Numbers, penalty: float) -> Map:
    """Fit a map by ridge regression, with an intercept."""
    standard = standardiser(inputs)
    known = standard(inputs)
    matrix = np.linalg.solve(known.T @ known + penalty * np.eye(known.shape[1]), known.T @ goals)
    return lambda vectors: standard(vectors) @ matrix + goals.mean(axis=0)


def squared_distance(goals: Numbers) -> Loss:
    return lambda outputs: (float(np.square(outputs - goals).sum()), 2.0 * (outputs - goals))


def tanh_map(
    inputs: Numbers, goals: Numbers, loss: Loss, penalty: float, rng: np.random.Generator
) -> Map:
    """Fit one tanh layer, twice as wide as the vectors, and a linear one, by L-BFGS.

    ``goals`` give the outputs their centre and scale. Only ``loss`` says what they should be.
    """
    size, standard = inputs.shape[1], standardiser(inputs[: len(goals)])
    centre, scale = goals.mean(axis=0), spread(goals)

    def extended(vectors: Numbers) -> Numbers:
        return np.column_stack([standard(vectors), np.ones(len(vectors))])

    def layers(flat: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        first, second, offset = np.split(flat, [2 * size * (size + 1), -size])
        return first.reshape(size + 1, -1), second.reshape(-1, size), offset

    def forward(flat: Numbers, rows: Numbers) -> tuple[Numbers, Numbers]:
        first, second, offset = layers(flat)
        hidden = np.tanh(rows @ first)
        return hidden, centre + scale * (hidden @ second + offset)

    def objective(flat: Numbers, rows: Numbers) -> tuple[float, Numbers]:
        hidden, outputs = forward(flat, rows)
        value, by_output = loss(outputs)
        by_output = by_output / scale
        by_hidden = (by_output @ layers(flat)[1].T) * (1.0 - hidden**2)
        parts = rows.T @ by_hidden, hidden.T @ by_output, by_output.sum(axis=0)
        gradient = np.concatenate([part.ravel() for part in parts])
        return value / scale**2 + penalty * float(flat @ flat), gradient + 2.0 * penalty * flat

    start = rng.normal(scale=0.3 / np.sqrt(size), size=size * (4 * size + 3))
    options = {"maxiter": _MOST_STEPS}
    best = minimize(objective, start, (extended(inputs),), "L-BFGS-B", jac=True, options=options).x
    return lambda vectors: forward(best, extended(vectors))[1]


class Adam:
    """Takes Kingma and Ba's steps on one array, which it changes in place."""

    def __init__(self, values: Numbers) -> None:
        self.values, self._steps = values, 0
        self._mean, self._square = np.zeros_like(values), np.zeros_like(values)

    def step(self, gradient: Numbers, rate: float) -> None:
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.001 * (gradient**2 - self._square)
        rate *= (1.0 - 0.999**self._steps) ** 0.5 / (1.0 - 0.9**self._steps)
        self.values -= rate * self._mean / (np.sqrt(self._square) + 1e-8)
