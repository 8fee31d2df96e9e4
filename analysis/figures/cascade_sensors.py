"""Draws how many cascades the sensors notice."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from recspread.analysis.figures.axes import set_scale, styled
from recspread.analysis.figures.cascades import add_key, by_strategy

_LINES = {"chosen": ("chosen", "-"), "connected": ("best connected", ":")}


def plot_sensors(sensors: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the share of unseen cascades that the first 1, 2, ... sensors or hubs notice."""
    ax = styled(ax)
    for colour, table in by_strategy(sensors):
        for choice, (_, line) in _LINES.items():
            rows = table[table["choice"] == choice]
            style = f"{line}o" if len(rows) <= 30 else line
            face = colour if choice == "chosen" else "white"
            ax.plot(rows["rank"], rows["noticed"], style, color=colour, lw=1.4, mfc=face, ms=3.5)
    ax.set(xlim=(0, sensors["rank"].max() + 0.5), ylim=(0, None if sensors["noticed"].any() else 1))
    set_scale(ax.xaxis, "Users watched")
    set_scale(ax.yaxis, "Cascades noticed", shares=True)
    ax.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True))
    add_key(ax, sensors, dict(_LINES.values()))
    return ax
