"""Every recommender keeps the contract, and the contract catches those that do not."""

import numpy as np
import pytest

from recspread.recommenders import catalogue
from recspread.recommenders.contract import RecommenderContract
from recspread.recommenders.planted import planted_tastes
from recspread.recommenders.popularity import Mainstream

KINDS = {
    "popularity": ("popularity", {}),
    "collaborative": ("collaborative", {}),
    "content": ("content", {}),
    "bias": ("bias", {}),
    "user_knn": ("user_knn", {}),
    "user_knn pearson": ("user_knn", {"similarity": "pearson", "outliers": 2}),
    "mf": ("mf", {}),
    "hybrid": ("hybrid", {}),
    "als": ("als", {}),
    "ease": ("ease", {}),
    "ease restricted": ("ease", {"predictors": 30}),
    "cluster": ("cluster", {}),
}


class TestBuiltIn(RecommenderContract):
    @pytest.fixture(autouse=True, params=KINDS)
    def _kind(self, request):
        self.name, self.options = KINDS[request.param]
        self.personalises = self.name not in {"popularity", "bias"}

    def make(self):
        return catalogue.class_named(self.name)(**self.options)


class TestMainstream(RecommenderContract):
    personalises = False

    def make(self):
        return Mainstream()


class Plain:
    """Has only the two methods that are required."""

    def fit(self, data):
        self.table = (data.matrix @ data.by_item @ data.matrix).toarray()

    def score(self, item):
        return list(self.table[:, item])


class TestUsersOwn(RecommenderContract):
    def make(self):
        return Plain()


class DividesByActivity(Plain):
    def fit(self, data):
        super().fit(data)
        self.table[data.activity == 0] = np.nan


class Remembers(Plain):
    fits = 0

    def fit(self, data):
        super().fit(data)
        self.fits += 1
        self.table *= self.fits


class Unseeded(Plain):
    def fit(self, data):
        self.table = np.random.default_rng().random(data.matrix.shape)


class Guesses(Plain):
    def fit(self, data):
        self.table = np.random.default_rng(1).random(data.matrix.shape)


class CentresInPlace(Plain):
    def fit(self, data):
        data.source.ratings.data -= 3
        super().fit(data)


class IgnoresOrder(Plain):
    def scores(self, users, items):
        return self.table[np.ix_(users, np.sort(items))]


class NeverLearns(Plain):
    def update(self, data, users, items):
        pass


class Overshoots(Plain):
    def predict(self, users, items):
        return self.table[users, items]


@pytest.mark.parametrize(
    ("faulty", "test"),
    [
        (DividesByActivity, "cold_users_and_items_get_finite_scores"),
        (DividesByActivity, "an_empty_log_gives_finite_scores"),
        (Remembers, "a_new_fit_forgets_the_last"),
        (Unseeded, "two_threads_get_the_same_scores"),
        (Guesses, "it_finds_hidden_adopters_better_than_chance"),
        (CentresInPlace, "the_data_is_left_unchanged"),
        (IgnoresOrder, "scores_agrees_with_score"),
        (NeverLearns, "an_update_moves_scores_towards_a_new_fit"),
        (Overshoots, "predictions_are_within_the_scale"),
    ],
)
def test_the_contract_catches(faulty, test):
    contract = RecommenderContract()
    contract.make = faulty
    with pytest.raises(AssertionError):
        getattr(contract, f"test_{test}")(planted_tastes())
