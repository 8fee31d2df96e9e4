"""What a run gives: tables, the scenario that replays it, and where everything came from."""

from dataclasses import dataclass
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from recspread.analysis.tables import Tables
from recspread.engine.errors import suggest
from recspread.engine.network import Network
from recspread.engine.wording import amount
from recspread.scenarios.inputs.inputs import Inputs
from recspread.scenarios.loading import Loaded
from recspread.scenarios.readers import Reading
from recspread.scenarios.storage.claims import claimed_in_turn, explaining
from recspread.scenarios.storage.manifest import FORMAT, SCENARIO
from recspread.scenarios.storage.opening import read_result
from recspread.scenarios.storage.replacing import replaceable_files, replacing
from recspread.scenarios.storage.tables import file_of, write_table
from recspread.scenarios.versions import versions

SYNTHETIC = "The data is synthetic, so these figures describe no real platform."
_MAIN_TABLES = ["fit", "evaluation", "fidelity", "points", "summary"]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Each table is an attribute, such as ``runs``. ``network`` is None once loaded from disk."""

    tables: Tables
    scenario: dict[str, Any]
    manifest: dict[str, Any]
    network: Network | None = None
    scenario_file: Path | None = None

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables: Tables = self.__dict__.get("tables", {})  # Unpickling asks before there are any.
        if name not in tables:
            raise AttributeError(f"This result has no {name} table. {suggest(name, tables)}")
        return tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    @property
    def verdict(self) -> str:
        """The answer, in a sentence or two."""
        return str(self.manifest["verdict"])

    @property
    def notes(self) -> list[str]:
        """What was read, assumed, merged and left out."""
        return list(self.manifest["notes"])

    def __repr__(self) -> str:
        return f"<Result with {', '.join(self.tables)}. {self.verdict}>"

    def _repr_html_(self) -> str:
        """For notebooks: the verdict, its caveats and the main table."""
        main = next(name for name in [*_MAIN_TABLES, *self.tables] if name in self.tables)
        table = self.tables[main]
        if main == "summary":
            table = table[table["measure"].isin(["reach", self.manifest["sending"]])]
        remarks = [*self.manifest["caveats"], f"Tables: {', '.join(self.tables)}."]
        rows = table.to_html(index=False, max_rows=20, float_format=amount)
        paragraphs = "".join(f"<p>{escape(remark)}</p>" for remark in remarks)
        return f"<p><b>{escape(self.verdict)}</b></p>{rows}{paragraphs}"

    def save(self, folder: str | PathLike[str], *, force: bool = False) -> None:
        """Write the result folder. ``force`` replaces an earlier result, and no other file."""
        with claimed_in_turn(Path(folder)) as place:
            write_result(self, place, force)


def write_result(result: Result, folder: Path, force: bool) -> None:
    """Write into a folder whose claim the caller holds."""
    inputs = {Path(path) for path in result.manifest["inputs"]}
    if result.scenario_file:
        inputs.add(result.scenario_file)
    scenario = _as_yaml(result.scenario)
    # People edit scenario.yaml to run a variant, so `load` reads the manifest's copy.
    manifest = result.manifest | {"scenario": scenario, "tables": _column_types(result.tables)}
    with explaining(folder):
        replaceable_files(folder, force, inputs)  # Refuse before the figures are drawn.
        with replacing(folder, manifest, force, inputs) as draft:
            for name, table in result.tables.items():
                write_table(table, draft / file_of(name))
            (draft / SCENARIO).write_text(scenario, encoding="utf-8")
            for name in {"fitted", "compare"} & set(manifest):
                (draft / f"{name}.yaml").write_text(
                    _as_yaml(result.manifest[name]), encoding="utf-8"
                )
            if result.scenario["report"]:
                from recspread.scenarios.report import write_report

                write_report(result, draft)


def result_of(
    loaded: Loaded,
    inputs: Inputs,
    reading: Reading,
    tables: Tables,
    **findings: Any,
) -> Result:
    """``findings`` go into the manifest: ``command``, ``verdict``, ``caveats``, ``items``, ..."""
    past = inputs.past
    loaded.replay.check(reading.files)
    is_synthetic = past is not None and past.tastes is not None
    if is_synthetic:
        findings["caveats"] = list(dict.fromkeys([SYNTHETIC, *findings["caveats"]]))
    manifest = {
        "tool": "recspread",
        "format": FORMAT,
        "name": loaded.origin.name,
        **findings,
        "users": len(inputs.network.users),
        "synthetic": is_synthetic,
        "notes": list(dict.fromkeys(reading.notes)),
        "inputs": reading.hashes(),
        "versions": versions(),
        "tables": _column_types(tables),
    }
    return Result(tables, loaded.scenario.as_dict(), manifest, inputs.network, loaded.file)


def load(folder: str | PathLike[str]) -> Result:
    """Open a result folder, or refuse if its tables are no longer what was written."""
    return Result(*read_result(Path(folder)))


def _column_types(tables: Tables) -> dict[str, Any]:
    return {name: table.dtypes.astype(str).to_dict() for name, table in tables.items()}


def _as_yaml(scenario: dict[str, Any]) -> str:
    return yaml.safe_dump(scenario, sort_keys=False, allow_unicode=True)
