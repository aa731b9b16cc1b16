import pytest
from playwright.sync_api import expect

from tests.browser.support import PATIENCE_MS, chromium_browser, new_page, serve

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with chromium_browser() as launched:
        yield launched


@pytest.fixture
def page(browser):
    opened = new_page(browser)
    yield opened
    opened.context.close()


@pytest.fixture(scope="session")
def default_app():
    """The address of `laughviz app` with no arguments."""
    with serve() as url:
        yield url
