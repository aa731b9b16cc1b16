"""From Run to the score, on a real recording in a real browser."""

import re

from playwright.sync_api import expect

from tests.browser.support import go_to, serve, settle, visit
from tests.support import shared


def test_from_run_to_the_score_on_a_club_recording(page):
    with serve(shared("audio/club/truth.json")) as url:
        visit(page, f"{url}/segmenter?method=multilinguahah&clip=club0.ogg")
        page.get_by_role("button", name="Run", exact=True).click()
        page.wait_for_url(re.compile("data="))
        page.reload()
        expect(page.locator(".lead")).to_contain_text("multilinguahah hears")
        settle(page)
        soft_iou = page.get_by_test_id("stMetric").filter(has_text="Soft IoU")
        assert float(soft_iou.get_by_test_id("stMetricValue").inner_text()) > 0.6
        expect(page.get_by_text("removed by the separation network")).to_be_visible()

        timeline = page.locator(".st-key-segmenter-timeline")
        timeline.locator("select", has_text="Without voice").select_option(label="Without voice")
        timeline.get_by_role("button", name=re.compile("^Play")).click()
        page.wait_for_function(
            "(media) => media.currentTime > 0.2",
            arg=timeline.locator("audio, video").first.element_handle(),
        )

        page.locator(".st-key-score-multilinguahah").get_by_role("slider").press("End")
        expect(page.locator(".lead")).to_contain_text("hears no laughter")
        settle(page)

        page.get_by_role("button", name="Run on all 12 clips").click()
        expect(page.get_by_text(re.compile("Clip [2-9] of 12"))).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the run").click()
        assert download.value.path().read_text("utf-8-sig").splitlines()[1].startswith("club0.ogg,")
        go_to(page, "Localizers")
        expect(page.locator(".lead")).to_contain_text("multilinguahah (score 1)")
