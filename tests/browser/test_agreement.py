"""A click on a cell of the confusion matrix plays its examples."""

from playwright.sync_api import expect

from tests.browser import timeline
from tests.browser.support import back, settle, visit


def click_cell(page, place):
    figure = page.locator(".js-plotly-plot .textpoint").nth(place)
    figure.scroll_into_view_if_needed()
    box = figure.bounding_box()
    # Beside the figure, as the whole cell takes a click. Plotly must see the pointer arrive first.
    page.mouse.move(box["x"] - 40, box["y"], steps=3)
    page.locator(".js-plotly-plot .hovertext").wait_for()
    page.wait_for_timeout(500)  # Plotly drops a press that comes while its hover is still pending
    page.mouse.click(box["x"] - 40, box["y"], delay=50)
    page.wait_for_url(lambda url: "confused=" in url)
    return settle(page)


def test_a_cell_plays_and_back_closes_it(page, default_app):
    visit(page, f"{default_app}/agreement?tab=confusions")
    for _ in range(2):
        click_cell(page, 1)
        expect(page.get_by_text("has “marked” where")).to_be_visible()
        timeline.wait_for_media(page, "media.played.length > 0")
        address = page.url
        expect(back(page).get_by_text("Click a cell to play")).to_be_visible()
    expect(visit(page, address).get_by_text("has “not marked”.")).to_be_visible()
