"""Each NumPy method has the mechanism that defines it, checked against plain dense algebra."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, optimize, sparse

from recspread.recommenders.cross_domain import kernels
from recspread.recommenders.cross_domain.embedding import Space, unit_length
from recspread.recommenders.cross_domain.feedback import Feedback
from recspread.recommenders.cross_domain.kerkt import Kerkt
from recspread.recommenders.cross_domain.metric import hinge
from recspread.recommenders.cross_domain.sscdr import smoothed
from recspread.recommenders.cross_domain.tmcdr import meta_gradient
from recspread.recommenders.planted import planted_tastes

from support.domains import all_scores, fitted, method

EVERYONE = np.arange(150)
COLD, WARM, TARGET_ONLY = EVERYONE[:20], EVERYONE[20:-1], EVERYONE[20:30]
SHARED = np.setdiff1d(WARM, TARGET_ONLY)
WHOLE = planted_tastes()
DATA = replace(
    WHOLE.keeping(lambda users, items: ~np.isin(users, COLD)),
    source=WHOLE.source.keeping(lambda users, items: ~np.isin(users, TARGET_ONLY)),
)
SMALL = {"factors": 4, "penalty": 10}


def rng():
    return np.random.default_rng(0)


def test_a_cold_users_rating_is_the_items_bias_plus_their_generosity_in_the_source():
    generosity, quality = rng().normal(size=150), np.linspace(-1, 1, 60)

    def rated(domain, unit):
        ratings = unit * (generosity[domain.pairs["user"]] + quality[domain.pairs["item"]])
        return replace(domain, pairs=domain.pairs.assign(rating=ratings))

    data = replace(rated(DATA, 1), source=rated(DATA.source, 20))
    predicted = fitted("source_bias", data, damping=0.1).predict(COLD, np.full(20, 30))
    assert_allclose(predicted, generosity[COLD] + quality[30], atol=0.05)


def test_users_whom_a_domain_lacks_do_not_count_against_its_items():
    loss, users = Feedback.of_adoptions(DATA, 3.0, 8.0), rng().normal(size=(150, 4))
    assert_allclose(loss.best_items(users), loss.among(WARM).best_items(users[WARM]))


def test_emcdr_learns_a_curved_map_that_a_matrix_cannot():
    theirs = rng().normal(size=(600, 4))
    ours, errors = np.abs(theirs[:, ::-1]), {}
    for kind in "network", "linear":
        emcdr = method("emcdr", map=kind, map_penalty=0.1)
        carry = emcdr._map(Space(theirs, None), Space(ours, None), np.arange(500), rng())
        errors[kind] = np.square(carry(theirs[500:]) - ours[500:]).mean() / ours.var()
    assert errors["network"] < 0.25 < 0.9 < errors["linear"]


def test_a_mapped_method_gives_cold_users_the_map_and_warm_users_a_weighted_mean():
    emcdr = fitted("emcdr", DATA, source_weight=7, **SMALL)
    own = Feedback.of_adoptions(DATA, 10, emcdr.confidence).best_users(emcdr.space.items)
    share = (DATA.activity / (DATA.activity + 7))[:, None]
    assert_allclose(emcdr.space.users, share * own + (1 - share) * emcdr.mapped)
    assert_allclose(emcdr.mapped[TARGET_ONLY], np.tile(own[WARM].mean(axis=0), (10, 1)))


def test_the_hinges_gradient_is_that_of_its_value():
    start, seen = rng().normal(size=12 * 2), sparse.csr_array(rng().random((5, 7)) < 0.4)

    def at(flat):
        return hinge(Space(*np.split(flat.reshape(12, 2), [5])), seen, 0.5, rng())

    slopes = optimize.approx_fprime(start, lambda flat: at(flat)[0])
    assert_allclose(np.vstack(at(start)[1]).ravel(), slopes, atol=1e-4)


def test_sscdr_scores_by_distance_within_the_unit_ball():
    sscdr = fitted("sscdr", DATA, factors=4)
    users, items = sscdr.space
    assert_allclose(all_scores(sscdr), -np.square(users[:, None] - items).sum(axis=2), atol=1e-9)
    assert np.linalg.norm(items, axis=1).max() == pytest.approx(1, abs=1e-5)


def test_sscdr_maps_source_items_near_the_users_who_have_them():
    # The items lie along axes that no user does, so only their own term can place them.
    taste = np.eye(3)[EVERYONE % 3]
    theirs = Space(np.pad(taste, [(0, 0), (0, 3)]), np.pad(taste[:60], [(0, 0), (3, 0)]))
    ours, sscdr = Space(theirs.users, None), method("sscdr", map_penalty=1, item_weight=0.5)
    sscdr.data = DATA
    mapped = sscdr._map(theirs, ours, SHARED, rng())(theirs.items)
    assert_array_equal(mapped[:, :3].argmax(axis=1), np.arange(60) % 3)
    assert np.sort(mapped[:, :3])[:, -1].min() > 0.4


def test_sscdr_averages_a_user_with_their_neighbourhood_before_the_map():
    seen = sparse.csr_array([[1.0, 1.0], [0.0, 1.0]])
    space = Space(np.array([[3.0], [6.0]]), np.array([[9.0], [0.0]]))
    assert_allclose(smoothed(space, seen, 1).users, [[4], [3]])
    assert_allclose(smoothed(space, seen, 2).users, [[13 / 3], [3]])
    plain, hopped = (fitted("sscdr", DATA, factors=4, epochs=20, hops=hops) for hops in (0, 1))
    assert np.abs(plain.mapped - hopped.mapped)[COLD].mean() > 0.01


def test_tmcdr_differentiates_through_its_inner_step():
    (a, b), start = rng().normal(size=(2, 9, 4)), np.ones(4)

    def gradient(rows):
        return lambda layer: rows.T @ (rows @ layer - 1)

    def loss_after_a_step(layer):
        return np.square(b @ (layer - 0.05 * gradient(a)(layer)) - 1).sum() / 2

    found = meta_gradient(start, gradient(a), gradient(b), 0.05)
    assert_allclose(found, optimize.approx_fprime(start, loss_after_a_step), rtol=1e-4)
    plain, meta = (fitted("tmcdr", DATA, inner_rate=r, tasks=50, **SMALL) for r in (0, 0.3))
    assert np.abs(plain.mapped - meta.mapped).max() > 0.01


def test_tmcdr_fits_the_targets_rows_and_not_its_user_vectors():
    tmcdr = fitted("tmcdr", DATA, map_penalty=1, **SMALL)
    theirs, ours = tmcdr._embed(DATA.source, rng()), tmcdr._embed(DATA, rng())
    shuffled = Space(rng().permutation(ours.users), ours.items)
    mapped = tmcdr._map(theirs, shuffled, SHARED, rng())(theirs.users[SHARED])
    assert np.square(mapped - ours.users[SHARED]).mean() < 0.3 * ours.users[SHARED].var(0).mean()


@pytest.mark.parametrize("feedback", ["adoptions", "ratings"])
def test_cmf_gives_each_user_the_one_vector_that_is_best_for_both_domains(feedback):
    """The source has no ratings, so the two losses may be of different kinds."""
    data = replace(DATA, source=replace(DATA.source, pairs=None))
    cmf = fitted("cmf", data, source_share=0.3, feedback=feedback, rating_penalty=2, **SMALL)
    users, slopes = cmf.space.users, 0.0
    for domain, items, share in (data.source, cmf._their_items, 0.3), (data, cmf.space.items, 0.7):
        loss, weights = cmf._loss(domain), 1.0 + cmf.confidence * domain.matrix.toarray()
        if feedback == "ratings" and domain is data:
            weights = domain.ratings.toarray() > 0
        pull = weights * (users @ items.T - loss.targets.toarray()) @ items
        assert np.abs(pull).max() > 0.5
        slopes += share * loss.knows[:, None] * (pull + loss.penalty * (users - cmf._centre))
    assert_allclose(slopes, 0, atol=1e-8)


def test_cst_keeps_its_users_orthogonal_and_near_the_sources_singular_vectors():
    left = linalg.svd(DATA.source.matrix.toarray())[0][:, :3]
    axes, angles = np.column_stack([np.ones(150), DATA.source.activity > 0, left]), []
    for pull in 0.1, 1000:
        users = unit_length(fitted("cst", DATA, factors=3, pull=pull).space.users.T).T
        assert_allclose(users.T @ users, np.eye(4), atol=1e-9)
        angles.append(linalg.subspace_angles(users, axes).max())
    assert angles[1] < 0.02 < 0.3 < angles[0]


class OpenKerkt(Kerkt):
    def _refit(self, own, other, shared):
        self.ours, self.theirs = own, other
        return super()._refit(own, other, shared)


def kerkt(data=DATA, **options):
    recommender = OpenKerkt(**SMALL | options)
    recommender.fit(data)
    return recommender


def test_kerkt_makes_a_cold_user_the_mean_of_others_under_the_diffusion_kernel():
    model = kerkt(diffusion=2.0)
    theirs, ours = (
        linalg.expm(2.0 * (domain.user_graph.toarray() - np.eye(150)))
        for domain in (model.theirs, model.ours)
    )
    kernel, users = theirs[np.ix_(COLD, SHARED)] @ ours[SHARED], model.space.users
    assert_allclose(users[COLD], kernel @ users / kernel.sum(axis=1, keepdims=True), atol=1e-3)


def test_kerkt_aligns_the_domains():
    model = kerkt(pull=0)
    theirs, ours = (unit_length(d.space.users[SHARED]) for d in (model.theirs, model.ours))
    assert (theirs * ours).sum(axis=1).mean() > 0.8


def test_kerkt_draws_similar_users_and_items_together_within_and_across_the_domains():
    def gaps(model):
        users, items = model.space
        pairs = (users, model.ours.user_graph), (items, model.ours.item_graph)
        apart = [np.square(v[g.tocoo().row] - v[g.tocoo().col]).mean() / v.var() for v, g in pairs]
        return np.array(apart)

    assert (gaps(kerkt(pull=2, neighbours=5)) < 0.8 * gaps(kerkt(pull=0, neighbours=5))).all()
    # With next to no diffusion, the only tie across is to the user's own twin, of weight 1.
    model = kerkt(pull=2, diffusion=0.01)
    within = model.ours.user_graph.sum(axis=1)
    assert_allclose((model._pull / 20 - within)[SHARED], 1, atol=0.01)


def test_predictions_come_from_a_fit_to_the_ratings_and_follow_updates():
    both, rater = fitted("cmf", DATA), fitted("cmf", DATA, feedback="ratings")
    users, items = np.indices(DATA.matrix.shape).reshape(2, -1)
    before = both.predict(users, items)
    assert_allclose(before, all_scores(rater).ravel().clip(1, 5))
    later = replace(WHOLE, source=DATA.source)
    for recommender in both, rater:
        recommender.update(later, COLD, COLD)
    assert_allclose(both.predict(users, items), rater.predict(users, items))
    assert np.abs(both.predict(users, items) - before).max() > 0.2


def test_among_many_users_nearly_all_of_the_nearest_are_still_found(monkeypatch):
    vectors, everyone = np.random.default_rng(0).normal(size=(4000, 4)), np.ones(4000, bool)
    exact = kernels.similarity_graph(vectors, everyone, 10)
    for name, value in {"MOST_EXACT": 100, "_CELL_SIZE": 50, "_CANDIDATES": 500}.items():
        monkeypatch.setattr(kernels, name, value)
    found = kernels.similarity_graph(vectors, everyone, 10)
    assert 0.95 < (found * exact).nnz / exact.nnz < 1
    assert not found.diagonal().any()
