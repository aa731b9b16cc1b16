"""BORIS's projects and exports."""

import pytest

from laughviz import LaughvizError
from tests.formats.support import load, marks, records
from tests.formats.tools.support import TWO, all_marks, points, spans, tabs

AGGREGATED = "Observation id|Behavior|Start (s)|Stop (s)"
EVENTS = "Observation id|Subject|Behavior|Modifier #1|Behavior type|Time"


def project(**observations):
    kinds = {"laugh": "State event", "clap": "Point event"}
    ethogram = {code: {"code": code, "type": kind} for code, kind in kinds.items()}
    return {"a.boris": {"behaviors_conf": ethogram, "observations": observations}}


def events(*times):
    return {"events": [[time, "", "laugh", "", ""] for time in times]}


def test_an_old_aggregated_export(tmp_path):
    text = (
        "Observation id,Observation date,Media file,Total length,FPS,Subject,Behavior,"
        "Behavior type,Start (s),Stop (s),Duration (s),Comment start,Comment stop\n"
        "obs1,2026-01-01 10:00:00,D:/x.mp4,30.040,25,child,laugh,STATE,1.000,2.500,1.500,,\n"
        "obs1,2026-01-01 10:00:00,D:/x.mp4,30.040,25,No focal subject,clap,POINT,4.000,NA,NA,,\n"
    )
    corpus = load(tmp_path, {"a.csv": text})
    assert (records(corpus)["obs1"]["duration"], records(corpus)["obs1"]["media"]) == (
        30.04,
        "x.mp4",
    )
    assert all_marks(corpus) == [
        {"start": 1, "end": 2.5, "label": "laugh", "subject": "child"},
    ]
    assert points(corpus) == 1


def test_files_in_sequence_add_up_and_players_side_by_side_do_not(tmp_path):
    text = (
        f"{AGGREGATED.replace('|', ',')},Source,Media duration (s)\n"
        "x,ha,70,72,player #1:a.mp4;b.mp4|player #2:c.mp4,60.000;30.000|90.000\n"
    )
    clip = records(load(tmp_path, {"a.csv": text}))["x"]
    assert (clip["duration"], clip.get("media")) == (90, None)


@pytest.mark.parametrize(
    "files",
    [
        {"a.tsv": tabs(f"{AGGREGATED}|Time offset (s)", "x|ha|31|32|30.0", "x|ha|33|34|30.0")},
        project(x=events(31, 32, 33, 34) | {"time offset": 30}),
        {
            "a.tsv": tabs(
                *("Observation id|x", "Time offset (s)|30.0", "Time|Behavior|Status"),
                *("31|ha|START", "32|ha|STOP", "33|ha|START", "34|ha|STOP"),
            )
        },
    ],
    ids=["aggregated", "project", "old tabular"],
)
def test_the_time_offset_is_taken_off(files, tmp_path):
    assert marks(load(tmp_path, files)) == {"x": {"annotator": TWO}}


def test_a_stop_ends_the_start_of_its_own_subject_and_modifiers(tmp_path):
    text = tabs(
        EVENTS,
        *("x|a|ha|low|START|1", "x|b|ha|low|START|2", "x|a|ha|loud|START|3", "x|a|clap||POINT|4"),
        *("x|a|ha|loud|STOP|5", "x|b|ha|low|STOP|6", "x|a|ha|low|STOP|7"),
    )
    assert spans(load(tmp_path, {"a.tsv": text})) == [(1, 7), (2, 6), (3, 5)]


def test_a_state_that_never_stops_is_a_bad_row(tmp_path):
    files = project(x=events(1, 2, 3))
    with pytest.raises(LaughvizError, match="laugh at 3 s: this state has no STOP"):
        load(tmp_path, files)
    assert spans(load(tmp_path, files, skip_bad_rows=True)) == [(1, 2)]


def test_an_observation_for_each_coder(tmp_path):
    files = project(show_Ana=events(1, 2), show_Ben=events())
    assert marks(load(tmp_path, files, annotator_from="suffix")) == {
        "show": {"Ana": [(1, 2)], "Ben": []}
    }


def test_a_variable_may_name_the_coder(tmp_path):
    def by(coder, *times):
        return events(*times) | {"file": {"1": ["v.mp4"]}, "independent_variables": {"Who": coder}}

    files = project(x=by("Ana", 1, 2), y=by("Ben", 3, 4))
    corpus = load(tmp_path, files, fields={"annotator": "Who", "clip": "media"})
    assert marks(corpus) == {"v.mp4": {"Ana": [(1, 2)], "Ben": [(3, 4)]}}


def test_a_damaged_project_is_refused(tmp_path):
    with pytest.raises(LaughvizError, match="not as BORIS has it"):
        load(tmp_path, project(x={"events": [[1]]}))


def test_a_behaviour_may_be_called_none(tmp_path):
    assert load(tmp_path, {"a.tsv": tabs(AGGREGATED, "NA|None|1|2")}).labels == ("None",)


def test_columns_keep_the_headings_that_boris_gave_them(tmp_path):
    text = tabs(f"{AGGREGATED}|Media file", "1 Ana|ha|1|2|v.mp4", "2 Ben|ha|3|4|v.mp4")
    fields = {"annotator": "Observation id:last", "clip": "Media file"}
    assert marks(load(tmp_path, {"a.tsv": text}, fields=fields)) == {
        "v.mp4": {"Ana": [(1, 2)], "Ben": [(3, 4)]}
    }
