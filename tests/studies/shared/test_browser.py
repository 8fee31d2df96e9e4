"""The page, as Chromium shows it."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    # Playwright turns the sandbox off by default, which only root needs.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=not is_root)


@pytest.fixture
def visit(browser):
    """Open a report. The test fails if the page logs anything or asks for another file."""
    complaints, context = [], browser.new_context(offline=True)

    def open_report(folder, motion="reduce"):
        page, address = context.new_page(), (folder / "report.html").as_uri()
        page.emulate_media(reduced_motion=motion)
        page.clock.install()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda sent: sent.url == address or complaints.append(sent.url))
        page.goto(address)
        return page

    yield open_report
    context.close()
    assert complaints == []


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
