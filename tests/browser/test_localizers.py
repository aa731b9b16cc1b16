"""From a real localizer's missed event to its clip, and back to the same view by the address."""

import pytest
from playwright.sync_api import expect

from laughviz import Study, Tuning, load_corpus, load_predictions
from laughviz.scoring.mistakes import mistakes
from tests.browser.support import go_to, open_first_row, serve, settle, visit
from tests.browser.timeline import row, view
from tests.support import shared

NAMES = ("resnet", "omine", "resnet-synth")


def test_a_missed_contested_event_opens_its_clip(page):
    path = shared("corpora/gillick.json")
    files = {name: shared(f"corpora/gillick.{name}.csv") for name in NAMES}
    tuning = Tuning(close_gaps=0.2, min_length=0.2)
    scorer = Study(load_corpus(path)).scorer({"omine": load_predictions(files["omine"])}, tuning)
    events, missed = scorer.events, mistakes(scorer, "omine").missed
    event = missed[events.contested[missed]][0]
    clip = events.selection.clips.names[events.clip[event]]
    headline = (
        f"omine has a balanced score of {scorer.scorecard('omine').system.balanced_score:.3f}"
    )

    def assert_at_the_event():
        expect(page.locator(".clip-name b")).to_have_text(clip)
        expect(page.locator(".event.chosen")).to_have_count(1)
        assert view(page)[0] <= events.onset[event] < events.offset[event] <= view(page)[1]
        return view(page)

    with serve(path, *(f"--predictions={name}={file}" for name, file in files.items())) as url:
        visit(page, f"{url}/localizers?localizer=omine")
        for label in ("Close gaps under (s)", "Minimum length (s)"):
            for _ in range(4):
                page.get_by_role("slider", name=label).press("ArrowRight")
            settle(page)
        expect(page.locator(".lead")).to_contain_text(headline)

        page.get_by_role("tab", name="Mistakes").click()
        page.get_by_text("Contested misses").click()
        open_first_row(settle(page))
        page.wait_for_url("**/clips?*")
        settle(page)
        zoomed = assert_at_the_event()

        visit(page, page.url)
        assert assert_at_the_event() == pytest.approx(zoomed)
        assert row(page, "omine").count()

        # The tuning came along in the address.
        go_to(page, "Localizers")
        page.get_by_role("combobox", name="Localizer").click()
        page.get_by_role("option", name="omine").click()
        expect(page.locator(".lead")).to_contain_text(headline)
