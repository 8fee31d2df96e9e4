"""Gathers the scripts that a page's charts need.

Adding a chart
--------------

A ``Chart`` block has data, the name of a script in ``output/page/templates/``, and still blocks for
print. The script adds its controls to a ``LineChart``, from ``chart.js``, and passes it lines to
draw; ``curves.js`` is an example. ``LineChart`` gives the hover, the table of values and the ticks
that hide a line. Only it calls BokehJS, which is read from Bokeh's installed files, and embedded
once in a page that has a chart. The data must come from the section's ``context``, whose result has
already lost its users' names.

Work that only a page needs, such as the sliders' in ``studies/run/other_rates.py``, is the
``page_work`` of a ``Conclusion``. It runs when a page is first written, and its tables are saved
with the others, so a loaded result gives the same page.
"""

from collections.abc import Iterable, Iterator
from importlib.metadata import distribution
from pathlib import Path

from recspread.output.page.blocks import Block, Chart, Folded

_BUNDLES = ("bokeh.min.js", "bokeh-api.min.js")


def chart_scripts(blocks: Iterable[Block]) -> Iterator[str]:
    """Name the script of each chart among these blocks."""
    for block in blocks:
        if isinstance(block, Chart):
            yield block.script
        elif isinstance(block, Folded):
            yield from chart_scripts(block.blocks)


def chart_library() -> list[str]:
    """Read BokehJS from Bokeh's files. Importing Bokeh would only slow every run."""
    folder = Path(str(distribution("bokeh").locate_file("bokeh/server/static/js")))
    return [(folder / name).read_text(encoding="utf-8") for name in _BUNDLES]
