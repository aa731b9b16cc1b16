"""Folders, zips, media beside them, and the limits."""

import io
import zipfile

import numpy as np
import pytest
import soundfile

from laughviz import LaughvizError, load_corpus
from laughviz.base import limits
from tests.formats.support import counted, load, marks, write, zipped
from tests.support import run

FILES = {"ana/clip1.txt": "1\t2\tha\n", "ben/clip1.txt": "1\t3\tha\n"}
EXPECTED = {"clip1": {"ana": [(1, 2)], "ben": [(1, 3)]}}


def test_a_zip_from_a_mac(tmp_path):
    junk = {"__MACOSX/ana/._clip1.txt": "\0", "ana/clip1.pfsx": "<x/>", "notes.pdf": "%PDF"}
    corpus = load(tmp_path, {"a.zip": zipped(FILES | junk)})
    assert (marks(corpus), counted(corpus, "other kinds")) == (EXPECTED, 1)
    assert "a.zip/notes.pdf" in str(corpus.report)
    assert tmp_path.name not in str(corpus.report)


def test_a_zip_or_folder_for_each_annotator(tmp_path):
    write(tmp_path, {"ana.zip": zipped({"out/clip1.txt": "1\t2\n"}), "ben/clip1.txt": "1\t3\n"})
    again = tmp_path / "ben" / "clip1.txt"
    assert marks(load_corpus(tmp_path / "ana.zip", tmp_path / "ben", again)) == EXPECTED
    assert marks(load_corpus(tmp_path)) == EXPECTED


def test_a_link_out_of_the_folder_is_not_followed(tmp_path):
    write(tmp_path, {"private.txt": "8\t9\n"})
    (write(tmp_path / "in", FILES) / "ana" / "clip2.txt").symlink_to(tmp_path / "private.txt")
    corpus = load_corpus(tmp_path / "in")
    assert (marks(corpus), counted(corpus, "Links")) == (EXPECTED, 1)


def test_one_bad_file_stops_the_load(tmp_path):
    with pytest.raises(LaughvizError, match=r"a\.zip/chi/clip1\.txt: line 2: the end is missing"):
        load(tmp_path, {"a.zip": zipped(FILES | {"chi/clip1.txt": "1\t2\tha\n3\t\tha\n4\t5\n"})})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.zip": b"PK not a zip"}, "damaged"),
        (
            {"a.zip": zipped(FILES, zipfile.ZIP_STORED).replace(b"1\t3", b"1\t4")},
            "clip1.txt: it is damaged",
        ),
        ({"a.zip": zipped({"notes.pdf": "%PDF"})}, "No annotation file was found"),
        ({"a.xlsx": zipped(FILES)}, "workbook is damaged"),
        ({"a.xls": b"\xd0\xcf\x11\xe0" + bytes(100)}, "Save it as CSV or XLSX"),
        ({"a.wav": b"RIFF"}, "this is a recording"),
    ],
)
def test_what_cannot_be_read_says_why(files, message, tmp_path):
    with pytest.raises(LaughvizError, match=message):
        load(tmp_path, files)


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_FILE_BYTES", 5, "clip1.txt: .* over the limit"),
        ("MAX_UNPACKED_BYTES", 10, "All files up to .* over the limit"),
        ("MAX_MEMBERS", 1, "2 members"),
        ("MAX_MARKS", 1, "over 1 marks"),
    ],
)
def test_limits(limit, value, message, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LaughvizError, match=message):
        load(tmp_path, {"a.zip": zipped(FILES)})


@pytest.mark.parametrize(
    ("name", "head", "each"),
    [
        ("a.json", "[", "[1,2],"),
        ("a.json", "[", "1," * 6),
        ("a.jsonl", "", "{}\n"),
        ("a.csv", "start,end\r", "1,2\r"),
        ("a.csv", "start,end\n", "1," * 6),
        ("a.rttm", "", "SPEAKER x 1 1 1\n"),
        ("a.eaf", "<ANNOTATION_DOCUMENT>", "<a/>"),
        ("a.TextGrid", '"ooTextFile" "TextGrid" 0 9 1 "IntervalTier" "t" 0 9 1 ', '1 2 "a" '),
    ],
)
def test_what_would_fill_the_memory_is_refused_unparsed(name, head, each, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_NODES", 100)
    monkeypatch.setattr(limits, "MAX_CELLS", 500)
    with pytest.raises(LaughvizError, match=rf"{name}: it has \d+ (rows|cells).*; the limit is"):
        load(tmp_path, {"a.zip": zipped({name: head + each * 101 + "damaged"})})


def test_too_many_columns(tmp_path):
    header = ["start", "end", *(f"c{n}" for n in range(499))]
    with pytest.raises(LaughvizError, match="it has 501 columns; the limit is 500"):
        load(tmp_path, {"a.csv": ",".join(header) + "\n1,2" + ",x" * 499})
    assert len(load(tmp_path, {"a.csv": ",".join(header[:-1]) + "\n1,2" + ",x" * 498}).marks) == 1


def test_one_byte_over_shows_as_more_than_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(LaughvizError, match="1,048,577 bytes is over the limit of 1,048,576"):
        load(tmp_path, {"a.csv": " " * (2**20 + 1)})


def test_durations_come_from_the_media(tmp_path):
    soundfile.write(sound := io.BytesIO(), np.zeros(32_000), 8000, format="WAV")
    write(tmp_path, {"marks/a.csv": "clip,start,end\nx,1,2\n", "sound/x.wav": sound.getvalue()})
    table = tmp_path / "marks" / "a.csv"
    assert np.isnan(load_corpus(table).clips.duration[0])
    assert load_corpus(tmp_path).clips.duration[0] == 4
    run(
        "convert",
        table,
        "--media",
        tmp_path / "sound",
        "--to",
        "json",
        "--out",
        tmp_path / "out.json",
    )
    assert '"duration": 4.0' in (tmp_path / "out.json").read_text()
