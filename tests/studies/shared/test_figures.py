"""What is drawn equals the tables."""

import io
import re
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from numpy.testing import assert_allclose, assert_array_equal

from recspread import InputError
from recspread.analysis import figures
from recspread.analysis.figures import fonts
from recspread.analysis.figures.curves import MOST_POINTS
from recspread.analysis.figures.labels import shortened, width


def axes():
    return Figure(figsize=(9, 4)).add_subplot()


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_curves_and_bands_are_the_table(grouped):
    ax = axes()
    assert figures.plot_curves(grouped.curves, ax, bin="2 days") is ax
    rows = grouped.curves.query("by == 'all' and measure == 'adopted' and bin == '2 days'")
    curves = [curve for _, curve in rows.groupby("strategy", sort=False)]
    for curve, line, band in zip(curves, ax.lines, ax.collections, strict=True):
        assert_array_equal(line.get_xydata(), np.c_[[0, 2, 4, 6], curve["mean"]])
        assert set(band.get_paths()[0].vertices[:, 1]) == {*curve["low"], *curve["high"]}
    assert ax.get_ylim()[0] == 0


def test_state_curves_add_up_to_everyone(grouped):
    ax = figures.plot_states(grouped.curves, axes(), states={"R": "bored"})
    assert legend_of(ax) == ["S", "I", "bored"]
    assert_allclose(sum(line.get_ydata() for line in ax.lines), 1)


def test_a_long_curve_is_thinned_and_keeps_its_ends():
    time = np.arange(100_001.0)
    shares = dict.fromkeys(["mean", "low", "high"], time / time[-1])
    labels = {"strategy": "a", "by": "all", "measure": "adopted", "bin": "day"}
    (line,) = figures.plot_curves(pd.DataFrame({"time": time} | shares | labels), axes()).lines
    assert len(line.get_xdata()) <= MOST_POINTS
    assert line.get_xydata()[[0, 1, -1]].tolist() == [[0, 0], [1, 1e-5], [100_000, 1]]


def test_bars_and_differences_are_the_tables(grouped):
    bars = figures.plot_summary(grouped.summary, axes()).patches
    assert [bar.get_width() for bar in bars] == list(
        grouped.summary.query("measure == 'reach'")["mean"]
    )
    interval, dot = figures.plot_comparison(grouped.comparison, axes()).collections
    (pair,) = grouped.comparison.query("measure == 'reach'").itertuples()
    assert interval.get_segments()[0][:, 0].tolist() == [pair.low, pair.high]
    assert dot.get_offsets()[0, 0] == pair.difference


def test_a_strategy_keeps_its_colour(grouped, run):
    lines = figures.plot_curves(grouped.curves, axes()).lines
    bars = figures.plot_summary(grouped.summary, axes()).patches
    dots = figures.plot_equity(grouped.groups, axes()).lines
    colours = [line.get_color() for line in lines]
    assert colours == [to_hex(bar.get_facecolor()) for bar in bars]
    assert colours == [dot.get_color() for dot in dots]
    curves = run().curves
    both = figures.plot_curves(curves, axes()).lines
    (alone,) = figures.plot_curves(curves.query("strategy == 'degree'"), axes()).lines
    assert both[0].get_color() != both[1].get_color() == alone.get_color()


def test_the_grid_has_a_panel_for_each_strategy_and_grouping(grouped):
    grid = figures.plot_group_grid(grouped.curves, grouped.groups, Figure())
    assert grid.shape == (2, 2)
    final = grouped.groups.set_index(["strategy", "by", "group"])["adopted"]
    for row, strategy in zip(grid, grouped.groups["strategy"].unique(), strict=True):
        for ax, by in zip(row, ["user.city", "user.side"], strict=True):
            for line in ax.lines:
                assert line.get_ydata()[-1] == pytest.approx(final[strategy, by, line.get_label()])
                assert line.get_ydata()[-1] <= ax.get_ylim()[1]


def test_of_many_groups_the_largest_are_drawn_and_the_figure_says_so(grouped, awkward_names):
    ax = figures.plot_groups(grouped.curves, grouped.groups, axes(), most=3)
    assert {line.get_label() for line in ax.lines} == set(awkward_names[:3])
    assert ax.get_legend().get_title().get_text() == "user.city: largest 3 of 24"


def test_equity_dots_are_the_table(grouped):
    ax = figures.plot_equity(grouped.groups, axes(), by="user.side", measure="exposure")
    drawn = np.concatenate([dots.get_xdata() for dots in ax.lines])
    assert_array_equal(drawn, grouped.groups.query("by == 'user.side'")["exposure"])


@pytest.mark.filterwarnings("error")
def test_names_are_drawn_as_they_are_written(grouped, awkward_names, caplog):
    ax = figures.plot_groups(grouped.curves, grouped.groups, axes(), most=3)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg := io.StringIO(), format="svg")
    assert f">{awkward_names[0]}</text>" in svg.getvalue()
    assert "臺北市" in svg.getvalue()
    assert not caplog.records


def test_a_font_is_found_by_its_letters_though_matplotlib_has_not_listed_it(tmp_path, monkeypatch):
    letter = "\U00020b9f"  # No other test asks for this rare character.
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "rare"])
    builder.setupCharacterMap({ord(letter): "rare"})
    builder.setupGlyf(dict.fromkeys([".notdef", "rare"], TTGlyphPen(None).glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys([".notdef", "rare"], (600, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Made Here", "styleName": "Medium"})
    builder.setupOS2(usWeightClass=500)
    builder.setupPost()
    builder.save(font := tmp_path / "made.ttf")
    (damaged := tmp_path / "damaged.ttf").write_text("not a font")
    monkeypatch.setattr(fonts, "_font_files", lambda: [str(damaged), str(font)])
    assert fonts.fallback_families(f"é{letter}") == ["Made Here"]
    assert findfont(FontProperties(family="Made Here"), fallback_to_default=False) == str(font)


def test_groups_whose_curves_coincide_are_marked_in_different_places(grouped):
    alike = grouped.curves.assign(mean=0.5, low=0.5, high=0.5)
    ax = figures.plot_groups(alike, grouped.groups, axes())
    marks = [part.get_offsets() for part in ax.collections if isinstance(part, PathCollection)]
    assert len(marks) == len({line.get_marker() for line in ax.lines}) == 10
    times, shares = np.vstack(marks).T
    assert len(set(times)) == len(times)
    assert set(shares) == {0.5}


def test_long_names_are_cut_in_the_middle():
    assert shortened("The University of Somewhere, north", 18) == "The Univers… north"
    assert width(shortened("臺北市" * 20, 18)) <= 18
    assert shortened("two\nlines\x00") == "two lines\ufffd"


def test_a_wrong_name_gets_a_suggestion(grouped):
    with pytest.raises(InputError, match=r"Did you mean 'user\.city'"):
        figures.plot_equity(grouped.groups, axes(), by="user.cty")


@pytest.mark.parametrize(
    ("plot", "column"), [(figures.plot_fidelity, "mean"), (figures.plot_bias, "bias")]
)
def test_every_method_has_its_curve(fidelity, plot, column):
    curves = fidelity.tables["fidelity_curves"]
    ax = plot(curves, axes())
    assert legend_of(ax)[:5] == ["exact", "step 1", "step 0.5", "step 0.25", "mean field"]
    assert_array_equal(np.concatenate([line.get_ydata() for line in ax.lines]), curves[column])
    assert len({line.get_color() for line in ax.lines}) == len(fidelity.fidelity)


def test_errors_stand_beside_a_first_order_guide_and_the_tolerance(fidelity):
    ax = figures.plot_convergence(fidelity.fidelity, axes(), tolerance=0.02)
    errors, guide, tolerance = ax.lines
    assert_array_equal(errors.get_xydata(), fidelity.fidelity[["step", "curve_error"]].dropna())
    assert_allclose(guide.get_ydata() / errors.get_ydata()[0], [1, 0.5, 0.25])
    assert tolerance.get_ydata()[0] == 0.02
    assert ax.get_xscale() == ax.get_yscale() == "log"


def test_costs_are_the_table(fidelity):
    bars = figures.plot_cost(fidelity.fidelity, axes()).patches
    assert [bar.get_width() for bar in bars] == list(fidelity.fidelity["seconds"])


def test_a_sweep_is_drawn_in_the_order_of_its_key(swept):
    ax = figures.plot_sweep(swept.summary, axes(), key="model.beta0")
    rows = swept.summary.query("measure == 'reach' and strategy == 'degree'")
    assert_array_equal(ax.lines[1].get_xydata(), rows[["model.beta0", "mean"]].iloc[[1, 2, 0]])
    assert ax.get_xscale() == "log"


def test_dots_are_not_joined_when_another_key_varies(run):
    ranges = {key: {"low": 0.01, "high": 0.3} for key in ("model.beta0", "model.decay")}
    summary = run(sweep=ranges | {"samples": 3}).summary
    assert {line.get_linestyle() for line in figures.plot_sweep(summary, axes()).lines} == {"None"}


def test_a_heat_map_is_the_table_and_strategies_share_its_scale(grid):
    ax = figures.plot_heat_map(grid.summary, axes(), strategy="random")
    reach = grid.summary.query("measure == 'reach'")
    means = reach.set_index(["strategy", "model.beta0", "seeding.budget"])["mean"]["random"]
    xs, ys = ([float(t.get_text()) for t in axis.get_ticklabels()] for axis in (ax.xaxis, ax.yaxis))
    assert (xs, ys) == ([0.05, 0.1, 0.3], [4, 2, 1])
    assert_array_equal(ax.collections[0].get_array(), [[means[x, y] for x in xs] for y in ys])
    assert ax.collections[0].get_clim() == (0, reach["mean"].max())


def test_each_point_of_a_sweep_has_its_curve(swept):
    ax = figures.plot_sweep_curves(swept.curves, axes(), strategy="degree")
    reach = swept.summary.query("measure == 'reach' and strategy == 'degree'")["mean"]
    assert legend_of(ax) == ["0.3", "0.002", "0.1"]
    assert_allclose([40 * line.get_ydata()[-1] for line in ax.lines], reach)


def test_sweep_figures_say_what_they_need(grouped, swept):
    with pytest.raises(InputError, match="no swept keys"):
        figures.plot_sweep(grouped.summary, axes())
    with pytest.raises(InputError, match=r"Did you mean 'model\.beta0'"):
        figures.plot_sweep(swept.summary, axes(), key="model.beta")
    with pytest.raises(InputError, match="two swept keys"):
        figures.plot_heat_map(swept.summary, axes())


def test_the_manual_lists_every_figure():
    page = (Path(__file__).parents[3] / "docs/reference/python.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`(plot_[a-z_]+)[(]", page)) == set(figures.__all__)
