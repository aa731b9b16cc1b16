"""ELAN's documents and its exports."""

import pytest

from laughviz import LaughvizError
from tests.formats.support import counted, eaf, load, marks, records
from tests.formats.tools.support import TWO, all_marks, alone, spans, tabs

TIMES = "Begin Time - msec|End Time - msec"


def child(name, value):
    return (
        f'<TIER TIER_ID="{name}" PARENT_REF="laughs" LINGUISTIC_TYPE_REF="one"><ANNOTATION>'
        f'<REF_ANNOTATION ANNOTATION_ID="{name}" ANNOTATION_REF="a1"><ANNOTATION_VALUE>{value}'
        "</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>"
    )


def test_origin_children_and_missing_times(tmp_path):
    header = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///D:/my%20take.wav" TIME_ORIGIN="500"/>'
    children = child("laughs-intensity", "low") + child("video@laughs", "blurred")
    text = eaf({"default": [], "laughs": [(0, 1000, ""), (2000, None, "x")]}, header, children)
    corpus = load(tmp_path, {"a.eaf": text})
    assert records(corpus)["a"]["media"] == "my take.wav"
    assert all_marks(corpus) == [
        {"start": 0.5, "end": 1.5, "label": "laughs", "intensity": "low", "video": "blurred"}
    ]
    assert counted(corpus, "with no time") == 1


@pytest.mark.parametrize("tiers", [{"default": []}, {}])
def test_an_untouched_file_is_found_nothing(tiers, tmp_path):
    files = {"ana/x.eaf": eaf({"default": [(0, 1000, "ha")]}), "ben/x.eaf": eaf(tiers)}
    assert marks(load(tmp_path, files)) == {"x": {"ana": [(0, 1)], "ben": []}}


def test_xml_entities_are_not_expanded(tmp_path):
    text = '<!DOCTYPE d [<!ENTITY e "ha">]>' + eaf({"laughs": [(0, 1000, "&e;")]})
    with pytest.raises(LaughvizError, match="declares XML entities"):
        load(tmp_path, {"a.eaf": text})


EXPORTS = {
    "in German": tabs(
        "Anfangszeit - msec|Endzeit - msec|Lachen|Datei", "1000|2000|x|a.eaf", "3000|4000|x|a.eaf"
    ),
    "tiers named like roles": tabs(f"{TIMES}|Video|Coder", "1000|2000|x|", "3000|4000||y"),
    "tiers named like details": tabs(f"{TIMES}|Session|Language", "1000|2000|x|", "3000|4000||fr"),
    "a file and its path": tabs(
        f"{TIMES}|ha|File|File Path", "1000|2000|x|a|/d/a.eaf", "3000|4000|x|a|/d/a.eaf"
    ),
    "columns moved": tabs("ha|End Time - msec|BEGIN TIME - MSEC", "x|2000|1000", "x|4000|3000"),
    "no end": tabs("Begin Time - msec|Duration - msec|ha", "1000|1000|x", "3000|1000|x"),
    "blank values": tabs(f"{TIMES}|ha", "1000|2000|", "3000|4000|"),
    "PAL": tabs(
        "Begin Time - PAL|End Time - PAL|ha",
        "00:00:01:00|00:00:02:00|x",
        "00:00:03:00|00:00:04:00|x",
    ),
    "a numbered participant": tabs("laugh|1|1000|2000|1000|x", "laugh|1|3000|4000|1000|x"),
    "a slash in the tier": tabs("smile/laugh||1000|2000|1000|x", "smile/laugh||3000|4000|1000|x"),
    "blank durations": tabs("words|P|1.0|2.0|1.0|x", "gloss|P|3.0|4.0||y"),
    "clock time": tabs("ha|P|00:00:01.000|00:00:02.000|x", "ha|P|00:00:03.000|00:00:04.000|x"),
    "as CSV": '"#file:///a.wav -- offset: 0"\n\n"ha","",1.0,2.0,"x"\n"ha","",3.0,4.0,"x, y"\n',
    "a media header": tabs(
        '"#file:///x.wav -- offset: 0"',
        "ha||1.0|2.0|1.0|x|a.eaf|/d/a.eaf",
        "ha||3.0|4.0|1.0|x|a.eaf|/d/a.eaf",
    ),
}


@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_exports_as_elan_writes_them(text, tmp_path):
    assert marks(alone(tmp_path, "a.txt", text)) == {"a": {"annotator": TWO}}


# One annotation's begin, end and duration in each of ELAN's forms.
FORMS = {
    "hh:mm:ss.ms": ("00:00:02.960", "00:00:04.200", "00:00:01.240"),
    "ss.msec": ("2.96", "4.2", "1.24"),
    "msec": ("2960", "4200", "1240"),
    "PAL": ("00:00:02:24", "00:00:04:05", "00:00:01:06"),
    "NTSC": ("00:00:02:28", "00:00:04:06", "00:00:01:07"),
}


def in_forms(forms, *, header):
    names = [f"{t} - {form}" for t in ("Begin Time", "End Time", "Duration") for form in forms]
    cells = [FORMS[form][n] for n in range(3) for form in forms]
    rows = [["Tier", "Participant", *names, "Annotation"]] * header + [["laugh", "", *cells, "ha"]]
    return "\n".join(map("\t".join, rows))


@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize(
    "forms", [["msec"], ["msec", "NTSC"], ["ss.msec", "PAL"], ["hh:mm:ss.ms"], list(FORMS)[:4]]
)
def test_every_form_of_time(forms, header, tmp_path):
    found = all_marks(load(tmp_path, {"x.txt": in_forms(forms, header=header)}))
    assert found == [{"start": 2.96, "end": 4.2, "label": "ha", "tier": "laugh"}]


def test_timecodes_with_no_header_need_their_rate(tmp_path):
    files = {"x.txt": in_forms(["PAL"], header=False)}
    with pytest.raises(LaughvizError, match="--fps"):
        load(tmp_path, files)
    assert spans(load(tmp_path, files, fps=25)) == [(2.96, 4.2)]


def test_short_marks_are_in_milliseconds(tmp_path):
    text = tabs("phones||100|130|30|h", "phones||130|170|40|a")
    assert spans(load(tmp_path, {"a.txt": text})) == [(0.1, 0.13), (0.13, 0.17)]


@pytest.mark.parametrize(
    ("rows", "first", "second"),
    [
        (["1000|2000|x|", "2000|3000|x|x", "3000|4000|x|"], [(1, 4)], [(2, 3)]),
        (["1000|4000|x|", "2000|3000|x|x"], [(1, 4)], [(2, 3)]),
        (["1000|2000|x|", "2000|3000|x|"], [(1, 2), (2, 3)], []),
        (["1000|2000|x [a1]|", "2000|3000|x [a2]|x [a3]"], [(1, 2), (2, 3)], [(2, 3)]),
        (["1000|2000|x|", "2000|3000|x|x", "500|1500||x"], [(1, 2), (2, 3)], [(0.5, 1.5), (2, 3)]),
    ],
    ids=["sliced", "repeated", "touching", "sliced with ids", "not sliced"],
)
def test_an_annotation_counts_once_and_whole(rows, first, second, tmp_path):
    corpus = load(tmp_path, {"a.txt": tabs(f"{TIMES}|A1|A2", *rows)}, annotator_from="tier")
    assert marks(corpus) == {"a": {"A1": first, "A2": second}}
    assert corpus.labels == ("x",)


def test_files_of_one_name_in_annotators_folders(tmp_path):
    text = tabs('"#/d/ana/c.eaf"', "ha||1.0|2.0|x", '"#/d/ben/c.eaf"', "ha||3.0|4.0|x")
    corpus = load(tmp_path, {"a.txt": text}, fields={"annotator": "folder"})
    assert marks(corpus) == {"c": {"ana": [(1, 2)], "ben": [(3, 4)]}}


def test_media_headers_alone_part_the_files(tmp_path):
    heads = [f'"#file:///{name}.wav -- offset: 0"' for name in ("c%201", "c2")]
    text = tabs(heads[0], "ha||1.0|2.0|x", heads[1], "ha||3.0|4.0|x")
    assert list(records(load(tmp_path, {"a.txt": text}))) == ["c 1.wav", "c2.wav"]
