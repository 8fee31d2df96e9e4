"""Describes the tables and the manifest's keys that ``evaluate`` writes, for the reference."""

from recspread.studies.shared.described import TableDescription

TABLES = {
    "evaluation": TableDescription(
        about=(
            "It gives each recommender's metrics. If reach was simulated, the result also has "
            "a run's `summary`."
        ),
        columns={
            "recommender": "the recommender",
            "metric": "a metric, such as `ndcg@10`",
            "value, se": "its value, with a standard error",
        },
    ),
    "evaluation_comparison": TableDescription(
        about="It gives the paired differences between recommenders.",
        columns={
            "recommender, versus": "each pair once",
            "metric": "NDCG, recall, MAE or RMSE",
            "difference, se": "`recommender` minus `versus`, with a standard error",
            "low, high, p_value": "a 95% interval and a test, for this pair alone",
            "significant": "whether the difference stands at 5% after Holm's correction",
        },
    ),
    "evaluation_lengths": TableDescription(
        about="It gives the metrics against the length of the lists.",
        columns={
            "recommender": "the recommender",
            "metric": "a metric, without its `@10`",
            "length": "the length of the lists",
            "value, se": "its value, with a standard error",
        },
    ),
    "evaluation_neighbours": TableDescription(
        about="It gives the metrics against the option `neighbours`.",
        columns={
            "recommender": "the recommender",
            "metric": "NDCG, recall, MAE or RMSE",
            "neighbours": "the value of the option",
            "value, se": "its value, with a standard error",
        },
    ),
    "evaluation_times": TableDescription(
        about="It gives the seconds per fold, and is the only table that a replay changes.",
        columns={
            "recommender": "the recommender",
            "fit_seconds, test_seconds": "the time taken to fit, and to test",
            "processor_seconds": "the processor time of both",
        },
        notes=(
            "Some recommenders put their work off until they are asked for scores, so compare "
            "the sum of their times."
        ),
    ),
}

MANIFEST = {
    "winner": "the recommender that is clearly best by NDCG, if any is",
    "split, k, tested_users": (
        "the kind of split, the length of the lists, and how many users were tested"
    ),
    "catalogue": "how many items were ranked",
    "run_verdict": "the verdict on reach, if that was simulated",
}
