"""The sections of a report, put in order and written out."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import jinja2

from recspread.engine.wording import count
from recspread.scenarios.report import cascades, evaluation, fit
from recspread.scenarios.report.assumptions import assumptions_section
from recspread.scenarios.report.blocks import Block
from recspread.scenarios.report.cocoon import cocoon_section
from recspread.scenarios.report.comparison import comparison_section
from recspread.scenarios.report.curves import curves_section
from recspread.scenarios.report.fidelity import convergence_section, cost_section, methods_section
from recspread.scenarios.report.gallery import Gallery, report_style
from recspread.scenarios.report.groups import groups_section
from recspread.scenarios.report.items import headline, items_section
from recspread.scenarios.report.network import network_section
from recspread.scenarios.report.privacy import fit_to_send
from recspread.scenarios.report.replay import replay_section
from recspread.scenarios.report.spread import spread_section
from recspread.scenarios.report.subject import Subject
from recspread.scenarios.report.sweep import sweep_section
from recspread.scenarios.result import Result

Sections = Mapping[str, Callable[[Subject], Iterable[Block]]]

_SECTIONS: dict[str, Sections] = {
    "run": {
        "Curves": curves_section,
        "Strategies": comparison_section,
        "Cocoon": cocoon_section,
        "Items": items_section,
        "Groups": groups_section,
        "Network": network_section,
        "Spread": spread_section,
        "Assumptions": assumptions_section,
    },
    "sweep": {
        "Sweep": sweep_section,
        "Network": network_section,
        "Assumptions": assumptions_section,
    },
    "fidelity": {
        "Methods": methods_section,
        "Convergence": convergence_section,
        "Cost": cost_section,
        "Network": network_section,
        "Assumptions": assumptions_section,
    },
    "fit": fit.SECTIONS,
    "cascades": cascades.SECTIONS,
    "evaluate": evaluation.SECTIONS,
}


def write_report(result: Result, folder: Path) -> None:
    """Write ``report.html``, which needs no other file, and each figure into ``figures``."""
    result = fit_to_send(result)
    subject = Subject(result, Gallery(folder / "figures", result.manifest["synthetic"]))
    kind = "sweep" if "points" in result.tables else result.manifest["command"]
    wanted = {**_SECTIONS[kind], "Replay": replay_section}
    with report_style():
        sections = {title: list(section(subject)) for title, section in wanted.items()}
    page = _template().render(
        manifest=result.manifest,
        description=result.scenario.get("description"),
        remarks=(headline(subject) if kind == "run" else []) + result.manifest["caveats"],
        size=_size(result),
        names_users=result.scenario["name_users"],
        sections={title: blocks for title, blocks in sections.items() if blocks},
    )
    (folder / "report.html").write_text(page, encoding="utf-8", errors="replace")


def _size(result: Result) -> list[str]:
    items = result.manifest.get("catalogue", len(result.manifest["items"]))
    size = [count(result.manifest["users"], "user"), count(items, "item")]
    if "splits" in result.manifest:  # Only a simulation has replicates.
        size.append(count(result.scenario["replicates"], "replicate"))
    return size


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    environment.filters["kind"] = lambda value: type(value).__name__
    return environment.get_template("page.html.jinja")
