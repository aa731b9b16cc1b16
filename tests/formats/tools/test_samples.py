"""One small file of each tool's format, and real files that the tools wrote."""

import json
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from benchmarks.tool_files import TOOL_FILES, random_marks
from laughviz import LaughvizError, load_corpus, load_predictions
from tests.formats.support import load, marks, write
from tests.formats.tools.support import all_marks
from tests.support import run, shared

SAMPLES = sorted((Path(__file__).parent / "samples").iterdir())


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_every_format_gives_the_same_two_marks(sample, ending, tmp_path):
    write(tmp_path, {sample.name: sample.read_text().replace("\n", ending)})
    options = {"annotator_from": "single"} if sample.suffix == ".rttm" else {}
    found = all_marks(load_corpus(tmp_path, **options))
    assert [(m["start"], m["end"], m["label"]) for m in found] == [
        (1, 2.5, "laugh"),
        (64, 65.25, "cough"),
    ]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(sample, tmp_path):
    text = sample.read_text()
    for at in range(0, len(text), len(text) // 12):
        for damaged in (text[:at], text[:at] + text[at + 7 :], f"{text[:at]}1{text[at + 1 :]}"):
            with suppress(LaughvizError):
                found = all_marks(load(tmp_path, {sample.name: damaged}))
                assert all(mark["start"] <= mark["end"] for mark in found)


@pytest.mark.parametrize("format", TOOL_FILES)
def test_the_benchmarks_files_are_read_whole(format, tmp_path):
    name, make, _ = TOOL_FILES[format]
    clips = marks(load(tmp_path, {name: make(given := random_marks(12))}))
    found = [span for people in clips.values() for own in people.values() for span in own]
    assert sorted(found) == [pytest.approx(span) for span in given]


def test_every_reference_file_gives_its_counts(tmp_path):
    for entry in json.loads(shared("formats/manifest.json").read_text()):
        path, fps = shared("formats") / entry["file"], ["--fps", 25] * ("video" in entry["file"])
        run("convert", path, *fps, "--to", "json", "--out", tmp_path / "out.json")
        found = [
            (
                {
                    "all",
                    who,
                    mark.get("tier"),
                    mark.get("subject"),
                    label,
                    f"{clip['name']}/{label}",
                },
                mark["end"] - mark["start"],
            )
            for clip in json.loads((tmp_path / "out.json").read_text())["clips"]
            for who, own in clip["annotations"].items()
            for mark in own
            if mark["end"] > mark["start"]
            for label in [str(mark.get("label")).removesuffix(" (2)").removesuffix(" (3)")]
        ]
        assert len(found) == sum(group["n"] for group in entry["expected"]), entry["file"]
        for name in {group["group"] for group in entry["expected"]}:
            expected = [group for group in entry["expected"] if group["group"] == name]
            lengths = [length for names, length in found if name in names]
            assert len(lengths) == sum(group["n"] for group in expected), (entry["file"], name)
            assert sum(lengths) == pytest.approx(
                sum(group["seconds"] for group in expected), abs=1e-3
            )


@pytest.mark.parametrize(
    "name", ["sliced", "file-in-a-row", "seconds-only", "media-header", "repeated-values"]
)
def test_each_of_elans_own_exports_gives_the_marks_that_were_made(name):
    assert marks(load_corpus(shared(f"cases/tools/elan-{name}.txt"))) == {
        "c1": {"A1": [(1, 2.5), (5, 6.2)], "A2": [(1.1, 2.4), (8, 9.1)]},
        "c2": {"A1": [(3, 4.5)], "A2": [(3.2, 4.4)]},
    }


def test_omines_folder_gives_the_reference_predictions(tmp_path):
    reference = load_predictions(shared("corpora/gillick.omine.csv"))
    with zipfile.ZipFile(shared("corpora/upstream/omine.zip")) as archive:
        files = {name.rpartition("/")[2]: name for name in archive.namelist() if "/ours/" in name}
        write(
            tmp_path,
            {f"{clip}.json": archive.read(files[f"{clip}.json"]) for clip in reference.clip_names},
        )
    found = load_predictions(tmp_path)
    assert set(found.clip_names) == set(reference.clip_names)
    assert sorted(found.end) == pytest.approx(sorted(reference.end), abs=1e-4)
