"""Work the timeline as a visitor does: by where things are drawn."""

from tests.browser.support import settle


def view(page):
    """The first and last second in view."""
    surface = page.locator(".timeline .surface[data-start]")  # so it waits for the first drawing
    return tuple(float(surface.get_attribute(f"data-{edge}")) for edge in ("start", "end"))


def row(page, name):
    return page.locator(".timeline .row").filter(has=page.get_by_text(name, exact=True)).first


def point(page, lane, seconds):
    """The pixel of a time in a row."""
    lane.scroll_into_view_if_needed()
    (start, end), box = view(page), lane.locator("svg, canvas").bounding_box()
    return box["x"] + box["width"] * (seconds - start) / (end - start), box["y"] + box["height"] / 2


def click(page, lane, seconds):
    page.mouse.click(*point(page, lane, seconds))


def drawn_seconds(page, shape):
    """The first and last second of a drawn shape."""
    (start, end), box = view(page), shape.bounding_box()
    surface = page.locator(".timeline .surface").bounding_box()
    edges = (box["x"] - surface["x"], box["x"] + box["width"] - surface["x"])
    return tuple(start + (end - start) * x / surface["width"] for x in edges)


def media(page, expression):
    """Evaluate on the media element, which is `media`."""
    return page.locator(".timeline video").evaluate(f"media => {expression}")


def wait_for_media(page, condition):
    element = page.locator(".timeline video").element_handle()
    page.wait_for_function(f"media => {condition}", arg=element, polling=20)


def played(page):
    """Each stretch that has been heard."""
    return media(
        page,
        "Array.from({length: media.played.length}, (_, n) => "
        "[media.played.start(n), media.played.end(n)])",
    )


def press(page, key):
    page.keyboard.press(key)
    return settle(page)
