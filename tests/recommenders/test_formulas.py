"""Each model against its formula, written out with dense tables."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from recspread.recommenders import ease
from recspread.recommenders.als import Als
from recspread.recommenders.bias import Bias
from recspread.recommenders.clusters import Cluster, user_clusters
from recspread.recommenders.hybrid import Hybrid
from recspread.recommenders.mf import Factorisation
from recspread.recommenders.neighbours import nearest_users
from recspread.recommenders.preparation import without_outliers
from recspread.recommenders.user_knn import UserKnn

USERS, ITEMS = np.arange(150), np.arange(60)
PAIRS = np.indices((150, 60)).reshape(2, -1)


def fitted(recommender, data):
    recommender.fit(data)
    return recommender


def rated(data, ratings):
    return replace(data, pairs=data.pairs.assign(rating=ratings))


def test_biases_are_the_ridge_solution(tastes):
    log = tastes.pairs
    design = np.hstack([np.eye(150)[log["user"]], np.eye(60)[log["item"]]])
    centred = log["rating"] - log["rating"].mean()
    expected = np.linalg.solve(design.T @ design + 5 * np.eye(210), design.T @ centred)
    bias = fitted(Bias(), tastes)
    assert_allclose([*bias.user_bias, *bias.item_bias], expected, atol=2e-3)


def alike(x, y, kind):
    """Of two users' ratings, which are NaN where there are none."""
    shared = ~np.isnan(x + y)
    if kind == "pearson":
        return np.corrcoef(x[shared], y[shared])[0, 1] if shared.sum() > 1 else 0.0
    if kind == "adjusted_cosine":
        x, y = x - np.nanmean(x), y - np.nanmean(y)
    return x[shared] @ y[shared] / np.sqrt(np.nansum(x**2) * np.nansum(y**2))


@pytest.mark.parametrize("normalise", ["mean", "z_score"])
@pytest.mark.parametrize("kind", ["cosine", "pearson", "adjusted_cosine"])
def test_user_knn_adds_the_deviations_of_the_nearest_raters(tastes, kind, normalise):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(PAIRS.T, columns=["user", "item"]).sample(frac=0.5, random_state=0)
    data = tastes.adding(rows)
    data = rated(data, rng.uniform(1, 5, len(data.pairs)))
    table = data.pairs.pivot(index="user", columns="item", values="rating").to_numpy()
    means = np.nanmean(table, axis=1)
    squares, counts = (table - means[:, None]) ** 2, (table > 0).sum(axis=1)
    spreads = np.sqrt((np.nansum(squares, axis=1) + np.nanmean(squares)) / (counts + 1))
    spreads = spreads if normalise == "z_score" else np.ones(150)
    users, items, expected = rng.integers(150, size=12), rng.integers(60, size=12), []
    for user, item in zip(users, items, strict=True):
        raters = np.flatnonzero((table[:, item] > 0) & (user != USERS))
        weights = np.array([alike(table[user], table[other], kind) for other in raters]).clip(0)
        weights[np.argsort(-weights)[7:]] = 0
        deviations = (table[raters, item] - means[raters]) / spreads[raters]
        expected.append(means[user] + spreads[user] * weights @ deviations / weights.sum())
    model = fitted(UserKnn(neighbours=7, similarity=kind, normalise=normalise), data)
    assert_allclose(model.predict(users, items), expected)


def cosines(data):
    adopted = data.matrix.toarray()
    units = adopted / np.sqrt(adopted.sum(axis=1, keepdims=True)).clip(1)
    return units @ units.T * (1 - np.eye(len(units)))


def test_user_knn_scores_are_the_neighbours_weighted_liking(tastes):
    ratings = tastes.ratings.toarray()
    blanks = np.where(ratings > 0, ratings, np.nan)
    weights = cosines(tastes)[0] * [
        *((1 + alike(blanks[0], y, "cosine")) / 2 for y in blanks[:-1]),
        0,
    ]
    expected = (weights @ ratings + 0.1 * ratings.mean(axis=0)) / (weights.sum() + 0.1) / 5
    model = fitted(UserKnn(neighbours=200, similarity="cosine"), tastes)
    assert_allclose(
        model.scores(np.array([0, 149]), ITEMS), [expected, ratings.mean(axis=0) / 5], 1e-5
    )


def test_equally_near_users_are_taken_from_the_next_on(tastes):
    table, expected = cosines(tastes).round(12), set()
    for user in range(0, 149, 2):
        order = np.lexsort(((USERS - user) % 150, -table[user]))[:3]
        expected |= {(user, other) for other in order if table[user, other] > 0}
    assert set(map(tuple, nearest_users(tastes, 3, USERS[::2]))) == expected


@pytest.mark.parametrize("cells", [0, 10**6])
@pytest.mark.parametrize("predictors", [20, 100])
def test_ease_regresses_each_item_on_the_other_predictors(tastes, monkeypatch, predictors, cells):
    monkeypatch.setattr(ease, "MOST_CELLS", cells)
    adopted, top = tastes.matrix.toarray(), np.argsort(-tastes.popularity, kind="stable")
    found = fitted(ease.Ease(penalty=9, predictors=predictors), tastes).scores(USERS, ITEMS[::-1])
    for item in ITEMS:
        others = adopted[:, np.setdiff1d(top[:predictors], item)]
        normal = others.T @ others + 9 * np.eye(others.shape[1])
        expected = others @ np.linalg.solve(normal, others.T @ adopted[:, item])
        assert_allclose(found[:, 59 - item], expected, atol=1e-5)


@pytest.mark.parametrize("kind", [Als, Factorisation])
def test_equal_weights_give_the_shrunk_singular_values(tastes, kind):
    """So ours and implicit's minimise the same loss, and an update keeps to it."""
    data = replace(tastes, pairs=None)
    left, values, right = np.linalg.svd(data.matrix.toarray())
    expected = (left[:, :3] * (values[:3] - 2) @ right[:3])[:149]
    model = fitted(kind(factors=3, penalty=2, confidence=1, iterations=60), data)
    for _ in range(2):
        assert_allclose(model.scores(USERS[:149], ITEMS), expected, atol=2e-3)
        model.update(data, USERS, USERS % 60)


@pytest.mark.parametrize("kind", [UserKnn, Factorisation, Hybrid])
def test_held_out_ratings_are_predicted_far_better_than_by_biases(tastes, kind):
    known = tastes.keeping(lambda users, items: (users + 2 * items) % 5 > 0)
    users, items, _, ratings, _ = tastes.pairs.query("(user + 2 * item) % 5 == 0").T.to_numpy(float)
    pairs = users.astype(int), items.astype(int)
    own, floor = (np.abs(fitted(k(), known).predict(*pairs) - ratings).mean() for k in (kind, Bias))
    assert own < 0.7 * floor


def test_the_hybrid_trusts_neighbours_as_the_evidence_grows(tastes):
    hybrid = fitted(Hybrid(weight=0.8, evidence=7), tastes)
    near, factored = fitted(UserKnn(), tastes), fitted(Factorisation(), tastes)
    user, item = ((tastes.ratings > 0).sum(axis=axis) for axis in (1, 0))
    share = 0.8 * np.outer(user / (user + 7), item / (item + 7))
    for ask in lambda m: m.scores(USERS, ITEMS), lambda m: m.predict(*PAIRS).reshape(150, 60):
        assert_allclose(ask(hybrid), share * ask(near) + (1 - share) * ask(factored), atol=1e-6)


def test_an_outlier_is_judged_against_its_user_and_item(tastes):
    ratings = np.where(tastes.pairs["user"] % 2, 4.0, 2.0)
    ratings[0] = 4.0  # usual in the log, but not for this user
    kept = without_outliers(rated(tastes, ratings), 4)
    assert_array_equal(kept.pairs.index, tastes.pairs.index[1:])


def test_clusters_find_the_planted_tastes_and_are_numbered_by_size(tastes):
    sizes = np.array([20, 50, 35])
    data = tastes.keeping(lambda users, items: users // 3 < sizes[users % 3])
    expected = np.where(data.activity > 0, np.array([2, 0, 1])[USERS % 3], -1)
    assert_array_equal(user_clusters(data, count=3), expected)


def test_with_a_half_life_a_user_follows_their_recent_taste(tastes):
    old = pd.DataFrame({"user": 149, "item": ITEMS[0::3], "time": 0.0})
    data = tastes.adding(old).adding(pd.DataFrame({"user": 149, "item": [1, 4, 7], "time": 100.0}))
    for half_life, like in (None, 0), (20, 1):
        labels = user_clusters(data, count=3, half_life=half_life)
        assert labels[149] == np.median(labels[like::3]) != np.median(labels[1 - like :: 3])


def test_a_cluster_scores_by_decayed_adoptions_per_member(tastes):
    model, log = fitted(Cluster(count=3, half_life=30), tastes), tastes.pairs.query("adopted")
    weights = np.zeros((150, 60))
    weights[log["user"], log["item"]] = 0.5 ** ((log["time"].max() - log["time"]) / 30)
    groups = model.labels == model.labels[0], model.labels >= 0
    expected = [weights[group].mean(axis=0) for group in groups]
    assert_allclose(model.scores(np.array([0, 149]), ITEMS), expected, 1e-6)


def test_few_distinct_users_give_fewer_clusters(tastes):
    empty = tastes.keeping(lambda users, items: users < 0)
    data = empty.adding(pd.DataFrame({"user": [0, 1, 2], "item": [5, 9, 9]}))
    assert_array_equal(user_clusters(data)[:4], [1, 0, 0, -1])


def test_a_half_life_needs_times(tastes):
    with pytest.raises(ValueError, match="half_life needs times"):
        user_clusters(replace(tastes, pairs=None), half_life=7)
