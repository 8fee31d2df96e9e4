"""Tastes carry over where the domains are related, and nothing leaks where they are not."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from recspread.inputs.data import load_data
from recspread.scenarios.schema.sources import DataSource

from support.domains import DEEP, PLAIN, all_scores, fitted

USERS, ITEMS = 2000, 400
COLD = np.arange(USERS) % 3 == 0
IS_HIDDEN = COLD[:, None] | (np.random.default_rng(0).random((USERS, ITEMS)) < 0.2)
OPTIONS = {name: {"epochs": 6, "batches": 25} for name in DEEP}


@cache
def platform(correlation):
    """The target is the same at every correlation."""
    source = {"overlap": 1, "correlation": correlation}
    settings = {"synthetic": {"users": USERS, "items": ITEMS, "views": 50, "source": source}}
    return load_data(DataSource.checked(settings), 3).interactions


def training(correlation):
    return platform(correlation).keeping(lambda users, items: ~IS_HIDDEN[users, items])


def precision(scores):
    """For each user, the share of their top ten unseen items that are hidden adoptions."""
    scores = np.array(scores, float)
    scores[training(1).ratings.tocoo().coords] = -np.inf
    return np.take_along_axis(platform(1).matrix.toarray(), np.argsort(-scores)[:, :10], 1).mean(1)


def standard_errors(gains):
    return gains.mean() / (gains.std(ddof=1) / len(gains) ** 0.5 + 1e-12)


def without_source(data):
    return replace(data, source=data.source.keeping(lambda users, items: users < 0))


@pytest.mark.slow
@pytest.mark.parametrize("name", PLAIN + DEEP)
def test_cold_users_gain_from_related_tastes_and_only_from_those(name):
    related, unrelated, alone = (
        precision(all_scores(fitted(name, data, **OPTIONS.get(name, {}))))
        for data in (training(1), training(0), without_source(training(1)))
    )
    popular = precision(np.tile(training(1).popularity, (USERS, 1)))
    assert standard_errors((related - alone)[COLD]) > 3
    assert standard_errors((related - popular)[COLD]) > 3
    assert standard_errors((unrelated - alone)[COLD]) < 2
    assert standard_errors((unrelated - popular)[COLD]) < 2
    assert standard_errors((related - popular)[~COLD]) > 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["emcdr", "tmcdr", "cmf", "cst", "kerkt"])
def test_cold_users_ratings_gain_on_the_source_bias_in_the_same_way(name):
    rows = platform(1).pairs[COLD[platform(1).pairs["user"]]]

    def errors(name, correlation):
        predicted = fitted(name, training(correlation)).predict(rows["user"], rows["item"])
        return ((predicted - rows["rating"]) ** 2).groupby(rows["user"]).mean()

    assert standard_errors(errors("source_bias", 1) - errors(name, 1)) > 3
    assert standard_errors(errors("source_bias", 0) - errors(name, 0)) < 2
