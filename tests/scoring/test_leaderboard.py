"""The leaderboard, breakdowns and miss gaps: against loops, and on planted and absent effects."""

from dataclasses import astuple
from statistics import mean

import numpy as np
import pytest
from scipy import stats

from laughviz import LaughvizError, Predictions, Study, build_corpus
from laughviz.scoring.breakdown import breakdown
from laughviz.scoring.leaderboard import leaderboard
from laughviz.scoring.mistakes import attribute_miss_gaps, contested_miss_gap
from laughviz.scoring.protocol import EventScore
from laughviz.sections.leaderboard import leaderboard_sentence
from laughviz.sections.mistakes import miss_sentence
from laughviz.sections.scorecard import localizer_sentence
from laughviz.stats.rates import Rate
from tests.scoring import oracle
from tests.stats import oracle as core
from tests.support import clip, corpus

RECORDS = core.random_records(3, clips=120)
CLIPS = core.cleaned_clips(RECORDS)
SYSTEMS = {name: oracle.random_predictions(RECORDS, seed) for seed, name in enumerate("xy")}


@pytest.fixture(scope="module")
def scorer():
    return Study(build_corpus(RECORDS)).scorer(SYSTEMS)


def frame_f1s(name):
    """For each clip, against each annotator."""
    return [
        np.array(oracle.frame_f1s(track, people.values(), duration))
        for track, (duration, people) in zip(
            oracle.tracks(RECORDS, SYSTEMS[name]), CLIPS, strict=True
        )
    ]


def same_span(span, clips, **options):
    return Predictions.from_rows([(str(n), *span) for n in clips], **options)


def test_rows_agree_with_the_scorecards(scorer):
    board = leaderboard(scorer, marked_only=True)
    card = scorer.scorecard(board.systems[0].name, marked_only=True)
    for row, scores in ((board.systems[0], card.system), (board.human, card.human)):
        assert row.clips == scores.clips
        for key in (
            "balanced_score",
            "band_f1",
            "collar_f1",
            "full_score",
            "soft_iou",
            "band_score",
            "frame_f1",
        ):
            assert row.scores[key].value == pytest.approx(getattr(scores, key))
        assert row.scores["event_f1_0.7"].value == pytest.approx(scores.events[0.7].f1)


def test_intervals_agree_with_scipy(scorer):
    def interval(values):
        found = stats.bootstrap([values], np.mean, method="percentile", random_state=0)
        return pytest.approx(tuple(found.confidence_interval), abs=0.01)

    board = leaderboard(scorer, by="frame_f1")
    first, second = (np.array([f1s.mean() for f1s in frame_f1s(r.name)]) for r in board.systems)
    assert first.mean() > second.mean()
    assert board.systems[0].scores["frame_f1"].interval == interval(first)
    assert board.differences[0].scores["frame_f1"].value == pytest.approx((first - second).mean())
    assert board.differences[0].scores["frame_f1"].interval == interval(first - second)


def test_flips_agree_with_a_loop(scorer):
    pair = leaderboard(scorer, by="frame_f1").differences[0]
    leads = [a - b for a, b in zip(frame_f1s(pair.first), frame_f1s(pair.second), strict=True)]
    totals = sum(np.random.default_rng(n).choice(lead, 4000) for n, lead in enumerate(leads))
    assert pair.flips.value == pytest.approx(np.mean(totals < 0), abs=0.05)
    split = sum(lead.max() > 1e-9 and lead.min() < -1e-9 for lead in leads)
    assert pair.split_clips == Rate(split, len(CLIPS))


def test_the_order_flips_whenever_the_odd_annotator_is_drawn():
    study = Study(corpus(clip("0", 9, A=[(1, 2)], B=[(1, 2)], C=[(1, 2)], D=[(5, 6)])))
    board = study.leaderboard({"odd": same_span((5, 6), [0]), "most": same_span((1, 2), [0])})
    assert [(row.name, row.rank) for row in board.systems] == [("most", 1), ("odd", 2)]
    assert board.differences[0].flips.value == pytest.approx(1 / 4, abs=0.04)
    assert board.differences[0].scores["soft_iou"].interval is None


def test_a_better_system_is_found_and_an_equal_one_is_not(scorer):
    assert "cannot be told apart" in leaderboard_sentence(scorer, leaderboard(scorer))
    first = [next(iter(record["annotations"].values())) for record in RECORDS]
    copied = Predictions.from_rows(
        (r["name"], m["start"], m["end"])
        for r, own in zip(RECORDS, first, strict=True)
        for m in own
    )
    scorer = Study(build_corpus(RECORDS)).scorer(SYSTEMS | {"copy": copied, "twin": copied})
    board = leaderboard(scorer)
    assert [row.rank for row in board.systems] == [1, 1, 3, 4]
    assert board.differences[0].flips.value is None
    assert board.differences[1].scores["full_score"].interval[0] > 0
    assert "above the humans'" in localizer_sentence(scorer, "copy")
    assert "below the humans'" in localizer_sentence(scorer, "x")


def test_a_partial_run_has_no_rank_and_is_compared_on_common_clips():
    easy = [clip(str(n), 9, A=[(1, 2)], B=[(1, 2)]) for n in range(3)]
    hard = [clip(str(n), 9, A=[(5, 6)], B=[(5, 6)]) for n in range(3, 6)]
    some, full = same_span((1, 2), range(3), partial=True), same_span((1, 2), range(6))
    board = Study(corpus(*easy, *hard)).leaderboard({"some": some, "full": full})
    rows = [(row.name, row.rank, row.clips, row.scores["soft_iou"].value) for row in board.systems]
    assert rows == [("full", 1, 6, 0.5), ("some", None, 3, 1)]
    assert [(p.second, p.clips, p.scores["soft_iou"].value) for p in board.differences] == [
        ("some", 3, 0),
        (None, 6, -0.5),
        (None, 3, 0),
    ]


def test_breakdown_by_length_by_eye():
    # 0-1.2 finds the mark 0-0.9 and counts with it; 5-5.3 is a false alarm; 7-9 is missed.
    marks = [(0, 0.9), (7, 9)]
    predictions = Predictions.from_rows([("a", 0, 1.2), ("a", 5, 5.3)])
    parts = breakdown(Study(corpus(clip("a", 9, A=marks, B=marks))).scorer({"x": predictions}))
    assert {group: score.counts for group, score in parts.scores["x"].items()} == {
        "under 0.5 s": EventScore(0, 2, 0),
        "0.5 to 1 s": EventScore(2, 2, 2),
        "2 to 4 s": EventScore(0, 0, 2),
    }
    assert parts.scores["x"]["2 to 4 s"].precision.value is None
    assert all(score.too_few("f1") for score in parts.scores["x"].values())


@pytest.mark.parametrize("iou", [0.3, 0.7])
def test_lengths_add_up_and_a_field_equals_its_filter(scorer, iou):
    card, by_length = scorer.scorecard("x"), breakdown(scorer, iou=iou)
    for name, scores in (("x", card.system), (None, card.human)):
        counts = [astuple(score.counts)[:3] for score in by_length.scores[name].values()]
        assert EventScore(*np.sum(counts, axis=0)) == scores.events[iou]
    for split, score in breakdown(scorer, "split", iou=iou).scores["x"].items():
        alone = Study(build_corpus(RECORDS), clips_where={"split": split}).score(SYSTEMS["x"])
        events = alone.system.events[iou]
        found = score.precision.value, score.recall.value, score.f1.value
        assert found == pytest.approx((events.precision, events.recall, events.f1))
        assert score.f1.interval[0] < score.f1.value < score.f1.interval[1]


def test_unknown_choices_are_named(scorer):
    with pytest.raises(LaughvizError, match="no clip field 'language'"):
        breakdown(scorer, "language")
    with pytest.raises(LaughvizError, match="no score 'f1'"):
        leaderboard(scorer, by="f1")


@pytest.mark.parametrize(
    ("faint_found", "verdict"),
    [(0.2, "where people disagree"), (0.7, "does not clearly"), (1.0, "where people agree")],
)
def test_miss_gaps_follow_what_is_planted(faint_found, verdict):
    loud, faint = (1, 2, {"kind": "loud"}), (5, 6, {"kind": "faint"})
    clips = [clip(str(n), 9, A=[loud, faint], B=[loud]) for n in range(100)]
    found = np.random.default_rng(0).random((2, 100)) < [[0.7], [faint_found]]
    rows = [(str(n), *(loud, faint)[kind][:2]) for kind, n in np.argwhere(found)]
    scorer = Study(corpus(*clips)).scorer({"x": Predictions.from_rows(rows)})
    gap = contested_miss_gap(scorer, "x")
    assert gap.gap.value == pytest.approx(mean(found[0].tolist()) - mean(found[1].tolist()))
    assert attribute_miss_gaps(scorer, "x", "kind")["faint"] == gap
    assert verdict in miss_sentence(scorer, "x")
