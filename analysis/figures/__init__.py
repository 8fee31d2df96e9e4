"""Each figure takes a result's tables, draws on Matplotlib axes and returns them.

Conventions of the figures
--------------------------

A function draws on the ``ax`` that you pass, or on a new pyplot figure, and returns the axes. The
two that take a ``figure`` return an array of axes. ``by``, ``strategy``, ``bin`` and the swept keys
default to the first in the table, and ``unit`` only labels the time. No function changes
Matplotlib's settings.

``states`` maps the model's states, in order, to their labels. ``plot_spread`` and ``plot_phases``
need it when the first state is not ``S``. Only the report stamps figures as synthetic, since the
tables do not say where they came from.

The built-in strategies always have the same colour, and all colours suit colour-blind readers.
"""

from recspread.analysis.figures.cascade_sensors import plot_sensors
from recspread.analysis.figures.cascade_shapes import plot_shapes
from recspread.analysis.figures.cascade_success import plot_success
from recspread.analysis.figures.cascades import plot_adoption, plot_giant, plot_sizes, plot_virality
from recspread.analysis.figures.cocoon import plot_cocoon
from recspread.analysis.figures.comparison import plot_comparison, plot_summary
from recspread.analysis.figures.curves import plot_curves, plot_states
from recspread.analysis.figures.decision import plot_budgets, plot_sensitivity
from recspread.analysis.figures.evaluation import plot_metric, plot_metric_curves
from recspread.analysis.figures.experiment import plot_experiment
from recspread.analysis.figures.fidelity import (
    plot_bias,
    plot_convergence,
    plot_cost,
    plot_fidelity,
)
from recspread.analysis.figures.fit import plot_backtest, plot_fit, plot_hazard
from recspread.analysis.figures.groups import plot_equity, plot_group_grid, plot_groups
from recspread.analysis.figures.spread import plot_phases, plot_spread
from recspread.analysis.figures.sweep import plot_heat_map, plot_sweep, plot_sweep_curves

__all__ = [
    "plot_adoption",
    "plot_backtest",
    "plot_bias",
    "plot_budgets",
    "plot_cocoon",
    "plot_comparison",
    "plot_convergence",
    "plot_cost",
    "plot_curves",
    "plot_equity",
    "plot_experiment",
    "plot_fidelity",
    "plot_fit",
    "plot_giant",
    "plot_group_grid",
    "plot_groups",
    "plot_hazard",
    "plot_heat_map",
    "plot_metric",
    "plot_metric_curves",
    "plot_phases",
    "plot_sensitivity",
    "plot_sensors",
    "plot_shapes",
    "plot_sizes",
    "plot_spread",
    "plot_states",
    "plot_success",
    "plot_summary",
    "plot_sweep",
    "plot_sweep_curves",
    "plot_virality",
]
