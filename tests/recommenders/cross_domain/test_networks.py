"""Each PyTorch method has the mechanism that defines it."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from recspread.recommenders.interactions import indicator
from recspread.recommenders.planted import planted_tastes

from support.domains import DEEP, all_scores, fitted, method

torch = pytest.importorskip("torch")

from recspread.recommenders.deep.layers import Sparse  # noqa: E402
from recspread.recommenders.deep.training import candidates  # noqa: E402

DATA = planted_tastes()
BRIEF = {"factors": 8, "epochs": 2, "batches": 10}


def reached(value, *parameters):
    """For each parameter, where the value depends on it."""
    slopes = torch.autograd.grad(value.sum(), parameters, retain_graph=True, materialize_grads=True)
    return [slope.numpy() != 0 for slope in slopes]


def test_the_sparse_product_and_its_gradient_are_the_dense_ones():
    matrix = sparse.random_array((5, 7), density=0.3, format="csr", rng=0)
    dense, factors = torch.arange(14.0).view(7, 2).requires_grad_(), torch.arange(10.0).view(5, 2)
    product = Sparse(matrix, "cpu") @ dense
    (product * factors).sum().backward()
    assert_allclose(product.detach(), matrix @ dense.detach().numpy(), rtol=1e-6)
    assert_allclose(dense.grad, matrix.T @ factors.numpy(), rtol=1e-6)


def test_a_samples_place_does_not_give_its_label_away():
    users = np.arange(149).repeat(20)
    items, labels = candidates(DATA.matrix, users, np.random.default_rng(0))
    assert_array_equal(labels, DATA.matrix.toarray()[users[:, None], items])
    assert labels.any(axis=1).all()
    assert np.ptp(labels.mean(axis=0)) < 0.05


def test_conet_feeds_each_tower_into_the_other_through_the_same_matrices():
    network = fitted("conet", DATA, **BRIEF).network
    theirs, ours = network(*(table[:30] for table in network.tables))
    for logits, other_items in (theirs, network.items), (ours, network.source_items):
        assert all(slope.any() for slope in reached(logits, other_items, *network.links))


def test_conets_penalty_thins_its_links():
    def size(sparsity):
        options = BRIEF | {"epochs": 6, "learning_rate": 0.2, "sparsity": sparsity}
        return float(fitted("conet", DATA, **options).network.links[0].detach().abs().mean())

    assert size(0.1) < 0.2 * size(0)


def test_shared_dnn_trains_its_middle_layers_on_both_domains_and_the_others_on_one():
    network = fitted("shared_dnn", DATA, **BRIEF).network
    layers = [part for part in network.modules() if hasattr(part, "matrix")]
    theirs, ours = (
        np.array([slope.any() for slope in reached(logits, *(each.matrix for each in layers))])
        for logits in network(*(table[:30] for table in network.tables))
    )
    assert [(theirs & ours).sum(), (theirs & ~ours).sum(), (~theirs & ours).sum()] == [2, 2, 2]


def test_ppgn_carries_a_source_item_through_a_user_to_a_target_item():
    def domain(data, *pairs):
        return replace(data, matrix=indicator(*np.transpose(pairs), (150, 60)), pairs=None)

    data = replace(domain(DATA, (0, 0), (1, 1)), source=domain(DATA.source, (0, 5), (1, 6)))
    network = fitted("ppgn", data, **BRIEF).network
    users, source_items, items = reached(network.vectors()[2][0], *network.tables)
    found = [np.flatnonzero(table.any(axis=1)).tolist() for table in (users, source_items, items)]
    assert found == [[0], [5], [0]]


def test_cdl_places_new_items_by_their_features_without_a_source():
    data = replace(DATA.keeping(lambda users, items: items >= 9), source=None)
    scores = all_scores(fitted("cdl", data, factors=4, penalty=10, epochs=5))[:-1, :9]
    assert (scores.argmax(axis=1) % 3 == np.arange(149) % 3).mean() > 0.9


def test_cdl_rebuilds_content_from_its_codes_and_draws_vectors_to_them():
    options = {"factors": 4, "penalty": 10, "epochs": 5}
    loose, tight = (fitted("cdl", DATA, pull=pull, **options) for pull in (0.01, 30))
    gaps = [np.abs(cdl.space.users - cdl._prior).mean() for cdl in (loose, tight)]
    assert gaps[1] < 0.2 * gaps[0]
    rows = DATA.source.matrix.toarray()
    codes = loose.network.encode(Sparse(sparse.csr_array(rows / 3), "cpu"))
    rebuilt = loose.network.decode(codes, torch.arange(60)).detach().numpy()
    assert np.corrcoef(rebuilt.ravel(), rows.ravel())[0, 1] > 0.4


def test_dmf_cdr_encodes_rows_of_ratings_and_learns_their_shares_as_cosines():
    # Everyone has rated everything, so only the ratings' values tell users apart.
    users, items = np.indices((150, 60), np.int32).reshape(2, -1)
    ratings = np.where(users % 3 == items % 3, 5.0, 2.0)
    log = DATA.pairs.iloc[:0].reindex(range(len(users)))
    data = replace(DATA, pairs=log.assign(user=users, item=items, rating=ratings, adopted=True))
    options = {"factors": 16, "epochs": 6, "batches": 20, "weight_decay": 0.1}
    scores = all_scores(fitted("dmf_cdr", data, source_weight=1e-9, **options))
    assert_allclose(scores[:3], scores[3:6], atol=1e-5)
    assert_allclose(scores.ravel(), ratings / 5, atol=0.1)


@pytest.mark.parametrize("name", ["conet", "ppgn"])
def test_an_update_changes_only_the_vectors_of_its_users(name):
    recommender = fitted(name, DATA, **BRIEF)
    before = [values.detach().clone() for values in recommender.network.parameters()]
    recommender.update(DATA, np.array([4, 7]), np.array([0, 0]))
    users, *others = map(torch.ne, before, recommender.network.parameters())
    assert users.any(dim=1).nonzero().ravel().tolist() == [4, 7]
    assert not any(changed.any() for changed in others)


@pytest.mark.parametrize("name", DEEP)
def test_pytorchs_own_generator_is_left_alone(name):
    before = torch.get_rng_state()
    fitted(name, DATA, **BRIEF | {"epochs": 1}).update(DATA, np.arange(3), np.arange(3))
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize("device", ["gpu", "cuda:99", "meta"])
def test_a_device_that_is_not_there_is_refused(device):
    with pytest.raises(ValueError, match=f"cannot use the device '{device}'"):
        method("conet", device=device)
