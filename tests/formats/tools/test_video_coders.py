"""Datavyu, VIA and ANVIL."""

import pytest

from laughviz import LaughvizError
from tests.formats.support import counted, load, marks, records, zipped
from tests.formats.tools.support import TWO, all_marks, alone, points, spans

SHEET = (
    "#4\nid (MATRIX,true,)-child|NOMINAL\n00:00:00:000,00:00:00:000,(7)\n"
    "look (MATRIX,true,)-side|NOMINAL,note|NOMINAL\n"
    "00:00:01:500,00:00:02:500,(left,up\\, then\\\ndown)\n"
    "00:00:03:500,00:00:00:000,(right,<note>)\n"
)
PROJECT = "!project\nviewerSettings:\n- !vs\n  feed: C:\\study\\s 1.mp4\n  offset: '500'\n"


def test_a_datavyu_project(tmp_path):
    corpus = load(tmp_path, {"s1.opf": zipped({"db": SHEET, "project": PROJECT})})
    assert records(corpus)["s1"]["media"] == "s 1.mp4"
    assert all_marks(corpus) == [
        {"start": 1, "end": 2, "label": "look", "side": "left", "note": "up, then\ndown"},
    ]
    assert counted(corpus, "no times") == counted(corpus, "no offset") == points(corpus) == 1


def test_another_programs_opf_is_refused(tmp_path):
    with pytest.raises(LaughvizError, match="not as Datavyu has it"):
        load(tmp_path, {"a.opf": zipped({"mimetype": "x"})})


def test_datavyus_export_by_frame_repeats_its_cells(tmp_path):
    header = "nFrame,time,a.ordinal,a.onset,a.offset,a.code,b.ordinal,b.onset,b.offset,b.code,\n"
    rows = '1,1000,1,1000,2000,"x",,,,,\n2,1500,1,1000,2000,"x",1,1500,3000,"x",\n'
    corpus = load(tmp_path, {"s.csv": header + rows}, annotator_from="tier")
    assert marks(corpus) == {"s": {"a": [(1, 2)], "b": [(1.5, 3)]}}
    with pytest.raises(LaughvizError, match="when a column is empty"):
        load(tmp_path, {"s.csv": header + '1,1000,1,1000,2000,"x",\n'})


def test_a_via_project_keeps_segments_and_leaves_out_boxes(tmp_path):
    project = {
        "attribute": {"1": {"aname": "sound", "type": 2, "options": {"0": "laugh", "1": "clap"}}},
        "file": {"1": {"fname": "v.mp4"}},
        "view": {"1": {"fid_list": [1]}},
        "metadata": {
            "a": {"vid": "1", "z": [1, 2], "xy": [], "av": {"1": "0,1"}},
            "b": {"vid": "1", "z": [1.5], "xy": [2, 10, 20, 50, 80], "av": {}},
            "c": {"vid": "1", "z": [], "xy": [], "av": {}},
        },
    }
    corpus = load(tmp_path, {"a.json": project})
    assert all_marks(corpus) == [{"start": 1, "end": 2, "label": ["clap", "laugh"]}]
    assert counted(corpus, "not temporal segments") == 2


def anvil(*tracks, coder="C1"):
    head = f'<head><video src="../v.mp4"/><info key="coder">{coder}</info></head>'
    return f"<annotation>{head}<body>{''.join(tracks)}</body></annotation>"


WORDS = (
    '<track name="words" type="primary">'
    '<el index="0" start="1" end="2"/><el index="1" start="3" end="4"/></track>'
)


@pytest.mark.parametrize(
    ("kind", "elements", "expected"),
    [
        ("singleton", '<el index="0" ref="1"/>', [(3, 4)]),
        ("span", '<el index="0" start="0" end="1"/>', [(1, 4)]),
        ("primarypoint", '<el index="0" time="2.5"/>', []),
        (
            "subdivision",
            '<el-group ref="1"><el/><el start="3.5"/></el-group>',
            [(3, 3.5), (3.5, 4)],
        ),
    ],
)
def test_anvils_tracks_take_their_times_from_others(kind, elements, expected, tmp_path):
    text = anvil(WORDS, f'<track name="t" type="{kind}" ref="words">{elements}</track>')
    assert spans(alone(tmp_path, "a.anvil", text, tiers=["t"])) == expected


def test_anvil_names_its_coder_and_its_video(tmp_path):
    files = {"1.anvil": anvil(WORDS), "2.anvil": anvil('<track name="words"/>', coder="C2")}
    assert marks(load(tmp_path, files)) == {"v.mp4": {"C1": TWO, "C2": []}}


def test_datavyus_text_after_a_spreadsheet_has_padded_it(tmp_path):
    text = "#4,,\rlook (MATRIX,true,)-side|NOMINAL\r00:00:01:000,00:00:02:000,(left),,\r,,\r"
    assert all_marks(load(tmp_path, {"a.csv": text})) == [
        {"start": 1, "end": 2, "label": "left", "tier": "look"}
    ]


def test_a_via_export_that_was_tidied(tmp_path):
    text = "file_list,temporal_segment_start,temporal_segment_end,metadata\nv.mp4,1,2,laugh\n"
    assert all_marks(load(tmp_path, {"a.csv": text})) == [{"start": 1, "end": 2, "label": "laugh"}]


def test_datavyu_cells_under_no_column_are_refused(tmp_path):
    text = "#4\nlook (MATRIX,true\n00:00:01:000,00:00:02:000,(left)\n"
    with pytest.raises(LaughvizError, match="line 3"):
        load(tmp_path, {"a.csv": text})
