"""Saves a report's figures. Each is laid out once, for its PNG, its SVG and the page.

What a report leaves out
------------------------

The tables in the folder are always complete. The report shows no more than this.

- Strategies: 8 in the figures and differences: those with the largest reach, or with
  ``affinity: own`` the first; and always ``none``.
- Groups: the largest 10 in a figure (6 when groupings stand side by side, unless all fit) and 50 in
  a table.
- Items: the first 50.
- Groupings, states: the first 6 groupings and 8 states in the figures.
- A sweep: the first 4 keys in the figure, and 60 rows.
- Points on a curve: 80 for each inch of a figure's width, or 20 for groups.
- The chart: about 40,000 numbers, half of them for groups; up to 1,200 steps and 50 groups in a
  grouping. Beyond that it drops groups down to the largest 10, and then its narrowest steps.
- Network figures: only counts above 50,000 users or 500,000 edges; ``recspread check`` gives the
  rest.
- The spread: at most 240 users and 900 edges.

A larger network is sampled around its largest cascades, so the picture can overstate adoption.

The page and the SVG files use the reader's fonts. A PNG shows boxes for Chinese, Japanese or Korean
names only if no installed font has their characters. Noto Sans CJK has them.
"""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from recspread.analysis.figures.axes import HEIGHT, WIDTH
from recspread.analysis.figures.palette import INK, MUTED
from recspread.output.page.blocks import Picture

_DOTS_PER_INCH = 192
_STAMP_INCHES = 0.14
_LEGEND_INCHES = 0.5  # Every figure's height allows for a legend this tall.
_SPARE = re.compile(rb"(?<=\.\d\d)\d+| ?\r?\n|(?<=[A-Z]) ")
_STYLE = {
    "svg.fonttype": "none",  # Text stays text, so a browser finds the fonts that we lack.
    "svg.hashsalt": "recspread",  # The same result gives the same files.
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": INK,
    "axes.labelcolor": INK,
}
_settings_lock = threading.Lock()


@contextmanager
def report_style() -> Iterator[None]:
    """Set the user's Matplotlib settings aside, and restore them afterwards."""
    with _settings_lock, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def blank(width: float = WIDTH, height: float = HEIGHT) -> Figure:
    figure = Figure((width, height), _DOTS_PER_INCH, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def blank_axes(height: float = HEIGHT) -> Axes:
    return blank(height=height).add_subplot()


@dataclass(frozen=True)
class Gallery:
    folder: Path
    is_synthetic: bool

    def add(self, name: str, drawing: Figure | Axes, caption: str) -> Picture:
        """Save a figure, and return its block. ``name`` names files, so it is never the user's."""
        figure = drawing if isinstance(drawing, Figure) else drawing.figure
        assert isinstance(figure, Figure)
        _make_room_for_legends(figure)
        width, height = figure.get_size_inches()
        footer = 0.0
        if self.is_synthetic:
            place = 1 - 0.08 / width, 0.06 / height
            figure.text(*place, "Synthetic data", ha="right", size=8.5, style="italic", color=MUTED)
            footer = _STAMP_INCHES / height
        _lay_out(figure, footer)
        self.folder.mkdir(parents=True, exist_ok=True)
        figure.savefig(self.folder / f"{name}.png", pil_kwargs={"compress_level": 3})
        svg = _compact_svg(figure)
        (self.folder / f"{name}.svg").write_bytes(svg)
        return Picture(svg, (width, height), caption)


def _make_room_for_legends(figure: Figure) -> None:
    """Make the figure taller if a legend has many rows, which would squeeze the data."""
    legends = [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]
    tallest = max((legend.get_window_extent().height for legend in legends), default=0)
    figure.set_figheight(figure.get_figheight() + max(tallest / figure.dpi - _LEGEND_INCHES, 0))


def _compact_svg(figure: Figure) -> bytes:
    """Write the paths to a hundredth of a point and without spare spaces, which halves them."""

    def compact(path: re.Match[bytes]) -> bytes:
        return _SPARE.sub(b"", path[0])

    figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return re.sub(rb'(?<=<path d=")[^"]*', compact, svg.getvalue())


def _lay_out(figure: Figure, footer: float) -> None:
    room = (0, footer, 1, 1 - footer)
    engine = ConstrainedLayoutEngine(w_pad=0.06, h_pad=0.06, wspace=0.05, hspace=0.05, rect=room)
    engine.execute(figure)
    figure.set_layout_engine(None)  # Or saving would lay it out again for each file.
