"""From an annotator to their habit and sheet, and a tab that survives a reload."""

from playwright.sync_api import expect

from tests.browser.support import settle, visit


def test_a_tab_survives_a_reload(page, default_app):
    visit(page, f"{default_app}/findings")
    page.get_by_role("tab", name="Model").click()
    expect(page.get_by_text("a logistic model tells contested events")).to_be_visible()
    visit(page, settle(page).url)
    expect(page.get_by_text("a logistic model tells contested events")).to_be_visible()


def test_an_annotator_opens_their_habit_and_their_sheet_plays(page, default_app, tmp_path):
    visit(page, f"{default_app}/annotators")
    table = page.get_by_test_id("stDataFrame")
    table.hover(position={"x": 32, "y": 85})
    table.click(position={"x": 32, "y": 85}, delay=50)
    page.wait_for_url("**/annotators?*person=A2*")
    expect(visit(page, settle(page).url).locator(".row.highlighted .name")).to_have_text("A2")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download their sheet").click()
    download.value.save_as(tmp_path / "sheet.html")
    page.goto((tmp_path / "sheet.html").as_uri())
    page.locator("audio").first.evaluate("audio => audio.play()")
    expect(page.locator("audio").first).to_have_js_property("paused", False)
