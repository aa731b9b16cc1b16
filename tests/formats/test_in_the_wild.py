"""Habits of annotation tools and their users that must not add, lose or move a mark."""

import pytest

from laughviz import LaughvizError
from tests.formats.support import counted, eaf, labels_file, load, marks, records, textgrid

TWO = [(1, 2), (3, 4)]
RAVEN = "Selection|View|Begin Time (s)|End Time (s)"
BORIS = "Observation id|Behavior|Start (s)|Stop (s)"


def tabs(*rows):
    return "".join(row.replace("|", "\t") + "\n" for row in rows)


def spans(corpus):
    return sorted(span for clip in marks(corpus).values() for own in clip.values() for span in own)


@pytest.mark.parametrize(
    "names",
    [
        ("ref@A", "ref@B", "notes"),
        ("listener gaze", "listener head", "speaker"),
        ("LH", "RH", "Translation"),
    ],
)
def test_tiers_about_participants_push_no_other_tier_out(names, tmp_path):
    tiers = {
        name: [(5000 * n + row, 5000 * n + 1000, "xxy"[row]) for n in range(6)]
        for row, name in enumerate(names)
    }
    corpus = load(tmp_path, {"a.eaf": eaf(tiers)})
    assert (corpus.annotators, len(corpus.marks)) == (("annotator",), 18)


def test_a_numbered_tier_is_no_second_pass(tmp_path):
    grid = textgrid({"S1": [(1, 2, "x")], "S1_2": [(3, 4, "x")]})
    assert spans(load(tmp_path, {"a.TextGrid": grid})) == TWO


def test_a_chronological_textgrid(tmp_path):
    text = (
        '"Praat chronological TextGrid text file"\n0 9 ! Time domain.\n2 ! Number of tiers.\n'
        '"TextTier" "beats" 0 9\n"IntervalTier" "laughs" 0 9\n\n! laughs:\n2 1 2\n"ha"\n'
        '1 1.5\n"clap"\n2 2 3\n""\n2 3 4\n"ho"\n'
    )
    corpus = load(tmp_path, {"a.TextGrid": text})
    assert (spans(corpus), counted(corpus, "Points")) == (TWO, 1)
    with pytest.raises(LaughvizError, match="line 16: there is no tier 3"):
        load(tmp_path, {"a.TextGrid": text + '3 5 6\n"he"\n'})


def test_rttm_turns_are_not_counted_again_as_words(tmp_path):
    text = (
        "SEGMENT x 1 0 9 <NA> eval <NA> <NA>\nSPEAKER x 1 1 1 <NA> <NA> S <NA>\n"
        "LEXEME x 1 1 0.5 so lex S <NA>\nNON-LEX x 1 1.5 0.5 <NA> laugh S <NA>\n"
    )
    corpus = load(tmp_path, {"a.rttm": text})
    assert (spans(corpus), counted(corpus, "other types")) == ([(1, 2)], 3)
    laughs = load(tmp_path, {"a.rttm": text}, tiers=["NON-LEX"])
    assert (spans(laughs), laughs.labels) == ([(1.5, 2)], ("laugh",))


TABLES = {
    "ELAN in German": tabs(
        "Anfangszeit - msec|Endzeit - msec|Lachen|Datei", "1000|2000|x|a.eaf", "3000|4000|x|a.eaf"
    ),
    "tiers named like roles": tabs(
        "Begin Time - msec|End Time - msec|Video|Coder", "1000|2000|x|", "3000|4000||y"
    ),
    "tiers named like details": tabs(
        "Begin Time - msec|End Time - msec|Session|Language", "1000|2000|x|", "3000|4000||fr"
    ),
    "a file and its path": tabs(
        "Begin Time - msec|End Time - msec|ha|File|File Path",
        "1000|2000|x|a|/d/a.eaf",
        "3000|4000|x|a|/d/a.eaf",
    ),
    "numbered participants": tabs("laugh|1|1000|2000|1000|x", "laugh|2|3000|4000|1000|x"),
    "a slash in the tier": tabs("smile/laugh||1000|2000|1000|x", "smile/laugh||3000|4000|1000|x"),
    "blank durations": tabs("words|P|1.0|2.0|1.0|x", "gloss|P|3.0|4.0||y"),
    "numbers before the times": tabs("a|25.0|90|ha|1.0|2.0|1.0", "a|25.0|90|ha|3.0|4.0|1.0"),
    "a label like a header": tabs("1.0|2.0|the start, the end", "3.0|4.0|x"),
    "a date in a comment": "# made 5 10:54:25\n# YTID, start, end\na, 1.0, 2.0\na, 3.0, 4.0\n",
    "a path of annotations": "onset,offset,annot_path\n1,2,b.mat\n3,4,b.mat\n",
    "Raven's measures": tabs(
        f"{RAVEN}|Length (frames)|Sample Length (samples)", "1|W|1|2|80|441", "2|W|3|4|80|441"
    ),
    "Raven's own columns": tabs(f"{RAVEN}|Pass|Annotator", "1|W|1|2|1|Ana", "2|W|3|4|2|"),
    "BORIS's variables": tabs(f"{BORIS}|Video length|Observer", "a|ha|1|2|long|", "a|ha|3|4|long|"),
    "BORIS's players": f"{BORIS.replace('|', ',')},Media duration (s)\na,ha,1,2,9|9\na,ha,3,4,9|9",
}


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_tables_as_tools_write_them(text, tmp_path):
    assert marks(load(tmp_path, {"a.txt": text})) == {"a": {"annotator": TWO}}


def test_short_elan_marks_are_in_milliseconds(tmp_path):
    text = tabs("phones||100|130|30|h", "phones||130|170|40|a")
    assert spans(load(tmp_path, {"a.txt": text})) == [(0.1, 0.13), (0.13, 0.17)]


def test_a_blank_among_several_annotators_is_still_refused(tmp_path):
    text = tabs(f"{RAVEN}|Annotator", "1|W|1|2|Ana", "2|W|1|2|Ben", "3|W|3|4|")
    with pytest.raises(LaughvizError, match="line 4: its 'Annotator' is blank"):
        load(tmp_path, {"a.txt": text})


def region(start, end, **answer):
    return {"start": start, "end": end, **(answer or {"labels": ["laugh"]})}


def task(*values, ids="ab", audio="a.wav"):
    results = [
        {"id": key, "from_name": list(value)[-1], "value": value}
        for key, value in zip(ids, values, strict=False)
    ]
    return {"data": {"audio": audio}, "annotations": [{"completed_by": 1, "result": results}]}


FIRST, SECOND = region(1, 2), region(3, 4)
CHOSEN = task(FIRST, region(1, 2, choices=["loud"]), SECOND, ids="aab")
MINIMAL = {"audio": "a.wav", "annotator": 1, "annotation_id": 1, "lead_time": 1}
MINIMAL["label"] = [FIRST, SECOND]
EXPORTS = {
    "one id twice": [task(FIRST, SECOND, ids="aa")],
    "null ids": [task(FIRST, SECOND, ids=[None, None])],
    "a span of text": [task(FIRST, SECOND, region(5, 7, text="so", labels=["word"]), ids="abc")],
    "a paragraph": [task(FIRST, SECOND, region("0", "1", startOffset=4), ids="abc")],
    "from the API": {"total": 1, "tasks": [CHOSEN]},
    "untouched first": [{"data": {"audio": "b.wav"}}, CHOSEN],
    "two controls": [MINIMAL | {"loudness": [region(1, 2, rating=3)]}],
    "times in the data": [MINIMAL | {"start": 10, "end": 20}],
    "turns in the data": [MINIMAL | {"dialogue": [region(0, 9, author="S")]}],
}


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_a_label_studio_region_is_one_mark(export, tmp_path):
    assert marks(load(tmp_path, {"a.json": export})) == {"a.wav": {"user 1": TWO}}


def test_recordings_that_differ_only_in_their_query(tmp_path):
    export = [task(FIRST, audio="/get?id=7&key=k"), task(SECOND, audio="/get?id=8&key=k")]
    assert list(records(load(tmp_path, {"a.json": export}))) == ["get (task 1)", "get (task 2)"]


def test_copies_and_templates_are_pointed_out(tmp_path):
    files = {f"{who}/clip{n}.txt": labels_file(TWO) for who in ("ana", "ben") for n in (1, 2)}
    assert not counted(load(tmp_path, files), "like a copy")
    files |= {"ana/clip1 (1).txt": labels_file(TWO), "ben/template.eaf": eaf({"laughs": []})}
    assert counted(load(tmp_path, files), "like a copy") == 2


def test_observations_that_end_in_a_name(tmp_path):
    files = {"a.tsv": tabs(BORIS, "show_Ana|ha|1|2", "show_Ben|ha|3|4")}
    assert counted(load(tmp_path, files), "--annotator-from suffix") == 2
    corpus = load(tmp_path, files, annotator_from="suffix")
    assert marks(corpus) == {"show": {"Ana": [(1, 2)], "Ben": [(3, 4)]}}
