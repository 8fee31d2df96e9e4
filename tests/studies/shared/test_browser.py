"""The page, as Chromium shows it."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import recspread
from recspread.analysis.figures.axes import rows_with

from support import assert_same_tables, changing_lead, edges

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
CURVES, RATES, LINES = (f'[data-script="{name}"]' for name in ("curves", "rates", "lines"))
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")]


@pytest.fixture(scope="module")
def browser():
    # Playwright turns the sandbox off by default, which only root needs.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=not is_root)


@pytest.fixture
def visit(browser):
    """Open a report. The test fails if the page logs anything or asks for another file."""
    complaints, contexts = [], []

    def open_report(folder, motion="reduce", **device):
        contexts.append(browser.new_context(offline=True, **device))
        page, address = contexts[-1].new_page(), (folder / "report.html").as_uri()
        page.emulate_media(reduced_motion=motion)
        page.clock.install()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda sent: sent.url == address or complaints.append(sent.url))
        page.goto(address)
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert complaints == []


@pytest.fixture(scope="module")
def daily(run):
    return run(time={"horizon": 400}, model={"beta0": 0.01, "decay": 0.01}, keep_events=0)


@pytest.fixture(scope="module")
def daily_folder(daily, tmp_path_factory):
    daily.save(folder := tmp_path_factory.mktemp("daily"))
    return folder


def choose(page, **options):
    for menu, option in options.items():
        page.get_by_label(menu, exact=True).select_option(label=option)


def readings(page, chart=CURVES):
    """The table below the chart, as the share, the users and the band's ends by a line's name."""
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return {
        name: [float(number) for number in re.findall(r"[\d.]+", " ".join(values).replace(",", ""))]
        for name, *values in page.eval_on_selector_all(f"{chart} tbody tr", cells)
    }


def written(result, name, users, measure="adopted", **where):
    """What `readings` should give to three figures, from the result's own table."""
    rows = rows_with(result.curves, measure=measure, bin="day", **where)
    return {
        row[name]: pytest.approx(
            [100 * row["mean"], users * row["mean"], 100 * row["low"], 100 * row["high"]], rel=0.005
        )
        for row in rows.to_dict("records")
    }


def drawn(page, chart=CURVES):
    """The heights of each line that Bokeh holds."""
    return plotted(page, chart)["ys"]


def plotted(page, chart):
    page.wait_for_selector(f"{chart} .plot canvas")
    return page.eval_on_selector(
        chart,
        """chart => Bokeh.index.roots.find(view => chart.contains(view.el))
            .model.renderers[0].data_source.data""",
    )


def slide(page, **presses):
    """Move each slider by this many steps. Four steps double a rate."""
    for name, steps in presses.items():
        for _ in range(abs(steps)):
            page.get_by_label(f"({name})").press("ArrowRight" if steps > 0 else "ArrowLeft")


def adopters(page):
    fills = page.eval_on_selector_all("circle", "dots => dots.map(dot => dot.style.fill)")
    susceptible = page.eval_on_selector(".keys .swatch", "key => key.style.backgroundColor")
    return len(fills) - fills.count(susceptible)


@pytest.mark.parametrize("folder", ["grouped_folder", "fidelity_folder"])
def test_the_page_fits_a_desktop_and_a_phone_and_its_figures_load(visit, request, folder):
    page = visit(request.getfixturevalue(folder))
    page.eval_on_selector_all("details", "all => all.forEach(fold => fold.open = true)")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        expect(page.locator("#verdict")).to_be_in_viewport()


def test_names_stay_text(visit, grouped_folder, awkward_names):
    page = visit(grouped_folder)
    assert page.evaluate("window.injected") is None
    assert page.locator(".description").text_content() == awkward_names[1]
    assert set(awkward_names) <= set(page.locator("td").all_text_contents())
    assert set(readings(page)) == set(awkward_names[:2])
    choose(page, Grouping="user.city")
    assert set(awkward_names[:3]) <= set(readings(page))
    choose(page, Group=awkward_names[1])
    expect(page.locator(f"{CURVES} .live .title")).to_contain_text(awkward_names[1])
    assert page.evaluate("window.injected") is None


def test_the_chart_gives_the_tables_values_by_day_week_and_year(visit, daily, daily_folder):
    page = visit(daily_folder)
    for step, presses, label, time in [
        ("day", 3, "Day 3", 3),
        ("week", 2, "Week 2 (day 14)", 14),
        ("year", 1, "Year 1 (day 365)", 365),
    ]:
        choose(page, **{"Read every": step})
        found = read_at(page, CURVES, presses)
        expect(page.locator(f"{CURVES} .scrubber output")).to_have_text(label)
        assert found == written(daily, "strategy", 40, by="all", time=time)
    leader = daily.curves.query("strategy == 'degree' and measure == 'adopted'")
    assert drawn(page)[0] == pytest.approx(list(leader["mean"].iloc[[0, 365, 400]]))


def test_a_gain_is_the_difference_between_two_totals(visit, daily, daily_folder):
    page = visit(daily_folder)
    choose(page, Measure="Newly adopted in each step", **{"Read every": "week"})
    totals = daily.curves.query("strategy == 'degree' and measure == 'adopted'")["mean"].to_numpy()
    gains = [totals[0], totals[7] - totals[0], totals[14] - totals[7]]
    assert drawn(page)[0][:3] == pytest.approx(gains, abs=1e-6)
    expect(page.locator(f"{CURVES} th.band")).to_be_hidden()


@pytest.mark.parametrize("device", [{}, PHONE], ids=["hover", "tap"])
def test_pointing_at_the_chart_reads_that_time(visit, grouped, grouped_folder, device):
    page = visit(grouped_folder, **device)
    plot = page.locator(f"{CURVES} .plot .bk-events")
    box = plot.bounding_box()
    middle = {"x": 0.54 * box["width"], "y": box["height"] / 2}  # The axis takes the left edge.
    plot.tap(position=middle) if device else plot.hover(position=middle)
    expect(page.locator(f"{CURVES} .scrubber output")).to_have_text("Day 3")
    assert readings(page) == written(grouped, "strategy", 60, by="all", time=3)


def test_a_state_is_read_in_every_group_or_in_one(visit, grouped, grouped_folder, awkward_names):
    page, strategy = visit(grouped_folder), awkward_names[0]
    where = {"by": "user.side", "time": 6, "measure": "R"}
    choose(page, Measure="Now recovered (R)", Grouping="user.side", Strategy=strategy)
    assert readings(page) == written(grouped, "group", 30, strategy=strategy, **where)
    choose(page, Group="west")
    assert readings(page) == written(grouped, "strategy", 30, group="west", **where)


def test_a_hidden_strategy_stays_hidden_in_another_view(visit, daily_folder):
    page = visit(daily_folder)
    choose(page, **{"Read every": "week"})
    _, second = drawn(page)
    choose(page, **{"Read every": "day"})
    page.locator(CURVES).get_by_label("degree", exact=True).uncheck()
    choose(page, **{"Read every": "week"})
    assert drawn(page) == [second]


def read_at(page, chart, presses):
    for key in ["Home", *["ArrowRight"] * presses]:
        page.locator(chart).get_by_label("Time to read").press(key)
    return readings(page, chart)


def test_a_sweeps_points_are_read_under_each_strategy(visit, swept, tmp_path):
    swept.save(tmp_path)
    page = visit(tmp_path)
    choose(page, Show="Users who have adopted: random")
    rows = rows_with(swept.curves, measure="adopted", strategy="random", time=2)
    assert read_at(page, LINES, 2) == {
        str(row["model.beta0"]): pytest.approx(
            [100 * row[name] for name in ("mean", "low", "high")], rel=0.005
        )
        for row in rows.to_dict("records")
    }


def test_each_method_of_a_fidelity_study_is_read(visit, fidelity, fidelity_folder):
    curves = fidelity.fidelity_curves
    after_a_day = curves[curves["time"] == 1]
    page = visit(fidelity_folder)
    assert read_at(page, LINES, 1)["step 1"] == []
    found = read_at(page, LINES, 4)
    assert list(found)[:2] == ["exact", "step 1"]
    assert [*found.values()] == [
        pytest.approx([100 * share, 40 * share], rel=0.005) for share in after_a_day["mean"]
    ]


def test_a_forecast_is_read_in_adopters_and_only_after_the_log(visit, run, tmp_path):
    keys = {"network": {"generator": "barabasi_albert", "users": 400}, "items": list("abc")}
    log = run(**keys, replicates=1, seeding={"strategies": "random", "budget": 5}).events
    fit = {"backtest": False, "compare": [], "work": 1}
    result = recspread.fit(keys | {"fit": fit}, tmp_path, log=log[["item", "user", "time"]])
    page, chart, curves = visit(tmp_path), f"#forecast {LINES}", result.forecast_curves
    last = list(curves[["mean", "low", "high"]].iloc[-1])
    assert readings(page, chart) == {"observed": [], "fitted model": pytest.approx(last, rel=0.005)}
    second = [pytest.approx(curves["mean"].iloc[1], rel=0.005)]
    assert read_at(page, chart, 1) == {"observed": second, "fitted model": []}
    assert [*map(len, drawn(page, chart))] == list(curves["method"].value_counts(sort=False))


def fading(run, **model):
    """With over 100 adopters, one more does not move a band by 1%."""
    return run(
        replicates=40,
        time={"horizon": 14},
        network={"generator": "barabasi_albert", "users": 4000, "m": 3},
        seeding={"strategies": ["random", "degree"], "budget": 150},
        model=model,
        keep_events=0,
    )


@pytest.fixture(scope="module")
def fading_folder(run, tmp_path_factory):
    fading(run, beta0=0.04, decay=0.1).save(folder := tmp_path_factory.mktemp("fading"))
    return folder


@pytest.mark.parametrize(("beta0", "decay"), [(0, 0), (8, -8), (-8, 8), (3, 5), (-1, -6)])
def test_the_sliders_give_what_a_run_at_those_rates_gives(visit, run, fading_folder, beta0, decay):
    page = visit(fading_folder)
    slide(page, beta0=beta0, decay=decay)
    rates = {"beta0": 0.04 * 2 ** (beta0 / 4), "decay": 0.1 * 2 ** (decay / 4)}
    for name, rate in rates.items():
        expect(page.locator(".slider", has_text=name)).to_contain_text(f"{rate:.3g}/day")
    real, lines = fading(run, **rates), plotted(page, RATES)
    assert readings(page, RATES) == written(real, "strategy", 4000, by="all", time=14)
    for at, name in enumerate(readings(page, RATES)):
        curve = rows_with(real.curves, measure="adopted", strategy=name)
        assert lines["ys"][at] == pytest.approx(list(curve["mean"]), rel=0.01)
        band = [*curve["low"], *curve["high"][::-1]]
        assert lines["outline_ys"][at] == pytest.approx(band, rel=0.01)


def test_the_sliders_say_who_leads_and_names_stay_text(visit, awkward_names, tmp_path):
    first, second = awkward_names[:2]
    recspread.run(changing_lead(first, second), tmp_path)
    page = visit(tmp_path)
    expect(page.get_by_label("(decay)")).to_be_hidden()
    for key, leader in ("Home", first), ("End", second):
        page.get_by_label("(beta0)").press(key)
        expect(page.locator(".lead")).to_contain_text(f"At the end, {leader} leads")
        expect(page.locator(".lead")).to_contain_text("the lead changes hands")
    assert page.evaluate("window.injected") is None


def test_without_scripts_the_still_figure_shows(browser, daily_folder):
    page = browser.new_page(java_script_enabled=False)
    page.goto((daily_folder / "report.html").as_uri())
    expect(page.locator(f"{CURVES} .still img")).to_be_visible()
    expect(page.locator(".live:visible")).to_have_count(0)
    expect(page.locator(f"{RATES} .still")).to_be_visible()
    page.close()


def test_print_has_the_still_figures_and_cuts_nothing_off(visit, grouped_folder):
    page = visit(grouped_folder, viewport={"width": 680, "height": 900})  # A4, less its margins.
    expect(page.locator(f"{CURVES} .still img").first).to_be_hidden()
    page.emulate_media(media="print")
    expect(page.locator(f"{CURVES} .still img").first).to_be_visible()
    expect(page.locator(".live:visible")).to_have_count(0)
    expect(page.locator("details table").first).to_be_visible()
    ends = "all => all.map(part => part.getBoundingClientRect().right)"
    assert max(page.eval_on_selector_all("table, img", ends)) <= 680


def test_on_a_phone_a_rows_name_stays_while_its_numbers_scroll(visit, daily_folder):
    table = visit(daily_folder, **PHONE).locator("#strategies .scroller").first
    name = table.locator("td").first
    before = name.bounding_box()["x"]
    assert table.evaluate("table => { table.scrollLeft = 999; return table.scrollLeft }") > 0
    assert name.bounding_box()["x"] == pytest.approx(before, abs=1)


def test_the_page_and_the_data_are_enough_to_replay(visit, run, tmp_path):
    for home in "author", "reader":
        (tmp_path / home).mkdir()
        edges("a-b b-c c-d d-a a-e").to_csv(tmp_path / home / "friends.csv", index=False)
    result = run(network=str(tmp_path / "author" / "friends.csv"), keep_events=0)
    result.save(tmp_path / "author" / "result")
    page = visit(tmp_path / "author" / "result")
    with page.expect_download() as saving:
        page.get_by_text("Save scenario.yaml").click()
    saving.value.save_as(scenario := tmp_path / "reader" / saving.value.suggested_filename)
    shutil.rmtree(tmp_path / "author")
    assert_same_tables(result, recspread.run(scenario), ["runs", "curves"])


def test_the_slider_shows_the_seeds_and_then_the_reach(visit, grouped, grouped_folder):
    page = visit(grouped_folder)
    leader = grouped.summary.query("measure == 'reach'").set_index("strategy")["mean"].idxmax()
    first_run = grouped.runs[grouped.runs["strategy"] == leader].iloc[0]
    assert adopters(page) == first_run["seeds"]
    page.get_by_label("Time", exact=True).press("End")
    assert adopters(page) == first_run["reach"]
    assert page.locator(".pass.shown").count() == first_run["reach"] - first_run["seeds"]


def test_the_animation_plays_when_seen_and_pauses(visit, grouped_folder):
    page = visit(grouped_folder, motion="no-preference")
    page.locator("#animation").scroll_into_view_if_needed()
    expect(page.get_by_role("button")).to_have_text("Pause")
    page.clock.run_for(1000)
    page.get_by_role("button").click()
    paused_at = page.locator("#animation input").input_value()
    page.clock.run_for(1000)
    assert page.locator("#animation input").input_value() == paused_at != "0"


def test_with_reduced_motion_it_waits_to_be_played(visit, grouped_folder):
    page = visit(grouped_folder)
    page.locator("#animation").scroll_into_view_if_needed()
    expect(page.locator("#animation")).to_be_in_viewport(ratio=0.5)
    page.clock.run_for(1000)
    expect(page.locator("#animation input")).to_have_value("0")
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(10_000)
    expect(page.locator("#animation input")).to_have_value("100")
    expect(page.get_by_role("button")).to_have_text("Play")
