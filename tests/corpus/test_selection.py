import pytest

from laughviz import LaughvizError, Study
from laughviz.corpus.selection import default_label, mixed_label_share, select
from tests.support import clip, corpus

CAR, DOG = {"label": "car"}, {"label": "dog"}


def intervals(selection):
    return list(zip(selection.marks.start, selection.marks.end, strict=True))


def test_marks_are_cut_merged_and_reported():
    # given   [--|--)  [----)   [-)[-)    [--|)  [-)
    #                     [-----)
    marks = [(-1, 1), (2, 4, {"by": "short"}), (3, 6, {"by": "long"}), (6, 7), (9, 11), (12, 13)]
    selection = select(corpus(clip("a", 10, A=marks, B=[])))
    assert intervals(selection) == [(0, 1), (2, 6), (6, 7), (9, 10)]
    assert selection.marks.attributes["by"][1] == "long"
    assert [note.count for note in selection.report] == [1, 2, 1]


def test_the_corpus_itself_keeps_what_was_given():
    given = corpus(clip("a", 10, A=[(-1, 1), (0, 3)], B=[]))
    select(given)
    assert intervals(given) == [(-1, 1), (0, 3)]
    with pytest.raises(ValueError, match="read-only"):
        given.marks.start[0] = 0


def test_an_unknown_duration_is_the_last_mark_of_any_label():
    selection = select(corpus(clip("a", A=[(1, 2, CAR)], B=[(7, 8, DOG)])), label="car")
    assert (selection.durations.tolist(), selection.guessed.tolist()) == ([8], [True])


def test_a_mark_with_several_labels_is_selected_by_any():
    given = corpus(clip("a", 9, A=[(1, 2, {"label": ["car", "dog"]})], B=[(3, 4, DOG)]))
    assert intervals(select(given, label=" CAR")) == [(1, 2)]
    assert intervals(select(given, label="dog")) == [(1, 2), (3, 4)]


def test_labels_that_overlap_are_not_pooled_unasked():
    given = corpus(clip("a", 9, A=[(0, 5, CAR), (1, 2, CAR), (3, 4, DOG)], B=[(0, 5, CAR)]))
    assert mixed_label_share(given) == 2 / 4
    assert default_label(given) == "car"
    with pytest.raises(LaughvizError, match=r"--label NAME.*'car', 'dog'"):
        select(given)
    assert intervals(select(given, label="all")) == [(0, 5), (0, 5)]


def test_pooled_labels_are_an_attribute():
    given = corpus(clip("a", 9, A=[(0, 1, CAR), (1, 2, DOG)], B=[(0, 1, CAR)]))
    assert [rate.value for rate in Study(given).contested_rate_by("label").values()] == [0, 1]


def test_a_label_named_all_can_be_chosen():
    given = corpus(clip("a", 9, A=[(0, 1, {"label": "all"}), (2, 3, DOG)], B=[]))
    assert (len(select(given, label="all").marks), len(select(given, label="ALL").marks)) == (2, 1)


def test_filters_remove_whole_annotations_before_clips_are_counted():
    given = corpus(
        clip("a", 9, A=[(1, 2)], B=[], C=[(3, 4)]) | {"split": "test"},
        clip("b", 9, A=[(5, 6)], B=[]) | {"split": "test"},
        clip("c", 9, A=[], C=[]) | {"split": "train"},
    )
    study = Study(given, annotators=["C", "A"], clips_where={"split": "TEST"})
    assert (study.selection.clips.names, study.selection.annotators) == (("a",), ("A", "C"))
    assert intervals(study.selection) == [(1, 2), (3, 4)]
    assert study.browsable.selection.clips.names == ("a", "b")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"label": "cat"}, "no label 'cat'. Choose from 'car'"),
        ({"annotators": "Z"}, "no annotator 'Z'"),
        ({"clips_where": {"split": "test"}}, "no clip field 'split'"),
        ({"events_where": {"mood": "sad"}}, "No mood is 'sad'. Choose from 'glad'"),
    ],
)
def test_a_name_that_the_corpus_lacks_is_an_error(setting, message):
    given = corpus(clip("a", 9, A=[(1, 2, CAR | {"mood": "glad"})], B=[]))
    with pytest.raises(LaughvizError, match=message):
        len(Study(given, **setting).events)
