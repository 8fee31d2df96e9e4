"""What the counting recommenders give on logs small enough to work out."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import recspread
from recspread import Interactions
from recspread.recommenders import threads
from recspread.recommenders.catalogue import class_named
from recspread.recommenders.collaborative import Collaborative
from recspread.recommenders.content import Content
from recspread.recommenders.planted import planted_tastes
from recspread.recommenders.popularity import Mainstream, Popularity
from recspread.runs.seeding.building import recommender_of
from recspread.scenarios.schema.seeding import Strategy

from support import edges, generated, platform


def log(matrix, features=None, users=None, items=None):
    matrix = sparse.csr_array(matrix, dtype=float)
    features = sparse.eye_array(matrix.shape[1]) if features is None else features
    attributes = (
        pd.DataFrame(columns, index=pd.RangeIndex(size).astype("str"))
        for columns, size in zip((users, items), matrix.shape, strict=True)
    )
    return Interactions(matrix, sparse.csr_array(features, dtype=float), *attributes)


def random_log(seed, users=60, items=25, each=4):
    """User 0 has no item, and item 0 has neither users nor features."""
    rng = np.random.default_rng(seed)

    def marks(rows, columns):
        cells = np.arange(1, rows).repeat(each), rng.integers(1, columns, (rows - 1) * each)
        return sparse.csr_array((np.ones(len(cells[0])), cells), (rows, columns)).sign()

    cities, genres = (rng.choice(["x", "y", None], size) for size in (users, items))
    return log(marks(users, items), marks(items, items // 2), {"city": cities}, {"genre": genres})


def scores(recommender, data):
    """Items by users."""
    recommender.fit(data)
    return np.array([recommender.score(item) for item in range(len(data.items))])


@pytest.mark.parametrize("kind", [Popularity, Mainstream, Collaborative, Content])
class TestCountingModels:
    @pytest.mark.parametrize("users", [0, 3])
    def test_an_empty_log_gives_no_preference(self, kind, users):
        assert_array_equal(scores(kind(), log(np.zeros((users, 2)))), np.zeros((2, users)))

    def test_the_order_of_users_and_items_does_not_matter(self, kind):
        data = random_log(1)
        turned = Interactions(
            data.matrix[::-1, ::-1],
            data.features[::-1],
            data.user_attributes[::-1],
            data.item_attributes[::-1],
        )
        assert_allclose(scores(kind(), turned)[::-1, ::-1], scores(kind(), data))

    def test_memory_follows_the_interactions(self, kind):
        data, recommender = random_log(1, users=20_000, items=10_000), kind()
        tracemalloc.start()
        try:
            recommender.fit(data)
            recommender.score(1)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert peak < 20e6  # a dense table of items by items takes 800 MB


# The items have 3, 2 and 1 users. Item 0's cosine is 2/√6 with item 1, and 1/√3 with item 2.
SMALL = log([[1, 1, 0], [1, 1, 0], [1, 0, 1], [0, 0, 0]])


def test_popularity_counts_adopters_and_mainstream_sums_the_counts():
    assert_array_equal(scores(Popularity(), SMALL), [[3] * 4, [2] * 4, [1] * 4])
    assert_array_equal(scores(Mainstream(), SMALL), [[5, 5, 4, 0]] * 3)


def test_collaborative_sums_the_cosines_of_the_nearest_other_items():
    near, far = 2 / 6**0.5, 1 / 3**0.5
    assert_allclose(
        scores(Collaborative(group_weight=0), SMALL),
        [[near, near, far, 0], [near, near, near, 0], [far, far, far, 0]],
    )
    assert_allclose(
        scores(Collaborative(group_weight=0, neighbours=1), SMALL)[0], [near, near, 0, 0]
    )


def test_content_is_the_cosine_of_tf_idf_vectors():
    data = log([[1, 0, 0], [0, 0, 1], [0, 1, 1], [0, 0, 0]], [[1, 0, 0], [1, 3, 0], [0, 0, 1]])
    common, rare = np.log(2) * (1 + np.log(4 / 3)), np.log(4) * (1 + np.log(4 / 2))
    cosine = common / np.hypot(common, rare)
    assert_allclose(scores(Content(), data)[0], [1, 0, cosine / 2**0.5, 0])


# Oslo has items 0 and 1, and Rome 2 and 3. The last three users are cold.
CITIES = log(
    [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], *np.zeros((3, 4))],
    users={"city": ["Oslo", "Oslo", "Rome", "Oslo", "Rome", None]},
)


def test_a_cold_user_gets_the_taste_of_their_group_or_else_of_everyone():
    """The paper's equation 1. Of Oslo's items a half are like item 0, and of all a third."""
    assert_allclose(scores(Collaborative(), CITIES)[0, 3:], [5 / 2, 0, 5 / 3], atol=1e-5)
    assert_allclose(scores(Collaborative(groups=[]), CITIES)[0, 3:], [5 / 3] * 3)
    assert_array_equal(
        scores(Collaborative(groups="city"), CITIES), scores(Collaborative(), CITIES)
    )


@pytest.mark.parametrize(("history", "favourite"), [(1, 0), (9, 10)])
def test_a_longer_history_outweighs_the_group(history, favourite):
    matrix = np.kron(np.eye(2), np.ones((50, 10)))
    matrix[0] = np.isin(np.arange(20), 19 - np.arange(history))  # lives in Oslo, listens like Rome
    data = log(matrix, users={"city": np.repeat(["Oslo", "Rome"], 50)})
    assert scores(Collaborative(), data)[:11, 0].argmax() // 10 * 10 == favourite


def test_an_item_attribute_groups_users_by_what_they_have():
    # Nobody else has the last two users' items, so only the genre connects them with item 0.
    matrix = [[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    data = log(matrix, items={"genre": ["jazz", "jazz", "jazz", "folk"]})
    assert_allclose(scores(Collaborative(), data)[0, 1:], [5 / 3, 0], atol=1e-5)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="no user or item attribute 'town'"):
        Collaborative(groups=["town"]).fit(CITIES)
    with pytest.raises(ValueError, match="neighbours"):
        Collaborative(neighbours=0)
    with pytest.raises(ValueError, match="no item features"):
        Content().fit(replace(SMALL, features=sparse.csr_array((3, 0))))
    with pytest.raises(KeyError, match="unheard of"):
        SMALL.column("unheard of")


def test_a_users_own_class_needs_no_base_class():
    class LastIds:
        uses_interactions = False

        def fit(self, data):
            self.ids = data.users

        def score(self, item):
            return [int(user) for user in self.ids]

    seeding = {"strategies": [LastIds(), "random"], "budget": 2, "history": "inert"}
    table = pd.DataFrame({"user": range(50), "item": ["hit"] * 30 + ["other"] * 20})
    result = recspread.run(platform(data=table, items=["hit"], seeding=seeding))
    assert set(result.seeds.query("strategy == 'LastIds'")["user"]) == {"48", "49"}


def test_options_may_be_written_as_other_keys_are():
    def built(kind, **options):
        return recommender_of(Strategy(kind=kind, options=options))

    assert built("cluster", half_life="2 weeks").half_life == 14
    assert built("hybrid", weight="25%").weight == 0.25


@pytest.mark.parametrize("name", ["user_knn", "mf", "collaborative"])
def test_a_fit_on_several_threads_gives_the_same_scores(name, monkeypatch):
    monkeypatch.setattr(threads, "FEWEST_ROWS", 5)
    data, tables = planted_tastes(), []
    for count in 1, 3:
        with threads.using_threads(count):
            (recommender := class_named(name)()).fit(data)
            tables.append(recommender.scores(*map(np.arange, data.matrix.shape)))
    np.testing.assert_array_equal(*tables)


def test_user_knn_refuses_at_once_what_it_could_not_finish():
    everyone = pd.DataFrame({"user": range(320_000), "item": "hit"})
    keys = generated(data=everyone, items=["hit"], network=edges("0-1"))
    seeding = {"strategies": "user_knn", "budget": 1, "affinity": "uniform"}
    with (
        pytest.warns(UserWarning, match="share only"),
        pytest.raises(recspread.InputError, match="limit is 1e"),
    ):
        recspread.run(keys | {"seeding": seeding})
