"""Exact answers for tiny networks, written from the model's definition and sharing no code with it.

A state is a tuple. To sample a tiny network cheaply, many copies of it are run side by side.
"""

import itertools
import math
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp
from scipy.sparse.linalg import expm_multiply

import recspread

from support import EFFORT

EDGES = pd.DataFrame(
    [(0, 1, 1.0), (0, 2, 0.4), (1, 2, 1.5), (3, 1, 0.7), (2, 3, 2.0)],
    columns=["source", "target", "weight"],
)
COPIES = 60_000 * EFFORT
PLANTED = 1 + 0.05 / EFFORT**0.5
"""A factor on a rate that a comparison must notice."""
Z_LIMIT = 4.0


def changed(state, at, value):
    return (*state[:at], value, *state[at + 1 :])


def master_equation(start, moves, end, breaks=(), begin=0.0):
    """The distribution at ``end``, where ``moves(state, time)`` yields (rate, next state)."""
    states, index = list(start), {state: at for at, state in enumerate(start)}
    for state in states:
        for _, after in moves(state, begin):
            if index.setdefault(after, len(states)) == len(states):
                states.append(after)

    def generator(time):
        matrix = np.zeros((len(states), len(states)))
        for at, state in enumerate(states):
            for rate, after in moves(state, time):
                matrix[at, at] -= rate
                matrix[index[after], at] += rate
        return matrix

    def evolve(probabilities, low, high):
        if np.array_equal(first := generator(low + 1e-9), generator(high - 1e-9)):
            return expm_multiply(first * (high - low), probabilities)

        def slope(time, now):
            return generator(np.clip(time, low + 1e-9, high - 1e-9)) @ now

        return solve_ivp(slope, (low, high), probabilities, rtol=1e-6, atol=1e-9).y[:, -1]

    probabilities = np.array([start.get(state, 0.0) for state in states])
    for low, high in itertools.pairwise([begin, *breaks, end]):
        probabilities = evolve(probabilities, low, high)
    return dict(zip(states, probabilities, strict=True))


def markov_chain(start, outcomes, steps):
    """The distribution after ``steps``, where ``outcomes(state, step, user)`` is independent for
    each user and maps their next state to its probability."""
    distribution = start
    for step in range(steps):
        following = defaultdict(float)
        for state, probability in distribution.items():
            options = [outcomes(state, step, user).items() for user in range(len(state))]
            for combination in itertools.product(*options):
                after, chances = zip(*combination, strict=True)
                following[after] += probability * math.prod(chances)
        distribution = following
    return distribution


def copies_of(users, copies=COPIES):
    """The ids of these users in every copy."""
    return np.add.outer(np.arange(copies) * 10, users).ravel()


def side_by_side(table, directed=False, copies=COPIES):
    """Disjoint copies of a network whose users are numbered below 10."""
    many = table.loc[np.tile(table.index, copies)].reset_index(drop=True)
    ends = {end: copies_of(table[end].to_numpy(), copies) for end in ("source", "target")}
    return recspread.Network.of(many.assign(**ends), directed=directed)


def per_copy(values):
    return pd.Series(np.tile(values, COPIES), index=copies_of(np.arange(len(values))))


def sampled_states(simulation, users, items=("item",)):
    """How often each joint state occurs among the copies, items side by side."""
    names = simulation.contagion.scheme.states
    grid = np.zeros((COPIES, len(items), users), int)
    for group, log in simulation.logs():
        item, position = np.divmod(log.node, log.stride)
        copy, user = np.divmod(simulation.network.users.astype(int).to_numpy()[position], 10)
        grid[copy, np.array([items.index(one.id) for one in group])[item], user] = log.state
    rows = Counter(map(tuple, grid.reshape(COPIES, -1).tolist()))
    return {tuple(names[at] for at in row): count for row, count in rows.items()}


def largest_z(counts, exact):
    """The worst deviation, in standard errors, over joint states, single users and totals."""
    assert all(exact.get(state, 0) > 0 for state in counts), "an impossible state occurred"
    states = list(exact)
    probability = np.array([exact[state] for state in states])
    frequency = np.array([counts.get(state, 0) / COPIES for state in states])
    letters = np.array([state[: len(next(iter(counts)))] for state in states])
    marks = np.concatenate([(letters == name).T for name in np.unique(letters)])
    totals = [(letters == name).sum(axis=1) for name in np.unique(letters)]
    statistics = np.vstack([np.eye(len(states))[probability > 0.002], marks, totals])
    variance = statistics**2 @ probability - (statistics @ probability) ** 2
    gaps = np.abs(statistics @ (frequency - probability))
    return (gaps / np.sqrt(np.maximum(variance, 1e-6) / COPIES)).max()
