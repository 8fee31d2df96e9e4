"""Every method meets the recommender contract. The networks train briefly, to save time."""

import pytest

from recspread.recommenders.contract import RecommenderContract

from support.domains import method

BRIEF = {"factors": 8, "epochs": 3, "batches": 10}
OPTIONS = {
    "emcdr": {"factors": 8},
    "sscdr": {"factors": 8, "epochs": 30},
    "tmcdr": {"factors": 8, "tasks": 20},
    "cmf": {"factors": 8},
    "cst": {"factors": 8},
    "kerkt": {"factors": 8},
    "ppgn": BRIEF | {"epochs": 6, "hops": 2},
} | dict.fromkeys(["conet", "shared_dnn", "cdl", "dmf_cdr"], BRIEF)
METHODS = [
    pytest.param(name, marks=[pytest.mark.slow] * ("batches" in options))
    for name, options in OPTIONS.items()
]


class TestSourceBias(RecommenderContract):
    personalises = False

    def make(self):
        return method("source_bias")


class TestMethods(RecommenderContract):
    @pytest.fixture(autouse=True, params=METHODS)
    def _name(self, request):
        self.name = request.param

    def make(self):
        return method(self.name, **OPTIONS[self.name])
