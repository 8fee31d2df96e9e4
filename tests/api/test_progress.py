"""Progress in a notebook."""

import sys

from rich.console import Console

from recspread.progress import RichProgress


def test_a_notebook_without_widgets_gets_one_line_for_a_stage(monkeypatch, recwarn):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    console = Console(force_jupyter=True)
    with console.capture() as shown, RichProgress(console).stage("Simulating", 3):
        pass
    assert [line.count("Simulating") for line in shown.get().splitlines()] == [1]
    assert not recwarn
