"""Cases small enough to check on paper."""

import json

import pytest

from laughviz import LaughvizError, Study, stats_summary
from laughviz.sections import notes
from laughviz.stats.agreement import presence_unanimous
from laughviz.stats.bootstrap import Estimate
from laughviz.stats.rates import Rate
from tests.support import clip, corpus
from tests.ui.support import awkward_corpora

CHUCKLE, LAUGH = {"intensity": "Chuckle"}, {"intensity": "Laughter"}


def test_a_mark_covers_the_frames_whose_centres_it_holds():
    # centres   .05 .15 .25 .35 .45
    # A              [-------)          .15 to .35: the first centre counts, the last does not
    # B                  [-------)      .21 to .45
    study = Study(corpus(clip("a", 0.41, A=[(0.15, 0.35)], B=[(0.21, 0.45)])))
    assert study.soft_target("a").tolist() == [0, 0.5, 1, 0.5, 0]


def test_found_nothing_disagrees_and_never_looked_does_not():
    both = {"A": [(1, 2)], "B": [(1, 2)]}
    other = clip("b", 4, A=[], C=[])
    absent = Study(corpus(clip("a", 4, **both), other))
    silent = Study(corpus(clip("a", 4, **both, C=[]), other))
    assert (absent.krippendorff_alpha.value, absent.contested_rate) == (1, Rate(0, 1))
    assert silent.krippendorff_alpha.value < 0.5
    assert silent.contested_rate == Rate(1, 1)
    assert presence_unanimous(silent.selection) == Rate(1, 2)


def test_a_split_laugh_gives_its_longer_piece_to_the_event():
    # A   [---------)
    # B   [--)  [---)
    study = Study(corpus(clip("a", 9, A=[(0, 5)], B=[(0, 1.5), (3, 5)])))
    events = study.events.to_frame()
    assert events[["onset", "offset", "contested"]].to_numpy().tolist() == [
        [0, 1.5, True],
        [1.5, 5, False],
    ]


@pytest.mark.parametrize(
    ("matcher", "other", "events"),
    [
        ("overlap", (2, 3), 2),  # touching is not overlapping
        ("overlap", (1.999, 3), 1),
        ("iou", (1.7, 2), 1),  # exactly 0.3
        ("iou", (1.701, 2), 2),
        ("midpoint", (2.4, 2.6), 1),  # exactly 1 s, with no overlap
        ("midpoint", (2.4, 2.602), 2),
    ],
)
def test_thresholds_are_inclusive(matcher, other, events):
    assert len(Study(corpus(clip("a", 9, A=[(1, 2)], B=[other])), matcher=matcher).events) == events


def test_a_tied_attribute_goes_to_the_longest_mark():
    study = Study(corpus(clip("a", 9, A=[(1, 2, LAUGH)], B=[(1, 3, CHUCKLE)], C=[(1, 9)])))
    assert study.events.attributes["intensity"].texts() == ["Chuckle"]


def test_an_attribute_filter_chooses_events_and_leaves_marks_alone():
    people = {"A": [(1, 2, CHUCKLE), (5, 6, LAUGH)], "B": [(1, 2, CHUCKLE)], "C": [(1, 2, LAUGH)]}
    everything = Study(corpus(clip("a", 9, **people)))
    chuckles = everything.but(events_where={"intensity": " chuckle"})
    assert chuckles.contested_rate == Rate(0, 1)  # C, who heard a laugh, still marked it
    assert chuckles.krippendorff_alpha == everything.krippendorff_alpha


def test_too_few_residuals_give_no_band_and_say_how_many_are_needed():
    clips = [clip(str(n), 9, A=[(1, 2)], B=[(1 + n / 10, 2)]) for n in range(4)]
    study = Study(corpus(*clips))
    assert (study.bands.n, study.bands.min_comarkers, study.bands.finite) == (8, 1, False)
    assert "needs 9 residuals, and there are 8" in notes.no_band(study.bands)
    # Residuals 0 0 .1 .1 .2 .2 .3 .3; at α = 0.4 the band is the ceil(9 × 0.6) = 6th.
    assert study.but(miscoverage=0.4).bands.onset.half_width == pytest.approx(0.2)


def test_one_clip_gives_a_figure_and_no_interval():
    study = Study(corpus(clip("a", 9, A=[(1, 2)], B=[(1.2, 2.4)])))
    assert study.spread.ratio == Estimate(pytest.approx(2.0), None)


@pytest.mark.parametrize("name", awkward_corpora())
@pytest.mark.parametrize("min_annotators", [1, 2, 9])
def test_an_undefined_figure_is_null(name, min_annotators):
    summary = stats_summary(Study(awkward_corpora()[name], min_annotators=min_annotators))
    json.dumps(summary, allow_nan=False)
    if name in ("one annotator", "no marks", "no shared clip") or min_annotators == 9:
        figures = ("krippendorff_alpha", "contested_rate", "human_frame_f1", "human_swing")
        assert {summary[figure] for figure in figures} == {None}
        assert summary["spread"]["ratio"] is summary["bands"]["onset"]["half_width"] is None


@pytest.mark.parametrize(
    "setting",
    [
        {"frame": 0},
        {"frame": float("nan")},
        {"miscoverage": 1},
        {"miscoverage": float("nan")},
        {"matcher": "IOU"},
        {"min_annotators": 0},
        {"seed": -1},
    ],
)
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(LaughvizError):
        Study(corpus(clip("a", A=[])), **setting)
