"""Real files from annotation tools, and the corners of their formats."""

import json
import zipfile

import pytest

from laughviz import LaughvizError, load_corpus, load_predictions
from tests.formats.support import counted, eaf, load, marks, records, textgrid, write
from tests.support import run, shared


def test_every_reference_file_gives_its_counts(tmp_path):
    for entry in json.loads(shared("formats/manifest.json").read_text()):
        fps = ["--fps", 25] if "video" in entry["file"] else []
        run(
            "convert",
            shared("formats") / entry["file"],
            *fps,
            "--to",
            "json",
            "--out",
            tmp_path / "out.json",
        )
        found = [
            (
                {"all", who, mark.get("tier"), label, f"{clip['name']}/{label}"},
                mark["end"] - mark["start"],
            )
            for clip in json.loads((tmp_path / "out.json").read_text())["clips"]
            for who, own in clip["annotations"].items()
            for mark in own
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


def test_label_studio_keeps_looked_and_skipped_apart():
    corpus = load_corpus(shared("formats/label_studio/audio.json"))
    clips = records(corpus)
    assert marks(corpus)["clip2.wav"] == {"user 1": [], "user 2": [(4, 5)]}
    assert clips["clip1.wav"]["duration"] == 30
    assert clips["clip1.wav"]["annotations"]["user 2"][1] == {
        "start": 10.5,
        "end": 13,
        "label": ["Applause", "Laughter"],
        "intensity": "high",
    }
    assert len(load_predictions(shared("formats/label_studio/audio.snapshot.json"))) == 1


def test_video_needs_its_frame_rate():
    path = shared("formats/label_studio/video_timeline.json")
    assert "--fps" in run("stats", path, code=2).output
    assert marks(load_corpus(path, fps=25))["show.mp4"]["user 1"] == [(0, 1), (3.96, 4)]


def project(upload, end, made):
    result = {"id": "r", "value": {"start": 1, "end": end, "labels": ["laugh"]}}
    annotation = {"completed_by": 1, "created_at": made, "result": [result]}
    return [
        {"data": {"audio": f"/data/upload/{upload}-my%20clip.wav"}, "annotations": [annotation]}
    ]


def test_a_label_studio_project_for_each_annotator(tmp_path):
    ana, ben = (
        project("1/0a1b2c3d", 2, "2026-01-01T10:00Z"),
        project("2/ffffffff", 3, "2026-01-02T10:00Z"),
    )
    corpus = load(tmp_path / "two", {"ana.json": ana, "ben.json": ben})
    assert marks(corpus) == {"my clip.wav": {"ana": [(1, 2)], "ben": [(1, 3)]}}
    assert load(tmp_path / "one", {"ana.json": ana, "ben.json": ana}).annotators == ("user 1",)


def test_video_in_json_min(tmp_path):
    ranges = [{"ranges": [{"start": 1, "end": 10}], "timelinelabels": ["laugh"]}]
    task = {
        "video": "s3://b/x.mp4?sig=1",
        "labels": ranges,
        "annotator": "a@example.com",
        "annotation_id": 1,
        "lead_time": 1,
    }
    assert marks(load(tmp_path, {"a.json": [task]}, fps=10)) == {
        "x.mp4": {"a@example.com": [(0, 1)]}
    }


def test_elan_origin_children_and_missing_times(tmp_path):
    child = (
        '<TIER TIER_ID="laughs-intensity" PARENT_REF="laughs" LINGUISTIC_TYPE_REF="one">'
        '<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="c" ANNOTATION_REF="a1"><ANNOTATION_VALUE>low'
        "</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>"
        '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="one" CONSTRAINTS="Symbolic_Association"/>'
    )
    header = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///D:/my%20take.wav" TIME_ORIGIN="500"/>'
    text = eaf({"default": [], "laughs": [(0, 1000, ""), (2000, None, "x")]}, header, child)
    corpus = load(tmp_path, {"a.eaf": text})
    assert records(corpus)["a"] == {
        "name": "a",
        "media": "my take.wav",
        "annotations": {
            "annotator": [{"start": 0.5, "end": 1.5, "label": "laughs", "intensity": "low"}]
        },
    }
    assert counted(corpus, "with no time") == 1


@pytest.mark.parametrize("tiers", [{"default": []}, {}])
def test_an_untouched_elan_file_is_found_nothing(tiers, tmp_path):
    files = {"ana/x.eaf": eaf({"default": [(0, 1000, "ha")]}), "ben/x.eaf": eaf(tiers)}
    assert marks(load(tmp_path, files)) == {"x": {"ana": [(0, 1)], "ben": []}}


def test_xml_entities_are_not_expanded(tmp_path):
    text = '<!DOCTYPE d [<!ENTITY e "ha">]>' + eaf({"laughs": [(0, 1000, "&e;")]})
    with pytest.raises(LaughvizError, match="declares XML entities"):
        load(tmp_path, {"a.eaf": text})


def test_textgrid_quotes_line_breaks_and_gaps(tmp_path):
    text = textgrid({"t": [(0, 1, " "), (1, "2e0", 'a ""b""\n3 ! c')]}, duration=9)
    clip = records(load(tmp_path, {"a.TextGrid": text}))["a"]
    assert (clip["duration"], clip["annotations"]["annotator"][0]["label"]) == (9, 'a "b"\n3 ! c')


def test_a_textgrid_that_is_cut_short_is_refused(tmp_path):
    text = textgrid({"t": [(0, 1, "a"), (1, 2, "b")]})
    with pytest.raises(LaughvizError, match=r"a\.TextGrid: line 15: a number is missing"):
        load(tmp_path, {"a.TextGrid": text.removesuffix('\n1\n2\n"b"')})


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
