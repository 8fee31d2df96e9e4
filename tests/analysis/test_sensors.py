"""Sensor placement, against hand-computed and exhaustive answers."""

from itertools import combinations

import numpy as np
import pytest

from recspread.analysis.sensors import detection, head_starts, place_sensors, sensor_table


def test_the_second_sensor_covers_what_the_first_misses():
    cascade, user = np.array([0, 0, 1, 1, 2, 2]), np.array([0, 1, 0, 1, 2, 3])
    leads, patience = head_starts(cascade, user, np.array([0, 1, 0, 1, 0, 10.0]), 4)
    assert place_sensors(leads, 3) == [0, 2]
    found = detection(leads, [0, 2], patience)
    assert found.to_numpy().ravel() == pytest.approx([2 / 3, patience / 3, 1, 0])


def test_the_choice_is_near_the_best_of_all():
    rng = np.random.default_rng(0)
    cascade, user = np.nonzero(rng.random((60, 10)) < 0.2)
    leads, _ = head_starts(cascade, user, rng.exponential(size=len(user)), 10)
    gains = {s: leads.toarray()[list(s)].max(axis=0).sum() for s in combinations(range(10), 3)}
    assert gains[tuple(sorted(place_sensors(leads, 3)))] >= 0.97 * max(gains.values())


def test_sensors_are_judged_on_cascades_they_were_not_chosen_on():
    leads, patience = head_starts(np.arange(6), np.arange(6), np.zeros(6), 6)
    table = sensor_table(leads, patience, np.arange(6), 2)
    assert table["noticed"].tolist() == [0, 0]
    assert table["degree_noticed"].tolist() == pytest.approx([1 / 3, 1 / 3])
