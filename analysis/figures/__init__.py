"""The report's figures. Each takes a result's tables, draws on Matplotlib axes and returns them."""

from recspread.analysis.figures.comparison import plot_comparison, plot_summary
from recspread.analysis.figures.curves import plot_curves, plot_states
from recspread.analysis.figures.groups import plot_equity, plot_group_grid, plot_groups
from recspread.analysis.figures.spread import plot_phases, plot_spread

__all__ = [
    "plot_comparison",
    "plot_curves",
    "plot_equity",
    "plot_group_grid",
    "plot_groups",
    "plot_phases",
    "plot_spread",
    "plot_states",
    "plot_summary",
]
