"""A second domain in a scenario: read, generated, hidden from cold users, and refused."""

import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.stats import spearmanr

import recspread
from recspread.common.errors import InputError
from recspread.inputs.data import load_data
from recspread.inputs.synthetic import music_platform
from recspread.inputs.synthetic_source import second_domain
from recspread.recommenders.planted import planted_tastes
from recspread.scenarios.schema.sources import DataSource, Synthetic

from support import platform, public_data
from support.domains import DEEP, PLAIN, all_scores, fitted, method


def load(seed=0, **keys):
    data = load_data(DataSource.checked(keys), seed)
    return data, data.notes


def log(users, prefix="song"):
    return pd.DataFrame({"user": users, "item": [f"{prefix} {int(u) % 7}" for u in users]})


def test_users_are_matched_by_id_and_those_of_either_domain_are_kept():
    songs = pd.DataFrame({"user": ["bob", "ann"], "item": ["x", "y"]})
    books = pd.DataFrame({"user": ["cy", "bob"], "item": ["x", "z"], "rating": [5, 4]})
    cities = pd.DataFrame({"user": ["cy", "bob"], "city": ["Oslo", "Rome"]})
    data, notes = load(path=songs, source={"path": books, "users": cities})
    target, source = data.interactions, data.interactions.source
    assert target.users.tolist() == source.users.tolist() == ["cy", "ann", "bob"]
    assert_array_equal(target.matrix.toarray(), [[0, 0], [0, 1], [1, 0]])
    assert_array_equal(source.ratings.toarray(), [[5, 0], [0, 0], [0, 4]])
    assert target.user_attributes["city"].fillna("").tolist() == ["Oslo", "", "Rome"]
    assert "both domains: 1; only in the target: 1; only in the source" in " ".join(notes.sentences)
    assert "(data.source.min_rating)" in " ".join(notes.sentences)
    assert "share few users (1)" in notes.warnings[0]


def test_cold_users_depend_on_the_seed_and_their_ids_alone():
    def cold(seed, users):
        data, notes = load(seed, path=log(users), source=log(range(500, 3000), "book"), cold="25%")
        assert not notes.warnings
        assert_array_equal(data.interactions.user_attributes["cold"] == "yes", data.cold)
        wider = data.over(pd.Index(["new"]).append(data.interactions.users))
        assert_array_equal(wider.cold, [False, *data.cold])
        assert wider.interactions.user_attributes["cold"]["new"] == "no"
        return {int(user) for user in data.interactions.users[data.cold]}

    chosen = cold(0, range(2500))
    assert chosen < set(range(500, 2500))
    assert len(chosen) == pytest.approx(500, abs=60)
    assert cold(0, range(1499, 0, -1)) == {user for user in chosen if user < 1500}
    assert len(cold(1, range(2500)) & chosen) < 200


TWO = {"path": log(range(60)), "source": log(range(60), "book")}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (TWO | {"source": log(range(60, 70))}, "data.source: No user .* '0'.* '60'"),
        (TWO | {"source": log(range(60))}, "data.source: It has the same rows"),
        (TWO | {"source": "nowhere.csv"}, "data.source: .*nowhere.csv"),
        (TWO | {"source": {"path": log([1]), "min_rating": 3}}, "data.source.min_rating is set"),
        (TWO | {"source": {"columns": ["user", "item"]}}, "source: Give the path"),
        (TWO | {"source": {"path": "a", "cold": 0.1}}, "source.cold: Unknown key"),
        (TWO | {"cold": 1e-9}, "picks 0 of the 60"),
        (TWO | {"cold": 1}, "cold: .*1"),
        (TWO | {"cold": 0.5, "users": log([1]).assign(cold="x")}, "already have"),
        ({"path": log([1]), "cold": 0.5}, "set data.source"),
        ({"synthetic": {}, "cold": 0.5}, "set data.synthetic.source"),
        ({"synthetic": {}, "source": "books.csv"}, "use data.synthetic.source"),
        ({"users": "people.csv", "source": "books.csv"}, "needs data.path"),
    ],
)
def test_mistakes_name_their_key_and_cure(keys, message):
    with pytest.raises(InputError, match=message):
        load(**keys)


def test_a_source_that_holds_the_targets_rows_is_refused():
    with pytest.raises(InputError, match=r"It has \d+ of the target's \d+ pairs"):
        load(path=log(range(100)), source=log(range(20, 300)))


def test_a_source_that_leaks_a_few_items_is_refused_and_one_with_like_ids_is_not():
    rng = np.random.default_rng(0)
    target, source = (
        pd.DataFrame({"user": rng.integers(0, 300, 4000), "item": rng.zipf(1.3, 4000) % 200})
        for _ in range(2)
    )
    source["item"] = rng.permutation(200)[source["item"]]
    load(path=target, source=source)
    leaked = pd.concat([source, target[target["item"].between(5, 12)]])
    with pytest.raises(InputError, match="would see the answers"):
        load(path=target, source=leaked)


def test_cold_users_are_no_easier_to_win_than_others():
    pairs = np.argwhere(np.random.default_rng(0).random((2000, 30)) < 0.2)
    songs = pd.DataFrame(pairs, columns=["user", "item"])
    keys = {"data": {"path": songs, "source": log(range(2000)), "cold": 0.5}, "model": {"beta0": 0}}
    seeding = {"strategies": "random", "lists": 3, "background": 0}
    groups = recspread.run(platform(**keys, seeding=seeding, group_by="user.cold")).groups
    won = groups.set_index("group")["adopted"]
    assert won["yes"] == pytest.approx(won["no"], rel=0.25)


def test_the_second_domain_leaves_the_platform_as_it_is():
    size = {"users": 300, "items": 80, "views": 20}
    for extra in {}, {"source": {"overlap": 0.5}}:
        data = load(4, synthetic=size | extra)[0]
        matrix = data.interactions.matrix
        assert (matrix.nnz, matrix.indices.sum()) == (1253, 35427)
        assert data.tastes.affinity(3).sum() == pytest.approx(107.174018)


@pytest.mark.parametrize("correlation", [0, 0.6, 1])
def test_the_second_domain_has_the_chosen_overlap_and_correlation(correlation):
    source = {"overlap": 0.3, "correlation": correlation, "items": 50, "views": 100}
    settings = Synthetic.checked({"users": 2000, "items": 40, "views": 5, "source": source})
    ours = music_platform(2000, 40, 5, seed=1)[1]
    data, theirs = second_domain(settings, ours, seed=1)
    assert (len(set(data.pairs["user"])), len(data.items)) == (600, 50)
    styles = np.corrcoef(ours.user_style.ravel(), theirs.user_style.ravel())[0, 1]
    assert styles == pytest.approx(correlation, abs=0.03)
    genres = spearmanr(ours.genre_liking[:, 0], theirs.genre_liking[:, 0]).statistic
    assert genres == pytest.approx(correlation, abs=0.1)


def test_a_run_hashes_the_source_and_replays(tmp_path):
    for name in "songs", "books":
        log(range(200), name).to_csv(tmp_path / f"{name}.csv", index=False)
    data = {"path": tmp_path / "songs.csv", "source": tmp_path / "books.csv", "cold": 0.3}
    seeding = {"strategies": ["cmf", "popularity"], "lists": 1, "splits": 2}
    result = recspread.run(platform(data=data, seeding=seeding, group_by=["user.cold"]))
    assert str(tmp_path / "books.csv") in result.manifest["inputs"]
    assert set(result.curves["group"]) == {"all", "yes", "no"}
    result.save(tmp_path / "out")
    assert recspread.run(tmp_path / "out" / "scenario.yaml").runs.equals(result.runs)


@pytest.mark.parametrize("name", ["source_bias", *PLAIN, *DEEP])
def test_a_method_without_a_source_says_so(name):
    data = replace(planted_tastes(), source=None)
    with pytest.raises(ValueError, match=r"second domain.*Set data\.source"):
        fitted(name, replace(data, features=data.features[:, :0]))


@pytest.mark.parametrize("name", PLAIN + DEEP)
def test_a_method_copes_with_one_shared_user_and_leaves_numpys_generator_alone(name):
    data, before = planted_tastes(users=12, items=9), pickle.dumps(np.random.get_state())
    source = data.source.keeping(lambda users, items: users >= 6)
    data = replace(data.keeping(lambda users, items: users <= 6), source=source)
    brief = {"epochs": 1, "batches": 3} if name in DEEP else {}
    assert np.isfinite(all_scores(fitted(name, data, **brief))).all()
    assert pickle.dumps(np.random.get_state()) == before


@pytest.mark.parametrize("name", PLAIN + DEEP)
def test_every_numeric_option_is_checked(name):
    for option, value in vars(method(name)).items():
        for wrong in [-1, np.nan] if isinstance(value, int | float) else ["nonsense"]:
            with pytest.raises(ValueError, match=option):
                method(name, **{option: wrong})


@pytest.mark.slow
def test_only_the_deep_methods_need_pytorch_and_they_say_how_to_get_it():
    script = f"""
import sys

class NoTorch:
    def find_spec(self, name, *others):
        if name == "torch":
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, NoTorch())
from recspread.scenarios.schema.seeding import Strategy
from recspread.runs.seeding.building import recommender_of

for name in {PLAIN + DEEP}:
    try:
        recommender_of(Strategy(kind=name))
    except ValueError as error:
        print(error)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    cure = "In recspread's folder, run: pip install '.[deep]'"
    assert printed == [f"Strategy {name} needs torch. {cure}" for name in DEEP]


def test_douban_has_its_published_overlap():
    folder = public_data("douban")
    data = load(path=folder / "book.dat", source=folder / "music.dat")[0].interactions
    assert (data.ratings.nnz, data.source.ratings.nnz) == (96_041, 69_709)
    assert len(set(data.pairs["user"]) & set(data.source.pairs["user"])) == 1566


@pytest.mark.parametrize("name", PLAIN + DEEP)
def test_a_misspelt_option_is_refused(name):
    with pytest.raises(ValueError, match="factrs"):
        method(name, factrs=8)
