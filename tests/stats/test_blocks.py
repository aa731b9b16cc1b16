"""Large inputs are worked through in blocks: the figures are the same, and memory stays small."""

import json
import tracemalloc

import numpy as np
import pytest

import laughviz
from laughviz.base import limits
from laughviz.stats.disputes import dispute_kinds
from laughviz.stats.matching import MATCHERS


def quarrelsome(clips, people, marks):
    """Marks on a coarse grid, so that they chain together and their affinities tie."""
    random = np.random.default_rng(0)

    def own():
        starts = random.integers(0, 8 * marks, random.integers(0, 2 * marks)).tolist()
        return [
            {"start": s / 2, "end": (s + s % 7 + 1) / 2, "loud": ["yes", "no", None][s % 3]}
            for s in starts
        ]

    records = [
        {"name": f"c{clip}", "annotations": {f"p{p}": own() for p in range(clip % 3, people)}}
        for clip in range(clips)
    ]
    rows = [(clip["name"], mark["start"], mark["end"]) for clip in records for mark in own()]
    return laughviz.build_corpus(records), laughviz.Predictions.from_rows(rows)


def figures(corpus, predictions, matcher):
    study = laughviz.Study(corpus, matcher=matcher)
    systems = {"system": predictions}
    everything = [
        laughviz.stats_summary(study),
        laughviz.findings_summary(laughviz.Findings(study)),
        laughviz.score_summary(study, study.scorer(systems)),
        laughviz.excerpt(study, "scores-by-group", systems).data,
        laughviz.excerpt(study, "ranking", seeds=1).data,
        [kind.tolist() for kind in dispute_kinds(study.events, study.bands).values()],
        study.events.member_mark.tolist(),
    ]
    return json.loads(json.dumps(everything), parse_float=lambda text: round(float(text), 9))


@pytest.mark.parametrize("matcher", MATCHERS)
def test_the_size_of_a_block_changes_no_figure(matcher, monkeypatch):
    at_once = figures(*quarrelsome(9, 6, 8), matcher)
    monkeypatch.setattr(limits, "BLOCK_COMPARISONS", 10)
    assert figures(*quarrelsome(9, 6, 8), matcher) == at_once


def test_memory_is_a_few_bytes_a_comparison(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_COMPARISONS", 5000)
    corpus, predictions = quarrelsome(3, 100, 20)
    tracemalloc.start()
    laughviz.Study(corpus).score(predictions)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak / (len(corpus.marks) * 100) < 2e9 / limits.MAX_COMPARISONS / 2
