"""Workbooks, zips and tools' exports with the habits of the people and programs that save them."""

import unicodedata
import zipfile
from io import BytesIO

import pytest

from laughviz import LaughvizError
from tests.formats.support import counted, load, marks, zipped
from tests.formats.test_tables import workbook

HEADER = ["Clip", "Annotator", "Start", "End"]
EXPECTED = {
    "clip1": {"Ana": [(1, 2), (5, 6)], "Ben": [(1, 3), (5, 7)]},
    "clip2": {"Ana": [], "Ben": [(4, 5)]},
}
ROWS = [
    [clip, who, *span]
    for clip, looks in EXPECTED.items()
    for who, spans in looks.items()
    for span in spans or [(None, None)]
]
LABELS = {
    f"{who}/{clip}.txt": "".join(f"{start}\t{end}\tha\n" for start, end in spans)
    for clip, looks in EXPECTED.items()
    for who, spans in looks.items()
}
PAIRS = [["clip1", 1, 2, 1, 3], ["clip1", 5, 6, 5, 7], ["clip2", None, None, 4, 5]]
MERGED = [
    ["clip1", "Ana", 1, 2],
    [None, None, 5, 6],
    [None, "Ben", 1, 3],
    [None, None, 5, 7],
    ["clip2", "Ana", "no laughter"],
    [None, "Ben", 4, 5],
]
SAVED = {
    "merged cells": {"a.xlsx": workbook(S=[HEADER, *MERGED])},
    "names above the header": {
        "a.xlsx": workbook(S=[[None, "Ana", None, "Ben"], ["Clip", *HEADER[2:] * 2], *PAIRS])
    },
    "a sheet for each clip": {
        "a.xlsx": workbook(
            **{c: [HEADER[1:], *(r[1:] for r in ROWS if r[0] == c)] for c in EXPECTED}
        )
    },
    "a workbook for each person": {
        f"{who}.xlsx": workbook(**{c: [HEADER[2:], *EXPECTED[c][who]] for c in EXPECTED})
        for who in ("Ana", "Ben")
    },
    "unsaved formulas in a spare column": {
        "a.xlsx": workbook(S=[[*HEADER, "Length"], *([*row, "=D2-C2"] for row in ROWS)])
    },
    "rows of a consensus": {"a.xlsx": workbook(S=[HEADER, *ROWS, ["clip1", "Majority", 1, 2]])},
    "a folder of a consensus": LABELS | {"consensus/clip1.txt": LABELS["Ana/clip1.txt"]},
    "a note with numbers": LABELS | {"Ana/notes.txt": "clip 2 was noisy\nI redid 1 and 2\n"},
    "a zip of zips": {
        "all.zip": zipped(
            {
                f"{who}.zip": zipped({k[4:]: v for k, v in LABELS.items() if k[:3] == who})
                for who in ("Ana", "Ben")
            }
        )
    },
    "Label Studio's CSV": {
        "a.csv": "annotation_id,annotator,audio,label,lead_time\n"
        + "".join(
            f'1,{who},{clip},"{[{"start": s, "end": e} for s, e in spans] or ""}",2.5\n'
            for clip, looks in EXPECTED.items()
            for who, spans in looks.items()
        ).replace("'", '""')
    },
}


@pytest.mark.parametrize("saved", SAVED)
def test_it_reads_as_the_clean_table(saved, tmp_path):
    assert marks(load(tmp_path, SAVED[saved])) == EXPECTED


def test_a_later_round_of_folders_counts(tmp_path):
    files = {f"round{n}/{name}": text for n in (1, 2) for name, text in LABELS.items()}
    assert marks(load(tmp_path, files | {"round1/Ana/clip1.txt": "8\t9\tha\n"})) == EXPECTED


def test_a_persons_table_beside_others_files_keeps_their_name(tmp_path):
    files = {
        f"{clip}_{who}.txt": LABELS[f"{who}/{clip}.txt"]
        for clip in EXPECTED
        for who in ("Ana", "Ben")
    }
    corpus = load(tmp_path, files | {"Zoé.csv": "file,start,end\nclip1,1,2\nclip2,,\n"})
    assert set(corpus.annotators) == {"Ana", "Ben", "Zoé"}


def with_results(data, result):
    with zipfile.ZipFile(BytesIO(data)) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    saved = b"<v>%d</v>" % result
    return zipped(
        {n: p.replace(b"<v />", saved).replace(b"<v></v>", saved) for n, p in parts.items()}
    )


@pytest.mark.parametrize("save", [bytes, lambda data: with_results(data, 0)], ids=["blank", "zero"])
def test_a_formula_with_no_result_is_not_found_nothing(save, tmp_path):
    data = save(workbook(S=[HEADER, ROWS[0], ["clip1", "Ben", "=C2", "=D2"]]))
    with pytest.raises(LaughvizError, match="row 3: its 'Start' is a formula with no saved result"):
        load(tmp_path, {"a.xlsx": data})


def test_a_formula_gives_its_saved_result(tmp_path):
    data = with_results(workbook(S=[HEADER, ["clip1", "Ana", 1, "=C2+2"]]), 3)
    assert marks(load(tmp_path, {"a.xlsx": data})) == {"clip1": {"Ana": [(1, 3)]}}


def test_a_forgotten_name_is_not_taken_from_above(tmp_path):
    with pytest.raises(LaughvizError, match="line 4: its 'rater' is blank"):
        load(tmp_path, {"a.csv": "clip,rater,start,end\nx,a,1,2\nx,a,3,4\nx,,1,2\nx,,3,4\n"})


def test_numbered_laughs_in_a_row_are_not_annotators(tmp_path):
    text = "clip,Laugh 1 start,Laugh 1 end,Laugh 2 start,Laugh 2 end\nx,1,2,3,4\n"
    assert marks(load(tmp_path, {"a.csv": text})) == {"x": {"annotator": [(1, 2), (3, 4)]}}


@pytest.mark.parametrize("name", [unicodedata.normalize("NFD", "Zoé").encode(), b"Zo\x82"])
def test_names_in_zips_of_macos_and_windows(name, tmp_path):
    blank = "Z" * len(name)
    data = zipped({k.replace("Ana", blank): v for k, v in LABELS.items()} | {"clip1.wav": "x"})
    corpus = load(tmp_path, {"a.zip": data.replace(blank.encode(), name)})
    assert set(corpus.annotators) == {"Ben", "Zoé"}
    assert counted(corpus, "Recordings in a zip") == 1
