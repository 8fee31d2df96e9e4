"""Renders a page: the answer at the top, and then its sections."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import jinja2

from recspread.output.page.blocks import Block
from recspread.output.page.charts import chart_library, chart_scripts


@dataclass(frozen=True)
class Page:
    """Everything here is plain text or blocks, which the template escapes."""

    study: str
    name: str
    description: str | None
    facts: Sequence[str]
    """These are a few words each, for the line above the title."""
    badge: str | None
    question: str
    verdict: str
    remarks: Sequence[str]
    terms: Mapping[str, str]
    sections: Mapping[str, Sequence[Block]]
    version: str
    names_users: bool


def write_page(page: Page, path: Path) -> None:
    """Write one HTML file that opens offline."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    environment.filters["kind"] = lambda value: type(value).__name__
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    scripts = dict.fromkeys(chart_scripts(chain(*page.sections.values())))
    text = environment.get_template("page.html.jinja").render(
        vars(page), scripts=scripts, library=chart_library() if scripts else []
    )
    path.write_text(text, encoding="utf-8", errors="replace")
