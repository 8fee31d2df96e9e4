"""Defines a result: its tables, the scenario that replays it, and where everything came from."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import pandas as pd
import yaml

from recspread.common.errors import suggest, writing_to
from recspread.common.tables import Tables
from recspread.common.wording import amount
from recspread.output.folder.claims import claimed_in_turn
from recspread.output.folder.manifest import SCENARIO
from recspread.output.folder.replacing import replaceable_files, replacing
from recspread.output.folder.tables import file_of, write_table


class Presenter(Protocol):
    """Knows how a result of one study is shown and saved."""

    def main_table(self, result: "Result") -> pd.DataFrame:
        """Give the table that a notebook shows."""

    def scenario_files(self, result: "Result") -> dict[str, dict[str, Any]]:
        """Give further scenarios to save, by the names of their files."""

    def write_page(self, result: "Result", folder: Path) -> None:
        """Write the report and its figures."""


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Holds what a study gave. Each table is an attribute, such as ``runs``.

    ``tables`` has all the DataFrames by name. ``scenario`` and ``manifest`` are dicts, as in the
    result folder. ``network`` is the `Network`, or None in a result that was loaded from disk.
    ``page_tables()`` gives the tables behind the report's sliders, which are made on first use.
    """

    tables: Tables
    scenario: dict[str, Any]
    manifest: dict[str, Any]
    presenter: Presenter
    network: Any = None
    """This is the `Network` that was studied, or None in a result loaded from disk."""
    scenario_file: Path | None = None
    page_tables: Callable[[], Tables] = dict
    """This gives the tables that only the page needs. They may take time, so they wait for it."""

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables: Tables = self.__dict__.get("tables", {})  # Unpickling asks before there are any.
        if name not in tables:
            raise AttributeError(f"This result has no {name} table. {suggest(name, tables)}")
        return tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    @property
    def verdict(self) -> str:
        """Return the answer, in a sentence or two."""
        return str(self.manifest["verdict"])

    @property
    def notes(self) -> list[str]:
        """List what was read, assumed, merged and left out."""
        return list(self.manifest["notes"])

    def __repr__(self) -> str:
        return f"<Result with {', '.join(self.tables)}. {self.verdict}>"

    def _repr_html_(self) -> str:
        """Show the verdict, its caveats and the main table in a notebook."""
        table = self.presenter.main_table(self)
        remarks = [*self.manifest["caveats"], f"Tables: {', '.join(self.tables)}."]
        rows = table.to_html(index=False, max_rows=20, float_format=amount)
        paragraphs = "".join(f"<p>{escape(remark)}</p>" for remark in remarks)
        return f"<p><b>{escape(self.verdict)}</b></p>{rows}{paragraphs}"

    def save(self, folder: str | PathLike[str], *, force: bool = False) -> None:
        """Write the result folder. ``force`` replaces an earlier result, and no other file."""
        with claimed_in_turn(Path(folder).expanduser()) as place:
            write_result(self, place, force)


def write_result(result: Result, folder: Path, force: bool) -> None:
    """Write into a folder whose claim the caller holds."""
    inputs = {Path(path) for path in result.manifest["inputs"]}
    if result.scenario_file:
        inputs.add(result.scenario_file)
    scenario = _as_yaml(result.scenario)
    with writing_to(folder):
        replaceable_files(folder, force, inputs)  # Refuse before the page's work is done.
        # People edit scenario.yaml to run a variant, so `load` reads the manifest's copy.
        manifest = result.manifest | {"scenario": scenario}
        with replacing(folder, manifest, force, inputs) as draft:
            for_page = _write_tables_and_page(result, draft)
            tables = {**result.tables, **for_page}
            manifest |= {"tables": column_types(tables), "page_tables": list(for_page)}
            (draft / SCENARIO).write_text(scenario, encoding="utf-8")
            for name, keys in result.presenter.scenario_files(result).items():
                (draft / name).write_text(_as_yaml(keys), encoding="utf-8")


def _write_tables_and_page(result: Result, folder: Path) -> Tables:
    """Return the page's own tables. They are worked out beside the writing, which uses one core."""
    if not result.scenario["report"]:
        _write_tables(result.tables, folder)
        return {}
    with ThreadPoolExecutor(1) as pool:
        for_page = pool.submit(result.page_tables)
        _write_tables(result.tables, folder)
        result.presenter.write_page(replace(result, page_tables=for_page.result), folder)
    _write_tables(for_page.result(), folder)
    return for_page.result()


def _write_tables(tables: Tables, folder: Path) -> None:
    for name, table in tables.items():
        write_table(table, folder / file_of(name))


def column_types(tables: Tables) -> dict[str, Any]:
    return {
        name: dict(zip(table.columns, map(str, table.dtypes), strict=True))
        for name, table in tables.items()
    }


def _as_yaml(scenario: dict[str, Any]) -> str:
    return yaml.safe_dump(scenario, sort_keys=False, allow_unicode=True)
