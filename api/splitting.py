"""Exports a scenario's training folds, for the command `split` and the function of that name."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from recspread.common.errors import InputError
from recspread.output.folder.tables import write_table
from recspread.runs.campaigns.exporting import training_folds
from recspread.scenarios.loading import ScenarioLike
from recspread.studies.shared.replaying import open_scenario


def split(
    scenario: ScenarioLike,
    out: str | PathLike[str] | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Give the training rows of each hold-out, and write them to the new file ``out`` if given.

    Fit your model on each ``split``, and pass its scores back with the same column.
    """
    loaded = open_scenario(scenario, overrides, None)
    path = None if out is None else Path(out).expanduser()
    if path and path.exists():
        raise InputError(f"{path} exists already. Remove it, or choose another file.")
    with loaded.origin.located():
        folds = training_folds(loaded.scenario)
    if path:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_table(folds, path)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None
    return folds
