"""Joins the tables and findings of a sweep's points into those of one result."""

import json
import re
from typing import Any

import pandas as pd

from recspread.analysis.columns import (
    Columns,
    joined_frame,
    length,
)
from recspread.common.tables import Tables
from recspread.runs.campaigns.campaign import CampaignFacts
from recspread.studies.run.findings import RunFindings
from recspread.studies.run.verdict.sweep import sweep_verdict, swept_threshold

_AT_EACH_POINT = {"verdict", "winner", "clipped_share", "threshold_ratio"}


def joined(
    values: dict[str, list[Any]],
    points: list[tuple[dict[str, Columns], RunFindings]],
    facts: CampaignFacts,
) -> tuple[Tables, RunFindings]:
    """Join the points' results, and give each table the swept keys as its last columns.

    ``values`` has each key's value at each point.
    """
    keys = list(values)
    swept = pd.DataFrame({key: _column(values[key]) for key in keys})
    parts = [tables for tables, _ in points]
    found = [findings for _, findings in points]
    tables = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        table = joined_frame([part[name] for part in parts if name in part])
        rows = swept.loc[swept.index.repeat([length(part.get(name, {})) for part in parts])]
        tables[name] = table.join(rows.reset_index(drop=True))
    answers = pd.DataFrame(
        findings.model_dump(include=_AT_EACH_POINT, exclude_unset=True) for findings in found
    )
    tables["points"] = answers.fillna({"winner": ""}).astype({"winner": "str"}).join(swept)
    sending = next((findings.sending for findings in found if findings.sending), None)
    return tables, RunFindings(
        verdict=sweep_verdict(tables, keys, sending, facts["ceilings"]),
        caveats=_one_of_each_kind([caveat for findings in found for caveat in findings.caveats]),
        swept=keys,
        sending=sending,
        threshold=swept_threshold(tables["points"], keys),
        **facts,
    )


def _one_of_each_kind(caveats: list[str]) -> list[str]:
    """Keep one of the caveats that differ only in their figures, so that none is crowded out."""
    kinds: dict[str, list[str]] = {}
    for caveat in dict.fromkeys(caveats):
        kinds.setdefault(re.sub(r"\d[\d.,]*", "", caveat), []).append(caveat)
    return [
        f"{first} Other points have this with other figures." if others else first
        for first, *others in kinds.values()
    ]


def _column(values: list[Any]) -> pd.Series:
    if all(isinstance(value, int | float) for value in values):
        return pd.Series(values)
    texts = [value if isinstance(value, str) else json.dumps(value) for value in values]
    return pd.Series(texts, dtype="str")
