"""What the tests of cross-domain recommenders share."""

import numpy as np
import pytest

from recspread.recommenders.catalogue import class_named

PLAIN = ["emcdr", "sscdr", "tmcdr", "cmf", "cst", "kerkt"]
DEEP = ["conet", "ppgn", "shared_dnn", "cdl", "dmf_cdr"]


def method(name, **options):
    if name in DEEP:
        pytest.importorskip("torch")
    return class_named(name)(**options)


def fitted(name, data, **options):
    recommender = method(name, **options)
    recommender.fit(data)
    return recommender


def all_scores(recommender):
    return recommender.scores(*(np.arange(size) for size in recommender.data.matrix.shape))
