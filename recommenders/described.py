"""Describes the built-in recommenders' options, for the reference.

Defaults are read from the classes. A key such as ``als.penalty`` holds for that recommender alone,
and ``hybrid`` takes the meanings of its two parts.
"""

OPTIONS = {
    "seed": "Fixes any random starts and samples.",
    "factors": "The length of each user's and item's vector.",
    "neighbours": "The number of most similar users who are consulted.",
    "collaborative.neighbours": "Only this many of the most similar items count.",
    "kerkt.neighbours": "The number of neighbours in each similarity graph.",
    "groups": (
        "The user attributes, or the item attributes of a user's history, that define the "
        "groups. By default they are those of `language`, `city` and `genre` that exist."
    ),
    "group_weight": (
        "Each history is padded with this many items typical of the user's groups, so cold "
        "users get a score."
    ),
    "similarity": (
        "`cosine` of two users' ratings; `adjusted_cosine`, the same less each user's mean; or "
        "`pearson`, their correlation over the items that both rated."
    ),
    "normalise": (
        "Predict from neighbours' deviations from their `mean`, or from their `z_score`, which "
        "also evens out their spreads."
    ),
    "outliers": "Drop ratings more than this many standard deviations from what `bias` expects.",
    "predictors": (
        "Only this many of the most popular items predict, at most 10,000: memory grows as the "
        "square. Every item is still scored."
    ),
    "penalty": "The ridge penalty.",
    "als.penalty": (
        "The ridge penalty. By default it is the noise level √u + √i, where u and i are the "
        "numbers of rows of a row's user and item, averaged over the rows. That grows with the "
        "data, so that few rows are not shrunk to nothing."
    ),
    "rating_penalty": "The penalty on the factors that predict ratings.",
    "confidence": "An adoption weighs 1 + this, and any other pair 1.",
    "als.confidence": "The weight of an adoption. Every other pair has weight 1.",
    "iterations": "The number of sweeps over users and items.",
    "weight": "The share of `user_knn` where evidence is plentiful.",
    "evidence": "The number of ratings, of the user or of the item, at which that share is halved.",
    "count": "The number of clusters, or fewer if there are fewer distinct users.",
    "half_life": (
        "The days in which an adoption's weight halves. It needs times, and blank times count "
        "as the oldest."
    ),
    "damping": "Each bias is drawn towards 0 as if it had this many more ratings.",
    "feedback": "With `ratings` in place of `adoptions`, lists go by predicted rating.",
    "source_weight": "How many adoptions the mapped vector counts for.",
    "map_penalty": "The penalty on the map.",
    "map": "The map is a `network`, or `linear`.",
    "margin": "The margin of the metric spaces' hinge loss.",
    "sscdr.epochs": "The passes of the descent on that loss.",
    "item_weight": "The items' weight in the map's loss.",
    "sscdr.hops": "The rounds of averaging a user with their items.",
    "hops": "The passes over the graph.",
    "tasks": "The number of meta-learning tasks.",
    "inner_rate": "The step within each task.",
    "source_share": "The source's share of the loss.",
    "pull": "The draw towards the prior, as a multiple of `penalty`.",
    "diffusion": "The time of the heat kernel.",
    "sparsity": "The L1 penalty on the links between the towers.",
    "companions": "The number of source items for each score.",
    "content": "What is encoded: `source` or `features`. By default the data decides.",
    "reconstruction": "The weight of the autoencoder's own loss.",
    "device": "PyTorch's device, such as `cuda`.",
    "epochs": "The number of passes over the data.",
    "batches": "The least number of steps in each pass.",
    "learning_rate": "AdamW's rate at the start.",
    "weight_decay": "AdamW's weight decay.",
    "mf.penalty": (
        "The ridge penalty on the factors that rank. By default it is ¾ of that of `als`."
    ),
    "mf.rating_penalty": (
        "The penalty on the factors that predict standardised ratings. By default it is ¾ of "
        "the noise level, as under `als`."
    ),
    "mf.confidence": "The weight of a rating. Every other pair has weight 1.",
}


def meaning(recommender: str, option: str) -> str:
    owner = "mf" if recommender == "hybrid" else recommender
    return OPTIONS.get(f"{owner}.{option}") or OPTIONS[option]
