"""Audacity, DCASE, Raven, RTTM, JAMS and subtitles."""

import pytest

from laughviz import load_predictions
from tests.formats.support import counted, load, marks, records, write
from tests.formats.tools.support import TWO, all_marks, alone, spans, tabs

RAVEN = "Selection|View|Begin Time (s)|End Time (s)"
FILES = {
    "stray quotation marks": tabs('1|2|"so', '3|4|he said"'),
    "a label like a header": tabs("1.0|2.0|the start, the end", "3.0|4.0|x"),
    "numbers as labels": tabs("1|2|7", "3|4|8"),
    "saved with semicolons": "1,000000;2,000000;x\n\\;9;99\n3,000000;4,000000;x\n",
    "spaces": "1.0 2.0 a belly laugh\n3.0 4.0 ha\n",
    "Raven's measures": tabs(
        f"{RAVEN}|Length (frames)|Sample Length (samples)", "1|W|1|2|80|441", "2|W|3|4|80|441"
    ),
    "a bat's pass": tabs(f"{RAVEN}|Pass", "1|W|1|2|1", "2|W|3|4|2"),
}


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_tables_as_tools_write_them(text, tmp_path):
    assert marks(load(tmp_path, {"a.txt": text})) == {"a": {"annotator": TWO}}


def test_audacitys_long_marks_are_in_seconds(tmp_path):
    text = tabs("1000.000000|3000.000000|music")
    assert spans(load(tmp_path, {"a.txt": text})) == [(1000, 3000)]


def test_a_number_after_a_predictions_times_is_its_score(tmp_path):
    found = load_predictions(write(tmp_path, {"x.txt": tabs("1.0|2.0|0.75")}) / "x.txt")
    assert found.score.tolist() == [0.75]


def test_a_dcase_file_name_alone_is_found_nothing(tmp_path):
    corpus = load(tmp_path, {"a.txt": tabs("y.wav", "x.wav|home|1.5|2|dog")})
    assert marks(corpus) == {"y.wav": {"annotator": []}, "x.wav": {"annotator": [(1.5, 2)]}}
    assert records(corpus)["x.wav"]["scene"] == "home"


def test_a_raven_selection_counts_once_and_from_its_own_file(tmp_path):
    text = tabs(
        f"{RAVEN}|Begin File|File Offset (s)|Species",
        "1|Waveform 1|61|62.5|y.wav|1|",
        "1|Spectrogram 1|61|62.5|y.wav|1|owl",
    )
    corpus = load(tmp_path, {"a.txt": text})
    assert (marks(corpus), corpus.labels) == ({"y.wav": {"annotator": [(1, 2.5)]}}, ("owl",))


def test_rttm_turns_are_not_counted_again_as_words(tmp_path):
    text = (
        "SEGMENT x 1 0 9 <NA> eval <NA> <NA>\nSPEAKER x 1 1 1 <NA> <NA> S <NA>\n"
        "LEXEME x 1 1 0.5 so lex S <NA>\nNON-LEX x 1 1.5 0.5 <NA> laugh S <NA>\n"
    )
    corpus = load(tmp_path, {"a.rttm": text})
    assert (spans(corpus), counted(corpus, "left out")) == ([(1, 2)], 3)
    laughs = load(tmp_path, {"a.rttm": text}, tiers=["NON-LEX"])
    assert (spans(laughs), laughs.labels) == ([(1.5, 2)], ("laugh",))


def jams(*annotations):
    made = [
        {"namespace": "tag_open", "annotation_metadata": {"annotator": who}, "data": data}
        for who, data in annotations
    ]
    return {"x.jams": {"file_metadata": {"duration": 9}, "annotations": made}}


def test_jams_in_rows_and_in_columns(tmp_path):
    row = {"time": 1, "duration": 1, "value": {"label": "dog", "snr": 6}, "confidence": None}
    columns = {"time": [1, 3], "duration": [1, 1], "value": ["dog", "dog"]}
    files = jams(({"name": "Ana"}, [row]), ({"id": 2}, columns), ({"name": "Chi"}, []))
    corpus = load(tmp_path, files)
    assert marks(corpus) == {"x": {"Ana": [(1, 2)], "2": TWO, "Chi": []}}
    assert (corpus.labels, records(corpus)["x"]["duration"]) == (("dog",), 9)


def test_jams_annotations_by_nobody_stay_apart(tmp_path):
    rows = [[{"time": time, "duration": 1, "value": "dog"}] for time in (1, 3)]
    corpus = load(tmp_path, jams(({}, rows[0]), ({}, rows[1])), annotator_from="tier")
    assert marks(corpus) == {"x": {"tag_open": [(1, 2)], "tag_open (2)": [(3, 4)]}}


def test_subtitles_with_markup_and_no_blank_lines(tmp_path):
    text = (
        "1\n00:00:01,000 --> 00:00:02,000 X1:40\n{\\an8}<i>two</i>\nlines\n"
        "2\n00:00:03,000-->00:00:04,000\n<v.loud S1>Q&amp;A <laugh>\n"
    )
    assert all_marks(alone(tmp_path, "a.srt", text)) == [
        {"start": 1, "end": 2, "label": "two lines"},
        {"start": 3, "end": 4, "label": "Q&A <laugh>", "speaker": "S1"},
    ]
