"""Carries out a registered study and makes a `Result` of it, or opens one that was saved."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from recspread.common.errors import InputError
from recspread.common.tables import Tables
from recspread.output.folder.manifest import FORMAT
from recspread.output.folder.opening import read_result
from recspread.output.result import Result, column_types
from recspread.recommenders.threads import using_threads
from recspread.runs.scheduling.execution import Execution
from recspread.runs.scheduling.runner import Runner
from recspread.runs.scheduling.workers import thread_count
from recspread.runs.versions import versions
from recspread.scenarios.loading import Loaded
from recspread.studies.registry import STUDIES, Study
from recspread.studies.shared.findings import Conclusion, Findings, Record

SYNTHETIC = "The data is synthetic, so these figures describe no real platform."


def conduct(study: Study, loaded: Loaded, execution: Execution) -> Result:
    with using_threads(thread_count(execution.threads)):
        conclusion: Conclusion = study.module("study").carry_out(loaded, execution)
    findings, notes = conclusion.findings.model_dump(exclude_unset=True), conclusion.notes
    loaded.replay.check(notes.files)
    if conclusion.is_synthetic:
        findings["caveats"] = [SYNTHETIC, *findings["caveats"]]
    record = Record(
        name=loaded.origin.name,
        command=study.name,
        users=conclusion.users,
        synthetic=conclusion.is_synthetic,
        notes=list(dict.fromkeys(notes.sentences)),
        inputs=notes.hashes(),
        versions=versions(),
        item_names=conclusion.item_names,
    )
    manifest = {"tool": "recspread", "format": FORMAT, **findings, **record.model_dump()}
    manifest["tables"] = column_types(conclusion.tables)
    scenario = conclusion.scenario or loaded.scenario.as_dict()
    if not isinstance(scenario["replicates"], int):  # The study did not follow `auto`.
        scenario["replicates"] = loaded.scenario.replicate_count
    return Result(
        conclusion.tables,
        scenario,
        manifest,
        _Presenter(study),
        conclusion.network,
        loaded.file,
        _PageTables({}, conclusion.page_work, execution.threads),
    )


def load(folder: str | PathLike[str]) -> Result:
    """Open a result folder, or refuse if its tables are no longer what was written."""
    tables, scenario, manifest = read_result(Path(folder).expanduser())
    if (command := manifest["command"]) not in STUDIES:
        raise InputError(f"{folder} is a result of `{command}`. Upgrade recspread to open it.")
    names = manifest.get("page_tables", [])
    for_page = _PageTables({name: tables[name] for name in names})
    tables = {name: table for name, table in tables.items() if name not in names}
    return Result(tables, scenario, manifest, _Presenter(STUDIES[command]), page_tables=for_page)


def findings_of(result: Result) -> Findings:
    """Read a result's manifest as the findings of its study."""
    kind: type[Findings] = STUDIES[result.manifest["command"]].module("findings").FINDINGS
    return kind.model_validate(result.manifest)


@dataclass
class _PageTables:
    """Does a page's own work once, when first asked. It uses no cluster, which may be gone."""

    tables: Tables
    work: Callable[[Runner], Tables] | None = None
    threads: int | None = None

    def __call__(self) -> Tables:
        if work := self.work:
            threads = max(thread_count(self.threads) - 1, 1)  # One core draws the page meanwhile.
            with using_threads(threads), Execution(threads=threads).runner() as runner:
                self.tables, self.work = work(runner), None
        return self.tables

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave out work that is not done, as it holds all the inputs and maybe the user's code."""
        return _PageTables, (self.tables,)


@dataclass(frozen=True)
class _Presenter:
    """Gives a `Result` what only its study knows."""

    study: Study

    def main_table(self, result: Result) -> pd.DataFrame:
        return findings_of(result).main_table(result.tables)

    def scenario_files(self, result: Result) -> dict[str, dict[str, Any]]:
        return findings_of(result).scenario_files()

    def write_page(self, result: Result, folder: Path) -> None:
        # Matplotlib takes longer to import than a small study takes to run.
        from recspread.studies.shared.page.writing import write_report

        write_report(result, folder, findings_of, self.study.module("page").layout)
