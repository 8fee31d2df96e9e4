"""Updates, options and memory, for all the recommenders of one domain."""

import inspect
import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from recspread.recommenders import Interactions, catalogue, content, similar_items
from recspread.recommenders.backlog import Backlog
from recspread.recommenders.interactions import indicator

from support import ROOT

NAMES = [name for name, place in catalogue.BUILT_IN.items() if "." not in place]
PERSONAL = [name for name in NAMES if name not in {"popularity", "bias"}]
USERS, ITEMS = np.arange(150), np.arange(60)


def fitted(name, data, **options):
    recommender = catalogue.class_named(name)(**options)
    recommender.fit(data)
    return recommender


def add(recommender, data, **columns):
    rows = pd.DataFrame(columns)
    data = data.adding(rows)
    recommender.update(data, rows["user"].to_numpy(), rows["item"].to_numpy())
    return data


@pytest.mark.parametrize("cells", [0, 10**6])
@pytest.mark.parametrize("name", ["popularity", "collaborative", "content"])
def test_counting_models_update_exactly(tastes, monkeypatch, name, cells):
    for module in content, similar_items:
        monkeypatch.setattr(module, "MOST_CELLS", cells)
    options = {"neighbours": 9} if name == "collaborative" else {}
    model, rng, items = fitted(name, tastes, **options), np.random.default_rng(0), ITEMS[::-3]
    for users in USERS, USERS[:5], USERS:  # with repeats, and adoptions taken back
        model.scores(users, items)
        new = {"user": rng.integers(20, size=200), "item": rng.integers(60, size=200)}
        tastes = add(model, tastes, **new, adopted=rng.random(200) < 0.7)
        expected = np.transpose([*map(fitted(name, tastes, **options).score, items)])
        assert_allclose(model.scores(users, items), expected[users], atol=1e-5)


@pytest.mark.parametrize("name", PERSONAL)
def test_single_pairs_teach_a_cold_users_taste(tastes, name):
    model = fitted(name, tastes)
    model.scores(USERS, ITEMS)
    for item in 1, 4, 7, 10, 13:
        tastes = add(model, tastes, user=[149], item=[item])
    best = 15 + np.argsort(-model.scores(np.array([149]), ITEMS)[0, 15:])[:5]
    assert_array_equal(best % 3, 1)


@pytest.mark.parametrize("name", ["bias", "user_knn", "mf", "hybrid"])
def test_new_ratings_move_predictions(tastes, name):
    model, pair = fitted(name, tastes), (np.array([149]), np.array([30]))
    before = model.predict(*pair)
    add(model, tastes, user=149, item=ITEMS[:20], rating=5.0)
    assert model.predict(*pair) > before + 0.5


@pytest.mark.parametrize("name", ["popularity", *PERSONAL])
def test_a_model_fitted_on_nothing_learns_from_updates(tastes, name):
    empty = tastes.keeping(lambda users, items: users < 0)
    model = fitted(name, empty)
    model.scores(USERS, ITEMS)
    add(model, empty, **tastes.pairs)
    assert_allclose(
        model.scores(USERS, ITEMS), fitted(name, tastes).scores(USERS, ITEMS), atol=1e-5
    )


def test_the_backlog_takes_the_most_changed_first_and_forgets_nobody():
    backlog, costs = Backlog(4), np.array([10, 100, 10, 40])
    assert backlog.due(np.array([0, 1, 3, 3]), costs, 30).tolist() == [0, 3]
    assert backlog.due(np.array([], int), costs, 0).tolist() == [1]
    assert backlog.due(np.array([], int), costs, 99).tolist() == []


def options_of(name):
    return inspect.signature(catalogue.class_named(name)).parameters


OTHER = {"similarity": "pearson", "normalise": "mean", "groups": [], "outliers": 1.0}
OTHER |= {"half_life": 9.0, "weight": 0.9, "evidence": 9.0}
OPTIONS = [(name, option) for name in NAMES for option in options_of(name)]


@pytest.mark.parametrize(("name", "option"), OPTIONS)
def test_every_option_changes_the_output_and_refuses_nonsense(tastes, name, option):
    def output(**options):
        model = fitted(name, tastes, **options)
        predicted = model.predict(USERS, USERS % 60) if hasattr(model, "predict") else []
        return np.append(model.scores(USERS, ITEMS), predicted)

    assert np.abs(output(**{option: OTHER.get(option, 2)}) - output()).max() > 1e-6
    for bad in ["odd"] if option in {"similarity", "normalise", "groups"} else [-1, np.nan, np.inf]:
        with pytest.raises(ValueError, match=f"{option}|group by"):
            output(**{option: bad})


def test_the_manual_names_every_recommender_and_option():
    page = (ROOT / "docs/reference/recommenders.md").read_text(encoding="utf-8")
    assert {*NAMES, *(option for _, option in OPTIONS)} <= set(re.findall(r"`(\w+)`", page))


@pytest.mark.parametrize("name", NAMES)
def test_a_wide_log_needs_no_square_table(tastes, name):
    rng, size = np.random.default_rng(0), 12_000
    ids = pd.DataFrame(index=pd.RangeIndex(size).astype("str"))
    tables = (indicator(*rng.integers(size, size=(2, 3 * size)), (size, size)) for _ in range(2))
    data, options = Interactions(*tables, ids, ids), {"predictors": 300} if name == "ease" else {}
    fitted(name, replace(tastes, pairs=None)).scores(USERS, ITEMS)  # Compiling takes memory too.
    tracemalloc.start()
    try:
        model = fitted(name, data, **options)
        model.score(1)
        model.scores(USERS[:2], np.arange(size))
        add(model, data, user=[0], item=[0])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100e6  # The smallest square table takes 576 MB.
