"""Points, coded stretches, subjects and whole-clip tags, from files to figures."""

import json

import pytest

from laughviz import LaughvizError, Study, build_corpus, load_corpus, write_corpus
from laughviz.corpus.references import reference_corpus
from laughviz.sections import notes
from laughviz.stats.ceiling import human_ceiling
from laughviz.stats.disputes import dispute_kinds
from tests.formats.support import asked, load, marks, write
from tests.support import clip, corpus, run, shared

HEADER = "clip,annotator,start,end,clip_duration\n"


def table(duration, **starts):
    rows = (f"c,{who},{t},{t + 5},{duration}\n" for who, own in starts.items() for t in own)
    return HEADER + "".join(rows)


STOPS_EARLY = {"m.csv": table(600, ana=range(10, 600, 20), ben=range(10, 180, 20))}


def test_marks_that_stop_early_or_start_late_are_asked_about(tmp_path):
    late = {"m.csv": table(600, ana=range(10, 600, 20), ben=range(410, 600, 20))}
    assert "'ben' on clip 'c' stop at 175 s" in asked(tmp_path, STOPS_EARLY)[0].problem
    assert "'ben' on clip 'c' start at 410 s" in asked(tmp_path, late)[0].problem
    sparse = {"m.csv": table(600, ana=range(10, 600, 20), ben=range(10, 600, 100))}
    assert not load(tmp_path, sparse).coded


def test_each_answer_about_coded_time(tmp_path):
    given = write(tmp_path / "other", {"coded.csv": "clip;annotator;start;end\nc;Ben;0;3:00\n"})
    whole, marked, stated = (
        load(tmp_path, STOPS_EARLY, coded=answer)
        for answer in ("whole", "marked", given / "coded.csv")
    )
    assert marked.coded == {"c": {"ana": [[10, 595]], "ben": [[10, 175]]}}
    assert stated.coded == {"c": {"ben": [[0, 180]]}}
    assert Study(whole).contested_rate.value == 0.7
    for study in map(Study, (marked, stated)):
        assert (study.krippendorff_alpha.value, study.contested_rate.value) == (1, 0)


@pytest.mark.parametrize(("row", "said"), [("c,bne,0,9", "no annotator"), ("d,ben,0,9", "clips")])
def test_a_table_of_stretches_that_fits_nobody_is_refused(row, said, tmp_path):
    write(tmp_path, STOPS_EARLY | {"coded.csv": f"clip,annotator,start,end\n{row}\n"})
    assert said in run("stats", tmp_path, "--coded", tmp_path / "coded.csv", code=2).output


@pytest.mark.parametrize("name", ["lared", "gillick", "lead", "rearing", "gulls"])
def test_real_corpora_as_plain_tables_are_not_asked_about_coded_time(name, tmp_path):
    found = load_corpus(shared(f"corpora/{name}.json"))
    found.to_frame()[["clip", "annotator", "start", "end"]].to_csv(tmp_path / "m.csv", index=False)
    options = {"missing": "unseen", "whole_clip_marks": "keep", "time_unit": "s"}
    assert not load_corpus(tmp_path / "m.csv", **options).coded


@pytest.mark.parametrize("coded", [[[0, 5]], {"A": [0, 5]}, {"A": [[5, 0]]}, {"Z": [[0, 5]]}])
def test_bad_stretches_in_a_corpus_file(coded):
    with pytest.raises(LaughvizError, match="clip 'c': \"coded\""):
        build_corpus([clip("c", 9, A=[]) | {"coded": coded}])


def test_tags_of_whole_clips_are_asked_about(tmp_path):
    files = {"m.csv": HEADER + "c,ana,0,10,10\nc,ana,2,3,10\nc,ben,0,10,10\nc,chi,2,4,10\n"}
    assert [question.topic for question in asked(tmp_path, files)] == ["tags"]
    dropped = load(tmp_path, files, whole_clip_marks="drop")
    assert marks(dropped) == {"c": {"ana": [(2, 3)], "ben": [], "chi": [(2, 4)]}}
    assert len(load(tmp_path, files, whole_clip_marks="keep").marks) == 4


def test_zero_to_zero_is_no_point_in_a_table(tmp_path):
    found = load(tmp_path, {"m.csv": HEADER + "c,ana,0,0,9\nc,ben,2,2,9\n"})
    assert marks(found) == {"c": {"ana": [], "ben": [(2, 2)]}}
    assert "1 point" in notes.no_events(Study(found))


SWAPPED = clip(
    "c",
    20,
    A=[(1, 5, {"subject": "left"}), (10, 15, {"subject": "right"}), (7, 7)],
    B=[(1, 5, {"subject": "right"}), (10, 15, {"subject": "left"})],
)


@pytest.mark.parametrize(("version", "points", "events"), [(1, 0, 2), (2, 1, 4)])
def test_each_version_keeps_its_meaning(version, points, events, tmp_path):
    content = {"format": "laughviz-corpus", "version": version, "clips": [SWAPPED]}
    for options in ({}, {"missing": "unseen"}):  # as it is, and under a plan
        found = load(tmp_path, {"c.json": content}, **options)
        assert (len(found.points), len(Study(found).events)) == (points, events)
    write_corpus(found, tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text())["version"] == version


def test_pooled_subjects_are_said_to_be(tmp_path):
    study = Study(corpus(SWAPPED))
    assert study.krippendorff_alpha.value < 0
    assert study.pooled.krippendorff_alpha.value == 1
    assert "pooled" in notes.subjects(study.pooled.selection)
    turns = "SPEAKER m 1 1 3 <NA> <NA> {} <NA> <NA>\nSPEAKER m 1 5 3 <NA> <NA> {} <NA> <NA>\n"
    files = {"ana.rttm": turns.format("x", "y"), "ben.rttm": turns.format("s1", "s2")}
    selection = Study(load(tmp_path, files, annotator_from="file")).selection
    assert "do not use the same names" in notes.subjects(selection)


def test_a_reference_can_stand_in_for_the_annotators():
    gold = {"references": {"gold": [{"start": 1, "end": 2}]}}
    found = reference_corpus(corpus(clip("a", 5, A=[]) | gold, clip("b", 5, A=[])), "gold")
    assert marks(found) == {"a": {"gold": [(1, 2)]}, "b": {}}


@pytest.mark.parametrize(("other", "f1"), [([(13, 14)], 0), ([], 0), ([(3.5, 4.5)], 0.5)])
def test_marks_shorter_than_a_frame_are_no_shared_silence(other, f1):
    selection = Study(corpus(clip("c", 40, A=[(3, 4)], B=other))).selection
    assert human_ceiling(selection, 10).frame_f1 == f1


def test_two_annotators_can_dispute_a_boundary():
    ends = [1.2] * 30 + [1.28]
    study = Study(corpus(*(clip(n, 3, A=[(0.5, 1)], B=[(0.5, e)]) for n, e in enumerate(ends))))
    assert dispute_kinds(study.events, study.bands)["boundary"].nonzero()[0].tolist() == [30]
