"""From annotators' exports to their disputes, and back out."""

import zipfile

from playwright.sync_api import expect

from laughviz import load_corpus
from tests.browser.support import go_to, settle, visit
from tests.formats.support import eaf, labels_file, marks, textgrid, write, zipped

# All agree on clip1. On clip2 Chi marked nothing, and Ben a laugh of his own.
EXPORTS = {
    "study/ana/clip1.txt": labels_file([(1, 2)]),
    "study/ana/clip2.txt": labels_file([(3, 5)]),
    "study/ben/clip1.TextGrid": textgrid({"laughs": [(1, 2, "laugh")]}, 10),
    "study/ben/clip2.TextGrid": textgrid({"laughs": [(3, 5, "laugh"), (7, 8, "laugh")]}, 10),
    "study/chi/clip1.eaf": eaf({"laughs": [(1000, 2000, "laugh")]}),
    "study/chi/clip2.eaf": eaf({"laughs": []}),
}
FOUND = "Found 6 marks by 3 annotators on 2 clips"


def test_three_annotators_folders_in_a_zip_lead_to_their_disputes(page, default_app, tmp_path):
    visit(page, f"{default_app}/data")
    upload = write(tmp_path, {"study.zip": zipped(EXPORTS)}) / "study.zip"
    page.locator(".st-key-data-files input[type=file]").set_input_files(upload)
    expect(page.get_by_role("heading", name=FOUND)).to_be_visible()
    settle(page).get_by_role("button", name="Open this corpus").click()
    expect(page.locator("h1")).to_have_text("What is in this corpus?")

    go_to(settle(page), "Clips")
    expect(page.locator("p.lead")).to_contain_text("differ on 2.00 s of 10.0 s")
    visit(page, page.url)
    expect(page.locator("p.lead")).to_contain_text("differ on 2.00 s of 10.0 s")
    expect(page.get_by_text("Simulated data")).to_have_count(0)

    go_to(page, "Data")
    with page.expect_download() as download:
        page.locator(".st-key-export-review-textgrid-zip").get_by_role("button").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    assert marks(load_corpus(saved)) == marks(load_corpus(upload))
    with zipfile.ZipFile(saved) as archive:
        assert b"marked by 1 of 3" in archive.read("clip2.TextGrid")


def test_a_folder_keeps_its_subfolders(page, default_app, tmp_path):
    visit(page, f"{default_app}/data").get_by_text("A folder", exact=True).click()
    uploader = settle(page).locator(".st-key-data-folder input[type=file]")
    uploader.set_input_files(write(tmp_path, EXPORTS) / "study")
    expect(page.get_by_role("heading", name=FOUND)).to_be_visible()
