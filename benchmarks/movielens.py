"""Accuracy and cost of the recommenders, for the manual.

    python benchmarks/movielens.py FOLDER [surprise] [ratings] [ranking] [costs]

FOLDER holds MovieLens 100K as RecBole ships it (ml-100k.inter, .item and .user). The comparison
with Surprise needs `pip install scikit-surprise`. Times are processor times on one thread.
"""

import sys
from itertools import product
from pathlib import Path
from statistics import median
from time import process_time

import numpy as np
import pandas as pd
from machine import describe_machine, print_table
from threadpoolctl import threadpool_limits

import recspread
from recspread.inputs.data import load_data
from recspread.inputs.synthetic import music_platform
from recspread.recommenders import catalogue
from recspread.scenarios.schema.sources import DataSource
from recspread.studies.evaluate.accuracy import differences, mae, rmse

FOLDS = 5
PLAIN_PEARSON = {"similarity": "pearson", "normalise": "mean"}


def grid(**values):
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


RATING_GRIDS = {
    "bias": grid(damping=[1, 2, 5, 10]),
    "user_knn": grid(
        neighbours=[25, 50, 95],
        similarity=["cosine", "pearson", "adjusted_cosine"],
        normalise=["mean", "z_score"],
        outliers=[None, 2.5],
    ),
    "mf": grid(factors=[8, 16, 32], rating_penalty=[12.5, 15, 20], outliers=[None, 2.5]),
}
BLENDS = grid(
    weight=[0.1, 0.2, 0.3], evidence=[2, 20], neighbours=[10, 25], rating_penalty=[12.5, 15]
)
RANKING_GRIDS = {
    "popularity": [{}],
    "content": [{}],
    "cluster": grid(count=[8, 32], half_life=[None, 30]),
    "collaborative": grid(neighbours=[20, 50, 200]),
    "user_knn": grid(neighbours=[25, 50, 100]),
    "mf": grid(factors=[16, 32, 64], penalty=[7.5, 15, 30], confidence=[2, 4]),
    "hybrid": grid(factors=[16, 32, 64], penalty=[7.5, 15, 30]),
    "als": grid(factors=[16, 32, 64], penalty=[7.5, 15, 30], confidence=[2, 4]),
    "ease": grid(penalty=[100, 300, 1000]),
}


def build(name, options):
    return catalogue.class_named(name)(**options)


def read(folder):
    """The data with every rating as an adoption, and its rows in the order of the file."""
    data = load_data(DataSource(path=folder, min_rating=1), 0).interactions
    file = pd.read_csv(next(folder.glob("*.inter")), sep="\t", dtype=str)
    users, items = data.users.get_indexer(file.iloc[:, 0]), data.items.get_indexer(file.iloc[:, 1])
    return data, pd.DataFrame(
        {"user": users, "item": items, "rating": file.iloc[:, 2].astype(float)}
    )


def fold(rows, number):
    """The rows to train on and those to test: row r is tested in fold r mod 5."""
    is_tested = np.arange(len(rows)) % FOLDS == number
    return rows[~is_tested], rows[is_tested]


def only(data, rows):
    is_kept = np.zeros(data.matrix.shape, bool)
    is_kept[rows["user"], rows["item"]] = True
    return data.keeping(lambda users, items: is_kept[users, items])


def errors_of(recommender, training, tested):
    recommender.fit(training)
    predicted = recommender.predict(tested["user"].to_numpy(), tested["item"].to_numpy())
    return predicted - tested["rating"]


def timed(work, *arguments):
    started = process_time()
    return work(*arguments), process_time() - started


def against_surprise(folder):
    import surprise

    def theirs(count, training, tested):
        model = surprise.KNNWithMeans(count, sim_options={"name": "pearson"}, verbose=False)
        found = model.fit(training).test(list(tested.itertuples(index=False)))
        return np.array([one.est - one.r_ui for one in found])

    (data, rows), table = read(folder), []
    errors_of(build("user_knn", {}), data, rows[:1])  # compiles
    for count in 5, 25, 95:
        results = []
        for training, tested in (fold(rows, number) for number in range(FOLDS)):
            ours = build("user_knn", {"neighbours": count} | PLAIN_PEARSON)
            their_data = surprise.Dataset.load_from_df(training, surprise.Reader())
            runs = [
                timed(errors_of, ours, only(data, training), tested),
                timed(theirs, count, their_data.build_full_trainset(), tested),
            ]
            results.append([[np.abs(errors).mean(), seconds] for errors, seconds in runs])
        (our_mae, our_time), (their_mae, their_time) = np.mean(results, axis=0)
        times = f"{our_time:.2f} s", f"{their_time:.2f} s", f"{their_time / our_time:.0f}×"
        table.append([str(count), f"{our_mae:.4f}", f"{their_mae:.4f}", *times])
    print_table(["K", "our MAE", "Surprise's", "our time", "Surprise's", "speed"], table)


def chosen_for_ratings(data, training):
    """By MAE on a fifth of the training rows. The hybrid starts from the settings of its parts."""
    inner, validation = fold(training, 0)
    inner = only(data, inner)

    def best(name, candidates):
        return min(
            candidates, key=lambda o: errors_of(build(name, o), inner, validation).abs().mean()
        )

    chosen = {name: best(name, candidates) for name, candidates in RATING_GRIDS.items()}
    parts = chosen["user_knn"] | chosen["mf"]
    return chosen | {"hybrid": best("hybrid", [parts | blend for blend in BLENDS])}


def ratings(folder):
    (data, rows), tuned, plain = read(folder), {}, {}
    for training, tested in (fold(rows, number) for number in range(FOLDS)):
        known = only(data, training)
        for name, options in chosen_for_ratings(data, training).items():
            print(name, options, file=sys.stderr)
            tuned.setdefault(name, []).append(errors_of(build(name, options), known, tested))
            plain.setdefault(name, []).append(errors_of(build(name, {}), known, tested))

    def measured(folds):
        errors, users = pd.concat(folds).sort_index().to_numpy(), rows["user"].to_numpy()
        return {"mae": mae(errors, users), "rmse": rmse(errors, users)}

    measures = {name: measured(folds) for name, folds in tuned.items()}
    gaps = differences(measures, ["mae"]).query("versus == 'hybrid'").set_index("recommender")
    table = []
    for name, own in measures.items():
        gap = "{difference:z.4f} ± {se:.4f}".format(**gaps.loc[name]) if name in gaps.index else ""
        values = own["mae"], own["rmse"], measured(plain[name])["mae"]
        table.append([f"`{name}`", *(f"{one.value:.4f}" for one in values), gap])
    print_table(
        ["recommender", "MAE", "RMSE", "MAE with defaults", "MAE above the hybrid's"], table
    )


def ndcgs(folder, candidates, validation):
    """For each name and options, in order."""
    strategies = [
        {"kind": name, "name": f"candidate {at}"} | ({"options": options} if options else {})
        for at, (name, options) in enumerate(candidates)
    ]
    settings = {"split": "time", "validation": validation, "neighbours": [], "lengths": [10]}
    scenario = {
        "data": {"path": folder, "min_rating": 1},
        "seeding": {"strategies": strategies, "lists": 10},
        "evaluation": settings | {"reach": False},
        "report": False,
    }
    found = recspread.evaluate(scenario).tables["evaluation"].query("metric == 'ndcg@10'")
    return found.set_index("recommender").loc[[strategy["name"] for strategy in strategies]]


def ranking(folder):
    table = []
    for name, candidates in RANKING_GRIDS.items():
        values = ndcgs(folder, [(name, options) for options in candidates], True)["value"]
        options = candidates[values.argmax()]
        tuned, plain = ndcgs(folder, [(name, options), (name, {})], False).itertuples()
        settings = ", ".join(f"{key} {value}" for key, value in options.items() if value)
        test = f"{tuned.value:.3f} ± {tuned.se:.3f}"
        table.append([f"`{name}`", settings, f"{values.max():.3f}", test, f"{plain.value:.3f}"])
    print_table(["recommender", "chosen", "validation", "test", "test with defaults"], table)


def take_in(recommender, data, rows, users, items):
    data = data.adding(rows)
    recommender.update(data, rows["user"].to_numpy(), rows["item"].to_numpy())
    recommender.scores(users, items)
    return data


def step_time(name, data, batches, users, items):
    """The median time to add a batch, update and score."""
    recommender, times = build(name, {}), []
    recommender.fit(data)
    for rows in batches:
        data, seconds = timed(take_in, recommender, data, rows, users, items)
        times.append(seconds)
    return median(times[1:])


def costs(folder):
    films, songs = read(folder)[0], music_platform(27_244, 3_000, 60, 0)[0]
    rng, campaign = np.random.default_rng(0), np.argsort(-songs.popularity)[:200]
    everyone, all_films = np.arange(len(songs.users)), np.arange(len(films.items))

    def pairs(count, data, items):
        return pd.DataFrame(
            {"user": rng.integers(len(data.users), size=count), "item": rng.choice(items, count)}
        )

    def one_by_one(recommender):
        for user in np.arange(len(films.users))[:, None]:
            recommender.scores(user, all_films)

    def first_scores(recommender):
        recommender.fit(songs)
        recommender.score(campaign[0])

    logs = [songs, songs.adding(pairs(2_400_000, songs, campaign))]
    rounds = [pairs(5_000, songs, campaign) for _ in range(8)]
    posts, table = [pairs(1, films, all_films) for _ in range(12)], []
    for name in RANKING_GRIDS:
        recommender = build(name, {})
        recommender.fit(films)
        request = median(timed(one_by_one, recommender)[1] for _ in range(5)) / len(films.users)
        steps = [step_time(name, films, posts, everyone[:1], all_films)]
        steps += [step_time(name, log, rounds, everyone, campaign) for log in logs]
        cells = [f"{request * 1e6:.0f} µs", *(f"{seconds * 1e3:.0f} ms" for seconds in steps)]
        table.append([f"`{name}`", *cells, f"{timed(first_scores, recommender)[1]:.2f} s"])
    sizes = [f"round, {len(log.pairs) / 1e6:.1f}M rows" for log in logs]
    print_table(["recommender", "one user", "one pair", *sizes, "fit"], table)


PARTS = {"surprise": against_surprise, "ratings": ratings, "ranking": ranking, "costs": costs}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(__doc__)
    for name in RANKING_GRIDS:
        catalogue.class_named(name)  # Threads can be limited only in libraries that are loaded.
    with threadpool_limits(1):
        for part in sys.argv[2:] or PARTS:
            PARTS[part](Path(sys.argv[1]).resolve())
            print()
    print(describe_machine("implicit"))
