"""From strategies to seeds: budgets, lists, hold-outs, affinities and histories."""

from collections import Counter
from importlib.metadata import EntryPoint, EntryPoints

import numpy as np
import pandas as pd
import pytest

import recspread
from recspread import InputError
from recspread.common.progress import Progress
from recspread.recommenders import catalogue
from recspread.runs.campaigns.worlds import world_of
from recspread.runs.preview import preview
from recspread.scenarios.loading import load_scenario

from support import assert_same_tables, curve, edges, generated, platform, public_data, run

RNG = np.random.default_rng(0)
LOG = (
    pd.DataFrame({"user": RNG.integers(0, 200, 3000), "item": RNG.integers(0, 20, 3000)})
    .astype(str)
    .drop_duplicates()
)


class Table:
    """A user's own recommender, which records what it was fitted on."""

    uses_interactions = False

    def __init__(self, scores=lambda users, item: users):
        self.scores, self.fits = scores, []

    def fit(self, data):
        pairs = data.matrix.tocoo()
        self.data = data
        self.fits.append(set(zip(data.users[pairs.row], data.items[pairs.col], strict=True)))

    def score(self, item):
        return self.scores(self.data.users.astype(int).to_numpy(), int(self.data.items[item]))


def on_log(seeding, **changes):
    base = generated(
        network={"generator": "barabasi_albert"}, data=LOG, items=[1, 2, 3], seeding=seeding
    )
    return base | {"model": {"beta0": 0}, "keep_events": 100} | changes


def holders(item):
    return set(LOG["user"][LOG["item"] == item])


def test_a_budget_goes_to_the_best_users_who_lack_the_item():
    result = recspread.run(on_log({"strategies": [Table()], "budget": 4, "affinity": "uniform"}))
    for (item, _), shown in result.seeds.groupby(["item", "replicate"]):
        lacking = sorted(set(LOG["user"]) - holders(item), key=int)
        assert shown["user"].tolist() == lacking[-4:]
    assert result.runs["strategy"].unique().tolist() == ["Table"]
    assert (
        result.runs["eligible"] == 200 - result.runs["item"].map(lambda item: len(holders(item)))
    ).all()


def test_ties_and_random_picks_are_redrawn_fairly():
    seeding = {"strategies": ["degree", "random"], "budget": 3}
    seeds = run(
        replicates=600, keep_events=600, network=edges("a-b a-c a-d a-e"), seeding=seeding
    ).seeds
    assert (seeds.groupby(["strategy", "replicate"])["user"].nunique() == 3).all()
    shares = seeds.groupby(["strategy", "user"]).size() / 600
    np.testing.assert_allclose(shares["degree"], [1, 0.5, 0.5, 0.5, 0.5], atol=0.07)
    np.testing.assert_allclose(shares["random"], 0.6, atol=0.07)


def test_lists_give_each_user_their_top_items():
    favourite = Table(lambda users, item: (users % 3 + 1 == item) * 1.0)
    seeding = {"strategies": [favourite], "lists": 2, "affinity": "uniform"}
    seeds = recspread.run(on_log(seeding, replicates=40)).seeds
    lacks = {
        user: {item for item in "123" if user not in holders(item)} for user in set(LOG["user"])
    }
    seconds = Counter()
    for (user, _), items in seeds.groupby(["user", "replicate"])["item"].agg(set).items():
        best = str(int(user) % 3 + 1)
        assert items <= lacks[user]
        assert len(items) == min(2, len(lacks[user]))
        assert best in items or best not in lacks[user]
        if len(lacks[user]) == 3:
            seconds[min(lacks[user] - {best}) in items] += 1
    assert seconds[True] / seconds.total() == pytest.approx(0.5, abs=0.06)


def test_popularity_under_lists_is_the_most_popular_item_a_user_lacks():
    seeds = recspread.run(
        on_log({"strategies": "popularity", "lists": 1, "affinity": "uniform"})
    ).seeds
    ranked = sorted("123", key=lambda item: -len(holders(item)))
    for user, item in zip(seeds["user"], seeds["item"], strict=True):
        assert item == next(other for other in ranked if user not in holders(other))


def test_the_shared_world_is_what_the_recommender_has_not_seen():
    spy = Table()
    seeding = {"strategies": [spy], "budget": "100%", "background": 0, "splits": 3}
    seeds = recspread.run(on_log(seeding)).seeds
    everything = set(zip(LOG["user"], LOG["item"], strict=True))
    assert len(spy.fits) == len({frozenset(fit) for fit in spy.fits}) == 3
    for replicate, rows in seeds.groupby("replicate"):
        training = spy.fits[replicate % 3]
        assert len(training) / len(everything) == pytest.approx(0.8, abs=0.03)
        assert not training & set(zip(rows["user"], rows["item"], strict=True))
        accepted = set(
            zip(rows["user"][rows["accepted"]], rows["item"][rows["accepted"]], strict=True)
        )
        assert accepted == {pair for pair in everything - training if pair[1] in ("1", "2", "3")}


def test_other_pairs_get_the_items_held_out_rate():
    strict, usual = (
        recspread.run(
            on_log(
                {"strategies": "random", "budget": "100%", **keys}, replicates=300, keep_events=0
            )
        ).runs
        for keys in ({"background": 0}, {})
    )
    hidden = strict["seeds"]
    expected = hidden + (strict["eligible"] - hidden) * hidden / strict["eligible"]
    assert usual["seeds"].mean() == pytest.approx(expected.mean(), rel=0.015)


def test_intervals_rest_on_the_variation_between_splits():
    result = recspread.run(
        on_log({"strategies": "random", "budget": "100%"}, replicates=50, keep_events=0)
    )
    by_split = result.runs.groupby("split")["reach"].mean()
    assert len(by_split) == 10
    assert result.summary.query("measure == 'reach'")["se"].item() == pytest.approx(by_split.sem())
    assert "no forecast" in result.manifest["caveats"][0]


def test_own_affinity_is_the_calibrated_score_and_names_no_winner():
    scores = Table(
        lambda users, item: np.select([users % 4 == 0, users % 4 == 1], [-2.0, 0.0], 6.0)
    )
    seeding = {
        "strategies": [scores, "collaborative", "random"],
        "budget": "100%",
        "affinity": "own",
    }
    result = recspread.run(on_log(seeding, replicates=40))
    seeds = result.seeds.query("strategy == 'Table'")
    rates = seeds.groupby(seeds["user"].astype(int) % 4)["accepted"].mean()
    np.testing.assert_allclose(rates, [0, 0.25, 1, 1], atol=0.03)
    assert "none is named the winner" in result.verdict


@pytest.mark.parametrize("kept", [0, 6])
def test_users_who_have_the_item_stay_out_or_start_as_adopters(kept):
    def runs(history):
        seeding = {"strategies": "random", "budget": 5, "affinity": "uniform", "history": history}
        return recspread.run(on_log(seeding, items=[1], keep_events=kept, model={"beta0": 5}))

    inert, spreading = runs("inert"), runs("spreading")
    assert not set(inert.events["user"]) & holders("1")
    assert inert.runs["reach"].max() <= 200 - len(holders("1"))
    assert curve(spreading)[0] == pytest.approx((5 + len(holders("1"))) / 200)
    assert set(spreading.runs["seeds"]) == set(inert.runs["seeds"]) == {5}


@pytest.mark.parametrize("model", [{}, {"never": 0.3, "receptiveness": 0.5}])
def test_check_predicts_the_seeds(model):
    scenario = platform(replicates=1500, model={"beta0": 0, **model})
    expected = preview(load_scenario(scenario), Progress()).seeds["seeds"]
    won = recspread.run(scenario).runs.groupby("strategy", sort=False)["seeds"].mean()
    np.testing.assert_allclose(won, expected, rtol=0.04)


def test_accept_always_makes_every_shown_user_a_seed():
    runs = recspread.run(
        platform(), overrides={"seeding.accept": "always", "model.never": 0.9}
    ).runs
    assert set(runs["seeds"]) == {12}


def test_a_seed_file_names_the_items_and_the_times():
    seeds = pd.DataFrame(
        {"item": ["x", "x", "y", "x"], "user": list("abca"), "time": ["0", "36 hours", "1", "2"]}
    )
    result = run(
        replicates=2, network=edges("a-b b-c"), model={"beta0": 0}, seeding={"file": seeds}
    )
    assert result.events[["item", "user", "time"]].to_numpy().tolist() == [
        ["x", "a", 0],
        ["x", "b", 1.5],
        ["y", "c", 1],
    ]
    assert result.runs["reach"].tolist() == [2, 2, 1, 1]


def test_each_item_has_its_own_rate_decay_and_launch():
    items = ["x", {"id": "y", "beta0": 1.5, "decay": 2, "launch": "1 week"}]
    result = run(replicates=40_000, items=items, group_by="item", time={"horizon": 8})
    x, y = (2 * curve(result, by="item", group=item) - 1 for item in "xy")
    assert x[1] == pytest.approx(1 - np.exp(-0.5), abs=0.008)
    assert (y[6], y[7]) == (-1, 0)
    assert y[8] == pytest.approx(1 - np.exp(-0.75 * (1 - np.exp(-2))), abs=0.008)


def test_an_items_result_does_not_depend_on_the_others():
    alone, together = (recspread.run(generated(items=items)).runs for items in (["y"], ["x", "y"]))
    pd.testing.assert_frame_equal(alone, together.query("item == 'y'").reset_index(drop=True))


def test_strategies_share_their_draws():
    same = [{"kind": "degree", "name": "one"}, {"kind": "degree", "name": "other"}]
    comparison = recspread.run(generated(seeding={"strategies": same, "budget": 40})).comparison
    assert (comparison[["difference", "se"]] == 0).all().all()
    assert not comparison["significant"].any()


def test_receptiveness_by_group_and_by_user():
    users = pd.DataFrame(
        {"user": list("abcd"), "city": ["x", "x", "y", None], "open": [1, 0.5, 2, 0]}
    )
    base = {
        "replicates": 30_000,
        "network": edges("a-b a-c a-d"),
        "data": {"users": users},
        "group_by": "user",
    }
    for receptiveness, factors in (
        ({"by": "user.city", "values": {"y": 0.2, "x": 1}, "default": 3}, [1, 0.2, 3]),
        ({"by": "user.open"}, [0.5, 2, 0]),
    ):
        groups = run(**base, model={"beta0": 0.5, "receptiveness": receptiveness}).groups
        np.testing.assert_allclose(groups["adopted"][2:], 1 - np.exp(-np.array(factors)), atol=0.01)


def test_a_saturated_run_says_so():
    assert "cannot separate" in recspread.run(generated(model={"beta0": 9})).verdict


class Reversed:
    uses_interactions = False

    def __init__(self, sign: int = 1):
        self.sign = sign

    def fit(self, data):
        self.users = len(data.users)

    def score(self, item):
        return self.sign * np.arange(self.users)


def test_a_plug_in_is_found_by_its_entry_point(monkeypatch):
    point = EntryPoint("mine", "recspread:Reversed", catalogue.PLUG_INS)
    monkeypatch.setattr(recspread, "Reversed", Reversed, raising=False)
    monkeypatch.setattr(catalogue, "entry_points", EntryPoints([point]).select)
    plugged, passed = (
        recspread.run(on_log({"strategies": [strategy], "budget": 3}))
        for strategy in (
            {"kind": "mine", "options": {"sign": "-1"}},
            {"recommender": Reversed(-1), "name": "mine"},
        )
    )
    assert_same_tables(plugged, passed)


@pytest.mark.parametrize(
    "scores", [lambda users, item: users[1:], lambda users, item: users * np.nan]
)
def test_bad_scores_are_refused(scores):
    with pytest.raises(
        InputError, match=r"Strategy Table: It must give (200 scores|a finite score)"
    ):
        recspread.run(on_log({"strategies": [Table(scores)], "budget": 3}))


@pytest.mark.slow
def test_on_last_fm_recommenders_win_far_more_seeds_than_chance():
    folder = public_data("lastfm-2k")
    seeding = {
        "strategies": ["popularity", "collaborative", "content", "random"],
        "budget": "1%",
        "splits": 2,
    }
    base = generated(
        network=folder / "user_friends.dat", data=folder, items={"top": 20}, seeding=seeding
    )
    seeds = recspread.run(base).runs.groupby("strategy")["seeds"].mean()
    assert min(seeds["collaborative"], seeds["content"]) > seeds["popularity"] > 3 * seeds["random"]


@pytest.mark.parametrize(
    "network",
    [{"generator": "taste"}, {"generator": "barabasi_albert", "placement": "activity"}],
)
def test_a_network_made_from_the_log_never_sees_the_held_out_rows(network):
    seeding = {"strategies": ["degree"], "budget": 5, "splits": 2, "accept": "always"}
    keys = on_log(seeding) | {"network": network, "replicates": 2, "keep_events": 2}
    keys["model"] = {"beta0": 2}
    campaign, result = preview(load_scenario(keys), Progress()).campaign, recspread.run(keys)
    ids = {"users": pd.DataFrame({"user": LOG["user"].unique()})}
    for split in range(2):
        training = world_of(campaign, split).training
        users, items = training.matrix.nonzero()
        seen = pd.DataFrame({"user": training.users[users], "item": training.items[items]})
        alone = {
            "data": {"path": seen} | ids,
            "seeding": {"strategies": "random", "budget": 1, "affinity": "uniform"},
        }
        expected = recspread.run(keys | alone).network
        assert expected.edges.equals(world_of(campaign, split).campaign.inputs.network.edges)
        assert expected.edges.equals(result.network.edges) == (split == 0)
        passes = result.events.query("replicate == @split").dropna(subset="source")
        assert len(expected.find_arcs(passes[["source", "user"]].to_numpy())) > 5


def test_listed_users_who_have_the_item_are_counted_in_a_warning():
    users = [
        *LOG.query("item == '3'")["user"][:4],
        *{*LOG["user"]} - {*LOG.query("item == '3'")["user"]},
    ]
    with pytest.warns(UserWarning, match="already met.* This affects 4 seeds listed in"):
        result = recspread.run(on_log({"users": users, "affinity": "uniform"}) | {"items": ["3"]})
    assert set(result.runs["shown"]) == {len(users) - 4}


def test_seeding_small_components_wins_nothing_once_the_rest_is_saturated():
    pairs = [f"{n}-{n + 1}" for n in range(900)] + [f"a{n}-b{n}" for n in range(20)]
    seeding = {"strategies": ["degree", "random"], "budget": 20}
    keys = {"network": edges(" ".join(pairs)), "time": {"horizon": "end", "bin": "year"}}
    result = run(replicates=50, seeding=seeding, **keys)
    assert result.comparison.query("measure == 'reach'")["significant"].item()
    assert result.manifest["winner"] is None
    assert "cannot separate" in result.verdict


@pytest.mark.parametrize(
    "label",
    [
        lambda scores, users: pd.Series(scores, users).sort_values(),
        lambda scores, users: pd.Series(scores).sort_values(),
        lambda scores, users: dict(zip(users[::-1], scores[::-1], strict=True)),
    ],
)
def test_labelled_scores_go_by_their_labels(label):
    class Busiest:
        def __init__(self, label):
            self.label = label

        def fit(self, data):
            self.data = data

        def score(self, item):
            return self.label(self.data.activity, self.data.users)

    plain, labelled = (
        recspread.run(platform(seeding={"strategies": Busiest(way), "budget": 9}))
        for way in (lambda scores, users: scores, label)
    )
    assert_same_tables(plain, labelled)
