"""From an annotator to their clips, and a tab that survives a reload."""

from playwright.sync_api import expect

from tests.browser.support import settle, visit


def test_a_tab_survives_a_reload(page, default_app):
    visit(page, f"{default_app}/findings")
    page.get_by_role("tab", name="Model").click()
    expect(page.get_by_text("a logistic model tells contested events")).to_be_visible()
    visit(page, settle(page).url)
    expect(page.get_by_text("a logistic model tells contested events")).to_be_visible()


def test_an_annotator_opens_their_clips(page, default_app):
    visit(page, f"{default_app}/annotators")
    table = page.get_by_test_id("stDataFrame")
    table.hover(position={"x": 32, "y": 85})
    table.click(position={"x": 32, "y": 85}, delay=50)
    page.wait_for_url("**/clips?*seen_by=A2*")
    expect(settle(page).locator("h1")).to_have_text("Who marked what?")
