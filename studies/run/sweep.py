"""Joins the tables and findings of a sweep's points into those of one result."""

import json
import re
from typing import Any

import pandas as pd

from recspread.common.tables import Tables
from recspread.runs.campaigns.campaign import CampaignFacts
from recspread.studies.run.findings import RunFindings
from recspread.studies.run.verdict.sweep import sweep_verdict, swept_threshold

_AT_EACH_POINT = {"verdict", "winner", "clipped_share", "threshold_ratio"}


def joined(
    values: dict[str, list[Any]], points: list[tuple[Tables, RunFindings]], facts: CampaignFacts
) -> tuple[Tables, RunFindings]:
    """Each table gets the swept keys as its last columns. ``values`` has each key's, by point."""
    swept, keys = pd.DataFrame({key: _column(own) for key, own in values.items()}), list(values)
    parts, found = [tables for tables, _ in points], [findings for _, findings in points]
    tables = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        table = pd.concat([part[name] for part in parts if name in part], ignore_index=True)
        rows = swept.loc[swept.index.repeat([len(part.get(name, ())) for part in parts])]
        tables[name] = table.join(rows.reset_index(drop=True))
    answers = pd.DataFrame(
        findings.model_dump(include=_AT_EACH_POINT, exclude_unset=True) for findings in found
    )
    tables["points"] = answers.fillna({"winner": ""}).astype({"winner": "str"}).join(swept)
    sending = next((findings.sending for findings in found if findings.sending), None)
    return tables, RunFindings(
        verdict=sweep_verdict(tables, keys, sending),
        caveats=_one_of_each_kind([caveat for findings in found for caveat in findings.caveats]),
        swept=keys,
        sending=sending,
        threshold=swept_threshold(tables["points"], keys),
        **facts,
    )


def _one_of_each_kind(caveats: list[str]) -> list[str]:
    """Points repeat a caveat with figures of their own, which would crowd the other kinds out."""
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
    return pd.Series([v if isinstance(v, str) else json.dumps(v) for v in values], dtype="str")
