"""Sensor placement, against answers worked out directly and by trying every choice."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from recspread.studies.cascades.statistics.placing_sensors import detection, place_sensors


def test_the_second_sensor_covers_what_the_first_misses_and_a_third_adds_nothing():
    columns = {"cascade": [0, 0, 1, 1, 2, 2], "user": [0, 1, 0, 1, 2, 3]}
    sightings = pd.DataFrame(columns | {"age": [0, 1, 0, 3, 0, 10.0], "size": [2, 2, 5, 5, 3, 3]})
    assert place_sensors(sightings, 3) == [0, 2]
    found = detection(sightings, [9, 1, 3, 0]).fillna(-1).to_numpy().tolist()
    assert found == [[0, 0, -1], [2, 7, 2], [3, 10, 14 / 3], [3, 10, 10 / 3]]


def random_sightings(seed):
    random = np.random.default_rng(seed)
    cascade, user = np.nonzero(random.random((40, 9)) < 0.25)
    return pd.DataFrame({"cascade": cascade, "user": user, "age": random.exponential(1, len(user))})


def time_saved(sightings):
    patience, rows = 1.001 * sightings["age"].max(), sightings.to_numpy().tolist()

    def saved(sensors):
        earliest = {}
        for cascade, user, age in rows:
            if user in sensors:
                earliest[cascade] = min(age, earliest.get(cascade, patience))
        return sum(patience - age for age in earliest.values())

    return saved


def test_each_sensor_is_the_best_addition_and_the_whole_is_near_the_best_of_all():
    ratios = []
    for seed in range(30):
        sightings = random_sightings(seed)
        saved, chosen = time_saved(sightings), place_sensors(sightings, 3)
        for count in range(3):
            best = max(saved([*chosen[:count], user]) for user in range(9))
            assert saved(chosen[: count + 1]) == pytest.approx(best)
        ratios.append(saved(chosen) / max(map(saved, combinations(range(9), 3))))
    assert min(ratios) > 1 - 1 / np.e
    assert np.mean(ratios) > 0.98
