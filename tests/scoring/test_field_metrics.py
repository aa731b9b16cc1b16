"""Collar F1, segment F1 and average precision: by eye, against loops, and against sed_eval."""

import numpy as np
import pytest

from laughviz import Predictions, Study, build_corpus, load_corpus, load_predictions
from laughviz.base import limits
from laughviz.scoring.field_metrics import field_metrics
from tests.scoring import oracle
from tests.scoring.test_layers import PETS, everywhere
from tests.stats import oracle as core
from tests.support import clip, corpus, shared


def metrics_of(study, predictions):
    return field_metrics(study.scorer({"x": predictions}), "x").overall


@pytest.mark.parametrize(
    ("mark", "prediction", "hit"),
    [
        ((1, 2), (1.2, 1.8), 1),
        ((1, 2), (1.21, 2), 0),
        ((1, 2), (1, 2.21), 0),
        ((1, 11), (1, 13), 1),
        ((1, 11), (1, 8.9), 0),
        ((1, 1.05), (1.15, 1.2), 1),
    ],
)
def test_the_collar_by_eye(mark, prediction, hit):
    study = Study(corpus(clip("a", 20, A=[mark])))
    assert study.score(Predictions.from_rows([("a", *prediction)])).system.collar_f1 == hit


def test_average_precision_and_its_range_by_eye():
    study = Study(corpus(clip("a", 20, A=[(1, 2), (5, 6)], B=[(1, 2)])))
    rows = [("a", 1, 2, 0.9), ("a", 3, 4, 0.8), ("a", 5, 6, 0.7)]
    found = metrics_of(study, Predictions.from_rows(rows))["average_precision"]
    # Against A, precision is 1 and then 2/3. Together, two marks come at 1 and one at 3/6.
    assert (found.value, *found.range) == pytest.approx((2.5 / 3, 5 / 6, 1))
    assert found.human == pytest.approx(2 / 3 * 2 / 3)


def test_silent_clips_lower_average_precision_unless_left_out():
    study = Study(corpus(clip("a", 9, A=[(1, 2)]), clip("s", 9, A=[])))
    scorer = study.scorer({"x": Predictions.from_rows([("a", 1, 2, 0.5), ("s", 1, 2, 0.9)])})
    found = [field_metrics(scorer, "x", marked_only=only).overall for only in (False, True)]
    assert [own["average_precision"].value for own in found] == [0.5, 1]


def test_metrics_are_given_by_label_and_averaged():
    found = field_metrics(Study(PETS).scorer({"x": everywhere((1, 3, "dog"))}), "x")
    for key, metric in found.overall.items():
        assert [metric.value, *(own[key].value for own in found.by_label.values())] == [0.5, 0, 1]


@pytest.mark.parametrize("block", [7, limits.BLOCK_COMPARISONS])
@pytest.mark.parametrize("seed", range(4))
def test_against_loops(seed, block, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_COMPARISONS", block)
    records, random = core.random_records(seed, clips=20), np.random.default_rng(seed)
    rows = oracle.random_predictions(records, seed).rows()
    predictions = Predictions.from_rows((*row[:3], random.integers(6)) for row in rows)
    study, clips = Study(build_corpus(records)), core.cleaned_clips(records)
    given = [row for row in predictions.rows() if row[1] is not None]
    pairs = []
    for name, track, (_, people) in zip(
        study.selection.clips.names, oracle.tracks(records, predictions), clips, strict=True
    ):
        scored = [
            (
                *span[:2],
                max(row[3] for row in given if row[0] == name and core.overlap(span, row[1:3]) > 0),
            )
            for span in track
        ]
        pairs += [(who, scored, marks) for who, marks in people.items()]
    found = metrics_of(study, predictions)
    for key, metric in oracle.METRICS.items():
        alone = [
            metric([p[1:] for p in pairs if p[0] == who]) for who in study.selection.annotators
        ]
        alone = [value for value in alone if value is not None]
        assert found[key].value == pytest.approx(metric([pair[1:] for pair in pairs]))
        assert found[key].range == pytest.approx((min(alone), max(alone)))


@pytest.mark.parametrize("seed", range(10))
def test_matches_where_short_intervals_have_many_rivals(seed):
    random = np.random.default_rng(seed)
    ours, theirs = (np.cumsum(random.integers(2, 25, 80)) / 100 for _ in range(2))
    track = list(zip(ours[:-1].tolist(), ours[1:].tolist(), random.random(79), strict=True))
    marks = list(zip(theirs[:-1].tolist(), theirs[1:].tolist(), strict=True))
    predictions = Predictions.from_rows([("a", *span) for span in track])
    found = metrics_of(Study(corpus(clip("a", 99, A=marks))), predictions)
    for key, metric in oracle.METRICS.items():
        assert found[key].value == pytest.approx(metric([(track, marks)]))


@pytest.mark.parametrize(
    ("name", "collar", "segment"),
    [
        ("omine", 0.0936073, 0.777298),
        ("resnet", 0.055814, 0.728336),
        ("resnet-synth", 0.1047619, 0.7658566),
    ],
)
def test_figures_of_sed_eval_on_a_real_corpus(name, collar, segment):
    """From sed_eval 0.2.1 on the cleaned tracks, with each annotation as a file's reference."""
    study = Study(load_corpus(shared("corpora/gillick.json")))
    scores = study.score(load_predictions(shared(f"corpora/gillick.{name}.csv"))).system
    assert (scores.collar_f1, scores.segment_f1) == pytest.approx((collar, segment), abs=1e-6)
