"""Writes a study's report: its own sections within the frame that all pages share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from recspread.common.wording import count
from recspread.output.page.frame import Page, write_page
from recspread.output.result import Result
from recspread.studies.shared.findings import Findings, Record
from recspread.studies.shared.page.context import Layout, ReportContext
from recspread.studies.shared.page.gallery import Gallery, report_style
from recspread.studies.shared.page.replay import replay_section
from recspread.studies.shared.privacy.cleaning import fit_to_send


def write_report(
    result: Result,
    folder: Path,
    findings_of: Callable[[Result], Findings],
    lay_out: Callable[[ReportContext[Any]], Layout],
) -> None:
    """Write ``report.html``, which needs no other file, and each figure into ``figures``."""
    result = fit_to_send(result)
    findings, record = findings_of(result), Record.model_validate(result.manifest)
    context = ReportContext(result, findings, record, Gallery(folder / "figures", record.synthetic))
    with report_style():
        layout = lay_out(context)
        wanted = {**layout.sections, "Replay": replay_section(context)}
        sections = {title: list(blocks) for title, blocks in wanted.items()}
    page = Page(
        study=layout.study or record.command.capitalize(),
        name=record.name,
        description=result.scenario.get("description"),
        facts=_facts(context),
        badge=_badge(context),
        question=layout.question,
        verdict=findings.verdict,
        remarks=[*layout.remarks, *findings.caveats],
        terms=layout.terms,
        sections={title: blocks for title, blocks in sections.items() if blocks},
        version=record.versions["recspread"],
        names_users=result.scenario["name_users"],
    )
    write_page(page, folder / "report.html")


def _facts(context: ReportContext[Findings]) -> list[str]:
    record, findings = context.record, context.findings
    facts = [f"recspread {record.command}", count(record.users, "user")]
    if items := findings.item_count():
        facts.append(count(items, "item"))
    if findings.splits is not None:  # Only a simulation has replicates.
        facts.append(count(context.result.scenario["replicates"], "replicate"))
    return facts


def _badge(context: ReportContext[Findings]) -> str | None:
    if context.record.synthetic:
        return "Synthetic data"
    return "Simulated cascades" if context.findings.simulated else None
