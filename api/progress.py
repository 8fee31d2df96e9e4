"""Shows progress in a terminal or a notebook: a bar while a stage runs, and then a line."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from rich import progress as bars
from rich.console import Console
from rich.table import Column
from rich.text import Text

from recspread.common.progress import Progress
from recspread.text import printable


class _Pace(bars.ProgressColumn):
    """Shows the count, the rate and the time left. It drops from the left to fit ``room``."""

    def __init__(self, room: int) -> None:
        super().__init__(Column(no_wrap=True))
        self._room = room

    def render(self, task: bars.Task) -> Text:
        parts = [f"{task.elapsed or 0:.0f} s"]
        if task.total:
            parts = [f"{task.completed:,.0f}/{task.total:,.0f} {task.fields['unit']}"]
            if task.completed and task.elapsed:
                rate = task.completed / task.elapsed
                minutes, seconds = divmod(round((task.total - task.completed) / rate), 60)
                parts.append(f"{rate:,.0f}/s" if rate >= 10 else f"{rate:.2g}/s")
                parts.append(f"{minutes}:{seconds:02} left")
        while len(parts) > 1 and len("  ".join(parts)) > self._room:
            del parts[0]
        return Text("  ".join(parts), style="dim")


class RichProgress(Progress):
    def __init__(self, console: Console) -> None:
        self._console = console
        self._current: tuple[bars.Progress, bars.TaskID] | None = None

    @contextmanager
    def stage(self, name: str, total: int | None = None, unit: str = "") -> Iterator[None]:
        console, started = self._console, time.perf_counter()
        # Without widgets, rich would print a warning at each refresh of a notebook's bar.
        is_live = bool(find_spec("ipywidgets")) if console.is_jupyter else console.is_terminal
        length = min(console.width // 5, 24)
        pace = _Pace(console.width - len(name) - length - 4)
        columns = bars.SpinnerColumn(), bars.TextColumn(name), bars.BarColumn(length), pace
        bar = bars.Progress(*columns, console=console, transient=True, disable=not is_live)
        outer = self._current
        self.stop()
        self._current = bar, bar.add_task(name, total=total, unit=unit)
        if is_live:
            bar.start()
        try:
            yield
        finally:
            self.stop()
            self._current = outer
            if outer and is_live:
                outer_bar, _ = outer
                outer_bar.start()
        seconds = time.perf_counter() - started
        detail = f"{seconds:.1f} s"
        if unit == "cascades" and total:
            detail = f"{total:,} {unit} in {detail}"
        tick = Text("✓ " if is_live else "", style="green")
        console.print(Text.assemble(tick, f"{name}: ", (detail, "dim")))

    def advance(self, count: int) -> None:
        current = self._current  # Another thread may end the stage meanwhile.
        if count and current:
            bar, task = current
            bar.advance(task, count)

    def say(self, sentence: str) -> None:
        self._console.print(Text(sentence, style="dim"))

    def warn(self, sentence: str) -> None:
        self._console.print(Text.assemble(("Warning: ", "yellow"), printable(sentence)))

    def stop(self) -> None:
        """Take the bar down and give the cursor back."""
        current, self._current = self._current, None
        if current:
            bar, _ = current
            if bar.live.is_started:
                bar.stop()
