"""The tables of an evaluation."""

from collections.abc import Mapping

import pandas as pd

from recspread.common.tables import Tables, typed_table
from recspread.recommenders.interactions import Interactions
from recspread.scenarios.schema.evaluation import Evaluation
from recspread.studies.evaluate.accuracy import Measure, differences
from recspread.studies.evaluate.entrants import Entrant
from recspread.studies.evaluate.trials import TIMES, Trial

_Curves = Mapping[tuple[str, int], Mapping[str, Measure]]


def evaluation_tables(
    trials: Mapping[Entrant, Trial], data: Interactions, settings: Evaluation
) -> Tables:
    k = settings.k
    own = {entrant.name: trial for entrant, trial in trials.items() if entrant.neighbours is None}
    by_length = {
        (name, length): trial.accuracy(length) | trial.variety(length, data)
        for name, trial in own.items()
        for length in sorted({k, *settings.lengths})
    }
    by_neighbours = {
        (entrant.name, entrant.neighbours): trial.rating_errors() | _at(k, trial.accuracy(k))
        for entrant, trial in trials.items()
        if entrant.neighbours is not None
    }
    measures = {name: own[name].rating_errors() | _at(k, by_length[name, k]) for name in own}
    main = _curves({(name, k): found for name, found in measures.items()}, "k").drop(columns="k")
    seconds = [[name, *trial.seconds.mean(axis=0)] for name, trial in own.items()]
    return {
        "evaluation": main,
        "evaluation_comparison": differences(measures, [f"ndcg@{k}", f"recall@{k}", "mae", "rmse"]),
        "evaluation_lengths": _curves(by_length, "length"),
        "evaluation_neighbours": _curves(by_neighbours, "neighbours"),
        "evaluation_times": typed_table(seconds, ["recommender"], TIMES),
    }


def _at(k: int, measures: Mapping[str, Measure]) -> dict[str, Measure]:
    return {f"{metric}@{k}": measure for metric, measure in measures.items()}


def _curves(curves: _Curves, along: str) -> pd.DataFrame:
    rows = [
        [name, metric, point, measure.value, measure.se]
        for (name, point), measures in curves.items()
        for metric, measure in measures.items()
    ]
    return typed_table(rows, ["recommender", "metric"], [along, "value", "se"]).astype({along: int})
