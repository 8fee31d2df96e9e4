"""Turns the trials into the tables of an evaluation."""

from collections.abc import Mapping

import pandas as pd

from recspread.analysis.columns import frame, from_rows
from recspread.common.tables import Tables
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
    as_stated = {
        entrant.name: trial for entrant, trial in trials.items() if entrant.neighbours is None
    }
    by_length = {
        (name, length): trial.accuracy(length) | trial.variety(length, data)
        for name, trial in as_stated.items()
        for length in sorted({k, *settings.lengths})
    }
    by_neighbours = {
        (entrant.name, entrant.neighbours): trial.rating_errors() | _named_at(k, trial.accuracy(k))
        for entrant, trial in trials.items()
        if entrant.neighbours is not None
    }
    measures = {
        name: as_stated[name].rating_errors() | _named_at(k, by_length[name, k])
        for name in as_stated
    }
    main = _curve_table({(name, k): found for name, found in measures.items()}, "k").drop(
        columns="k"
    )
    seconds = [[name, *trial.seconds.mean(axis=0)] for name, trial in as_stated.items()]
    return {
        "evaluation": main,
        "evaluation_comparison": differences(measures, [f"ndcg@{k}", f"recall@{k}", "mae", "rmse"]),
        "evaluation_lengths": _curve_table(by_length, "length"),
        "evaluation_neighbours": _curve_table(by_neighbours, "neighbours"),
        "evaluation_times": frame(from_rows(seconds, ["recommender"], TIMES)),
    }


def _named_at(k: int, measures: Mapping[str, Measure]) -> dict[str, Measure]:
    return {f"{metric}@{k}": measure for metric, measure in measures.items()}


def _curve_table(curves: _Curves, along: str) -> pd.DataFrame:
    rows = [
        [name, metric, point, measure.value, measure.se]
        for (name, point), measures in curves.items()
        for metric, measure in measures.items()
    ]
    table = frame(from_rows(rows, ["recommender", "metric"], [along, "value", "se"]))
    return table.astype({along: int})
