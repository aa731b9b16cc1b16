from playwright.sync_api import expect

from tests.browser.support import visit


def test_the_apps_report_follows_its_settings_and_opens_offline(page, default_app, tmp_path):
    visit(page, f"{default_app}/?alpha=0.2")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download report").click()
    assert download.value.suggested_filename == "simulated-report.html"
    download.value.save_as(report := tmp_path / "report.html")

    reader, requests, errors = page.context.new_page(), [], []
    page.context.set_offline(True)
    reader.on("request", lambda request: requests.append(request.url))
    reader.on("pageerror", lambda error: errors.append(error))
    reader.goto(report.as_uri())
    expect(reader.locator("blockquote")).to_contain_text("bands for 80% coverage")
    charts = reader.locator("figure").count()
    assert charts > 5
    expect(reader.locator("figure:has(.trace, .hm)")).to_have_count(charts)
    assert (requests, errors) == ([report.as_uri()], [])
