"""What a run gives: tables, the scenario that replays it, and where everything came from."""

from dataclasses import dataclass
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from recspread.analysis.tables import Tables
from recspread.engine.errors import InputError, suggest
from recspread.engine.network import Network
from recspread.engine.wording import amount
from recspread.scenarios import storage
from recspread.scenarios.inputs.inputs import Inputs
from recspread.scenarios.loading import Loaded
from recspread.scenarios.readers import Reading
from recspread.scenarios.versions import versions

FORMAT = 1
_SCENARIO = "scenario.yaml"
_MAIN_TABLES = ["fit", "evaluation", "fidelity", "points", "summary"]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Each table is an attribute, such as ``runs``. ``network`` is None once loaded from disk."""

    tables: Tables
    scenario: dict[str, Any]
    manifest: dict[str, Any]
    network: Network | None = None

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
        with storage.writing(Path(folder), self.manifest, force) as draft:
            for name, table in self.tables.items():
                storage.write_table(table, draft / _file_of(name))
            _write_yaml(self.scenario, draft / _SCENARIO)
            for name in {"fitted", "compare"} & set(self.manifest):
                _write_yaml(self.manifest[name], draft / f"{name}.yaml")
            if self.scenario["report"]:
                from recspread.scenarios.report import write_report

                write_report(self, draft)


def result_of(
    loaded: Loaded,
    inputs: Inputs,
    reading: Reading,
    tables: Tables,
    **findings: Any,
) -> Result:
    """``findings`` go into the manifest: ``command``, ``verdict``, ``caveats``, ``items``, ..."""
    past = inputs.past
    manifest = {
        "tool": "recspread",
        "format": FORMAT,
        "name": loaded.origin.name,
        **findings,
        "users": len(inputs.network.users),
        "synthetic": past is not None and past.tastes is not None,
        "notes": list(dict.fromkeys(reading.notes)),
        "inputs": reading.hashes(),
        "versions": versions(),
        "tables": {name: table.dtypes.astype(str).to_dict() for name, table in tables.items()},
    }
    return Result(tables, loaded.scenario.as_dict(), manifest, inputs.network)


def load(folder: str | PathLike[str]) -> Result:
    """Open a result folder."""
    folder = Path(folder)
    manifest = storage.read_manifest(folder / storage.MANIFEST)
    if manifest is None:
        raise InputError(
            f"{folder} is not a finished result: it has no {storage.MANIFEST} of ours."
        )
    if manifest["format"] > FORMAT:
        raise InputError(f"{folder} has format {manifest['format']}. Upgrade recspread to open it.")
    try:
        tables = {
            name: storage.read_table(folder / _file_of(name), types)
            for name, types in manifest["tables"].items()
        }
        return Result(tables, yaml.safe_load((folder / _SCENARIO).read_bytes()), manifest)
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise InputError(f"{folder} was changed after it was written: {error}") from error


def _write_yaml(scenario: dict[str, Any], path: Path) -> None:
    path.write_text(yaml.safe_dump(scenario, sort_keys=False, allow_unicode=True), encoding="utf-8")


def _file_of(table: str) -> str:
    return f"{table}.parquet" if table in ("events", "exposures") else f"{table}.csv"
